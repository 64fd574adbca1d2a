package suspects

import "fmt"

// A streak is a run of records that one number sets after a quiet time. The first is often too small to mean anything,
// but it is where the trouble began. So it is judged again by how far the streak has come.
type streak struct {
	// first is the finding about the first record, or nil.
	first *Finding
	// whole is the breach from the bound before the streak to its latest record.
	whole breach
	score float64
}

const (
	// quietTicks is for how long a bound must have stood before a streak.
	quietTicks = 30
	// streakTicks is the longest that a streak lasts, and pauseTicks is the longest pause in one.
	streakTicks, pauseTicks = 30, 10
)

// startsStreak reports whether a record comes after a quiet time, or is much further out than those just before.
func (b *breach) startsStreak() bool {
	bound := &b.was.bounds[b.side]
	wasQuiet := b.now-bound.movedAt >= quietTicks
	isLeap := b.gap > 3*bound.recentMove && b.now-b.was.since >= quietTicks
	return b.was.isSettled() && (wasQuiet || isLeap)
}

func (k *streak) start(f *Finding, b *breach, score float64) {
	*k = streak{first: new(*f), whole: *b, score: score}
}

// extend reports whether a breach belongs to the streak, and then adds it.
func (k *streak) extend(s *step, b *breach) bool {
	if k.first == nil || b.side != k.whole.side {
		return false
	}
	hasPaused := b.now-b.was.bounds[b.side].movedAt > pauseTicks
	if hasPaused || b.now-k.whole.now > streakTicks || s.moment.Run != k.first.Moment.Run {
		k.first = nil
		return false
	}
	k.whole.gap += b.gap
	return true
}

// rejudge reports the first record again, if the streak has become much more surprising.
func (k *streak) rejudge(s *step, rule string, score float64, latest string) {
	const leastGain = 0.2
	if score < k.score+leastGain || !s.wants(score) {
		return
	}
	k.score = score
	f := *k.first
	f.Text += fmt.Sprintf(" By tick %d %s.", s.moment.Tick, latest)
	s.report(&f, rule, score-s.excuse(&f))
}
