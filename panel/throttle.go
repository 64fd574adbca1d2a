package panel

import (
	"context"
	"sync"
	"time"

	"github.com/massdebug/massdebug/debugcore"
)

// burst is the delay that pages may run up before they must wait: at 15%, 30 ms of the host's time.
const burst = 200 * time.Millisecond

// throttle keeps the work of several parties within a share of the host's time, by making the next
// piece of work wait.
type throttle struct {
	mu      sync.Mutex
	readyAt time.Time // when the work so far will be within the share
}

// charge adds the work from start until now.
func (t *throttle) charge(start time.Time, share float64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.readyAt.Before(start) {
		t.readyAt = start
	}
	t.readyAt = t.readyAt.Add(time.Duration(float64(time.Since(start)) / share))
}

// delay returns how long it is until the work so far is within the share.
func (t *throttle) delay() time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	return max(time.Until(t.readyAt), 0)
}

// do has the next Tick call read, unless none comes within patience.
func (h *Handler) do(ctx context.Context, d *debugcore.Debugger, patience time.Duration, read func(*debugcore.Debugger)) error {
	ctx, cancel := context.WithTimeout(h.asViewer.Context(ctx), patience)
	defer cancel()
	return d.Do(ctx, read)
}

// doInTurn is do for a page. Whatever they ask and however many they are, pages together stay under
// a ceiling: hurriedShare, or the percentage that the user has set if that is more.
func (h *Handler) doInTurn(ctx context.Context, d *debugcore.Debugger, patience time.Duration, percent int, read func(*debugcore.Debugger)) error {
	for served := false; !served; {
		if wait := h.pages.delay() - burst; wait > 0 {
			select {
			case <-time.After(wait):
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		err := h.do(ctx, d, patience, func(d *debugcore.Debugger) {
			// Those that were served first in this Tick may have used up the burst.
			if served = h.pages.delay() <= burst; served {
				defer h.pages.charge(time.Now(), max(hurriedShare, float64(percent)/100))
				read(d)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}
