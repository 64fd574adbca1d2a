package main

import (
	"context"
	"encoding/json"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/arkdebug"
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

type (
	position struct{ X, Y float32 }
	parcel   struct {
		Code   int64
		Weight float64
		Label  string
	}
	ledger struct{ Delivered, Fees int }
)

// depot is a program on Ark, in which parcels 100 to 129 ride a belt for 40 ticks. Scan spoils the
// weight of parcel 107 at tick 12, and Deliver removes parcel 103 at tick 20.
type depot struct {
	// overchargeAt is a tick at which Deliver takes a fee too many, and nudgeAt one at which Convey
	// pushes parcel 105 sideways.
	overchargeAt, nudgeAt int64
	// again has the clock start again, for three more ticks.
	again bool
}

func (p depot) record(t *testing.T) string {
	world := ecs.NewWorld()
	books, parcels := &ledger{}, ecs.NewMap2[position, parcel](world)
	ecs.AddResource(world, books)
	var belt []ecs.Entity
	for i := range 30 {
		belt = append(belt, parcels.NewEntity(&position{Y: float32(i)}, &parcel{int64(100 + i), 1.5, "fragile\x1b[2J"}))
	}
	var tick int64
	d, err := arkdebug.Attach(world, debugcore.WithName("depot"), debugcore.WithUID("parcel.Code"), debugcore.WithClock(func() int64 { return tick }))
	require.NoError(t, err)
	defer d.Close()
	require.NoError(t, d.AddTripwire(debugcore.Tripwire{Name: "weightless", Where: "parcel.Weight < 0"}))
	path := filepath.Join(t.TempDir(), "the depot.mdrec")
	recorder, err := record.Start(d, record.Options{Path: path, EachSystem: true, Log: io.Discard})
	require.NoError(t, err)

	for tick = 1; tick <= 40; tick++ {
		d.BeginSystem("Convey")
		for query := ecs.NewFilter2[position, parcel](world).Query(); query.Next(); {
			at, what := query.Get()
			if at.X++; tick == p.nudgeAt && what.Code == 105 {
				at.Y += 0.5
			}
		}
		if d.BeginSystem("Scan"); tick == 12 {
			_, spoilt := parcels.Get(belt[7])
			spoilt.Weight = -2
		}
		if d.BeginSystem("Deliver"); tick == 20 {
			world.RemoveEntity(belt[3])
			books.Delivered++
		}
		if tick == p.overchargeAt {
			books.Fees++
		}
		d.Tick()
	}
	for tick = 1; p.again && tick <= 3; tick++ {
		d.Tick()
	}
	require.NoError(t, recorder.Close())
	return path
}

// On a busy machine, a report of progress would look like a warning.
func init() { logInterval = time.Hour }

type result struct {
	code           int
	stdout, stderr string
}

func massdebug(args ...string) result {
	var stdout, stderr strings.Builder
	code := run(context.Background(), args, &stdout, &stderr)
	return result{code, stdout.String(), stderr.String()}
}

// output runs a command that must succeed without a warning.
func output(t *testing.T, args ...string) string {
	t.Helper()
	got := massdebug(args...)
	require.Equal(t, result{stdout: got.stdout}, got, args)
	return got.stdout
}

func decoded[T any](t *testing.T, args ...string) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(output(t, append(args, "-json")...)), &value))
	return value
}

// fails runs a command that must print nothing but one line on standard error.
func fails(t *testing.T, code int, cause string, args ...string) {
	t.Helper()
	got := massdebug(args...)
	assert.Equal(t, result{code: code, stderr: got.stderr}, got, args)
	assert.Contains(t, got.stderr, cause, args)
	assert.Equal(t, 1, strings.Count(got.stderr, "\n"), args)
}
