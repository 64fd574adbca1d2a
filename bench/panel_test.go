package bench

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/sim"
	"github.com/massdebug/massdebug/panel"
)

// BenchmarkPanel measures what one viewer on default settings adds to the battle's tick. An
// operation is a stretch of ticks with the viewer and one without, in alternating order, so that
// drift in the battle or the machine falls on both.
//
//	%added    the whole loop with the viewer, against the loop without
//	%in-Tick  the time inside Tick, against that of the steps; it is far less noisy
func BenchmarkPanel(b *testing.B) {
	const entities, warmUp, stretch = 1_000_000, 60, 30
	b.Run(fmt.Sprintf("n=%d", entities), func(b *testing.B) {
		battle, err := sim.New(sim.Config{Scene: sim.Battle, Entities: entities, Seed: 1})
		if err != nil {
			b.Skip(err)
		}
		d, err := debugcore.Attach(battle.World(), battle.Options())
		require.NoError(b, err)
		defer d.Close()
		server, err := panel.Serve(d, "")
		require.NoError(b, err)
		defer server.Close()

		run := func(ticks int, spent *loopTime) {
			for range ticks {
				start := time.Now()
				battle.Step()
				stepped := time.Now()
				d.Tick()
				spent.step += stepped.Sub(start)
				spent.tick += time.Since(stepped)
			}
		}
		run(warmUp, new(loopTime))

		for _, impl := range []string{"viewer", "stalled"} {
			b.Run("impl="+impl, func(b *testing.B) {
				viewer := watchPanel(b, server.URL(), battle.Radius(), impl == "viewer")
				run(stretch/2, new(loopTime))
				viewer.updates.Store(0)

				var with, without loopTime
				for i := 0; b.Loop(); i++ {
					for _, asking := range []bool{i%2 == 0, i%2 != 0} {
						viewer.asking.Store(asking)
						run(stretch, map[bool]*loopTime{true: &with, false: &without}[asking])
					}
				}
				// An update that was asked for late in one stretch is made in the next.
				with.tick += without.tick
				b.ReportMetric(100*(float64(with.step+with.tick)/float64(without.step)-1), "%added")
				b.ReportMetric(100*float64(with.tick)/float64(with.step), "%in-Tick")
				b.ReportMetric(without.step.Seconds()*1000/float64(b.N*stretch), "ms/step")
				b.ReportMetric(float64(viewer.updates.Load())/(with.step+with.tick).Seconds(), "frames/s")
			})
		}
	})
}

type loopTime struct{ step, tick time.Duration }

type panelViewer struct {
	asking  atomic.Bool
	updates atomic.Int64
}

// watchPanel connects a viewer that asks for what the page asks for on a laptop. One that does not
// read goes on asking, which is the dearest way to stall.
func watchPanel(b *testing.B, url string, radius float32, reads bool) *panelViewer {
	ctx, cancel := context.WithCancel(b.Context())
	conn, _, err := websocket.Dial(ctx, url+"/api/live", nil)
	require.NoError(b, err)
	conn.SetReadLimit(-1)
	wish := fmt.Appendf(nil, "next camera=0,0,0,0,1,0&cells=274,310&area=%.0f,%.0f,%.0f,%.0f", -radius, -radius, 2*radius, 2*radius)

	viewer := new(panelViewer)
	viewer.asking.Store(true)
	var running sync.WaitGroup
	running.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(8 * time.Millisecond) { // half of a screen's refresh
			if !viewer.asking.Load() || conn.Write(ctx, websocket.MessageText, wish) != nil || !reads {
				continue
			}
			if _, _, err := conn.Read(ctx); err == nil {
				viewer.updates.Add(1)
			}
		}
	})
	b.Cleanup(func() { cancel(); running.Wait(); _ = conn.CloseNow() })
	return viewer
}
