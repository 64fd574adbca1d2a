package suspects

import (
	"fmt"
	"math"

	"github.com/massdebug/massdebug/internal/engine/writes"
)

const restoreRule = "not restored"

// restores finds a passing change that is not undone: a system had always put back the value that a field had before
// its last change, as when a bonus or a closure ends.
type restores struct {
	selfContained
	sites   byID[formerValues]
	writers byWriter[[2]restoring] // for lowering and raising
}

// formerValues has, for some places of a site, the value before their last change.
type formerValues struct {
	byKey map[uint64]writes.Value
	// idle counts the writes since one was last undone by habit.
	idle int
	// isSampled is set once there was no room for a place.
	isSampled bool
}

// The directions of a change, which have habits of their own.
const (
	lowering = iota
	raising
)

type restoring struct {
	habit
	isBroken bool
}

const (
	// maxFormer limits the values that are remembered for a site.
	maxFormer = 1 << 10
	// maxRestored is the most writes that a site may get in one step, before it is given up.
	maxRestored = 128
	// maxIdle is after how many writes with no such habit a site is given up.
	maxIdle = 1 << 11
)

func (r *restores) observe(s *step) {
	if s.Restart {
		for id := range r.sites {
			clear(r.sites.at(id).byKey)
		}
	}
	if s.Fresh {
		return
	}
	for _, c := range s.Changes {
		if c.Kind != writes.Amount || c.InMap {
			continue
		}
		former := r.sites.at(c.ID)
		if len(c.Written) > maxRestored {
			former.idle = maxIdle
		}
		if former.idle >= maxIdle {
			former.byKey = nil
			continue
		}
		for i := 0; i < len(c.Vanished) && len(former.byKey) > 0; i++ {
			delete(former.byKey, s.KeyOf(&c.Vanished[i]))
		}
		habits := r.writers.at(s, c.Site)
		for i := range c.Written {
			former.check(s, c.Site, &c.Written[i], habits)
		}
	}
}

func (v *formerValues) check(s *step, site *writes.Site, w *writes.Write, habits *[2]restoring) {
	if v.byKey == nil {
		v.byKey = map[uint64]writes.Value{}
	}
	key := s.KeyOf(w)
	former, isKnown := v.byKey[key]
	if isKnown || len(v.byKey) < maxFormer {
		v.byKey[key] = w.Old
	} else {
		v.isSampled = true
	}
	v.idle++
	h := &habits[lowering]
	if changeOf(w) > 0 {
		h = &habits[raising]
	}
	slack := 4 * site.Rounding() * (math.Abs(w.Old.Float()) + math.Abs(w.New.Float()))
	switch {
	case h.isBroken || !isKnown:
	case site.Whole && math.Abs(changeOf(w)) == 1:
		h.isBroken = true // a count returns by chance
	case !(math.Abs(w.New.Float()-former.Float()) <= slack):
		h.isBroken = true
		h.report(s, site, w, former.Float(), v.isSampled)
	case former != 0:
		h.keep(s, 1)
		v.idle = 0
	}
}

func (h *restoring) report(s *step, site *writes.Site, w *writes.Write, former float64, isSampled bool) {
	const leastTicks = 3
	score := capped(2+0.6*h.strength(), goodLead)
	if h.ticks < leastTicks || !s.wants(score) {
		return
	}
	f := s.findingAt(site, *w)
	show := site.Printer(w.Old.Float(), w.New.Float(), former)
	changed := "lowered"
	if changeOf(w) > 0 {
		changed = "raised"
	}
	f.Text = fmt.Sprintf("%s went from %s to %s, and not back to %s. "+
		"When %s %s that, it had always put back the value from before the last change, %s.",
		f.what(), show(w.Old.Float()), show(w.New.Float()), show(former), s.actor(), changed, h.habit)
	f.Text += sampleNote(isSampled)
	f.Search = s.searchFor(f, site, *w)
	s.report(f, restoreRule, score-s.excuse(f)/2)
}
