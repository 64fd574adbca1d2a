package frame

import (
	"sync/atomic"

	"github.com/massdebug/massdebug/internal/engine/radix"
	"github.com/massdebug/massdebug/internal/engine/scan"
)

// tuned selects first and builds later. The reference builds four million items to keep eight
// hundred; this reads one column, and runs layers for a few hundred entities.
//
//	tables ──scan──▶ candidates ──sort, cull──▶ survivors ──lay out, build──▶ frame
//	          ▲                         │
//	          └──── widen the window ◀──┘ too few
//
// Each category guesses a window of sort keys that holds a little more than its budget (window.go).
// The scan tests whole blocks of UIDs against it, filters the few rows that are inside, and runs
// their layers to count the items (scan.go). The candidates are sorted and culled as items
// would be (cull.go). If a window held no more sort keys than the budget, the scan goes on from its
// end; so a bad guess costs time, and never changes the result. Then each survivor's offset in
// the frame is known, and its items are put there (build.go): copied if the scan had room to keep
// them (stage.go), and otherwise drawn again, in storage order.
//
// The usual alternative is a threshold that tightens during the scan. It collapses on descending
// UIDs; and since a row that is too far, pooled or draws nothing must not tighten it, it has to
// run layers for rows that later lose. A fixed window costs the same for any order of rows.
type tuned struct {
	*drawing
	budget     int // 0 if no category can be cut
	windows    []window
	candidates candidates
	stage      stage
	lastItems  int // in the last frame, if it had a budget
	plan       scan.Plan
	workers    []scanner
	listed     uidSet
	sampler    sampler
	shares     shares
	sorter     radix.Sorter
	ahead      [256]uint32 // scratch for layOut

	// What the windows' hints were made under.
	hintBudget  int
	hintRanking Ranking

	// abandoned is set by a worker to make the others give up a job that will be run again.
	abandoned atomic.Bool
}

func newTuned(workers int) *tuned { return &tuned{workers: make([]scanner, workers)} }

func (t *tuned) draw(d *drawing) error {
	t.drawing = d
	t.candidates.reset(!d.request.Ranking.byUID())
	if len(d.request.UIDs) > 0 {
		t.listed.fill(d.snapshot, d.request.UIDs)
	}
	t.openWindows()
	t.stage.reset(t.lastItems)
	for t.planScan() {
		complete, err := t.scan()
		if err != nil {
			return err
		}
		if !complete {
			continue
		}
		if err := t.cull(); err != nil {
			return err
		}
		t.widenWindows()
	}
	if err := t.build(); err != nil {
		return err
	}
	t.countFaults()
	if t.lastItems = 0; t.budget > 0 {
		t.lastItems = len(t.frame.Items)
	}
	return nil
}

// planScan lists the tables of the categories that need more candidates, if any do.
func (t *tuned) planScan() bool {
	t.plan.Reset()
	for group := range t.windows {
		if w := &t.windows[group]; w.open {
			t.request.plan(t.snapshot, group, &t.plan)
		}
	}
	return t.plan.Tasks() > 0
}

func (t *tuned) memory() (used, held int64) {
	used, held = t.candidates.memory()
	return used + min(t.stage.count.Load(), maxStaged)*itemBytes, held + int64(len(t.stage.items))*itemBytes
}
