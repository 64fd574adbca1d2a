package panel

import (
	"context"
	"sync"
	"time"

	"github.com/massdebug/massdebug/debugcore"
)

// burst is how much delay the pages may accumulate before they must wait. At a share of 15%, it
// stands for 30 ms of the host's time.
const burst = 200 * time.Millisecond

// throttle keeps the combined work of several clients within a share of the host's time, by delaying
// the next piece of work.
type throttle struct {
	mu      sync.Mutex
	readyAt time.Time // when the work so far will be within the share
}

// charge accounts for work that began at start and has just ended.
func (t *throttle) charge(start time.Time, share float64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.readyAt.Before(start) {
		t.readyAt = start
	}
	spent := time.Since(start)
	t.readyAt = t.readyAt.Add(time.Duration(float64(spent) / share))
}

// delay returns how long it is until the work so far is within the share.
func (t *throttle) delay() time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	return max(time.Until(t.readyAt), 0)
}

// do has the next Tick call read. It fails if no Tick comes within the timeout.
func (h *Handler) do(
	ctx context.Context, d *debugcore.Debugger, timeout time.Duration, read func(*debugcore.Debugger),
) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return h.liveViewer.Do(ctx, d, read)
}

// doThrottled is like do, but for a page's request. However many pages there are and whatever they
// ask, together they take at most hurriedShare of the host's time, or percent if the user has set
// that higher.
func (h *Handler) doThrottled(
	ctx context.Context, d *debugcore.Debugger, timeout time.Duration, percent int, read func(*debugcore.Debugger),
) error {
	share := max(hurriedShare, float64(percent)/100)
	served := false
	for !served {
		if wait := h.pageThrottle.delay() - burst; wait > 0 {
			select {
			case <-time.After(wait):
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		err := h.do(ctx, d, timeout, func(d *debugcore.Debugger) {
			if h.pageThrottle.delay() > burst {
				return // earlier requests in this Tick have used up the burst, so wait again
			}
			served = true
			defer h.pageThrottle.charge(time.Now(), share)
			read(d)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
