package suspects_test

import (
	"io"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	ark "github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/arkdebug"
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

const (
	ticks   = 500
	bugTick = 400
	never   = -1
)

type (
	Monk struct {
		Age    int
		Coins  int
		Warmth float64
		Mood   Mood
		Cell   int
		Friend ark.Entity
		Books  []int32
		Debts  map[string]int
	}
	Mood   uint8
	Bowl   struct{ Soup, Size int }
	Fast   struct{}
	Letter struct{ Age int }
	Abbey  struct {
		Bells int
		Cells [16]ark.Entity
		Choir []ark.Entity
	}
)

// An abbey is a small world, to which each test gives its own systems.
type abbey struct {
	*ark.World
	Abbey
	random   *rand.Rand
	monks    []ark.Entity
	debugger *debugcore.Debugger
	recorder *record.Recorder
	path     string
	// tick counts from 1, and isBuggy is true in only one.
	tick    int
	isBuggy bool
}

type system struct {
	name string
	run  func(*abbey)
}

func newAbbey(t *testing.T, seed uint64, options record.Options) *abbey {
	a := &abbey{World: ark.NewWorld(), random: rand.New(rand.NewPCG(seed, 1)), path: filepath.Join(t.TempDir(), "abbey.mdrec")}
	a.populate()
	a.record(t, options, debugcore.WithoutUID())
	return a
}

func (a *abbey) record(t *testing.T, options record.Options, uid debugcore.Option) {
	var err error
	a.debugger, err = arkdebug.Attach(a.World, uid)
	require.NoError(t, err)
	t.Cleanup(func() { a.debugger.Close() })
	options.Path = a.path
	options.Log = io.Discard
	a.recorder, err = record.Start(a.debugger, options)
	require.NoError(t, err)
}

var eachSystem = record.Options{EachSystem: true}

func (a *abbey) populate() {
	ark.AddResource(a.World, &a.Abbey)
	a.monks = nil
	for range len(a.Cells) {
		a.monks = append(a.monks, a.newMonk())
	}
}

func (a *abbey) newMonk() ark.Entity {
	monk := Monk{Coins: 1000, Warmth: 0.5, Books: []int32{1}, Debts: map[string]int{"wine": 1}}
	return ark.NewMap2[Monk, Bowl](a.World).NewEntity(&monk, &Bowl{Size: 5 + a.random.IntN(20)})
}

func get[T any](a *abbey, e ark.Entity) *T { return ark.NewMap[T](a.World).Get(e) }

func (a *abbey) anyEntity() ark.Entity { return a.monks[a.random.IntN(len(a.monks))] }

func (a *abbey) anyMonk() *Monk { return get[Monk](a, a.anyEntity()) }

// choose returns the first value, and the second in the buggy tick.
func choose[T any](a *abbey, healthy, buggy T) T {
	if a.isBuggy {
		return buggy
	}
	return healthy
}

func (a *abbey) run(count, buggyTick int, systems ...system) {
	for range count {
		a.tick++
		a.isBuggy = a.tick == buggyTick
		for _, s := range systems {
			a.debugger.BeginSystem(s.name)
			s.run(a)
		}
		a.debugger.Tick()
	}
}

func (a *abbey) open(t *testing.T) *record.Recording {
	require.NoError(t, a.recorder.Close())
	recording, err := record.Open(a.path)
	require.NoError(t, err)
	t.Cleanup(func() { recording.Close() })
	return recording
}

func recordAbbey(t *testing.T, count, buggyTick int, systems ...system) *record.Recording {
	a := newAbbey(t, 1, eachSystem)
	a.run(count, buggyTick, systems...)
	return a.open(t)
}

// hunt also checks that each lead's search matches where it says.
func hunt(t *testing.T, recording *record.Recording, options record.SuspectOptions) record.Suspects {
	t.Helper()
	found, err := recording.Suspects(t.Context(), options)
	require.NoError(t, err)
	for _, s := range found.List {
		for _, lead := range slices.Concat([]record.Lead{s.Lead}, s.Also, s.Symptoms) {
			run, err := recording.Run(max(lead.Run, 1))
			require.NoError(t, err)
			d, err := run.AfterSystem(lead.Tick, lead.Step-1)
			require.NoError(t, err)
			matches, err := d.Find(lead.Search, 0)
			require.NoError(t, err, lead)
			require.Positive(t, matches.Matched, "%s: %s", lead, lead.Search)
		}
	}
	return found
}
