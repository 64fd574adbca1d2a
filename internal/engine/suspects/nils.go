package suspects

import (
	"fmt"
	"math"

	"github.com/massdebug/massdebug/internal/engine/writes"
)

const (
	nilMapRule   = "nil map"
	lostLinkRule = "lost link"
)

// nils finds a map that becomes nil, or a link that becomes none, in a field where none had been. The next write to
// such a map panics. An ECS clears a relation when its target is removed, which leaves an orphan.
type nils struct {
	selfContained
	sites byID[nilSite]
}

type nilSite struct {
	since  int64
	wasNil bool
}

func (r *nils) observe(s *step) {
	for _, c := range s.Changes {
		isMap := c.Kind == writes.Storage && c.IsMap()
		if !isMap && c.Kind != writes.Link {
			continue
		}
		n := r.sites.at(c.ID)
		for _, list := range [...][]writes.Write{c.Written, c.Appeared} {
			for i := 0; i < len(list) && !n.wasNil; i++ {
				n.check(s, c.Site, list[i])
			}
		}
	}
}

func (n *nilSite) check(s *step, site *writes.Site, w writes.Write) {
	if n.since == 0 {
		n.since = s.clock
	}
	if w.New != 0 {
		return
	}
	n.wasNil = true
	ticks := s.clock - n.since
	score := 1.3 * math.Log10(float64(ticks))
	if site.Kind == writes.Link {
		score = 1.2 + 0.7*score
	}
	if !s.wants(score) {
		return
	}
	f := s.findingAt(site, w)
	if site.Kind == writes.Link {
		f.Text = fmt.Sprintf("%s leads to no entity. Each link there had led to one, for %s.", f.what(), counted(ticks, "tick"))
		f.Search = f.forEntity(f.Path + " == none")
		s.report(f, lostLinkRule, score)
		return
	}
	f.Text = fmt.Sprintf("%s became a nil map. It had not been one for %s.", f.what(), counted(ticks, "tick"))
	f.Search = f.forEntity(f.Path + " == nil")
	s.report(f, nilMapRule, score)
}
