package suspects

import (
	"fmt"
	"math"

	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/engine/writes"
)

const rareWriterRule = "rare writer"

// rareWriters finds the first write to a field by a system that has long been busy with other things. A system that
// has done nothing at all is only waiting for its event. It also finds the first write to a field that had looked
// like a constant.
type rareWriters struct {
	busy      byID[habit] // by system
	writers   byWriter[habit]
	isChanged byID[bool]
	// debuts has the first writes that came late.
	debuts []debut
}

// A debut is the first write to a field by a system, with the count of that and all later ones.
type debut struct {
	*Finding
	writes *habit
}

func (r *rareWriters) observe(s *step) {
	if s.Restart {
		r.debuts = nil
	}
	if s.Fresh {
		return
	}
	busy := r.busy.at(s.system)
	for _, c := range s.Changes {
		if len(c.Written) == 0 || c.Kind == writes.Storage {
			continue
		}
		own := r.writers.at(s, c.Site)
		if own.times == 0 {
			r.meet(s, c.Site, c.Written[0], *busy, own)
		}
		own.keep(s, 1)
	}
	if len(s.Changes) > 0 {
		busy.keep(s, 1)
	}
	if s.endsRun {
		for _, d := range r.debuts {
			d.judge(s)
		}
	}
}

func (r *rareWriters) meet(s *step, site *writes.Site, w writes.Write, busy habit, own *habit) {
	// A number that nothing had changed may be meant as a constant. One that starts at 0, or rises by 1, is more often
	// a count.
	isChanged := r.isChanged.at(site.ID)
	isConstant := !*isChanged && site.Kind == writes.Amount && w.Old != 0 && changeOf(&w) != 1
	*isChanged = true
	score := 0.6 * busy.strength()
	if isConstant {
		ceiling := weakLead
		if site.Resource && site.InList {
			ceiling = goodLead // a table, which many share
		}
		score = capped(math.Log10(float64(s.clock)), ceiling)
	}
	if !s.wants(score) {
		return
	}
	f := s.findingAt(site, w)
	f.Text = fmt.Sprintf("%s changed %s. It had changed other things %s, and never that.", s.actor(), f.what(), busy)
	if isConstant {
		show := site.Printer(w.Old.Float(), w.New.Float())
		f.Text = fmt.Sprintf("%s changed %s from %s to %s. No system had changed that field, in %s.",
			s.actor(), f.what(), show(w.Old.Float()), show(w.New.Float()), counted(s.clock-1, "tick"))
	}
	f.Search = f.forEntity("changed(" + f.Path + ")")
	if busy.isSettled() && !site.InGraph {
		r.debuts = append(r.debuts, debut{f, own})
	}
	s.report(f, rareWriterRule, score)
}

// judge makes more of a debut if the system went on so often that the long time before cannot be chance.
func (d debut) judge(s *step) {
	const leastShare = 0.5
	ticks := s.clock - d.clock + 1
	if ticks >= quietTicks && float64(d.writes.ticks) >= leastShare*float64(ticks) {
		d.Score = max(d.Score, capped(0.4+math.Log10(float64(d.clock)), goodLead))
		d.Text += fmt.Sprintf(" From then on it changed that field in %s of %s.",
			counted(d.writes.ticks, "tick"), human.Count(ticks))
	}
}
