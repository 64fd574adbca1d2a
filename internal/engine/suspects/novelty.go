package suspects

import (
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/writes"
)

// A program breaks its habits on purpose when something new begins: the first winter, the first boss. It usually says
// so in its own state, with a value that an enum or a flag of a resource has never had, or with a new kind of entity.
// What happens right then is less suspect.

const (
	// dawnTicks is for how long a new state of the world explains a broken habit well.
	dawnTicks = 3
	// startTicks is for how long all kinds of entity are new, so that none stands out.
	startTicks = 10
	// maxStates is the most values that a site may have, to count as a state.
	maxStates = 32
	// maxNewcomers limits the entities of new kinds that are remembered.
	maxNewcomers = 1 << 10
)

// novelties tracks what is new in a world.
type novelties struct {
	states byID[stateHistory]
	// dawn is when a resource last took a new state, and newStates counts the sites that are still in theirs.
	dawn      int64
	newStates int
	// newcomers has the entities that were the first with some state or component, since the start.
	newcomers map[ecs.Handle]bool
}

// stateHistory has the values that a flag or an enum has had, or 1 for a component that an entity has had.
type stateHistory struct {
	seen  map[writes.Value]bool
	last  writes.Value
	isNew bool
}

func isState(site *writes.Site) bool {
	return site.Kind == writes.Flag || site.Kind == writes.State || site.Kind == writes.Presence
}

func (n *novelties) noteNovelties(s *step) {
	if s.Restart || len(n.newcomers) > maxNewcomers {
		n.newcomers = map[ecs.Handle]bool{}
	}
	for _, c := range s.Changes {
		if !isState(c.Site) {
			continue
		}
		history := n.states.at(c.ID)
		for _, list := range [...][]writes.Write{c.Written, c.Appeared} {
			for i := range list {
				if list[i].New == history.last && history.seen != nil {
					continue
				}
				if len(history.seen) > maxStates {
					break
				}
				n.noteState(s, c.Site, history, &list[i])
			}
		}
	}
}

func (n *novelties) noteState(s *step, site *writes.Site, history *stateHistory, w *writes.Write) {
	isNew := !history.seen[w.New] && !s.Fresh
	if history.seen == nil {
		history.seen = map[writes.Value]bool{}
	}
	history.seen[w.New] = true
	history.last = w.New
	if !site.Resource || site.InList {
		if isNew && w.Subject != writes.World && s.clock > startTicks {
			n.newcomers[s.Subjects[w.Subject].Handle] = true
		}
		return
	}
	if history.isNew {
		n.newStates--
	}
	history.isNew = isNew && site.Kind != writes.Presence // a resource that has been added stays
	if history.isNew {
		n.newStates++
	}
	if isNew {
		n.dawn = s.clock
	}
}

// excuse returns how much of a finding's surprise is explained by what is new.
func (s *step) excuse(f *Finding) float64 {
	excuse := 0.0
	switch {
	case s.dawn > 0 && f.clock-s.dawn <= dawnTicks && f.clock >= s.dawn:
		excuse = 0.8
	case s.newStates > 0:
		excuse = 0.2
	}
	if s.newcomers[f.Handle] {
		excuse += 0.5
	}
	return excuse
}
