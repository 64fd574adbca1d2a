package suspects

import (
	"cmp"
	"fmt"
	"math"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/writes"
)

const stuckRule = "stuck"

// stays finds an entity that never gets out of a state, or never loses a component, which all others had soon left.
// It points at where the stay began.
type stays struct {
	selfContained
	sites byID[staySite]
}

const (
	// maxStays limits the stays in one field that are followed at a time. In a larger world they are a sample.
	maxStays = 1 << 10
	// overstay is how many times longer than any other a stay must be.
	overstay = 3
)

type staySite struct {
	site  *writes.Site
	open  map[ecs.Handle]stay
	ended map[stayKind]*endedStays
	// isSampled is set once there was no room for a stay.
	isSampled bool
}

// stayKind is a state, and the system that puts an entity in it.
type stayKind struct {
	state  writes.Value
	system int
}

type stay struct {
	stayKind
	clock  int64
	moment past.Moment
}

// endedStays has the stays of one kind that have come to an end. longest is the most ticks that one took.
type endedStays struct {
	habit
	longest int64
}

func (r *stays) observe(s *step) {
	for i := 0; s.Restart && i < len(r.sites); i++ {
		clear(r.sites.at(i).open)
	}
	if s.Fresh {
		return
	}
	for _, c := range s.Changes {
		if isState(c.Site) && !c.Resource && !c.Indirect {
			r.sites.at(c.ID).follow(s, c)
		}
	}
	for i := 0; s.endsRun && i < len(r.sites); i++ {
		r.sites.at(i).judge(s)
	}
}

func (k *staySite) follow(s *step, c *writes.Changes) {
	if k.site == nil {
		*k = staySite{site: c.Site, open: map[ecs.Handle]stay{}, ended: map[stayKind]*endedStays{}}
	}
	for _, list := range [...][]writes.Write{c.Written, c.Vanished} {
		for i := 0; i < len(list) && len(k.open) > 0; i++ {
			k.end(s, s.Subjects[list[i].Subject].Handle)
		}
	}
	for _, list := range [...][]writes.Write{c.Written, c.Appeared} {
		for i := range list {
			if len(k.open) == maxStays {
				k.isSampled = true
				return
			}
			k.open[s.Subjects[list[i].Subject].Handle] = stay{stayKind{list[i].New, s.system}, s.clock, s.moment}
		}
	}
}

func (k *staySite) end(s *step, entity ecs.Handle) {
	began, isOpen := k.open[entity]
	if !isOpen {
		return
	}
	delete(k.open, entity)
	if k.ended[began.stayKind] == nil && len(k.ended) < maxStates {
		k.ended[began.stayKind] = new(endedStays)
	}
	if ended := k.ended[began.stayKind]; ended != nil {
		ended.keep(s, 1)
		ended.longest = max(ended.longest, s.clock-began.clock)
	}
}

// judge reports the earliest stay that has gone on for far too long.
func (k *staySite) judge(s *step) {
	var entity ecs.Handle
	for handle, open := range k.open {
		ended := k.ended[open.stayKind]
		if ended != nil && s.learning {
			ended.longest = max(ended.longest, s.clock-open.clock)
		}
		if ended == nil || !ended.isSettled() || s.clock-open.clock <= overstay*max(ended.longest, 10) {
			continue
		}
		first, exists := k.open[entity]
		if !exists || cmp.Or(cmp.Compare(open.moment.Seq, first.moment.Seq), cmp.Compare(handle, entity)) < 0 {
			entity = handle
		}
	}
	if entity != 0 {
		k.report(s, entity)
	}
}

func (k *staySite) report(s *step, entity ecs.Handle) {
	open := k.open[entity]
	ended := k.ended[open.stayKind]
	ticks := s.clock - open.clock
	score := 0.8 + 0.7*ended.strength() + 0.5*min(math.Log10(float64(ticks)/float64(ended.longest+1)), 1)
	if open.state == 0 {
		score-- // it may be at rest, as at the bottom of a pool
	}
	if !s.wants(score) {
		return
	}
	spots := s.Find(k.site, open.state, entity, 1)
	if len(spots) == 0 {
		return
	}
	f := s.findingOf(k.site, spots[0])
	f.Moment = open.moment
	f.clock = open.clock
	began := fmt.Sprintf("%s became %s, and stayed so", f.what(), k.site.Print(open.state.Float()))
	f.Search = f.forEntity(k.site.Equals(f.Path, open.state.Float()))
	if k.site.Kind == writes.Presence {
		f.Search = f.forEntity(k.site.String())
		f.Action = AddComponent
		began = fmt.Sprintf("%s got %s, and kept it", f.who(), f.Path)
	}
	f.Text = fmt.Sprintf("%s for the last %s. After %s it had otherwise lasted at most %s, %s.",
		began, counted(ticks, "tick"), nameOfSystem(f.Moment), counted(ended.longest, "tick"), ended.habit)
	f.Text += sampleNote(k.isSampled)
	s.report(f, stuckRule, score)
}
