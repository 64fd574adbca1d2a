package panel

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/base/suggest"
	"github.com/massdebug/massdebug/internal/query"
)

const (
	defaultMatches = 100
	// fingerprintWindow is the longest that one request keeps taking fingerprints.
	fingerprintWindow = time.Second
)

func listWorlds(r *request) (object, error) { return object{"worlds": r.handler.worldNames()}, nil }

func describeWorld(r *request) (object, error) {
	world, err := r.world()
	if err != nil {
		return nil, err
	}
	return r.ask(func(d *debugcore.Debugger) (object, error) {
		return object{"world": describe(d, r.handler.initialView(world)), "paused": isPaused(d)}, nil
	})
}

func collectStats(r *request) (object, error) {
	return r.ask(func(d *debugcore.Debugger) (object, error) {
		return object{"rows": orEmpty(d.CollectStats(nil))}, nil
	})
}

func listArchetypes(r *request) (object, error) {
	return r.ask(func(d *debugcore.Debugger) (object, error) {
		archetypes, err := d.Archetypes()
		return object{"archetypes": orEmpty(archetypes)}, err
	})
}

func listResources(r *request) (object, error) {
	return r.ask(func(d *debugcore.Debugger) (object, error) {
		resources, err := d.Resources()
		return object{"resources": orEmpty(resources)}, err
	})
}

func listNames(r *request) (object, error) {
	return r.ask(func(d *debugcore.Debugger) (object, error) {
		var names []string
		switch {
		case r.Form.Has("fragment"):
			names = d.WatchablePropertyNames(r.Form.Get("fragment"))
		case r.Form.Has("category"):
			names = d.CategoryFragmentNames(r.Form.Get("category"))
		default:
			names = d.WatchableFragmentNames()
		}
		return object{"names": orEmpty(names)}, nil
	})
}

func inspectByIndex(r *request) (object, error) {
	index, err := parseUint32(r.pathValue)
	if err != nil {
		return nil, query.Invalid("the index", r.pathValue, err)
	}
	if !r.Form.Has("generation") {
		return r.inspect(func(d *debugcore.Debugger) (debugcore.Entity, error) { return d.EntityByIndex(index) })
	}
	generation, err := parseUint32(r.Form.Get("generation"))
	if err != nil {
		return nil, query.Invalid("generation", r.Form.Get("generation"), err)
	}
	return r.inspect(func(*debugcore.Debugger) (debugcore.Entity, error) {
		return debugcore.Entity{Index: index, Generation: generation}, nil
	})
}

func inspectByUID(r *request) (object, error) {
	uid, err := drawq.ParseUID(r.pathValue)
	if err != nil {
		return nil, err
	}
	return r.inspect(func(d *debugcore.Debugger) (debugcore.Entity, error) { return d.EntityByUID(uid) })
}

func (r *request) inspect(locate func(*debugcore.Debugger) (debugcore.Entity, error)) (object, error) {
	return r.ask(func(d *debugcore.Debugger) (object, error) {
		entity, err := locate(d)
		if err != nil {
			return nil, err
		}
		inspection, err := d.Inspect(entity)
		return object{"entity": inspection.Entity, "components": orEmpty(inspection.Components)}, err
	})
}

func find(r *request) (object, error) {
	where, err := r.requiredSearch()
	if err != nil {
		return nil, err
	}
	limit, err := r.intParam("limit", defaultMatches, 0, query.MaxRows)
	if err != nil {
		return nil, err
	}
	return r.ask(func(d *debugcore.Debugger) (object, error) {
		found, err := d.Find(where, limit)
		answer := object{"matched": found.Matched, "entities": orEmpty(slices.Clone(found.Entities))}
		if found.LeftOut != "" {
			answer["left_out"] = found.LeftOut
		}
		return answer, err
	})
}

func summarize(r *request) (object, error) {
	field, err := r.requiredParam("field", "Health.Current")
	if err != nil {
		return nil, err
	}
	return r.ask(func(d *debugcore.Debugger) (object, error) {
		summary, err := d.Summarize(r.Form.Get("category"), field)
		return object{"summary": summary}, err
	})
}

// takeFingerprints takes the fingerprints of several ticks. On a live world it queues the next
// question as soon as the last is answered, so it misses ticks only in the fastest simulations. In a
// recording it walks forward from the requested tick.
func takeFingerprints(r *request) (object, error) {
	ticks, err := r.intParam("ticks", 1, 1, maxFingerprints)
	if err != nil {
		return nil, err
	}
	world, at, err := r.worldAndTick()
	if err != nil {
		return nil, err
	}
	var taken []object
	var lastTick int64
	var paused bool
	take := func(d *debugcore.Debugger) (object, error) {
		paused = isPaused(d)
		if len(taken) > 0 && d.TickNumber() == lastTick {
			return object{}, nil
		}
		lastTick = d.TickNumber()
		sum, err := d.Fingerprint(r.Form["exclude"]...)
		taken = append(taken, object{"tick": tickOf(d), "fingerprint": fmt.Sprintf("%016x", sum)})
		return object{}, err
	}
	start := time.Now()
	wantsMore := func() bool {
		if len(taken) == 0 {
			return true
		}
		return len(taken) < ticks && time.Since(start) < fingerprintWindow
	}
	if at.isPast() {
		err = r.askPastFrom(world, at, take, wantsMore)
	} else {
		for err == nil && wantsMore() {
			_, err = r.askLive(take)
		}
	}
	return object{"fingerprints": taken, "paused": paused}, err
}

func listTripwires(r *request) (object, error) {
	return r.askLive(func(d *debugcore.Debugger) (object, error) { return tripwiresOf(d), nil })
}

func addTripwire(r *request) (object, error) {
	where, err := r.requiredSearch()
	if err != nil {
		return nil, err
	}
	eachSystem, err := formValue(r, func(p *query.Params) *bool { return p.Switch(query.Param{Name: "each_system"}) })
	if err != nil {
		return nil, err
	}
	return r.askLive(func(d *debugcore.Debugger) (object, error) {
		err := d.AddTripwire(debugcore.Tripwire{Name: r.Form.Get("name"), Where: where, EachSystem: eachSystem})
		return tripwiresOf(d), err
	})
}

func removeTripwire(r *request) (object, error) {
	name, err := r.requiredParam("name", "broken")
	if err != nil {
		return nil, err
	}
	return r.askLive(func(d *debugcore.Debugger) (object, error) {
		var names []string
		for _, wire := range d.Tripwires() {
			names = append(names, wire.Name)
		}
		if !slices.Contains(names, name) {
			hint := suggest.Hint(name, names)
			return nil, statusErrorf(http.StatusNotFound, "there is no tripwire %.80q%s", name, hint)
		}
		d.RemoveTripwire(name)
		return tripwiresOf(d), nil
	})
}

func tripwiresOf(d *debugcore.Debugger) object { return object{"tripwires": orEmpty(d.Tripwires())} }
