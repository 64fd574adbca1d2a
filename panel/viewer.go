package panel

import (
	"context"
	"errors"
	"net/url"
	"reflect"
	"time"

	"github.com/massdebug/massdebug/debugcore"
)

// viewer turns one socket's requests into updates. Each has its own view, camera and pace.
type viewer struct {
	handler  *Handler
	requests <-chan viewRequest
	query    url.Values
	urgent   bool

	session
	// refusedAt is when the viewer was last told at once that there is no frame to be had.
	refusedAt time.Time
	message   []byte
}

// session is what a viewer remembers of one world.
type session struct {
	world     *debugcore.Debugger
	view      view
	described object
	opening   url.Values
	paused    bool
	pausedAt  string // the tick that it was last seen paused at
	at        when
	replayed  replayed

	frame, stats, density pace
	// mapped and inspected are what the last density map and inspection were of.
	mapped    debugcore.DensitySettings
	inspected *identity
	// successor has the index of a selection that is gone.
	successor *debugcore.Entity
	// mapHurried is set from when the user changes the map's settings until it is made again.
	mapHurried bool

	frames frames
	rows   []debugcore.Row
	counts []uint32
}

// next waits for a request and its turn, and returns the update, which is valid until the next call.
func (v *viewer) next(ctx context.Context) ([]byte, error) {
	for asked := false; !asked; {
		select {
		case latest := <-v.requests:
			v.accept(latest)
			asked = !latest.amends
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	v.handler.asking.Add(1)
	defer v.handler.asking.Add(-1)
	if err := v.awaitTurn(ctx); err != nil {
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
	var err error
	v.message, err = u.appendTo(v.message[:0])
	return v.message, err
}

func (v *viewer) accept(r viewRequest) { v.query, v.urgent = r.query, v.urgent || r.urgent }

func (v *viewer) awaitTurn(ctx context.Context) error {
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
	return share / float64(max(v.handler.asking.Load(), 1))
}

// gather waits for a Tick to read the world, or says why none has.
func (v *viewer) gather(ctx context.Context) *update {
	world, err := v.handler.world(v.query.Get("world"))
	if world != v.world {
		v.session = session{world: world}
	}
	if err != nil {
		return &update{State: stateNoWorld}
	}

	u := &update{State: stateLive, Ended: v.handler.hasEnded(world)}
	first := v.handler.firstView(world)
	u.warn(checkNames(v.query, append(viewKeyNames(), "world", "tick", "run", "step")))
	first.draw.View = nil // a viewer has its own camera
	v.view, err = first.with(v.query)
	u.warn(err)

	at, err := parseWhen(v.query, world)
	if err != nil {
		v.moveTo(when{})
		return v.noTick(err)
	}
	if v.moveTo(at); at.isPast() {
		return v.gatherPast(ctx, first, u)
	}

	read := func(d *debugcore.Debugger) { v.read(d, first, u) }
	switch err := v.handler.doInTurn(ctx, world, v.handler.timeouts.notice, v.view.share, read); {
	case errors.Is(err, debugcore.ErrClosed):
		return &update{State: stateNoWorld}
	case errors.Is(err, context.DeadlineExceeded):
		return &update{State: stateWaiting}
	default:
		u.warn(err)
	}
	v.complete(u)
	return u
}

// moveTo forgets what was read at another tick.
func (v *viewer) moveTo(at when) {
	if at != v.at {
		v.at, v.replayed = at, replayed{pace: v.replayed.pace}
		v.frame, v.stats, v.density = pace{}, pace{}, pace{}
	}
}

// complete adds the frame's warnings, and leaves out a description that the viewer has.
func (v *viewer) complete(u *update) {
	if u.Frame != nil {
		u.Warnings = append(u.Warnings, v.frames.warnings()...)
	}
	if u.World != nil && reflect.DeepEqual(u.World, v.described) {
		u.World = nil
	} else if u.World != nil {
		v.described = u.World
	}
}
