package debugcore_test

import (
	"cmp"
	"context"
	"reflect"
	"runtime"
	"sync/atomic"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// onBegin is a sink that calls a function.
type onBegin func()

func (f onBegin) Begin(*drawq.Frame) { f() }
func (onBegin) Draw([]drawq.Item)    {}
func (onBegin) End()                 {}

// callEveryMethod passes zero values, but for enabled settings and a context.
func callEveryMethod(d *debugcore.Debugger, check func(method string, results []reflect.Value)) {
	given := map[reflect.Type]any{
		reflect.TypeFor[debugcore.DrawSettings]():    budget(1),
		reflect.TypeFor[debugcore.OverlaySettings](): watch(vitalsRow("Name")),
		reflect.TypeFor[context.Context]():           context.Background(),
	}
	for method, call := range reflect.ValueOf(d).Methods() {
		var args []reflect.Value
		for i := range call.Type().NumIn() {
			if t := call.Type().In(i); given[t] != nil {
				args = append(args, reflect.ValueOf(given[t]))
			} else if !call.Type().IsVariadic() || i < call.Type().NumIn()-1 {
				args = append(args, reflect.Zero(t))
			}
		}
		check(method.Name, call.Call(args))
	}
}

func TestEveryMethodOfANilDebuggerDoesNothing(t *testing.T) {
	callEveryMethod(nil, func(method string, results []reflect.Value) {
		for _, result := range results {
			require.True(t, result.IsZero() || method == "Done", "%s returned %v", method, result)
		}
	})
}

func TestNoMethodPanicsAfterCloseOrWithoutAttach(t *testing.T) {
	s := newSquad()
	s.soldiers(1)
	d := attach(t, &s.World, squadVocabulary(), debugcore.WithWorkers(4))
	require.NoError(t, d.Close())
	<-d.Done()
	for _, d := range []*debugcore.Debugger{d, {}} {
		require.NotPanics(t, func() { callEveryMethod(d, func(string, []reflect.Value) {}) })
	}
	_, err := d.DrawWorld(budget(1))
	require.ErrorIs(t, err, debugcore.ErrClosed)
	require.Empty(t, d.CollectStats(nil))
}

func TestASinkCannotBreakAPass(t *testing.T) {
	s := newSquad()
	s.soldiers(1)
	d := attach(t, &s.World, squadVocabulary(), debugcore.WithWorkers(4))
	settings := budget(1)

	settings.Sink = onBegin(func() {
		_, err := d.DrawWorld(budget(1))
		require.ErrorIs(t, err, debugcore.ErrNested)
		require.Equal(t, debugcore.ErrNested.Error(), d.CollectStats(nil)[0].Note)
		d.Tick()
	})
	require.Len(t, draw(t, d, settings).Items, 1)

	settings.Sink = onBegin(func() { panic("lost device") })
	frame, err := d.DrawWorld(settings)
	require.EqualError(t, err, "the sink: panic: lost device")
	require.Len(t, frame.Items, 1)

	settings.Sink = onBegin(func() {
		closed := make(chan error)
		go func() { closed <- d.Close() }()
		require.NoError(t, <-closed, "Close does not wait for the pass")
	})
	require.Len(t, draw(t, d, settings).Items, 1)
	require.False(t, s.IsLocked())
}

type mood uint8

func (m mood) String() string { return []string{"calm"}[m] }

func TestPanicsInCallbacksAreReported(t *testing.T) {
	s := newSquad()
	add(s, s.soldiers(1)[0], mood(9))
	warnings := func(frame drawq.Frame) (all string) {
		for _, w := range frame.Warnings {
			all += w.String() + "\n"
		}
		return all
	}
	with := func(option debugcore.Option) *debugcore.Debugger {
		return attach(t, &s.World, squadVocabulary(), option)
	}

	d := with(debugcore.WithPositionFunc(func(*spot) drawq.Vec3 { panic("nowhere") }))
	require.Contains(t, warnings(draw(t, d, budget(1))), "dropped 1 entity after a panic: #1: nowhere")
	d = with(debugcore.WithHeadHeight(func(*debugcore.Pen) float32 { panic("headless") }))
	require.Contains(t, warnings(label(t, d, watch(vitalsRow("Name")))), "#1: headless")
	d = with(soldierLayer(debugcore.Label("mood", drawq.Red)))
	require.Contains(t, warnings(draw(t, d, budget(1))), "index out of range")
	require.Contains(t, warnings(label(t, d, watch(debugcore.Overlay{Category: "Soldier", Fragment: "mood", Property: "Value"}))), "index out of range")
	d = with(soldierLayer(debugcore.Draw(func(p *debugcore.Pen) { debugcore.PositionOf(p, int8(1)) })))
	require.Contains(t, warnings(draw(t, d, budget(1))), "PositionOf takes this world's ecs.Entity, not a int8")

	d = with(debugcore.WithClock(func() int64 { panic("stopped") }))
	d.Tick()
	require.EqualValues(t, 1, d.TickNumber())
}

func TestALayerThatEndsItsGoroutineLeavesTheDebuggerUsable(t *testing.T) {
	s := newSquad()
	s.soldiers(1)
	var exit atomic.Bool
	d := attach(t, &s.World, squadVocabulary(), soldierLayer(debugcore.Draw(func(p *debugcore.Pen) {
		if p.Sphere(p.Position(), 1, drawq.Red); exit.Swap(false) {
			runtime.Goexit()
		}
	})))
	exit.Store(true)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_, _ = d.DrawWorld(budget(1))
	}()
	<-ended
	require.Len(t, draw(t, d, budget(1)).Items, 1)
}

func TestAnImpureLayerLosesOnlyItsOwnEntity(t *testing.T) {
	s := newSquad()
	s.soldiers(1, 2, 3)
	var calls atomic.Int32
	d := attach(t, &s.World, squadVocabulary(), soldierLayer(debugcore.Draw(func(p *debugcore.Pen) {
		if p.Text(p.Position(), "x", drawq.Red); p.UID() == drawq.IntUID(2) && calls.Add(1) == 1 {
			p.Text(p.Position(), "y", drawq.Red)
		}
	})))
	frame := draw(t, d, budget(5))
	require.Equal(t, []string{"1", "3"}, uidsOf(frame))
	require.Equal(t, []drawq.Warning{{Kind: drawq.ImpureLayer, Category: "Soldier", Count: 1}}, frame.Warnings)
}

// A frame this large is written by a kernel that checks no bound, on the strength of the counts.
func TestAnImpureLayerCannotOverrunItsRoomInALargeFrame(t *testing.T) {
	const entities, usual, odd = 30_000, 3, 777
	s := crowd(entities)
	// Without a budget, the entity's first call only shows that the guess was wrong, and the second counts.
	for places, oddCall := range map[int]int32{0: 1, entities - 1: 0} {
		for _, oddCount := range []int{0, usual - 1, usual + 1, -1} {
			var calls atomic.Int32
			d := attach(t, &s.World, squadVocabulary(), soldierLayer(debugcore.Draw(func(p *debugcore.Pen) {
				count := usual
				if p.UID() == drawq.IntUID(odd) && calls.Add(1)%2 == oddCall {
					count = oddCount
				}
				if count < 0 {
					panic("odd")
				}
				for i := range count {
					p.Sphere(p.Position(), float32(i), drawq.Red)
				}
			})))
			frame := draw(t, d, budget(places))
			require.Equal(t, []drawq.Warning{{Kind: drawq.ImpureLayer, Category: "Soldier", Count: 1}}, frame.Warnings)
			require.Len(t, frame.Items, usual*(cmp.Or(places, entities)-1))
			for i, it := range frame.Items {
				uid := int64(i / usual)
				if uid >= odd {
					uid++
				}
				if it.UID() != drawq.IntUID(uid) || it.Radius != float32(i%usual) {
					t.Fatalf("budget %d, %d items: item %d is number %v of #%v", places, oddCount, i, it.Radius, it.UID())
				}
			}
		}
	}
}

func TestPanicsPastTheBudgetAreNotReported(t *testing.T) {
	bothPipelines(t, func(t *testing.T, s *squad, attachWith attacher) {
		for i, e := range s.soldiers(1, 2, 3, 4) {
			add(s, e, mood(i/2))
		}
		d := attachWith(soldierLayer(debugcore.Label("mood", drawq.Red)), debugcore.WithPositionFunc(func(p *spot) drawq.Vec3 {
			return drawq.Vec3{X: []float32{0, 1, 2, 3}[int(p.X)]}
		}))
		require.Empty(t, draw(t, d, budget(2)).Warnings)
		require.Len(t, draw(t, d, budget(4)).Warnings, 2)
	})
}

func TestAReplacedWorldIsRefused(t *testing.T) {
	s := newSquad()
	s.soldiers(1)
	d := attach(t, &s.World, squadVocabulary())
	s.World = arche.NewWorld()
	add(s, s.NewEntity(), vitals{})
	s.soldiers(1)
	_, err := d.DrawTextOverlays(watch(vitalsRow("Name")))
	require.ErrorIs(t, err, ecs.ErrReplaced)
	require.False(t, s.IsLocked())

	s.World = arche.NewWorld()
	s.soldiers(7, 8)
	require.Equal(t, []string{"7", "8"}, uidsOf(draw(t, d, budget(5))), "the same types in the same order are fine")
}

func TestSwitchingOffClearsTheSinkOnce(t *testing.T) {
	d, frames := attach(t, &newSquad().World, squadVocabulary()), 0
	settings := budget(1)
	settings.Sink = onBegin(func() { frames++ })
	var counts []int
	for _, settings.Enable = range []bool{false, true, false, false} {
		draw(t, d, settings)
		counts = append(counts, frames)
	}
	require.Equal(t, []int{0, 1, 2, 2}, counts)
}
