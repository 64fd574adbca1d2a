package suspects

import (
	"fmt"
	"math"
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/writes"
)

const danglingRule = "dangling link"

// danglingLinks finds a link to a removed entity that is still there at the end of the tick, in a field where that had
// never been so. Many programs clear such links a little later, so it also finds one that is left for longer than ever.
type danglingLinks struct {
	selfContained
	sites byID[linkSite]
	links []*linkSite // those that have had a link
}

// linkSite is a field that holds links.
type linkSite struct {
	*writes.Site
	// holders counts the links to each entity.
	holders counter
	open    []danglingLink
	// sound counts the ticks that have ended with no dangling link, before the first that did not.
	sound      habit
	hasDangled bool
	// spared counts the targets whose last link was cleared in the tick of their removal.
	spared habit
	// cleared counts the dangling links that were cleared in a later tick. longest is the most ticks that one took,
	// and cleaner is the moment at which the last was cleared.
	cleared habit
	longest int64
	cleaner string
	// hasOverflowed is set once there was no room for a dangling link, and isSampled if that was in an earlier tick.
	hasOverflowed, isSampled bool
}

// danglingLink is an entity that is gone, and that a field still leads to.
type danglingLink struct {
	target ecs.Handle
	name   past.EntityRef
	moment past.Moment
	clock  int64
	// wasWritten means that the link was made to an entity that was gone already.
	wasWritten, isReported bool
}

// maxOpen limits the dangling links of a field that are followed.
const maxOpen = 256

func (r *danglingLinks) observe(s *step) {
	if s.Restart {
		for _, site := range r.links {
			site.holders.clear()
			site.open = nil
		}
	}
	for _, c := range s.Changes {
		if c.Kind.IsEntity() {
			r.siteOf(c.Site).count(s, c)
		}
	}
	for _, site := range r.links {
		site.noteRemovals(s)
		site.follow(s)
	}
}

func (r *danglingLinks) siteOf(site *writes.Site) *linkSite {
	l := r.sites.at(site.ID)
	if l.Site == nil {
		l.Site = site
		r.links = append(r.links, l)
	}
	return l
}

func (l *linkSite) count(s *step, c *writes.Changes) {
	for _, list := range [...][]writes.Write{c.Appeared, c.Written} {
		for i := range list {
			target := ecs.Handle(list[i].New)
			if target == 0 {
				continue
			}
			holders := l.holders.add(uint64(target))
			if holders == 1 && !s.Fresh && !s.After.Storage.Alive(target) {
				l.add(s, target, true)
			}
		}
	}
	for _, list := range [...][]writes.Write{c.Written, c.Vanished} {
		for i := range list {
			target := ecs.Handle(list[i].Old)
			if target == 0 {
				continue
			}
			holders := l.holders.remove(uint64(target))
			if holders == 0 && s.Moved > 1 && !s.After.Storage.Alive(target) && s.Before.Storage.Alive(target) {
				l.spared.keep(s, 1)
			}
		}
	}
}

func (l *linkSite) noteRemovals(s *step) {
	for i := int32(1); i < s.Moved && !s.Fresh; i++ {
		if e := &s.Subjects[i]; e.Removed() && l.holders.has(uint64(e.Handle)) {
			l.add(s, e.Handle, false)
		}
	}
}

func (l *linkSite) add(s *step, target ecs.Handle, wasWritten bool) {
	if len(l.open) == maxOpen {
		l.hasOverflowed = true
		return
	}
	name := past.EntityRef{HasHandle: true}
	name.Index, name.Generation = s.After.Storage.Split(target)
	l.open = append(l.open, danglingLink{target: target, name: name, moment: s.moment, clock: s.clock, wasWritten: wasWritten})
}

// follow drops the links that have been cleared, and judges the rest.
func (l *linkSite) follow(s *step) {
	l.open = slices.DeleteFunc(l.open, func(d danglingLink) bool {
		isCleared := !l.holders.has(uint64(d.target))
		if isCleared && s.clock == d.clock {
			l.spared.keep(s, 1)
		}
		if isCleared && s.clock > d.clock {
			l.cleared.keep(s, 1)
			l.longest = max(l.longest, s.clock-d.clock)
			l.cleaner = s.moment.System
		}
		return isCleared
	})
	if !s.endsTick || s.Fresh {
		return
	}
	if len(l.open) == 0 && !l.hasDangled && l.holders.distinct > 0 {
		l.sound.keep(s, 1)
	}
	for i := range l.open {
		d := &l.open[i]
		switch {
		case !l.hasDangled:
			l.hasDangled = true
			l.reportFirst(s, d)
		case l.longest > 0 && s.clock-d.clock == l.longest && !d.isReported:
			l.reportLate(s, d)
		}
	}
	l.isSampled = l.hasOverflowed
}

// findingFor starts a finding about the first link to a target, or returns nil if there is none after all.
func (l *linkSite) findingFor(s *step, d *danglingLink) *Finding {
	d.isReported = true
	// The count is too high if several references lead to the same links, so the world has the last word.
	spots := s.Find(l.Site, writes.Value(d.target), 0, 1)
	if len(spots) == 0 {
		return nil
	}
	f := s.findingOf(l.Site, spots[0])
	f.related = []ecs.Handle{d.target}
	f.Search = "dangling(" + f.Path + ")"
	return f
}

func (l *linkSite) describe(f *Finding) string {
	if l.Kind == writes.Key {
		return "a key of " + f.what()
	}
	return f.what()
}

func (l *linkSite) reportFirst(s *step, d *danglingLink) {
	// It says more if the program has taken care of such links before, than if no target was ever removed.
	score := max(0.3+0.9*l.sound.strength(), 1.9+0.8*l.spared.strength()-float64(kernel.OneIf(l.spared.times == 0)))
	if !s.wants(score) {
		return
	}
	f := l.findingFor(s, d)
	if f == nil {
		return
	}
	f.Moment = d.moment
	f.Text = fmt.Sprintf("%s was set to %s, which was gone.", l.describe(f), d.name)
	if !d.wasWritten {
		f.Action = Remove
		f.Text = fmt.Sprintf("%s removed %s, and %s still led to it at the end of the tick.",
			nameOfSystem(d.moment), d.name, l.describe(f))
	}
	if l.sound.ticks > 0 {
		f.Text += fmt.Sprintf(" No link there had been left dangling, %s.", l.sound)
		f.Text += sampleNote(l.isSampled)
	}
	s.report(f, danglingRule, score)
}

func (l *linkSite) reportLate(s *step, d *danglingLink) {
	score := l.cleared.strength() + 0.8 - 0.5*math.Log2(float64(l.longest))
	l.cleared = habit{}
	if !s.wants(score) {
		return
	}
	if f := l.findingFor(s, d); f != nil {
		f.Moment = s.momentOf(l.cleaner)
		origin := nameOfSystem(d.moment) + " removed"
		if d.wasWritten {
			origin = "was gone when " + nameOfSystem(d.moment) + " linked to it"
		}
		f.Text = fmt.Sprintf("%s still leads to %s, which %s in tick %d. Clearing such a link had taken at most %s.",
			l.describe(f), d.name, origin, d.moment.Tick, counted(l.longest, "tick"))
		f.Text += sampleNote(l.isSampled)
		s.report(f, danglingRule, score)
	}
}
