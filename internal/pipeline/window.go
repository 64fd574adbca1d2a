package pipeline

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/massdebug/massdebug/internal/view"
)

// window is the places that a category's next scan collects: those after from, up to and
// including to.
type window struct {
	open     bool
	rows     int  // that could draw
	resumed  bool // false on a frame's first scan, which has no lower bound
	from, to place
	step     float64 // how many samples this frame's last guess moved on; 0 before the first

	// A hint is last frame's answer, with a margin. If the world has changed so much that more than
	// limit rows are inside it, the scan is abandoned.
	hint   place
	hinted bool
	limit  int64
	inside atomic.Int64

	tally
}

func (w *window) contains(p place) bool {
	return p.compare(w.to) <= 0 && (!w.resumed || p.compare(w.from) > 0)
}

func (t *tuned) openWindows() {
	r := t.request
	if len(t.windows) != len(r.Groups) || t.hintBudget != r.Budget || t.hintRanking != r.Ranking {
		t.windows = resize(t.windows[:0], len(r.Groups))
		clear(t.windows)
		t.hintBudget, t.hintRanking = r.Budget, r.Ranking
	}
	t.budget = 0
	for group := range t.windows {
		w := &t.windows[group]
		w.rows = 0
		for i := range t.world.Runs {
			if run := &t.world.Runs[i]; r.couldDraw(t.world, group, &run.Mask) {
				w.rows += run.Rows
			}
		}
		w.open, w.resumed, w.step, w.tally = w.rows > 0, false, 0, tally{}
		w.inside.Store(0)
		switch {
		case r.Budget == 0 || w.rows <= r.Budget:
			w.to, w.hinted = lastPlace, false
			continue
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
		case w.cut || w.to == lastPlace:
			w.open, w.hinted = false, t.budget > 0
			w.hint, w.limit = w.nextHint(t.budget), 4*w.inside.Load()+slack
		default:
			w.from, w.resumed, w.hinted = w.to, true, false
			w.to = t.guess(group)
		}
	}
}

// nextHint returns where the next frame's window should end: a little beyond this one's budget.
func (w *window) nextHint(budget int) place {
	switch {
	case !w.cut:
		return lastPlace
	case w.places == withMargin(budget):
		return w.margin
	case w.places-budget > (withMargin(budget)-budget)/2:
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
	plan   view.Plan
	places [sampleSize]place
}

// guess returns the end of a window that probably holds enough places, judging by a sample of
// the category and by how many places its earlier windows held.
func (t *tuned) guess(group int) place {
	w := &t.windows[group]
	wanted := float64(t.request.Budget) + 1
	if w.rows <= sampleSize {
		return lastPlace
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
		w.step = max(w.step, 1) * min(max(wanted/float64(max(w.places, 1)), minGrowth), maxGrowth)
	}
	// The number of samples below a given rank varies by its square root.
	if at := float64(passed) + w.step + 2.5*math.Sqrt(w.step); at < float64(len(sample)) {
		return sample[int(at)]
	}
	return lastPlace
}

// sample returns the sorted places of rows spread over a category. Each is from a scrambled spot
// in its own stretch, so that a pattern in the rows cannot hide from all of them.
func (t *tuned) sample(group int) []place {
	s, pen := &t.sampler, &t.pens[0].Pen
	s.plan.Reset()
	rows := int64(t.request.plan(t.world, group, &s.plan))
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
				s.places[n] = pen.placeOf(span.Start + spot(n) - passed)
			}
			passed += span.Len()
		}
	}
	slices.SortFunc(s.places[:n], place.compare)
	return s.places[:n]
}
