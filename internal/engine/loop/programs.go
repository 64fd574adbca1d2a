package loop

import (
	"slices"

	"github.com/massdebug/massdebug/internal/engine/previous"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

const (
	// A reader keeps the previous tick for its latest maxWatched expressions that need it, until
	// they have not been asked for in watchedTicks.
	maxWatched, watchedTicks = 16, 1000
)

// viewerMemory is what all of the viewers' expressions and tripwires may keep. Tests lower it.
var viewerMemory int64 = 1 << 30

// watched is an expression whose values are kept from tick to tick.
type watched struct {
	key    programKey
	memory previous.Memory
	// kept is the tick that it has last kept or, in a recording, that one's moment.
	kept    int64
	hasKept bool
	// asked is the count of ticks when it was last used, and viewer who asked, if not the host.
	asked  int64
	viewer *Viewer
	// wire is set in the tripwires' reader, which has nothing else.
	wire *Tripwire
}

// Program returns a search, prepared for the current pass.
func (r *Workspace) Program(text string) (*search.Program, error) {
	return r.prepared(programKey{text, r.schema.Known(), false})
}

// Value is Program for a number.
func (r *Workspace) Value(text string) (*search.Program, error) {
	return r.prepared(programKey{text, r.schema.Known(), true})
}

func (r *Workspace) prepared(key programKey) (*search.Program, error) {
	program, err := r.compile(key)
	switch {
	case err != nil:
		return nil, err
	case !program.LooksBack():
		return program, program.Prepare(&r.snapshot, r.Driver, nil, 0)
	case r.Loop.config.Past != nil:
		return program, r.preparePast(program, r.watch(key))
	}
	w := r.watch(key)
	if !w.hasKept || r.Loop.TickNumber() < w.kept {
		r.watching, r.Loop.watching = true, true
		return program, r.keep(program, w)
	}
	return program, r.prepare(program, w, r.Loop.sinceTick())
}

// sinceTick says how the world stands to the last Tick.
func (l *Loop) sinceTick() previous.When {
	if l.systems != nil && l.systems.InTick() {
		return previous.InNextTick
	}
	return previous.AfterTick
}

func (r *Workspace) watch(key programKey) *watched {
	var w *watched
	if i := slices.IndexFunc(r.watched, func(w *watched) bool { return w.key.text == key.text && w.key.isValue == key.isValue }); i >= 0 {
		w = r.watched[i]
		r.watched = slices.Delete(r.watched, i, i+1)
	} else if w = new(watched); len(r.watched) == maxWatched {
		oldest := r.watched[0]
		r.forget(func(old *watched) bool { return old == oldest })
	}
	w.key, w.asked, w.viewer, r.watched = key, r.Loop.ticks, r.Loop.viewer, append(r.watched, w)
	return w
}

// forget stops keeping some expressions. It empties their memory, to which a cached program may point.
func (r *Workspace) forget(which func(*watched) bool) {
	r.watched = slices.DeleteFunc(r.watched, func(w *watched) bool {
		if !which(w) {
			return false
		}
		w.memory = previous.Memory{}
		return true
	})
}

func (r *Workspace) prepare(program *search.Program, w *watched, when previous.When) error {
	if w.memory.Limit = 0; w.viewer != nil {
		w.memory.Limit = max(viewerMemory-r.Loop.viewersKeep()+w.memory.Bytes(), 1)
	}
	return program.Prepare(&r.snapshot, r.Driver, &w.memory, when)
}

func (l *Loop) viewersKeep() (bytes int64) {
	for _, r := range [...]*Workspace{l.tripwires.reader.Load(), l.viewers.reader.Load()} {
		for i := 0; r != nil && i < len(r.watched); i++ {
			if r.watched[i].viewer != nil {
				bytes += r.watched[i].memory.Bytes()
			}
		}
	}
	return bytes
}

// watchedBy returns what a tripwire keeps. The reader holds it, so that Close gives it back.
func (r *Workspace) watchedBy(wire *Tripwire) *watched {
	i := slices.IndexFunc(r.watched, func(w *watched) bool { return w.wire == wire })
	if i < 0 {
		i, r.watched = len(r.watched), append(r.watched, &watched{viewer: wire.viewer, wire: wire})
	}
	return r.watched[i]
}

// keep prepares a program for a live world as of the end of a tick, and keeps that.
func (r *Workspace) keep(program *search.Program, w *watched) error {
	tick, when := r.Loop.TickNumber(), previous.NextTick
	if w.hasKept && tick == w.kept {
		when = previous.SameTick
	} else if tick < w.kept {
		w.memory.Forget() // the world has been reset
	}
	err := r.prepare(program, w, when)
	w.kept, w.hasKept = tick, err == nil
	return err
}

// keepWatched is the part of Tick for the expressions that are not tripwires.
func (l *Loop) keepWatched() {
	l.watching = false
	for _, r := range [...]*Workspace{l.own, l.viewers.reader.Load()} {
		if r == nil || !r.watching {
			continue
		}
		l.share(true)
		l.watching = true
		_ = r.Read(Search, func(*snapshot.Snapshot) error {
			defer l.serveFor(nil)
			r.forget(func(w *watched) bool { return l.ticks-w.asked >= watchedTicks })
			r.watching = len(r.watched) > 0
			for _, w := range r.watched {
				if w.viewer != l.viewer {
					l.serveFor(w.viewer)
					r.Driver.Deadline = l.deadline
				}
				if program, err := r.compile(w.key); err != nil || r.keep(program, w) != nil {
					w.asked = l.ticks - watchedTicks // whoever asks again is told why
				}
			}
			return nil
		})
	}
}

// preparePast first keeps the tick before the moment, unless that is what it has last kept.
func (r *Workspace) preparePast(program *search.Program, w *watched) error {
	past, when := r.Loop.config.Past, previous.NextTick
	if past.Partial {
		when = previous.InNextTick
	}
	switch before, exists := past.Previous(); {
	case w.hasKept && w.kept == past.Number() && !past.Partial:
		when = previous.AfterTick
	case !exists || !w.hasKept || w.kept != before:
		w.memory.Forget()
		if w.kept, w.hasKept = tape.NoMoment, false; !exists {
			break
		}
		now, err := past.Visit(before, func(then snapshot.Snapshot) error {
			defer r.Driver.EndPass()
			r.Driver.EndPass()
			r.snapshot, w.kept, w.hasKept = then, before, true
			return r.prepare(program, w, previous.NextTick)
		})
		if r.snapshot = now; err != nil {
			w.hasKept = false
			return err
		}
	}
	err := r.prepare(program, w, when)
	if when == previous.NextTick {
		w.kept, w.hasKept = past.Number(), err == nil
	}
	return err
}
