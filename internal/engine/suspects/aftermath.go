package suspects

import (
	"fmt"
	"slices"
)

// aftermath follows the values that findings are about. A program soon gets over what it does on purpose. So a finding
// counts for more if its value never changes again, in a field that keeps changing in the other entities.
type aftermath struct {
	watched []watch
	// written counts the writes to each site.
	written byID[int]
}

type watch struct {
	*Finding
	value float64
}

const (
	// maxWatched limits the values that are read after each tick.
	maxWatched = 64
	// maxSearched is the largest world in which values are watched. A replay has to index all its entities for that.
	maxSearched = 1 << 16
)

// watch starts to follow the value of a finding in the step, if it is a number in a component itself.
func (a *aftermath) watch(s *step, f *Finding) {
	if f.clock != s.clock || f.Action == Create || len(a.watched) == maxWatched {
		return
	}
	if x, exists := s.watchedValue(f); exists {
		a.watched = append(a.watched, watch{f, x})
	}
}

// watchedValue reads the amount, the flag or the state that a finding is about.
func (s *step) watchedValue(f *Finding) (float64, bool) {
	if f.Handle == 0 || s.After.Entities > maxSearched || !s.After.Storage.Alive(f.Handle) {
		return 0, false
	}
	return s.FieldOfEntity(f.site, f.Handle)
}

func (a *aftermath) observe(s *step) {
	if s.Restart {
		a.watched = nil
	}
	for _, c := range s.Changes {
		*a.written.at(c.ID) += len(c.Written)
	}
	if !s.endsTick {
		return
	}
	a.watched = slices.DeleteFunc(a.watched, func(w watch) bool {
		x, exists := s.watchedValue(w.Finding)
		return !exists || x != w.value
	})
	if s.endsRun {
		for _, w := range a.watched {
			a.judge(s, w.Finding)
		}
	}
}

func (a *aftermath) judge(s *step, f *Finding) {
	const leastTicks, leastExpected = 50, 10
	ticks := s.clock - f.clock
	holders := s.After.Holders(s.ComponentOf(f.site))
	expected := float64(*a.written.at(f.site.ID)) / float64(holders) * float64(ticks) / float64(s.clock)
	if ticks >= leastTicks && expected >= leastExpected {
		f.Score += 0.8
		f.Text += fmt.Sprintf(" %s%s then ended each of the last %s with the same value.",
			f.site, f.ofWhom(), counted(ticks, "tick"))
	}
}
