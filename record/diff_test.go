package record_test

import (
	"context"
	"encoding/json"
	"io"
	oldrand "math/rand"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/mlange-42/arche-model/model"
	"github.com/mlange-42/arche-model/resource"
	"github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	exprand "golang.org/x/exp/rand" //nolint:staticcheck // arche-model draws from it

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

type (
	Serial struct{ ID int }
	Spot   struct{ X, Y float32 }
	Vigor  struct{ Left int }
	Spark  struct{ Life int }
	Badge  struct {
		Name   string
		Friend ecs.Entity
	}
	Rates struct{ Growth float64 }
)

// trial is one run of three entities, in which a test plants a fault.
type trial struct {
	t     *testing.T
	world *ecs.World
	d     *debugcore.Debugger
	rec   *record.Recorder
	units []ecs.Entity
	tick  int64
	kept  []any // Arche hides its components' pointers from the collector while it moves them
}

func newTrial(t *testing.T, options record.Options) *trial {
	r := emptyTrial(t, new(ecs.NewWorld()))
	for id := 1; id <= 3; id++ {
		r.units = append(r.units, r.spawn(Serial{id}, Spot{}, Vigor{10}))
	}
	return r.start(options, debugcore.WithUID("Serial.ID"))
}

func emptyTrial(t *testing.T, world *ecs.World) *trial { return &trial{t: t, world: world} }

func (r *trial) start(options record.Options, declared ...debugcore.Option) *trial {
	var err error
	r.d, err = debugcore.Attach(r.world, append(declared, debugcore.WithClock(func() int64 { return r.tick }))...)
	require.NoError(r.t, err)
	options.Log = io.Discard
	r.rec, err = record.Start(r.d, options)
	require.NoError(r.t, err)
	r.t.Cleanup(func() { r.rec.Close(); r.d.Close() })
	return r
}

func (r *trial) spawn(components ...any) ecs.Entity {
	e := r.world.NewEntity()
	for _, c := range components {
		id := ecs.TypeID(r.world, reflect.TypeOf(c))
		r.world.Add(e, id)
		reflect.NewAt(reflect.TypeOf(c), r.world.Get(e, id)).Elem().Set(reflect.ValueOf(c))
	}
	r.kept = append(r.kept, components)
	return e
}

func held[T any](r *trial, e ecs.Entity) *T { return (*T)(r.world.Get(e, ecs.ComponentID[T](r.world))) }

// play runs ticks up to the last. Move and Tire do their job, and after each system comes the fault.
func (r *trial) play(last int64, systems []string, fault func(system string)) *record.Recording {
	for r.tick < last {
		r.tick++
		for _, system := range systems {
			r.d.BeginSystem(system)
			for _, e := range r.units {
				switch system {
				case "Move", "Walk":
					held[Spot](r, e).X++
				case "Tire":
					held[Vigor](r, e).Left--
				}
			}
			if fault != nil {
				fault(system)
			}
		}
		r.d.Tick()
	}
	return r.rec.Recording
}

// nudge is a fault that moves the second entity.
func (r *trial) nudge(tick int64, in string) func(string) {
	return func(system string) {
		if r.tick == tick && system == in {
			held[Spot](r, r.units[1]).Y = 0.5
		}
	}
}

var (
	usual      = []string{"Move", "Tire", "Rest"}
	eachSystem = record.Options{EachSystem: true}
)

func diff(t *testing.T, a, b *record.Recording, options record.DiffOptions) record.DiffResult {
	t.Helper()
	result, err := record.Diff(t.Context(), a, b, options)
	require.NoError(t, err)
	return result
}

func listed(t *testing.T, result record.DiffResult) (lines []string) {
	t.Helper()
	require.NotNil(t, result.Parting, result)
	for _, d := range result.Parting.Differences {
		lines = append(lines, d.String())
	}
	return lines
}

func TestDiffFindsADifferenceThatHeals(t *testing.T) {
	a, b := newTrial(t, eachSystem), newTrial(t, eachSystem)
	a.play(30, usual, nil)
	b.play(8, usual, b.nudge(7, "Tire"))
	held[Spot](b, b.units[1]).Y = 0
	b.play(30, usual, nil)
	var progress []int
	result := diff(t, a.rec.WithProgress(func(done, total int) { progress = append(progress, done, total) }), b.rec.Recording, record.DiffOptions{})
	assert.Equal(t, `the runs part at tick 7, in system Tire:
  #2 Spot.Y: 0 != 0.5
they agree in the 6 ticks from 1 to 6
when they differ:
  ticks 7 to 8, after Tire: #2 Spot.Y: 0 != 0.5
how it spreads:
  tick 7: 1 entity (Spot 1)
  tick 8: 1 entity (Spot 1)
  tick 17: equal again
  tick 30: equal again`, result.String())
	assert.Equal(t, []int{30, 31, 31, 31}, progress[len(progress)-4:])

	result = diff(t, a.rec.Between(8, 8), b.rec.Recording, record.DiffOptions{})
	text, err := json.Marshal(result)
	require.NoError(t, err)
	assert.JSONEq(t, `{"parting": {"tick": "8", "unfinished": false, "system": "", "suspects": [], "cut": false,
		"differences": [{"uid": "2", "component": "Spot", "field": "Y", "a": "0", "b": "0.5"}],
		"stretches": [{"from": "8", "to": "8", "heals": false,
			"difference": {"uid": "2", "component": "Spot", "field": "Y", "a": "0", "b": "0.5"}}],
		"spread": [{"tick": "8", "entities": 1, "only_a": 0, "only_b": 0, "components": [{"name": "Spot", "entities": 1}], "resources": []}]},
		"equal": 0, "from": "0", "to": "0", "schema": [], "left_out": [],
		"notes": ["tick 8 is the first that was compared, so they may have parted before it"]}`, string(text))

	assert.Equal(t, "no differences in the 22 ticks from 9 to 30", diff(t, a.rec.Recording, b.rec.Between(9, 99), record.DiffOptions{}).String())
	assert.Nil(t, diff(t, a.rec.Recording, b.rec.Recording, record.DiffOptions{Exclude: []string{"spot.y"}}).Parting)
	assert.Nil(t, diff(t, b.rec.Recording, b.rec.Recording, record.DiffOptions{}).Parting)
}

func TestDiffNamesTheSystemWhateverTheLists(t *testing.T) {
	for name, c := range map[string]struct {
		inB      []string
		optionsA record.Options
		faulty   string
		want     []string
	}{
		"the first":              {usual, eachSystem, "Move", []string{"Move"}},
		"the last":               {usual, eachSystem, "Rest", []string{"Rest"}},
		"one that only B has":    {[]string{"Move", "Trace", "Tire", "Rest"}, eachSystem, "Trace", []string{"Trace"}},
		"after one of B's":       {[]string{"Trace", "Move", "Tire", "Rest"}, eachSystem, "Move", []string{"Move"}},
		"before one of A's":      {[]string{"Move", "Tire"}, eachSystem, "Tire", []string{"Tire"}},
		"in another order":       {[]string{"Tire", "Move", "Rest"}, eachSystem, "Tire", []string{"Tire"}},
		"under another name":     {[]string{"Walk", "Tire", "Rest"}, eachSystem, "Walk", []string{"Walk"}},
		"B alone has each":       {usual, record.Options{}, "Tire", []string{"Tire"}},
		"one that is run twice":  {[]string{"Rest", "Move", "Tire", "Rest"}, eachSystem, "Tire", []string{"Tire"}},
		"between ticks of Every": {usual, record.Options{Every: 2}, "Tire", nil},
	} {
		a, b := newTrial(t, c.optionsA), newTrial(t, eachSystem)
		result := diff(t, a.play(9, usual, nil), b.play(9, c.inB, b.nudge(4, c.faulty)), record.DiffOptions{})
		assert.Equal(t, []string{"#2 Spot.Y: 0 != 0.5"}, listed(t, result), name)
		assert.EqualValues(t, 4, result.Parting.Tick, name)
		assert.Equal(t, slices.Concat(c.want, []string{""})[0], result.Parting.System, name)
	}

	// The run that has systems did not write the value, so any of them may have failed to.
	a, b := newTrial(t, record.Options{}), newTrial(t, eachSystem)
	result := diff(t, a.play(9, usual, a.nudge(4, "Tire")), b.play(9, usual, nil), record.DiffOptions{})
	assert.Contains(t, result.String(), "tick 4, in one of the systems Move, Tire, Rest:\n  #2 Spot.Y: 0.5 != 0")
}

func TestDiffOfTicksThatOverlapInPart(t *testing.T) {
	a, b, late := newTrial(t, record.Options{Every: 2}), newTrial(t, record.Options{Every: 3}), newTrial(t, record.Options{})
	result := diff(t, a.play(20, usual, nil), b.play(40, usual, b.nudge(13, "Move")), record.DiffOptions{})
	assert.Equal(t, `the runs part at tick 18:
  #2 Spot.Y: 0 != 0.5
they agree in the 2 ticks from 6 to 12
how it spreads:
  tick 18: 1 entity (Spot 1)
notes:
  only A has 7 ticks between 2 and 20
  only B has 10 ticks between 3 and 39
  to name the system, call BeginSystem and record with EachSystem`, result.String())

	late.tick = 50
	_, err := record.Diff(t.Context(), a.rec.Recording, late.play(55, usual, nil), record.DiffOptions{})
	assert.EqualError(t, err, "the recordings have no tick in common: A has ticks 2 to 20, and B has ticks 51 to 55")
}

// crash returns the file of a run that panics at the end of a system of tick 5.
func crash(t *testing.T, in, faulty string) *record.Recording {
	r, path := newTrial(t, eachSystem), filepath.Join(t.TempDir(), "crash.mdrec")
	require.Panics(t, func() {
		defer r.rec.SaveOnPanic(path)
		r.play(9, usual, func(system string) {
			if r.nudge(5, faulty)(system); r.tick == 5 && system == in {
				panic("planted")
			}
		})
	})
	file, err := record.Open(path)
	require.NoError(t, err)
	t.Cleanup(func() { file.Close() })
	return file
}

func TestDiffOfTheTickOfAPanic(t *testing.T) {
	whole := newTrial(t, eachSystem).play(9, usual, nil)
	for _, other := range []*record.Recording{whole, crash(t, "Rest", "")} {
		result := diff(t, other, crash(t, "Tire", "Move"), record.DiffOptions{})
		assert.Contains(t, result.String(), "the runs part at tick 5, in system Move:\n  B ends in a panic: planted\n  #2 Spot.Y: 0 != 0.5")
		assert.True(t, result.Parting.Unfinished)

		result = diff(t, other, crash(t, "Tire", ""), record.DiffOptions{})
		assert.Contains(t, result.String(), "the runs part at tick 5, in system Tire:\n  B ends in a panic: planted\nthey agree")
		assert.Contains(t, result.Notes, "B ends within tick 5, in Tire")
	}
	result := diff(t, newTrial(t, record.Options{}).play(9, usual, nil), crash(t, "Tire", ""), record.DiffOptions{})
	assert.Equal(t, []any{int64(5), "Tire"}, []any{result.Parting.Tick, result.Parting.System})
	assert.Contains(t, result.Notes, "tick 5 was not compared, since the two have no moment of it in common")

	assert.Nil(t, diff(t, crash(t, "Tire", ""), crash(t, "Tire", ""), record.DiffOptions{}).Parting)
	assert.Nil(t, diff(t, whole.Between(1, 4), crash(t, "Tire", ""), record.DiffOptions{}).Parting)
}

func TestDiffSeesAnExtraDrawFromAnyRandomSource(t *testing.T) {
	type Dice struct{ Source any }
	dice := func(w *ecs.World, source any) { ecs.AddResource(w, &Dice{source}) }
	for name, add := range map[string]func(*ecs.World) func() uint64{
		"Rand": func(w *ecs.World) func() uint64 {
			source := &resource.Rand{Source: exprand.NewSource(1)}
			ecs.AddResource(w, source)
			ecs.AddResource(w, &model.Systems{TPS: rand.Float64()})
			return source.Uint64
		},
		"math/rand": func(w *ecs.World) func() uint64 { r := oldrand.New(oldrand.NewSource(1)); dice(w, r); return r.Uint64 },
		"PCG":       func(w *ecs.World) func() uint64 { r := rand.New(rand.NewPCG(1, 2)); dice(w, r); return r.Uint64 },
		"ChaCha8": func(w *ecs.World) func() uint64 {
			r := rand.New(rand.NewChaCha8([32]byte{}))
			dice(w, r)
			return r.Uint64
		},
		"x/exp": func(w *ecs.World) func() uint64 { r := exprand.New(exprand.NewSource(1)); dice(w, r); return r.Uint64 },
	} {
		a, b := newTrial(t, eachSystem), newTrial(t, eachSystem)
		add(a.world)
		draw := add(b.world)
		result := diff(t, a.play(12, usual, nil), b.play(12, usual, func(system string) {
			if b.tick == 10 && system == "Tire" {
				draw()
			}
		}), record.DiffOptions{})
		assert.Regexp(t, `^the runs part at tick 10, in system Tire:\n  resource (Rand|Dice)\.Source\.\S+: \d+ != \d+`, result.String(), name)
		assert.Empty(t, result.LeftOut, name)

		live, err := debugcore.Diff(a.d, b.d, 1)
		require.NoError(t, err)
		assert.Equal(t, result.Parting.Differences[:1], live.Resources, name)
	}
}

func TestDiffOfAResourceThatIsOffFromTheStart(t *testing.T) {
	a, b := newTrial(t, eachSystem), newTrial(t, eachSystem)
	ecs.AddResource(a.world, &Rates{1})
	ecs.AddResource(b.world, &Rates{1.1})
	result := diff(t, a.play(3, usual, nil), b.play(3, usual, nil), record.DiffOptions{})
	assert.Contains(t, result.String(), "the runs part at tick 0:\n  resource Rates.Growth: 1 != 1.1\nhow it spreads:\n  tick 0: resource Rates")
}

func TestDiffSkipsAndPairs(t *testing.T) {
	run := func(sparks bool, names ...string) *record.Recording {
		r, byName := emptyTrial(t, new(ecs.NewWorld())), map[string]ecs.Entity{}
		for _, name := range names {
			byName[name] = r.spawn(Badge{Name: name}, Spot{})
			r.spawn(Vigor{len(name)})
		}
		held[Badge](r, byName["ann"]).Friend = byName["bo"]
		return r.start(eachSystem).play(6, usual, func(system string) {
			if sparks && r.tick > 1 {
				r.spawn(Spark{3}, Spot{})
			}
			if sparks && r.tick == 5 && system == "Rest" {
				held[Badge](r, byName["ann"]).Friend = byName["carl"]
			}
		})
	}
	a, b := run(false, "ann", "bo", "carl"), run(true, "carl", "ann", "bo")
	assert.EqualValues(t, 0, diff(t, a, b, record.DiffOptions{}).Parting.Tick)
	assert.EqualValues(t, 2, diff(t, a, b, record.DiffOptions{PairBy: "Badge.Name"}).Parting.Tick)
	for _, skip := range []string{"has(Spark)", " Spark.Life > 0 || has(Spark) && !has(Badge)"} {
		result := diff(t, a, b, record.DiffOptions{Skip: skip, PairBy: "badge.name"})
		assert.Equal(t, []string{`#1 "ann" Badge.Friend: #3 "bo" != #1 "carl"`}, listed(t, result))
		assert.EqualValues(t, 5, result.Parting.Tick)
	}
	result := diff(t, a, b, record.DiffOptions{Skip: "has(Spark)"})
	assert.Nil(t, result.Parting)
	assert.Equal(t, []string{"which entity a link leads to, where that has no UID and nothing to pair it by"}, result.LeftOut)

	for want, options := range map[string]record.DiffOptions{
		`column 19: component "Sprak" is not in the recording`: {Skip: "has(Spark) || has(Sprak)"},
		`write == to compare`:                {Skip: "Spot.X = 1"},
		`without count or the previous tick`: {Skip: "changed(Spot)"},
		`cannot pair by "Bagde.Name"`:        {PairBy: "Bagde.Name"},
		`name a field of text or of numbers`: {PairBy: "Badge.Friend"},
		`did you mean "Spot"`:                {Exclude: []string{"Spott"}},
		`must be 0 or more`:                  {Limit: -1},
	} {
		_, err := record.Diff(t.Context(), a, b, options)
		assert.ErrorContains(t, err, want)
	}
	_, err := record.Diff(t.Context(), a.Between(50, 60), b, record.DiffOptions{})
	assert.ErrorContains(t, err, "no tick in common within the range")
	_, err = record.Diff(t.Context(), a, nil, record.DiffOptions{})
	assert.ErrorIs(t, err, record.ErrNoTick)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = record.Diff(cancelled, a, b, record.DiffOptions{})
	assert.ErrorIs(t, err, context.Canceled)
}

func TestDiffSaysWhatItCouldNotCompare(t *testing.T) {
	type (
		Chain struct {
			Next  *Chain
			Value int
		}
		Cycle struct {
			Next *Cycle
			All  []*Cycle
			Any  any
		}
		Shared struct {
			sync.Mutex
			Items []int
		}
	)
	run := func(value int, options record.Options) *record.Recording {
		r, chain := emptyTrial(t, new(ecs.NewWorld())), Chain{}
		for range 12 {
			chain = Chain{Next: new(chain)}
		}
		cycle := &Cycle{Any: "all of it is within reach"}
		cycle.Next = &Cycle{Next: cycle, All: []*Cycle{cycle}, Any: 1}
		r.spawn(chain, Vigor{value}, *cycle)
		ecs.AddResource(r.world, &Shared{Items: []int{value}})
		return r.start(options).play(2, usual, nil)
	}
	assert.Equal(t, `no differences in the 2 ticks from 1 to 2
not compared:
  record_test.Shared.Items is behind a lock
  record_test.Vigor is not recorded`, diff(t, run(1, record.Options{}), run(2, record.Options{Except: []string{"Vigor"}}), record.DiffOptions{}).String())
}

// The two builds declare types of the same names.
func oldBuild(t *testing.T) *record.Recording {
	type (
		Item struct {
			Weight int32
			Kind   int32
		}
		Pack struct {
			Items []Item
			Count int32
			Load  float32
			ByKey map[int32]Item
			Any   any
			Mode  string
			Old   bool
		}
	)
	r := emptyTrial(t, new(ecs.NewWorld()))
	r.spawn(Serial{1}, Spot{}, Pack{[]Item{{1, 2}, {3, 4}}, -5, 0.5, map[int32]Item{-1: {5, 6}}, &Item{7, 8}, "a", true})
	return r.start(eachSystem, debugcore.WithUID("Serial.ID")).play(6, usual, nil)
}

func newBuild(t *testing.T, fault string) *record.Recording {
	type (
		Item struct {
			Kind   int32
			Weight int32
		}
		Pack struct {
			Shield uint8
			Any    any
			ByKey  map[int64]Item
			Mode   int
			Load   float64
			Count  int64
			Items  []Item
		}
		Extra struct{ N int }
	)
	r := emptyTrial(t, new(ecs.NewWorld()))
	e := r.spawn(Extra{}, Pack{9, &Item{8, 7}, map[int64]Item{-1: {6, 5}}, 1, 0.5, -5, []Item{{2, 1}, {4, 3}}}, Spot{}, Serial{1})
	return r.start(eachSystem, debugcore.WithUID("Serial.ID")).play(6, usual, func(system string) {
		pack := held[Pack](r, e)
		pack.Shield++
		if held[Extra](r, e).N++; r.tick != 4 || system != "Tire" {
			return
		}
		switch fault {
		case "list":
			pack.Items[1] = Item{3, 4} // the same bytes as in the old build
		case "numbers":
			pack.Count, pack.Load = 1<<32-5, 0.75
		case "map":
			pack.ByKey[-1] = Item{6, 0}
		case "interface":
			pack.Any = &Item{0, 7}
		case "new type":
			r.world.Add(e, ecs.ComponentID[Spark](r.world))
		}
	})
}

func TestDiffOfTwoBuilds(t *testing.T) {
	old := oldBuild(t)
	assert.Equal(t, `no differences in the 6 ticks from 1 to 6
the types differ:
  Pack.ByKey[key] is int32 in A and int64 in B, and is compared by value
  Pack.Count is int32 in A and int64 in B, and is compared by value
  Pack.Load is float32 in A and float64 in B, and is compared by value
  Pack.Mode is string in A and int in B, and is not compared
  only A has the field Pack.Old
  only B has the component Extra
  only B has the field Pack.Shield
  the components were registered in another order`, diff(t, old, newBuild(t, ""), record.DiffOptions{}).String())

	for fault, want := range map[string][]string{
		"list":      {"#1 Pack.Items[1].Weight: 3 != 4", "#1 Pack.Items[1].Kind: 4 != 3"},
		"numbers":   {"#1 Pack.Count: -5 != 4294967291", "#1 Pack.Load: 0.5 != 0.75"},
		"map":       {"#1 Pack.ByKey[-1].Weight: 5 != 0"},
		"interface": {"#1 Pack.Any.Kind: 8 != 0"},
		"new type":  {"#1 Spark: absent != present"},
	} {
		result := diff(t, old, newBuild(t, fault), record.DiffOptions{})
		assert.Equal(t, want, listed(t, result))
		assert.Contains(t, result.String(), "tick 4, in system Tire")
		assert.Len(t, result.Schema, 8)
	}
}
