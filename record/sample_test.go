package record

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	ark "github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/arkdebug"
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

// samplePath is what recordSample wrote on linux/amd64 with version 1 of the format. Every release
// must open it, so it is never written again.
const samplePath = "testdata/v1.mdrec"

type (
	Spot   struct{ X, Y float32 }
	EarTag struct{ UID int32 }
	InFold struct{ ark.RelationMarker }
	Fleece struct{ Length float32 }
	Sheep  struct {
		Name   string
		Temper temper
		Breed  uint8
		Awake  bool
		Weight float64
		Friend ark.Entity
		Trail  []Spot
		Line   *pedigree
		Toy    any
	}
	Barn struct {
		Hay    int
		Stock  map[string]int16
		Opened time.Time
		Feed   time.Duration
		Doors  [2]bool
		Ring   func()
		Safe   struct {
			sync.Mutex
			Code string
		}
	}

	// The second run has the rest of the format.
	Kite struct {
		Height float64
		Tail   []int
		Wind   gust
		Line   chan int
	}
	Meadow struct{ Grass [17_000]uint32 } // two chunks, and a block of their own

	gust     int16
	temper   uint8
	pedigree struct {
		Founder string
		Root    *pedigree
	}
)

func (t temper) String() string { return map[temper]string{0: "calm", 1: "wary", 2: "wild"}[t] }

func (g gust) String() string {
	if g < 0 {
		panic("no such gust")
	}
	return map[gust]string{0: "still", 1: "breeze"}[g]
}

var withToyLayer = debugcore.WithLayers(debugcore.Layer{Name: "toy", Draw: debugcore.Draw1(func(p *debugcore.Pen, s *Sheep) {
	if fleece, _ := s.Toy.(Fleece); s.Line != nil && s.Line.Root != nil {
		p.Text(p.Position(), fmt.Sprintf("%.20s %v %d", s.Line.Root.Founder, fleece, len(s.Trail)), drawq.White)
	}
})})

// recordSample records three ticks of a fold and its sheep, and then a second run with new types,
// which ends in a panic.
func recordSample(t *testing.T, path string) {
	world, tick := ark.NewWorld(), int64(0)
	sheep := ark.NewMap5[Spot, EarTag, Sheep, Fleece, InFold](world)
	places := ark.NewMap2[Spot, EarTag](world)
	barn := &Barn{
		Hay: 100, Stock: map[string]int16{"oats": 7, "salt": -2}, Feed: 90 * time.Second, Doors: [2]bool{false, true}, Ring: func() {},
		Opened: time.Date(2001, 2, 3, 4, 5, 6, 0, time.UTC),
	}
	barn.Safe.Code = "1234"
	ark.AddResource(world, barn)

	line := &pedigree{Founder: "a name too long to be stored in place"}
	line.Root = line
	fold := places.NewEntity(&Spot{10, 20}, &EarTag{1})
	var flock [3]ark.Entity
	for i, name := range []string{"Ada", "Bea", "Cleo"} {
		s := Sheep{Name: name, Breed: uint8(i % 2), Awake: i != 1, Weight: 40.5 + float64(i), Friend: flock[0], Line: line}
		s.Toy = []any{nil, int32(-7), Fleece{2.5}}[i]
		flock[i] = sheep.NewEntity(&Spot{0, float32(i)}, &EarTag{int32(11 + i)}, &s, &Fleece{3}, &InFold{}, ark.Rel[InFold](fold))
	}

	d, err := arkdebug.Attach(world, withToyLayer, debugcore.WithName("farm"), debugcore.WithClock(func() int64 { return tick }),
		debugcore.WithExtraPositionFunc(func(k *Kite) drawq.Vec3 { return drawq.Vec3{X: 7, Y: float32(k.Height)} }),
		debugcore.WithPosition("Spot"), debugcore.WithUnit(2), debugcore.WithEnum("Sheep.Breed", "merino", "texel"),
		debugcore.WithCategories(debugcore.Category{Key: "Flock", With: []string{"Sheep"}, Active: debugcore.Is("Sheep.Awake", true)}),
		debugcore.WithStates(debugcore.State{Key: "Wild", Category: "Flock", When: debugcore.Is("Sheep.Temper", "wild")}),
		debugcore.WithPoolSource(func(key string) (debugcore.PoolStats, bool) {
			return debugcore.PoolStats{FromPool: (100 - barn.Hay) / 10, Fresh: 3}, key == "Flock"
		}),
		debugcore.WithLayers(
			debugcore.Layer{Name: "weight", Category: "Flock", Draw: debugcore.Circle("Sheep.Weight", drawq.Color{R: 1, G: 2, B: 3, A: 4})},
			debugcore.Layer{Name: "fold", Category: "Flock", Draw: debugcore.Link("InFold", drawq.Green)},
			debugcore.Layer{Name: "name", Category: "Flock", Draw: debugcore.Label("Sheep.Name", drawq.White)}))
	require.NoError(t, err)
	defer d.Close()
	require.NoError(t, d.AddTripwire(debugcore.Tripwire{Name: "stampede", Where: "Sheep.Temper == wild"}))
	rec, err := Start(d, Options{Path: path, EachSystem: true, Except: []string{"Fleece"}, Log: io.Discard})
	require.NoError(t, err)

	for tick = 1; tick <= 3; tick++ {
		d.BeginSystem("Walk")
		spot, _, cleo, _, _ := sheep.Get(flock[2])
		cleo.Trail, cleo.Temper = append(cleo.Trail, *spot), temper(tick-1)
		spot.X += 1.5
		d.BeginSystem("Feed")
		if barn.Hay -= 10; tick == 2 {
			world.RemoveEntity(flock[0])
			delete(barn.Stock, "salt")
		}
		d.Tick()
	}
	world.Reset()
	places.NewEntity(&Spot{-1, -2}, &EarTag{99})
	tick = 1
	d.Tick()

	meadow := new(Meadow)
	for i := range meadow.Grass {
		if meadow.Grass[i] = 1; i > 15_500 && i < 16_999 { // which does not compress, so that a key is due
			meadow.Grass[i] = crc32c(little.AppendUint32(nil, uint32(i)))
		}
	}
	ark.AddResource(world, meadow)
	kites := ark.NewMap2[Kite, EarTag](world)
	kite, _ := kites.Get(kites.NewEntity(&Kite{Height: 30, Tail: []int{}, Wind: 1, Line: make(chan int)}, &EarTag{100}))
	tick = 2
	d.Tick()
	kite.Height, kite.Wind, meadow.Grass[16_999] = 31, -5, 2
	tick = 3
	d.Tick()
	require.Panics(t, func() {
		defer rec.SaveOnPanic(filepath.Join(t.TempDir(), "panic.mdrec"))
		panic("storm")
	})
	require.NoError(t, rec.Close())
}

// leavesOf lists the text of each value that has no parts, by its path.
func leavesOf(into map[string]string, prefix string, values []debugcore.Value) map[string]string {
	for _, v := range values {
		if leavesOf(into, prefix+v.Name+" ", v.Fields); len(v.Fields) == 0 {
			into[prefix+v.Name] = v.Text
		}
	}
	return into
}

func checkSample(t *testing.T, path string) {
	r, err := Open(path)
	require.NoError(t, err)
	defer r.Close()
	info := r.Info()
	require.Len(t, info.Runs, 2)
	require.Len(t, info.Runs[0].Marks, 1)
	require.Contains(t, info.Runs[0].Marks[0].Text, "stampede")
	info.Runs[0].Marks[0].Text = ""
	isStored := info.Runs[0].Start == nil
	if start := info.Runs[0].Start; start != nil { // the stored sample has no starting state, nor a moment of the panic
		require.Zero(t, *start)
		require.EqualValues(t, 4, *info.Runs[1].Unfinished)
		require.Contains(t, info.Runs[1].Marks[0].Stack, "recordSample")
		info.Runs[1].Unfinished = nil
		info.Runs[1].Marks[0].Stack = ""
		info.Runs[0].Start = nil
	}
	require.Equal(t, []RunInfo{
		{Run: 1, First: 1, Last: 3, Recorded: 3, Gaps: []Gap{}, Marks: []Mark{{Tick: 3, Kind: TripMark}}},
		{Run: 2, First: 1, Last: 3, Recorded: 3, Gaps: []Gap{}, Marks: []Mark{{Tick: 3, Kind: PanicMark, Text: "panic: storm"}}},
	}, info.Runs)
	require.Equal(t, []any{"farm", []string{"Walk", "Feed"}, []string{"record.Fleece"}, ""}, []any{info.Name, info.Systems, info.NotRecorded, info.Damage})

	first, err := r.Run(1)
	require.NoError(t, err)
	at := func(r *Recording, tick int64) *debugcore.Debugger {
		d, err := r.At(tick)
		require.NoError(t, err)
		return d
	}
	found := func(d *debugcore.Debugger, where string) string {
		matches, err := d.Find(where, 10)
		require.NoError(t, err, where)
		var uids []string
		for _, e := range matches.Entities {
			uids = append(uids, e.UID.String())
		}
		return strings.Join(uids, " ")
	}
	require.Equal(t, "99", found(at(r, 1), "Spot.X == -1 && Spot.Y == -2"))
	require.Equal(t, "100", found(at(r, 2), "Kite.Wind == breeze && Meadow.Grass[16999] == 1"))
	require.Equal(t, "100", found(at(r, 3), "Kite.Wind == -5 && Meadow.Grass[16999] == 2 && Kite.Tail != nil && len(Kite.Tail) == 0"))
	kite, err := at(r, 3).EntityByUID(drawq.IntUID(100))
	require.NoError(t, err)
	require.Equal(t, drawq.Vec3{X: 7, Y: 31}, kite.Position)
	inKite, err := at(r, 3).Inspect(kite)
	require.NoError(t, err)
	for where, byTick := range map[string][3]string{
		"has(Fleece)":                         {"11 12 13", "12 13", "12 13"},
		"Spot.X == 3":                         {"", "13", ""},
		"Sheep.Temper == wary":                {"", "13", ""},
		"Sheep.Breed == texel":                {"12", "12", "12"},
		`Sheep.Name == "Ada"`:                 {"11", "", ""},
		"Sheep.Weight == 42.5":                {"13", "13", "13"},
		"alive(Sheep.Friend)":                 {"12 13", "", ""},
		"alive(InFold)":                       {"11 12 13", "12 13", "12 13"},
		"len(Sheep.Trail) == 2":               {"", "13", ""},
		"Sheep.Trail[2].X == 3":               {"", "", "13"},
		"Sheep.Toy == nil":                    {"11", "", ""},
		"Barn.Hay == 80 && Spot.X == 10":      {"", "1", ""},
		"len(Barn.Stock) == 2 && !has(Sheep)": {"1", "", ""},
		`Sheep.Line.Root.Root.Founder == "a name too long to be stored in place"`: {"11 12 13", "12 13", "12 13"},
	} {
		for i, want := range byTick {
			require.Equal(t, want, found(at(first, int64(i+1)), where), "%s at tick %d", where, i+1)
		}
	}

	var moved []string // Cleo and the hay, after each system of tick 2
	for s := range first.oneRun().Between(2, 2).All() {
		d, err := first.debuggerAt(s)
		require.NoError(t, err)
		moved = append(moved, s.System+": "+found(d, "Spot.X == 3 && Barn.Hay == 90"))
	}
	require.Equal(t, []string{"Walk: 13", "Feed: "}, moved)

	resources, err := at(first, 1).Resources()
	require.NoError(t, err)
	values := leavesOf(map[string]string{}, "", resources)
	for _, number := range []int64{12, 13} {
		entity, err := at(first, 1).EntityByUID(drawq.IntUID(number))
		require.NoError(t, err)
		inspection, err := at(first, 1).Inspect(entity)
		require.NoError(t, err)
		leavesOf(values, fmt.Sprint(number, " "), inspection.Components)
	}
	require.Contains(t, leavesOf(values, "", inKite.Components)["Kite Wind"], "String panicked")
	for path, want := range map[string]string{
		"12 Sheep Name": "Bea", "12 Sheep Temper": "calm", "12 Sheep Breed": "texel", "12 Sheep Awake": "false", "12 Sheep Toy": "-7",
		"12 Sheep Friend": "3.0", "12 InFold": "2.0", "13 Sheep Trail [0] Y": "2", "13 Spot X": "1.5",
		"Barn Doors [1]": "true", "Barn Feed": "1m30s", "Barn Opened": "2001-02-03T04:05:06Z", `Barn Stock ["salt"]`: "-2",
		"13 Fleece": "<not recorded>", "Barn Safe Code": "<behind a lock>", "Barn Ring": "<func>", "Kite Line": "<chan>",
	} {
		require.Equal(t, want, values[path], path)
	}
	toy := "{2.5}"
	if isStored { // its recorder left out the component Fleece, but not a Fleece in an interface
		require.Equal(t, "2.5", values["13 Sheep Toy Length"])
		require.Equal(t, []string{"some values of the type record.Fleece"}, info.RecordedAnyway)
	} else {
		require.Equal(t, "<not recorded>", values["13 Sheep Toy"])
		require.Empty(t, info.RecordedAnyway)
		toy = "{0}"
	}

	rows := map[string][]int{}
	for _, row := range at(first, 3).CollectStats(nil) {
		rows[row.Key] = []int{row.Total, row.Active, row.Pooled, row.FromPool.Value, row.Fresh.Value}
	}
	require.Equal(t, []int{2, 1, 1, 3, 3}, rows["Flock"])
	require.Equal(t, 1, rows["Wild"][1])

	typed, err := Open(path, withToyLayer, debugcore.WithComponents(Fleece{}))
	require.NoError(t, err)
	defer typed.Close()
	typedFirst, err := typed.Run(1)
	require.NoError(t, err)
	settings := debugcore.DefaultDrawSettings()
	settings.Enable, settings.Where = true, "EarTag.UID == 13"
	frame, err := at(first, 3).DrawWorld(settings)
	require.NoError(t, err)
	require.Contains(t, fmt.Sprint(frame.Warnings), "toy")
	frame, err = at(typedFirst, 3).DrawWorld(settings)
	require.NoError(t, err)
	require.Equal(t, drawq.Space{Up: drawq.YDown, Flat: true, Unit: 2}, frame.Space)
	require.Len(t, frame.Items, 4)
	circle, link := frame.Items[0], frame.Items[1]
	require.Equal(t, []any{drawq.Vec3{X: 4.5, Y: 2}, float32(42.5), drawq.Color{R: 1, G: 2, B: 3, A: 4}}, []any{circle.Pos, circle.Radius, circle.Color})
	require.Equal(t, drawq.Vec3{X: 10, Y: 20}, link.End())
	require.Equal(t, "Cleo", string(frame.Text(&frame.Items[2])))
	require.Equal(t, "a name too long to b "+toy+" 3", string(frame.Text(&frame.Items[3])))
}

func TestTheSampleOfVersion1Opens(t *testing.T) { checkSample(t, samplePath) }

func TestTheSamplesWorldRecordedNowAnswersTheSame(t *testing.T) {
	path := filepath.Join(t.TempDir(), "now.mdrec")
	recordSample(t, path)
	checkSample(t, path)
}
