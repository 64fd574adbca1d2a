package panel

import (
	"context"
	"time"

	"github.com/massdebug/massdebug/debugcore"
)

// lingerInterval is how often Linger polls for requests.
const lingerInterval = 5 * time.Millisecond

// Linger keeps the panel answering after a run has ended, until ctx ends or the panel is closed. It
// takes the place of the Tick loop, but counts and records no more ticks.
//
// Linger reads the given worlds, or the served world if none is given. So call it on the goroutine
// that owns those worlds, and before their debuggers and recorders are closed.
func (h *Handler) Linger(ctx context.Context, worlds ...*debugcore.Debugger) {
	if h == nil {
		return
	}
	if len(worlds) == 0 {
		worlds = append(worlds, h.primary)
	}
	var live []*debugcore.Debugger
	for _, world := range worlds {
		if world != nil && !isRecorded(world) {
			live = append(live, world)
			h.lingering.Store(world, nil)
			defer h.lingering.Delete(world)
		}
	}
	ctx, cancel := h.untilClosed(ctx)
	defer cancel()
	clock := time.Tick(lingerInterval)
	for {
		select {
		case <-ctx.Done():
			return
		case <-clock:
			for _, world := range live {
				world.ServeViewers()
			}
		}
	}
}

// Linger is [Handler.Linger]. On a nil Server it returns at once.
func (s *Server) Linger(ctx context.Context, worlds ...*debugcore.Debugger) {
	if s != nil {
		s.handler.Linger(ctx, worlds...)
	}
}

func (h *Handler) hasEnded(world *debugcore.Debugger) bool {
	_, ended := h.lingering.Load(world)
	return ended
}
