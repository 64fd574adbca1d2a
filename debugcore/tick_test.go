package debugcore_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
)

// ask starts a call of Do, and returns once it is waiting or has ended.
func ask(ctx context.Context, d *debugcore.Debugger, read func(*debugcore.Debugger)) <-chan error {
	result := make(chan error, 1)
	go func() { result <- d.Do(ctx, read) }()
	synctest.Wait()
	return result
}

func TestAViewerLeavesTheUsersFrameAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSquad()
		s.soldiers(1, 2, 3)
		d := attach(t, &s.World, squadVocabulary())
		mine := draw(t, d, budget(1))
		before := mine.Hash()

		var seen []string
		result := ask(t.Context(), d, func(viewer *debugcore.Debugger) {
			settings := budget(2)
			settings.Where = "badge.Number > 1"
			seen = uidsOf(draw(t, viewer, settings))
			viewer.Tick()
		})
		require.Empty(t, result, "nothing runs before Tick")
		d.Tick()
		require.NoError(t, <-result)
		require.Equal(t, []string{"2", "3"}, seen)
		require.Equal(t, before, mine.Hash())
		require.EqualValues(t, 1, d.TickNumber())

		result = ask(t.Context(), d, func(*debugcore.Debugger) { panic("oops") })
		d.Tick()
		require.EqualError(t, <-result, "panic: oops")
	})
}

func TestRequestsAreBoundedAndEndClearly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := attach(t, &newSquad().World)
		never := func(*debugcore.Debugger) { t.Error("a withdrawn request ran") }
		ctx, cancel := context.WithCancel(t.Context())
		var waiting []<-chan error
		for range 64 {
			waiting = append(waiting, ask(ctx, d, never))
		}
		require.ErrorIs(t, <-ask(ctx, d, never), debugcore.ErrBusy)
		cancel()
		for _, result := range waiting {
			require.ErrorIs(t, <-result, context.Canceled)
		}
		d.Tick()

		result := ask(t.Context(), d, never)
		require.NoError(t, d.Close())
		require.ErrorIs(t, <-result, debugcore.ErrClosed)
		d.Tick()
	})
}

func TestSlowRequestsAreSpreadOverTicks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := attach(t, &newSquad().World)
		served := 0
		for range 3 {
			ask(t.Context(), d, func(*debugcore.Debugger) { served++; time.Sleep(3 * time.Millisecond) })
		}
		d.Tick()
		require.Equal(t, 2, served)
		d.Tick()
		require.Equal(t, 3, served)
	})
}

type pauseButton struct{ paused bool }

func (b *pauseButton) Paused() bool          { return b.paused }
func (b *pauseButton) SetPaused(paused bool) { b.paused = paused }
func (b *pauseButton) Step()                 {}

func TestWithoutAClockPausedTicksAreNotCounted(t *testing.T) {
	d := attach(t, &newSquad().World, debugcore.WithControls(&pauseButton{}))
	after := func(ticks int) int64 {
		for range ticks {
			d.Tick()
		}
		return d.TickNumber()
	}
	require.EqualValues(t, 10, after(10))
	d.Controls().SetPaused(true)
	require.EqualValues(t, 10, after(500))
	d.Controls().Step()
	require.EqualValues(t, 11, after(500))
	d.Controls().SetPaused(false)
	require.EqualValues(t, 14, after(3))
}

func TestTheViewersBuffersOutlastTheLastRequestByTenSeconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		squad := newSquad()
		squad.NewEntity()
		d := attach(t, &squad.World)
		bufferAfter := func(idle time.Duration) (buffer *debugcore.Entity) {
			time.Sleep(idle)
			for range 64 {
				d.Tick()
			}
			result := ask(t.Context(), d, func(v *debugcore.Debugger) {
				found, _ := v.Find("true", 1)
				buffer = &found.Entities[0]
			})
			d.Tick()
			require.NoError(t, <-result)
			return buffer
		}
		first := bufferAfter(0)
		require.Same(t, first, bufferAfter(10*time.Second))
		require.NotSame(t, first, bufferAfter(10*time.Second+1))
	})
}

func TestClosingUndoesATripsPauseAndNoOther(t *testing.T) {
	for name, c := range map[string]struct {
		before, after func(*pauseButton)
		want          bool
	}{
		"ours":                  {func(*pauseButton) {}, func(*pauseButton) {}, false},
		"paused already":        {func(b *pauseButton) { b.paused = true }, func(*pauseButton) {}, true},
		"resumed, paused again": {func(*pauseButton) {}, func(b *pauseButton) { b.paused = !b.paused }, true},
	} {
		s, button := newSquad(), &pauseButton{}
		s.soldiers(1)
		d := attach(t, &s.World, debugcore.WithControls(button))
		require.NoError(t, d.AddTripwire(debugcore.Tripwire{Where: "has(soldier)"}))
		c.before(button)
		for range 2 {
			d.Tick()
			c.after(button)
		}
		require.True(t, button.paused, name)
		d.Close()
		d.Tick()
		require.Equal(t, c.want, button.paused, name)
	}
}
