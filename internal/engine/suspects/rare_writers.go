package suspects

import (
	"fmt"

	"github.com/massdebug/massdebug/internal/engine/writes"
)

const rareWriterRule = "rare writer"

// rareWriters finds the first write to a field by a system that has long been busy with other things. A system that
// has done nothing at all is only waiting for its event.
type rareWriters struct {
	busy   byID[habit] // by system
	hasMet byWriter[bool]
}

func (r *rareWriters) observe(s *step) {
	if s.Fresh || len(s.Changes) == 0 {
		return
	}
	busy := r.busy.at(s.system)
	for _, c := range s.Changes {
		if len(c.Written) == 0 || c.Kind == writes.Storage {
			continue
		}
		hasMet := r.hasMet.at(s, c.Site)
		if *hasMet {
			continue
		}
		if score := 0.6 * busy.strength(); s.wants(score) {
			f := s.findingAt(c.Site, c.Written[0])
			f.Text = fmt.Sprintf("%s changed %s. It had changed other things %s, and never that.",
				s.actor(), f.what(), busy)
			f.Search = f.forEntity("changed(" + f.Path + ")")
			s.report(f, rareWriterRule, score)
		}
		*hasMet = true
	}
	busy.keep(s, 1)
}
