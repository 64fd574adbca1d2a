package bench

import (
	"context"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/bench/internal/suite"
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/sim"
	"github.com/massdebug/massdebug/panel"
)

// BenchmarkPanel measures what one viewer on default settings adds to the battle's tick. An
// operation is a stretch of ticks with the viewer and one without, in alternating order, so that
// drift in the battle or the machine falls on both.
//
//	%added    the whole loop with the viewer, against the loop without; the median operation
//	%in-Tick  the time inside Tick, against that of the steps; it is far less noisy
//
// Both err on the high side, as the viewer's pace also earns time while it does not ask. With
// impl=none both stretches are alike, so its %added is the noise; -benchtime 100x brings that down.
func BenchmarkPanel(b *testing.B) {
	const entities, warmUp, stretch = 1_000_000, 60, 7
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

		run := func(ticks int) (spent loopTime) {
			for range ticks {
				start := time.Now()
				battle.Step()
				stepped := time.Now()
				d.Tick()
				spent.step += stepped.Sub(start)
				spent.tick += time.Since(stepped)
			}
			return spent
		}
		run(warmUp)

		for _, impl := range []string{"none", "viewer", "stalled"} {
			b.Run("impl="+impl, func(b *testing.B) {
				viewer := new(panelViewer)
				if impl != "none" {
					viewer.connect(b, server.URL(), battle.Radius(), impl == "viewer")
				}
				run(2 * stretch)
				viewer.updates.Store(0)

				var watched loopTime
				var ratios []float64
				for i := 0; b.Loop(); i++ {
					var with, without loopTime
					for _, asking := range []bool{i%2 == 0, i%2 != 0} {
						viewer.asking.Store(asking)
						if asking {
							with = run(stretch)
						} else {
							without = run(stretch)
						}
					}
					with.tick += without.tick // an update asked for late in one stretch is made in the next
					ratios = append(ratios, float64(with.step+with.tick)/float64(without.step))
					watched = loopTime{watched.step + with.step, watched.tick + with.tick}
				}
				if impl == "viewer" && b.N > 2 {
					require.Positive(b, viewer.updates.Load(), "the viewer was never served")
				}
				b.ReportMetric(100*(suite.Median(ratios)-1), "%added")
				b.ReportMetric(100*float64(watched.tick)/float64(watched.step), "%in-Tick")
				b.ReportMetric(watched.step.Seconds()*1000/float64(b.N*stretch), "ms/step")
				b.ReportMetric(float64(viewer.updates.Load())/(watched.step+watched.tick).Seconds(), "frames/s")
			})
		}
	})
}

type loopTime struct{ step, tick time.Duration }

type panelViewer struct {
	asking  atomic.Bool
	updates atomic.Int64
}

// connect starts a viewer that asks for what the page asks for on a laptop. One that does not
// read goes on asking, which is the dearest way to stall.
func (viewer *panelViewer) connect(b *testing.B, url string, radius float32, reads bool) {
	ctx, cancel := context.WithCancel(b.Context())
	conn, _, err := websocket.Dial(ctx, url+"/api/live", nil)
	require.NoError(b, err)
	conn.SetReadLimit(-1)
	request := fmt.Appendf(nil, "next camera=0,0,0,0,1,0&cells=344,352&area=%.0f,%.0f,%.0f,%.0f", -radius, -radius, 2*radius, 2*radius)
	request = fmt.Appendf(request, "&budget=auto&rank=sample&view=1,0,0,%.0[1]f,-1,0,0,%.0[1]f,0,1,0,%.0[1]f,0,-1,0,%.0[1]f", radius)

	viewer.asking.Store(true)
	var running sync.WaitGroup
	running.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(8 * time.Millisecond) { // half of a screen's refresh
			if !viewer.asking.Load() || conn.Write(ctx, websocket.MessageText, request) != nil || !reads {
				continue
			}
			// The browser's memory is not the host's, so the update is not kept.
			if _, update, err := conn.Reader(ctx); err == nil {
				_, _ = io.Copy(io.Discard, update)
				viewer.updates.Add(1)
			}
		}
	})
	b.Cleanup(func() { cancel(); running.Wait(); _ = conn.CloseNow() })
}
