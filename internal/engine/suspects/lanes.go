package suspects

import "github.com/massdebug/massdebug/internal/engine/replay"

// This file gives a step to the rules. For a large step, some rules run beside the others. Their findings are
// posted afterwards in the order of the rules, so the result does not depend on the workers.

// isSelfContained reports whether a rule may run beside the others. Such a rule reads only its own habits, the step and
// the novelties, and no other rule reads its habits. It must not use the deeds or the extents, nor call [byID.at] on
// anything of the hunt's that another rule uses.
func isSelfContained(r rule) bool {
	switch r.(type) {
	case *notFinite, *transitions, *totals, *danglingLinks, *repeats, *nils, *stays, *leaks:
		return true
	}
	return false
}

// minParallelValues is how many values a step must have, to be worth waking a worker for.
const minParallelValues = 1 << 12

// A lane is some rules that run one after another.
type lane struct {
	step  step
	rules []int // indices into the hunt's rules
}

// lanes divides the rules. The first lane has all that are not self-contained, and each other lane has one.
type lanes struct {
	all []lane
	// reported has the findings of each rule in the step.
	reported [][]*Finding
}

func (l *lanes) divide(rules []rule) {
	l.all = []lane{{}}
	l.reported = make([][]*Finding, len(rules))
	for i, r := range rules {
		if isSelfContained(r) {
			l.all = append(l.all, lane{rules: []int{i}})
		} else {
			l.all[0].rules = append(l.all[0].rules, i)
		}
	}
}

// Do runs a lane.
func (l *lanes) Do(_, task int) {
	s := &l.all[task].step
	if task == 0 {
		s.noteDeeds(s)
	}
	for _, i := range l.all[task].rules {
		s.reported = l.reported[i][:0]
		s.rules[i].observe(s)
		l.reported[i] = s.reported
	}
}

// observe gives a large step to all rules.
func (l *lanes) observe(s *step, pair *replay.Pair) {
	for i := range l.all {
		l.all[i].step = *s
	}
	pair.Run(l, len(l.all))
	for _, findings := range l.reported {
		s.reported = append(s.reported, findings...)
	}
}

func countValues(s *step) (count int) {
	for _, c := range s.Changes {
		count += len(c.Written) + len(c.Appeared) + len(c.Vanished)
	}
	return count
}
