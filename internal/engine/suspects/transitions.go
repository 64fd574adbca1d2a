package suspects

import (
	"fmt"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/internal/engine/writes"
)

const transitionRule = "new transition"

// transitions finds a change of an enum or a flag that its system has never made before.
type transitions struct {
	selfContained
	writers byWriter[knownTransitions]
}

type transition struct{ from, to writes.Value }

type knownTransitions struct {
	habit
	list []transition
	// addedAt is the habit's count of ticks when the list last grew.
	addedAt int64
}

// maxTransitions is the most that a system may make, for a new one to be of interest.
const maxTransitions = 12

func (r *transitions) observe(s *step) {
	for _, c := range s.Changes {
		if len(c.Written) == 0 || c.Kind != writes.State && c.Kind != writes.Flag {
			continue
		}
		known := r.writers.at(s, c.Site)
		for i := 0; i < len(c.Written) && len(known.list) <= maxTransitions; i++ {
			if w := c.Written[i]; !slices.Contains(known.list, transition{w.Old, w.New}) {
				known.add(s, c.Site, w)
			}
		}
		known.keep(s, len(c.Written))
	}
}

func (k *knownTransitions) add(s *step, site *writes.Site, w writes.Write) {
	// A list that has grown lately may just be incomplete.
	settled := habit{times: k.ticks - k.addedAt, ticks: k.ticks - k.addedAt}
	score := 0.8*settled.strength() - 0.05*float64(len(k.list))
	if s.wants(score) {
		text := func(t transition) string { return site.Print(t.from.Float()) + " to " + site.Print(t.to.Float()) }
		var usual []string
		for _, t := range k.list {
			usual = append(usual, text(t))
		}
		f := s.findingAt(site, w)
		f.Text = fmt.Sprintf("%s went from %s. %s had only changed it from %s, %s.",
			f.what(), text(transition{w.Old, w.New}), capitalized(s.actor()), strings.Join(usual, ", or "), k.habit)
		f.Search = f.forEntity(site.Equals(f.Path, w.New.Float()))
		s.report(f, transitionRule, score-s.excuse(f))
	}
	k.list = append(k.list, transition{w.Old, w.New})
	k.addedAt = k.ticks
}
