package frame

import (
	"sync/atomic"

	"github.com/massdebug/massdebug/internal/engine/radix"
	"github.com/massdebug/massdebug/internal/engine/scan"
)

// tuned selects first and builds later. The reference builds four million items to keep eight
// hundred; this reads one column, and runs layers for a few hundred entities.
//
//	tables ──scan──▶ shortlists ──paint──▶ candidates ──sort, cull──▶ survivors ──build──▶ frame
//	          ▲                                               │
//	          └────────────── go on from the bound ◀──────────┘ too few
//
// Each category has a shortlist, of a few more entities than its budget (shortlist.go), whose bound
// starts at a guess (guess.go). The scan tests whole blocks of UIDs against its bound, filters the
// few rows that are within it, and offers those, which lowers the bound (scan.go). Only then do
// layers run, for what is left, to count the items (paint.go). These candidates are sorted and culled
// as items would be (cull.go). If too few of them drew, or too many shared a sort key, another scan
// goes on from the bound (window.go). Then each survivor's offset in the frame is known, and its
// items are put there (layout.go, build.go): copied if there was room to keep them (stage.go), and
// otherwise drawn again, in storage order.
//
// A bound that falls during the scan has a weakness: if UIDs fall too, every row beats it. So the
// scan takes its tasks, and the rows of a block, in a shuffled order. The alternative is to start
// from last frame's bound. That is a little faster where it holds, but it fails whenever the oldest
// entities die, the camera moves, or two viewers take turns. Nothing is kept from frame to frame but
// memory.
type tuned struct {
	*drawing
	budget  int      // 0 if no category can be cut
	windows []window // by group
	strata  []stratum
	resumed bool // false on a frame's first scan, which has no lower bound
	plan    scan.Plan
	tasks   []uint32 // of the plan, shuffled
	workers []scanner
	listed  uidSet

	candidates     candidates
	painted        int // batches
	batchesPerTask int
	stage          stage
	lastItems      int // in the last frame, if it had a budget
	sorter         radix.Sorter
	stretches      []stretch
	itemsEach      uint32 // as the candidates had it for the last layout
	// abandoned is set by a worker to make the others give up a build that will be run again.
	abandoned atomic.Bool

	// For the Sample ranking.
	reserves   []window
	shares     []share        // by group
	archetypes map[uint64]int // scratch, by archetypeKey
}

func newTuned(workers int) *tuned {
	return &tuned{workers: make([]scanner, workers), archetypes: map[uint64]int{}}
}

func (t *tuned) draw(d *drawing) error {
	t.drawing, t.painted = d, 0
	t.candidates.reset(!d.request.Ranking.byUID())
	if len(d.request.UIDs) > 0 {
		t.listed.fill(d.snapshot, d.request.UIDs)
	}
	t.openWindows()
	t.stage.reset(t.lastItems)
	for ; t.planScan(); t.widenWindows() {
		for _, step := range [...]func(*tuned) error{(*tuned).scan, (*tuned).paint, (*tuned).cull} {
			if err := step(t); err != nil {
				return err
			}
		}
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

func (t *tuned) memory() (used, held int64) {
	used, held = t.candidates.memory()
	for _, windows := range [...][]window{t.windows, t.reserves} {
		for i := range windows {
			used += int64(windows[i].full) * pickBytes // however few it got, the next frame asks for as much
		}
		all := windows[:cap(windows)]
		for i := range all {
			held += int64(cap(all[i].picks)) * pickBytes
		}
	}
	return used + min(t.stage.count.Load(), maxStaged)*itemBytes, held + int64(len(t.stage.items))*itemBytes
}
