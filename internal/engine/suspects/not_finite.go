package suspects

import (
	"fmt"
	"math"

	"github.com/massdebug/massdebug/internal/engine/writes"
)

const notFiniteRule = "not finite"

// notFinite finds the first NaN or infinity in each field.
type notFinite struct {
	selfContained
	sites byID[finiteSite]
}

type finiteSite struct {
	habit
	hadNaN, hadInfinity bool
}

func (r *notFinite) observe(s *step) {
	for _, c := range s.Changes {
		if c.Kind != writes.Amount || c.Whole {
			continue
		}
		site := r.sites.at(c.ID)
		for _, list := range [...][]writes.Write{c.Written, c.Appeared} {
			for i := range list {
				if !isFinite(list[i].New.Float()) {
					site.meet(s, c.Site, list[i])
				}
			}
			site.keep(s, len(list))
		}
	}
}

func (f *finiteSite) meet(s *step, site *writes.Site, w writes.Write) {
	x := w.New.Float()
	// An infinity that is there from the start stands for "no limit". A NaN seldom stands for anything.
	score := 1.5 * f.strength()
	had := &f.hadInfinity
	if math.IsNaN(x) {
		score = 3 + f.strength()
		had = &f.hadNaN
	}
	if *had {
		return
	}
	*had = true
	if s.Fresh || !s.wants(score) {
		return
	}
	found := s.findingAt(site, w)
	found.setValue(x)
	found.Text = fmt.Sprintf("%s became %v.", found.what(), x)
	if f.hadNaN && f.hadInfinity {
		found.Text += " It had never been that."
	} else if f.times > 0 {
		found.Text += fmt.Sprintf(" It had been finite %s.", f.habit)
	}
	found.Search = "nan(" + found.Path + ")"
	s.report(found, notFiniteRule, score)
}
