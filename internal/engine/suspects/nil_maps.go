package suspects

import (
	"fmt"
	"math"

	"github.com/massdebug/massdebug/internal/engine/writes"
)

const nilMapRule = "nil map"

// nilMaps finds a map that becomes nil in a field where none had been. The next write to it will panic.
type nilMaps struct{ sites byID[mapSite] }

type mapSite struct {
	since  int64
	wasNil bool
}

func (r *nilMaps) observe(s *step) {
	for _, c := range s.Changes {
		if c.Kind != writes.Storage || !c.IsMap() {
			continue
		}
		m := r.sites.at(c.ID)
		for _, list := range [...][]writes.Write{c.Written, c.Appeared} {
			for i := 0; i < len(list) && !m.wasNil; i++ {
				m.check(s, c.Site, list[i])
			}
		}
	}
}

func (m *mapSite) check(s *step, site *writes.Site, w writes.Write) {
	if m.since == 0 {
		m.since = s.clock
	}
	m.wasNil = w.New == 0
	ticks := s.clock - m.since
	if score := 1.3 * math.Log10(float64(ticks)); m.wasNil && s.wants(score) {
		f := s.findingAt(site, w)
		f.Text = fmt.Sprintf("%s became a nil map. It had not been one for %s.", f.what(), counted(ticks, "tick"))
		f.Search = f.forEntity(f.Path + " == nil")
		s.report(f, nilMapRule, score)
	}
}
