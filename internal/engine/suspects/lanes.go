package suspects

// This file gives a large step to the rules on several workers. The findings are posted afterwards in the order of
// the rules, so the result does not depend on the workers.

import (
	"github.com/massdebug/massdebug/internal/engine/replay"
	"github.com/massdebug/massdebug/internal/engine/writes"
)

// minParallelValues is how many values a step must have, to be worth waking a worker for.
const minParallelValues = 1 << 12

// selfContained is embedded in a rule that may run beside all others. Such a rule writes only its own habits, and no
// other rule reads those. Of the hunt, it may read the catalogue and the novelties, but not the extents.
// [byID.at] counts as a write, unless the element is there.
type selfContained struct{}

func (selfContained) hasOwnLane() {}

// A lane is some rules that run one after another.
type lane struct {
	step  step
	rules []int // indices into the hunt's rules
}

// mainLane has the rules that share their habits. Each other lane has one self-contained rule.
const mainLane = 0

type lanes struct {
	all []lane
	// reported has the findings of each rule in the step.
	reported [][]*Finding
}

func (l *lanes) divide(rules []rule) {
	l.all = make([]lane, mainLane+1)
	l.reported = make([][]*Finding, len(rules))
	for i, r := range rules {
		if _, isSelfContained := r.(interface{ hasOwnLane() }); isSelfContained {
			l.all = append(l.all, lane{rules: []int{i}})
		} else {
			l.all[mainLane].rules = append(l.all[mainLane].rules, i)
		}
	}
}

// observe gives a step to all rules.
func (l *lanes) observe(s *step, pair *replay.Pair) {
	for i := range l.all {
		l.all[i].step = *s
	}
	pair.Run(l, len(l.all))
	for _, findings := range l.reported {
		s.reported = append(s.reported, findings...)
	}
}

// Do runs a lane.
func (l *lanes) Do(_, task int) {
	s := &l.all[task].step
	for _, i := range l.all[task].rules {
		s.reported = l.reported[i][:0]
		s.rules[i].observe(s)
		l.reported[i] = s.reported
	}
}

func countValues(s *step) (count int) {
	for _, c := range s.Changes {
		count += sizeOf(c)
	}
	return count
}

// sizeOf returns how many values have been written, have appeared or have vanished.
func sizeOf(c *writes.Changes) int { return len(c.Written) + len(c.Appeared) + len(c.Vanished) }
