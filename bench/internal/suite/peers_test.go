package suite

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"reflect"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/arkdebug"
	"github.com/massdebug/massdebug/bench/internal/games"
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

func TestTheHeapOnArkDrawsTheSameFrame(t *testing.T) {
	var w Worlds
	defer w.Detach()
	scene := risingConfig(5000, 50)
	agents := newArkAgents(w.scene(scene).World(), scene.Entities)
	s := debugcore.DefaultDrawSettings()
	s.Enable = true
	top := newTopK(agents.world, s.MaxCountPerCategory)
	d := w.attach(scene)
	for range 3 {
		w.scene(scene).Step()
		agents.copyScene()
		want := must(d.DrawWorld(s)).Items
		got := agents.draw(top.run())
		require.Len(t, got, len(want))
		for i, item := range got {
			require.Equal(t, want[i].UID(), item.UID())
			require.Equal(t, want[i].Shape, item.Shape)
			require.Equal(t, want[i].Color, item.Color)
			require.Equal(t, want[i].Pos, item.Pos)
			require.Equal(t, want[i].Radius, item.Radius)
			miss := want[i].End().Sub(item.End())
			require.Less(t, miss.Dot(miss), float32(0.01))
		}
	}
}

func TestTheLoopsDoTheirWholeJob(t *testing.T) {
	const n = 5000
	world, all := plainArche(n, func(id int) identity { return identity{int32(id)} }), arche.All()
	require.EqualValues(t, n*(n-1)/2, sumUIDs(world, &all, arche.ComponentID[identity](world)))
	require.EqualValues(t, n*(n+1)/2, sumIndices(world, &all))
}

func needBattle(t *testing.T) {
	if err := battleConfig(1).Check(); err != nil {
		t.Skip(err)
	}
}

func TestTheCopyAndGobTakeEveryColumn(t *testing.T) {
	needBattle(t)
	world := newScene(battleConfig(1000)).World()
	var encoded bytes.Buffer
	gobColumns(world, &encoded)
	var copied []byte
	Case{build: func(*Worlds) Job { return copyJob(world, "", &copied) }}.Prepare(nil)
	decoder := gob.NewDecoder(&encoded)
	for _, c := range columnsOf(world, "") {
		want := c.exported()
		got := reflect.New(want.Type())
		require.NoError(t, decoder.DecodeValue(got))
		require.Equal(t, c.component.Size(), want.Type().Elem().Size())
		require.Equal(t, want.Interface(), got.Elem().Interface())
		require.Equal(t, c.data, copied[:len(c.data)])
		copied = copied[len(c.data):]
	}
	require.Zero(t, encoded.Len()+len(copied))
}

var escaped []byte

func TestAllocsCountsAJobThatUsuallyAllocates(t *testing.T) {
	runs := 0
	count, _ := Job{Run: func() {
		if runs++; runs%2 == 1 {
			escaped = make([]byte, 64)
		}
	}}.Allocs()
	require.Positive(t, count)
	require.Len(t, escaped, 64)
}

// A Tick with no step before it records nothing, and would be very quick.
func TestEachRunRecordsATick(t *testing.T) {
	needBattle(t)
	added := addedTime(battleWorld(5000), record.Options{EachSystem: true}, false)
	for i, build := range []func(*Worlds) Job{recordTick(5000), added} {
		var w Worlds
		job := Case{build: build, Warm: true}.Prepare(&w)
		recorder := w.open[len(w.open)-1].(*record.Recorder)
		before := recorder.Status()
		took := job.Time() + job.Time()
		require.Equal(t, before.Recorded+2, recorder.Status().Recorded)
		if timesTickAlone := i == 0; timesTickAlone {
			require.GreaterOrEqual(t, took, recorder.Status().Time-before.Time)
		}
		w.Detach()
	}
}

// What a recorder adds is the difference between two worlds, so they must do the same work.
func TestTwoGamesRunAlike(t *testing.T) {
	for _, build := range []func() *games.Game{games.Lists, games.Colony, games.SharedArray, func() *games.Game { return games.References(500) }} {
		var fingerprints [2][2]string
		for i := range fingerprints {
			g := build()
			d := must(arkdebug.Attach(g.World))
			for j := range 2 {
				g.Step(noSystem)
				fingerprints[i][j] = fmt.Sprint(must(d.Fingerprint()))
			}
			d.Close()
		}
		require.Equal(t, fingerprints[0], fingerprints[1])
		require.NotEqual(t, fingerprints[0][0], fingerprints[0][1])
	}
}
