package panel

import (
	"context"
	"sync"
	"time"

	"github.com/massdebug/massdebug/debugcore"
)

// burst is how far pages may run ahead of their ceiling: at 15%, 30 ms of the host's time.
const burst = 200 * time.Millisecond

// ledger keeps the work of several parties within a share of the host's time. Each piece of work
// is a debt, which is paid off by waiting.
type ledger struct {
	mu      sync.Mutex
	clearAt time.Time // when the debts will have been paid off
}

// charge adds the work from start until now.
func (l *ledger) charge(start time.Time, share float64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.clearAt.Before(start) {
		l.clearAt = start
	}
	l.clearAt = l.clearAt.Add(time.Duration(float64(time.Since(start)) / share))
}

// owed returns how long it takes to pay off the debts.
func (l *ledger) owed() time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	return max(time.Until(l.clearAt), 0)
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
		if wait := h.ceiling.owed() - burst; wait > 0 {
			select {
			case <-time.After(wait):
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		err := h.do(ctx, d, patience, func(d *debugcore.Debugger) {
			// Those that were served first in this Tick may have used up the burst.
			if served = h.ceiling.owed() <= burst; served {
				defer h.ceiling.charge(time.Now(), max(hurriedShare, float64(percent)/100))
				read(d)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}
