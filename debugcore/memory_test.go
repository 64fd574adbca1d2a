package debugcore_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

func crowd(n int) *squad {
	s := newSquad()
	first := s.soldiers(0)[0]
	add(s, first, follows{first})
	s.Batch().New(n-1, s.Ids(first)...)
	query := s.Query(arche.All())
	for i := 0; query.Next(); i++ {
		e := query.Entity()
		*get[badge](s, e), *get[spot](s, e) = badge{int64(i * 7919 % n)}, spot{X: float32(i)}
		*get[vitals](s, e), *get[follows](s, e) = vitals{Health: float32(i % 100), Flags: uint16(i)}, follows{first}
	}
	return s
}

// mallocs counts on every goroutine, which testing.AllocsPerRun does not: it runs on one thread.
// The runtime makes a few of its own when it first parks a goroutine or starts a thread, so this
// is the least of several windows.
func mallocs(frames int, frame func()) uint64 {
	least := ^uint64(0)
	for window := 0; window < 5 && least > 0; window++ {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		for range frames {
			frame()
		}
		runtime.ReadMemStats(&after)
		least = min(least, after.Mallocs-before.Mallocs)
	}
	return least
}

func TestFramesAllocateNothing(t *testing.T) {
	s := crowd(40_000)
	vocabulary := debugcore.Options(squadVocabulary(), debugcore.WithStates(debugcore.FlagStates("Soldier", "vitals.Flags", "a", "b")...),
		debugcore.WithLayers(
			debugcore.Layer{Name: "Link", Category: "Soldier", Draw: debugcore.Link("follows.Leader", drawq.Red)},
			debugcore.Layer{Name: "Label", Category: "Soldier", Draw: debugcore.Label("vitals.Health", drawq.Red)},
			debugcore.Layer{Name: "Get", Category: "Soldier", Draw: debugcore.Draw(func(p *debugcore.Pen) {
				p.Sphere(p.Position(), debugcore.Get[vitals](p).Health, drawq.Red)
				var text [24]byte
				p.TextBytes(p.Position(), p.UID().Append(text[:0]), drawq.Red)
				p.Text(p.Position(), "a text that is too long for a conversion's own buffer", drawq.Red)
			})},
		))
	for name, c := range map[string]struct {
		option debugcore.Option
		change func(*debugcore.DrawSettings)
	}{
		"declared":  {vocabulary, func(*debugcore.DrawSettings) {}},
		"guessed":   {debugcore.WithPosition("spot"), func(*debugcore.DrawSettings) {}},
		"nowhere":   {debugcore.Option{}, func(*debugcore.DrawSettings) {}},
		"unlimited": {vocabulary, func(s *debugcore.DrawSettings) { s.MaxCountPerCategory = 0 }},
		"computed":  {vocabulary, func(s *debugcore.DrawSettings) { s.Rank, s.RankField = debugcore.Lowest, "abs(vitals.Health - 5)" }},
		"filtered": {vocabulary, func(s *debugcore.DrawSettings) {
			s.Camera.Up.Z, s.MaxDrawDistance, s.Where, s.Layers = 1, 20_000, "vitals.Health > 5", map[string]bool{"Get": false}
			s.Rank, s.RankField = debugcore.Highest, "vitals.Health"
		}},
	} {
		t.Run(name, func(t *testing.T) {
			d := attach(t, &s.World, c.option, debugcore.WithWorkers(7))
			shapes, overlays := budget(200), watch(vitalsRow("Health"), vitalsRow("Unknown"))
			c.change(&shapes)
			var rows []debugcore.Row
			require.Zero(t, mallocs(3, func() {
				rows = d.CollectStats(rows)
				_, err := d.DrawWorld(shapes)
				_, err2 := d.DrawTextOverlays(overlays)
				if d.Tick(); err != nil || err2 != nil {
					t.Fatal(err, err2)
				}
			}))
		})
	}
}

// The number of candidates, and of scans, varies from frame to frame. That must not grow a buffer
// now and then, which the least of several windows would miss.
func TestFramesOfAMovingWorldAllocateNothing(t *testing.T) {
	// The runtime allocates for itself when it starts a thread or a collection.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	for _, places := range []int{1, 50, 200} {
		s, next := newSquad(), int64(5000)
		oldestFirst := make([]arche.Entity, next)
		for _, uid := range rand.New(rand.NewPCG(1, 1)).Perm(len(oldestFirst)) {
			oldestFirst[uid] = s.soldiers(int64(uid))[0]
		}
		d := attach(t, &s.World, squadVocabulary(), debugcore.WithWorkers(1))
		for frame := range 100 {
			for range 250 {
				s.RemoveEntity(oldestFirst[0])
				next++
				oldestFirst = append(oldestFirst[1:], s.soldiers(next)...)
			}
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			_, err := d.DrawWorld(budget(places))
			runtime.ReadMemStats(&after)
			require.NoError(t, err)
			if frame > 0 {
				require.Zero(t, after.Mallocs-before.Mallocs, "in frame %d, with a budget of %d", frame, places)
			}
		}
	}
}

func heap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestALargeFramesMemoryIsGivenBack(t *testing.T) {
	s := crowd(100_000)
	for _, afterwards := range []debugcore.DrawSettings{budget(200), {}} {
		before := heap()
		d := attach(t, &s.World, squadVocabulary(), debugcore.WithWorkers(2))
		draw(t, d, budget(0))
		require.Greater(t, heap()-before, int64(10<<20))
		for range 65 {
			draw(t, d, afterwards)
		}
		require.Less(t, heap()-before, int64(2<<20))
	}
}

// Memory is given back after 64 frames that leave it unused, which must not be said of a shortlist.
func TestALargeBudgetThatLittleFillsKeepsItsMemory(t *testing.T) {
	s := crowd(100_000)
	d := attach(t, &s.World, squadVocabulary(), debugcore.WithWorkers(1))
	settings := budget(30_000)
	settings.View = between(1, 100)
	draw(t, d, settings)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range 70 {
		draw(t, d, settings)
	}
	runtime.ReadMemStats(&after)
	require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(1<<20))
}

func TestMemoryIsGivenBackWhenTheWorldShrinksOrTheDebuggerCloses(t *testing.T) {
	for name, afterwards := range map[string]func(*squad, *debugcore.Debugger){
		"closed": func(_ *squad, d *debugcore.Debugger) { d.Close() },
		"shrunk": func(s *squad, d *debugcore.Debugger) {
			s.Batch().RemoveEntities(arche.All())
			d.CollectStats(nil)
		},
	} {
		s := crowd(100_000)
		before := heap()
		d := attach(t, &s.World, squadVocabulary(), debugcore.WithWorkers(2))
		frame := draw(t, d, budget(0))
		hash := frame.Hash()
		_, findErr := d.Find("true", math.MaxInt)
		_, hashErr := d.Fingerprint()
		require.NoError(t, errors.Join(findErr, hashErr))
		require.Greater(t, heap()-before, int64(20<<20))

		afterwards(s, d)
		require.Equal(t, hash, frame.Hash(), "a frame that the caller holds stays whole")
		require.Less(t, heap()-before, int64(1<<20), name)
		runtime.KeepAlive(d)
	}
}

// Arche counts its free lock bits in a byte, so the host's next query panics once all 256 have been
// in use. Ours is one of them, which is why the limits leave the host 254.
func TestTheHostMayHaveAllButTwoQueriesOpen(t *testing.T) {
	s := crowd(3)
	d := attach(t, &s.World, squadVocabulary())
	queries := make([]arche.Query, arche.MaskTotalBits-2)
	for i := range queries {
		queries[i] = s.Query(arche.All())
	}
	require.Equal(t, 3, d.CollectStats(nil)[0].Total)
	for i := range queries {
		queries[i].Close()
	}
	require.False(t, s.IsLocked())
	require.Equal(t, 3, d.CollectStats(nil)[0].Total)
}
