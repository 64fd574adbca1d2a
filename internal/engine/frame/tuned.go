package frame

import (
	"sync/atomic"

	"github.com/massdebug/massdebug/internal/engine/radix"
	"github.com/massdebug/massdebug/internal/engine/scan"
)

// tuned selects first and builds later. The reference builds four million items to keep eight
// hundred; tuned reads one column, and runs layers for a few hundred entities.
//
//	tables ──scan──▶ shortlists ──paint──▶ candidates ──sort, cull──▶ survivors ──build──▶ frame
//	          ▲                                               │
//	          └────────────── go on from the bound ◀──────────┘ too few
//
// The steps are:
//
//  1. Each category gets a shortlist, which holds a few more entities than its budget (shortlist.go).
//     The shortlist's bound, the highest sort key that it accepts, starts at a guess (guess.go).
//  2. The scan tests whole blocks of UIDs against the bound, and filters the few rows that are within
//     it. It offers the rows that pass to the shortlist, which lowers the bound (scan.go, filter.go).
//  3. The entities left on the shortlists become candidates. Only now do layers run, to count each
//     candidate's items (paint.go).
//  4. The candidates are sorted and culled, as their items would be (cull.go). If too few of them drew,
//     or too many shared a sort key, another scan continues from the bound (window.go).
//  5. Each survivor's offset in the frame is now known, and its items are put there (layout.go,
//     build.go). They are copied if step 3 had room to keep them (stage.go), and otherwise drawn again
//     in storage order. Without a budget, step 4 is put off until here, and is often not needed.
//
// A bound that falls during the scan has a weakness: if the UIDs fall too, every row beats the bound.
// So the scan takes its tasks, and the rows of a block, in a shuffled order. The alternative is to start
// from the last frame's bound. That is a little faster when the bound still holds, but it fails whenever
// the oldest entities die, the camera moves, or two viewers take turns. So only memory is kept from one
// frame to the next.
type tuned struct {
	*drawing
	budget    int      // 0 if no category can be cut
	windows   []window // by group
	groupRuns []groupRun
	resumed   bool // false on a frame's first scan, which has no lower bound
	plan      scan.Plan
	tasks     []uint32 // the plan's tasks, shuffled
	workers   []scanner
	listed    uidSet // from Request.UIDs

	candidates     candidates
	paintedBatches int
	batchesPerTask int
	stage          stage
	lastItems      int // how many items the last frame had, or 0 if it had no budget
	sorter         radix.Sorter
	ranker         radix.Ranker
	unsorted       bool // the layout did without candidates.order
	layoutParts    []layoutPart
	itemsEach      uint32 // the result of candidates.itemsEach, for the current layout
	// abandoned is set by a worker to make the others give up a build that will be run again.
	abandoned atomic.Bool

	// For the Sample ranking.
	reserves      []window
	sampleBudgets []sampleBudget // by group
	archetypes    map[uint64]int // scratch, by archetypeKey
}

func newTuned(workers int) *tuned {
	return &tuned{workers: make([]scanner, workers), archetypes: map[uint64]int{}}
}

func (t *tuned) draw(d *drawing) error {
	t.drawing = d
	t.paintedBatches = 0
	t.candidates.reset(!d.request.Ranking.byUID())
	if len(d.request.UIDs) > 0 {
		t.listed.fill(d.snapshot, d.request.UIDs)
	}
	t.openWindows()
	t.stage.reset(t.lastItems)
	for {
		t.planScan()
		if t.plan.Tasks() == 0 {
			break
		}
		if err := t.scan(); err != nil {
			return err
		}
		if err := t.paint(); err != nil {
			return err
		}
		// Without a budget all candidates survive, and the layout sorts them only if it must.
		if t.budget > 0 {
			if err := t.cull(); err != nil {
				return err
			}
		}
		t.advanceWindows()
	}
	if err := t.build(); err != nil {
		return err
	}
	t.countFaults()
	t.lastItems = 0
	if t.budget > 0 {
		t.lastItems = len(t.frame.Items)
	}
	return nil
}

func (t *tuned) memory() (used, held int64) {
	used, held = t.candidates.memory()
	for _, windows := range [...][]window{t.windows, t.reserves} {
		for i := range windows {
			// However few picks the shortlist got, the next frame will ask for this much room again.
			used += int64(windows[i].trimAt) * pickBytes
		}
		all := windows[:cap(windows)]
		for i := range all {
			held += int64(cap(all[i].picks)) * pickBytes
		}
	}
	used += min(t.stage.count.Load(), maxStaged) * itemBytes
	held += int64(len(t.stage.items)) * itemBytes
	return used, held
}
