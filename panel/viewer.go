package panel

import (
	"context"
	"errors"
	"net/url"
	"reflect"
	"time"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

// viewer turns one socket's requests into updates. Each viewer has its own view, camera and pace.
type viewer struct {
	handler  *Handler
	requests <-chan viewRequest
	query    url.Values
	urgent   bool

	session
	// refusedAt is when the viewer last got an immediate answer with no frame, such as "no world".
	// Its next request is held back for idleInterval.
	refusedAt time.Time
	message   []byte // the buffer for encoded updates
}

// session is what a viewer remembers about one world.
type session struct {
	world     *debugcore.Debugger
	view      view
	described object // the description of the world that the page was last sent
	opening   *opening
	paused    bool
	pausedAt  string // the tick at which the world was last seen paused
	at        tickSelector
	pastState pastState

	frame, stats, density pace
	// densitySettings are the settings of the last density map.
	densitySettings debugcore.DensitySettings
	// densityHurried is set from when the user changes the map's settings until the map is remade.
	densityHurried bool
	// inspected is the entity that was selected in the last update.
	inspected string
	// successor is the entity that now has the selected entity's index, if the selected one is gone.
	successor *debugcore.Entity

	frames frames
	rows   []debugcore.Row
	counts []uint32
}

// next waits until the viewer has asked for an update and one is due. It returns the encoded update,
// which is valid until the next call.
func (v *viewer) next(ctx context.Context) ([]byte, error) {
	asked := false
	for !asked {
		select {
		case latest := <-v.requests:
			v.accept(latest)
			asked = !latest.amends
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	v.handler.waitingViewers.Add(1)
	defer v.handler.waitingViewers.Add(-1)
	if err := v.waitUntilDue(ctx); err != nil {
		return nil, err
	}

	u := v.gather(ctx)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	v.urgent = false
	if u.Frame == nil && u.State != stateWaiting && u.State != statePast {
		v.refusedAt = time.Now()
	}
	u.Worlds = v.handler.worldNames()
	if v.world != nil && u.State != stateNoWorld {
		u.Instance = memoOf(v.world).instance
		u.File = isRecorded(v.world)
	}
	var err error
	v.message, err = u.appendTo(v.message[:0])
	return v.message, err
}

func (v *viewer) accept(r viewRequest) {
	v.query = r.query
	v.urgent = v.urgent || r.urgent
}

// waitUntilDue waits until the next frame is due, and accepts newer requests in the meantime.
func (v *viewer) waitUntilDue(ctx context.Context) error {
	for {
		wait := max(time.Until(v.frameDue()), time.Until(v.refusedAt.Add(idleInterval)))
		if wait <= 0 {
			return nil
		}
		select {
		case latest := <-v.requests:
			v.accept(latest)
		case <-time.After(wait):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (v *viewer) frameDue() time.Time {
	switch {
	case v.at.isPast():
		return v.pastDue()
	case v.urgent:
		return v.frame.due(frameInterval, v.share(framePart, true))
	case v.paused:
		return v.frame.due(idleInterval, v.share(framePart, false))
	default:
		return v.frame.due(frameInterval, v.share(framePart, false))
	}
}

// share returns the share of the host's time that this viewer may spend on one job.
func (v *viewer) share(part float64, hurried bool) float64 {
	share := part * float64(max(v.view.share, 1)) / 100
	if hurried {
		share = max(share, hurriedShare)
	}
	return v.splitAmongViewers(share)
}

// splitAmongViewers divides a share equally among the viewers that are waiting for an update.
func (v *viewer) splitAmongViewers(share float64) float64 {
	return share / float64(max(v.handler.waitingViewers.Load(), 1))
}

// gather builds an update, from the next Tick or from a recorded tick. If the world cannot be read,
// the update's State says why.
func (v *viewer) gather(ctx context.Context) *update {
	world, err := v.handler.world(v.query.Get("world"))
	if world != v.world {
		v.session = session{world: world}
	}
	if err != nil {
		return &update{State: stateNoWorld}
	}

	u := &update{State: stateLive, Ended: v.handler.hasEnded(world)}
	initial := v.handler.initialView(world)
	u.warn(checkParamNames(v.query, tickParams(append(viewKeyNames(), "world")...)))
	initial.draw.View = nil // a viewer has its own camera
	v.view, err = initial.with(v.query)
	u.warn(err)

	at, err := parseTickSelector(v.query, world)
	if err != nil {
		v.moveTo(tickSelector{})
		return v.noTick(err)
	}
	v.moveTo(at)
	if at.isPast() {
		return v.gatherPast(ctx, initial, u)
	}

	read := func(d *debugcore.Debugger) { v.read(d, initial, u) }
	err = v.handler.doThrottled(ctx, world, v.handler.timeouts.notice, v.view.share, read)
	switch {
	case errors.Is(err, debugcore.ErrClosed):
		return &update{State: stateNoWorld}
	case errors.Is(err, context.DeadlineExceeded):
		return &update{State: stateWaiting}
	default:
		u.warn(err)
	}
	if recording := record.Of(world); recording != nil && u.Paused {
		u.Steps = recording.SystemsIn(u.tick)
	}
	v.complete(u)
	return u
}

// moveTo selects a tick. If the selection has changed, it drops what was read and makes every job due.
func (v *viewer) moveTo(at tickSelector) {
	if at == v.at {
		return
	}
	v.at = at
	v.pastState = pastState{pace: v.pastState.pace}
	v.frame = pace{}
	v.stats = pace{}
	v.density = pace{}
}

// complete adds the frame's warnings to an update, and removes the world's description if the page
// already has it.
func (v *viewer) complete(u *update) {
	if u.Frame != nil {
		u.Warnings = append(u.Warnings, v.frames.warnings()...)
	}
	if u.World == nil {
		return
	}
	if reflect.DeepEqual(u.World, v.described) {
		u.World = nil
	} else {
		v.described = u.World
	}
}
