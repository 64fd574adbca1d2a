package frame

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/massdebug/massdebug/internal/engine/scan"
)

// window is the sort keys that a category's next scan collects: those after from, up to and
// including to.
type window struct {
	open     bool
	rows     int  // that could draw
	resumed  bool // false on a frame's first scan, which has no lower bound
	from, to sortKey
	step     float64 // how many samples this frame's last guess moved on; 0 before the first

	// A hint is last frame's answer, with a margin. If the world has changed so much that more than
	// limit rows are inside it, the scan is abandoned.
	hint   sortKey
	hinted bool
	limit  int64
	inside atomic.Int64

	budgetUse
}

func (w *window) contains(key sortKey) bool {
	return key.compare(w.to) <= 0 && (!w.resumed || key.compare(w.from) > 0)
}

func (t *tuned) openWindows() {
	r := &t.request
	if len(t.windows) != len(r.Groups) || t.hintBudget != r.Budget || t.hintRanking != r.Ranking {
		t.windows = resize(t.windows[:0], len(r.Groups))
		clear(t.windows)
		t.hintBudget, t.hintRanking = r.Budget, r.Ranking
	}
	t.budget = 0
	for group := range t.windows {
		w := &t.windows[group]
		w.rows = 0
		for i := range t.snapshot.Runs {
			if run := &t.snapshot.Runs[i]; r.couldDraw(t.snapshot, group, &run.Mask) {
				w.rows += run.Rows
			}
		}
		w.open, w.resumed, w.step, w.budgetUse = w.rows > 0, false, 0, budgetUse{}
		w.inside.Store(0)
		switch {
		case r.Budget == 0 || w.rows <= r.Budget:
			w.to, w.hinted = lastKey, false
			continue
		case r.Ranking.Sample:
			w.to, w.hinted = lastKey, false
		case w.hinted:
			w.to = w.hint
		default:
			w.to = t.guess(group)
		}
		t.budget = r.Budget
	}
}

// widenWindows closes the windows that have their answer, and moves the others on.
func (t *tuned) widenWindows() {
	const slack = 4096
	for group := range t.windows {
		w := &t.windows[group]
		switch {
		case !w.open:
		case w.cut || w.to == lastKey:
			w.open, w.hinted = false, t.budget > 0
			w.hint, w.limit = w.nextHint(t.budget), 4*w.inside.Load()+slack
		default:
			w.from, w.resumed, w.hinted = w.to, true, false
			w.to = t.guess(group)
		}
	}
}

// nextHint returns where the next frame's window should end: a little beyond this one's budget.
func (w *window) nextHint(budget int) sortKey {
	switch {
	case !w.cut:
		return lastKey
	case w.keys == withMargin(budget):
		return w.margin
	case w.keys-budget > (withMargin(budget)-budget)/2:
		return w.to
	}
	// Less than half of the margin is left, and what lies beyond the window is unknown. Assume that
	// it is as crowded as the window.
	hint := w.to
	if hint.unranked == w.first.unranked && hint.rank != w.first.rank {
		hint.rank = extend(w.first.rank, hint.rank)
	} else {
		hint.uid = extend(min(w.first.uid, hint.uid), hint.uid)
	}
	return hint
}

func withMargin(n int) int { return n + n/8 + 16 }

func extend(first, last uint64) uint64 {
	return last + min((last-first)/8+16, math.MaxUint64-last)
}

// sampleSize trades cache misses for candidates: each step through the sorted sample of a million
// rows lets in a thousand more.
const sampleSize = 1024

type sampler struct {
	plan scan.Plan
	keys [sampleSize]sortKey
}

// guess returns the end of a window that probably holds enough sort keys, judging by a sample of
// the category and by how many sort keys its earlier windows held.
func (t *tuned) guess(group int) sortKey {
	w := &t.windows[group]
	wanted := float64(t.request.Budget) + 1
	if w.rows <= sampleSize {
		return lastKey
	}
	sample := t.sample(group)
	passed := 0
	for w.resumed && passed < len(sample) && sample[passed].compare(w.from) <= 0 {
		passed++
	}
	// A hint that fell short says only that the world has moved, so growth starts after it.
	if w.step == 0 {
		w.step = wanted / float64(w.rows) * sampleSize
	} else {
		const minGrowth, maxGrowth = 2, 8
		w.step = max(w.step, 1) * min(max(wanted/float64(max(w.keys, 1)), minGrowth), maxGrowth)
	}
	// The number of samples below a given rank varies by its square root.
	if at := float64(passed) + w.step + 2.5*math.Sqrt(w.step); at < float64(len(sample)) {
		return sample[int(at)]
	}
	return lastKey
}

// sample returns the sorted sort keys of rows spread over a category. Each is from a scrambled spot
// in its own stretch, so that a pattern in the rows cannot hide from all of them.
func (t *tuned) sample(group int) []sortKey {
	s, pen := &t.sampler, &t.pens[0].Pen
	s.plan.Reset()
	rows := int64(t.request.plan(t.snapshot, group, &s.plan))
	spot := func(i int) int {
		const golden = 0x9e3779b9
		return int((int64(i)*rows + int64(uint32(i*i)*golden)*rows>>32) / sampleSize)
	}
	n, passed := 0, 0
	for task := range s.plan.Tasks() {
		for _, span := range s.plan.Task(task) {
			pen.open(group, span.Table)
			for ; n < sampleSize && spot(n) < passed+span.Len(); n++ {
				pen.bind()
				s.keys[n] = pen.sortKey(span.Start + spot(n) - passed)
			}
			passed += span.Len()
		}
	}
	slices.SortFunc(s.keys[:n], sortKey.compare)
	return s.keys[:n]
}
