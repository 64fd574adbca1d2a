package frame

import (
	"maps"
	"slices"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/scan"
)

// referenceRowsPerWorker is how many rows of drawing pay for one more worker.
const referenceRowsPerWorker = 8000

// reference defines what a frame is: gather every entity's items, merge, sort and cull. It tests
// one row at a time, and uses no kernel of its own accord.
type reference struct {
	*drawing
	workers []referenceWorker
	// lastKept is, for each group, the sort key before the first that its budget cuts.
	lastKept []sortKey
	// kept, once a ranking has been applied, has each group's sort keys that are within its budget.
	kept      [][]sortKey
	gatherers int // how many workers are worth waking
	gathered  int // items, before the cull
}

type referenceWorker struct {
	faults []fault
	// emitted has, under a ranking, the sort key of each entity that drew.
	emitted []fault
}

func newReference(workers int) *reference {
	return &reference{workers: make([]referenceWorker, workers)}
}

func (r *reference) draw(d *drawing) error {
	r.drawing = d
	plan := d.driver.NewPlan()
	r.lastKept, r.kept = r.lastKept[:0], nil
	for group := range d.request.Groups {
		d.request.plan(d.snapshot, group, plan)
		r.lastKept = append(r.lastKept, lastKey)
	}
	r.gatherers = plan.Workers(referenceRowsPerWorker)
	if err := r.gather(); err != nil {
		return err
	}

	cull := r.cullByUID
	if d.request.Budget > 0 && !d.request.Ranking.byUID() {
		cull = r.cullByRank
	}
	if err := cull(); err != nil {
		return err
	}
	for i := range r.workers {
		for _, f := range r.workers[i].faults {
			d.countFault(f, r.lastKept[f.group])
		}
	}
	r.limitItems()
	return nil
}

// gather leaves, in the frame, the items of every entity that is not known to be past its budget.
func (r *reference) gather() error {
	r.gatherer.Reset()
	for i := range r.workers {
		r.workers[i].faults, r.workers[i].emitted = r.workers[i].faults[:0], r.workers[i].emitted[:0]
	}
	err := r.driver.Run(r.snapshot, r.request.Where, r, r.gatherers)
	r.frame.Items = r.gatherer.Merge(r.frame.Items[:0])
	r.gathered = len(r.frame.Items)
	return err
}

// Visit gathers one block.
func (r *reference) Visit(b *scan.Block) {
	pen := &r.pens[b.Worker].Pen
	pen.open(b.Category, b.Table)
	pen.bind()
	for i, entity := range b.Indices() {
		if b.Rows.Has(i) && r.passes(pen, b.Start+i) {
			r.gatherRow(pen, &r.workers[b.Worker], b.Start+i, entity)
		}
	}
}

func (r *reference) passes(pen *Pen, row int) bool {
	request := &r.request
	position, ok := pen.positions.At(row)
	if !ok || !request.View.Contains(position) || request.Pooled == SkipPooled && pen.isPooled(row) {
		return false
	}
	if ball, limited := request.reach(); limited && !ball.Contains(position) {
		return false
	}
	return len(request.UIDs) == 0 || slices.Contains(request.UIDs, pen.uids.At(row))
}

func (r *reference) gatherRow(pen *Pen, own *referenceWorker, row int, entity uint32) {
	f := fault{key: pen.rank(row, pen.uids.Key(row)), entity: entity, group: pen.group, table: pen.table, row: row}
	if r.kept != nil && f.key.compare(r.lastKept[pen.group]) > 0 {
		if _, kept := slices.BinarySearchFunc(r.kept[pen.group], f.key, sortKey.compare); !kept {
			return
		}
	}
	before := len(pen.out.Items())
	if f.faults = pen.paint(row, f.key.uid, entity); f.faults != 0 {
		own.faults = append(own.faults, f)
	}
	if len(pen.out.Items()) > before && !r.request.Ranking.byUID() {
		own.emitted = append(own.emitted, f)
	}
}

func (r *reference) cullByUID() error {
	f := &r.frame
	drawq.Sort(f.Items)
	f.Items = drawq.Cull(f.Items, r.request.Budget, f.Categories)
	for i := range f.Items {
		key, _ := r.snapshot.KeyOfUID(f.Items[i].UID())
		r.lastKept[f.Items[i].Category] = sortKey{uid: key}
	}
	return nil
}

// cullByRank finds where each budget ends, and gathers again up to there: items hold no rank.
func (r *reference) cullByRank() error {
	for group := range r.lastKept {
		var keys []sortKey
		for i := range r.workers {
			for _, e := range r.workers[i].emitted {
				if e.group == group {
					keys = append(keys, e.key)
				}
			}
		}
		slices.SortFunc(keys, sortKey.compare)
		keys = slices.Compact(keys)
		kept := keys[:min(len(keys), r.request.Budget)]
		if r.request.Ranking.Sample {
			kept = plainSample(keys, r.request.Budget)
		}
		for i := 0; len(kept) < len(keys) && i < len(kept) && kept[i] == keys[i]; i++ {
			r.lastKept[group] = kept[i]
		}
		r.kept = append(r.kept, kept)
	}
	if err := r.gather(); err != nil {
		return err
	}
	f := &r.frame
	drawq.Sort(f.Items)
	f.Items = drawq.Cull(f.Items, 0, f.Categories)
	for group := range f.Categories {
		f.Categories[group].Cut = r.lastKept[group] != lastKey
	}
	return nil
}

// plainSample returns the sorted keys that a sample keeps, given all of them in order.
func plainSample(keys []sortKey, budget int) []sortKey {
	rounds := make([][]sortKey, sampleRounds(budget))
	seen := map[uint32]int{}
	for _, key := range keys {
		if round := seen[key.archetype()]; round < len(rounds) {
			rounds[round] = append(rounds[round], key)
		}
		seen[key.archetype()]++
	}
	kept := map[sortKey]bool{}
	fill := func(limit int, from []sortKey) {
		for i := 0; i < len(from) && len(kept) < limit; i++ {
			kept[from[i]] = true
		}
	}
	fill(budget, rounds[0])
	fill(budget/reservedShare, slices.Concat(rounds[1:]...))
	fill(budget, keys)
	return slices.SortedFunc(maps.Keys(kept), sortKey.compare)
}

// limitItems cuts whole entities from the end until the frame fits.
func (r *reference) limitItems() {
	f := &r.frame
	for len(f.Items) > r.request.MaxItems {
		last := f.Items[len(f.Items)-1]
		for n := len(f.Items); n > 0 && f.Items[n-1].Entity == last.Entity && f.Items[n-1].Category == last.Category; n-- {
			f.Items = f.Items[:n-1]
		}
		f.Categories[last.Category].Drawn--
		r.overflow++
	}
}

// memory counts the merged items as used, since the cull happens in place.
func (r *reference) memory() (used, held int64) { return int64(r.gathered) * itemBytes, 0 }
