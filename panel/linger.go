package panel

import (
	"context"
	"time"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/engine/loop"
)

// lingerInterval is how often a world whose run has ended looks for requests.
const lingerInterval = 5 * time.Millisecond

// Linger keeps the panel answering after a run has ended, until ctx ends or the panel is closed. It
// takes the place of the Tick loop, but counts and records no more ticks.
//
// It reads the given worlds, or else the one that is served, so call it on the goroutine that owns
// them, and before their debuggers and recorders are closed.
func (h *Handler) Linger(ctx context.Context, worlds ...*debugcore.Debugger) {
	if h == nil {
		return
	}
	if len(worlds) == 0 {
		worlds = append(worlds, h.primary)
	}
	var hosts []*loop.Loop
	for _, world := range worlds {
		if world != nil && loop.Of(world) != nil && !isRecorded(world) {
			hosts = append(hosts, loop.Of(world))
			h.ended.Store(world, nil)
			defer h.ended.Delete(world)
		}
	}
	ctx, cancel := h.bound(ctx)
	defer cancel()
	for clock := time.Tick(lingerInterval); ; {
		select {
		case <-ctx.Done():
			return
		case <-clock:
			for _, ended := range hosts {
				ended.ServeViewers()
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
	_, ended := h.ended.Load(world)
	return ended
}
