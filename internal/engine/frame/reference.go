package frame

import (
	"maps"
	"slices"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/scan"
)

// referenceRowsPerWorker is how many rows of drawing justify one more worker.
const referenceRowsPerWorker = 8000

// reference defines what a frame is: gather every entity's items, merge, sort and cull. It tests
// one row at a time and calls no kernel itself, though the request's Where filter may.
type reference struct {
	*drawing
	workers []referenceWorker
	// lastKept is, for each group, the last sort key before the first that the budget cuts.
	lastKept []sortKey
	// kept is, for each group, the sort keys within the budget. It is nil until a ranking has been applied.
	kept        [][]sortKey
	workerCount int // how many workers are worth waking
	gathered    int // items, before the cull
}

type referenceWorker struct {
	faults []fault
	// emitted lists the entities that drew, but only under a ranking. Only their groups and keys are read.
	emitted []fault
}

func newReference(workers int) *reference {
	return &reference{workers: make([]referenceWorker, workers)}
}

func (r *reference) draw(d *drawing) error {
	r.drawing = d
	plan := d.driver.NewPlan()
	r.lastKept = r.lastKept[:0]
	r.kept = nil
	for group := range d.request.Groups {
		d.request.plan(d.snapshot, group, plan)
		r.lastKept = append(r.lastKept, lastKey)
	}
	r.workerCount = plan.Workers(referenceRowsPerWorker)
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

// gather fills the frame with the items of every entity, except those already known to be over budget.
func (r *reference) gather() error {
	r.gatherer.Reset()
	for i := range r.workers {
		own := &r.workers[i]
		own.faults = own.faults[:0]
		own.emitted = own.emitted[:0]
	}
	err := r.driver.Run(r.snapshot, r.request.Where, r, r.workerCount)
	r.frame.Items = r.gatherer.Merge(r.frame.Items[:0])
	r.gathered = len(r.frame.Items)
	return err
}

// Visit gathers one block.
func (r *reference) Visit(b *scan.Block) {
	pen := &r.pens[b.Worker].Pen
	pen.open(b.Category, b.Table)
	pen.bind()
	pen.computeRanks(b)
	for i, entity := range b.Indices() {
		if b.Rows.Has(i) && r.passes(pen, b.Start+i) {
			r.gatherRow(pen, &r.workers[b.Worker], b.Start+i, entity)
		}
	}
}

func (r *reference) passes(pen *Pen, row int) bool {
	request := &r.request
	position, ok := pen.positions.At(row)
	if !ok || !request.View.Contains(position) {
		return false
	}
	if request.Pooled == SkipPooled && pen.isPooled(row) {
		return false
	}
	if ball, limited := request.distanceLimit(); limited && !ball.Contains(position) {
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
	f.faults = pen.paint(row, f.key.uid, entity)
	if f.faults != 0 {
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

// cullByRank finds the sort keys within each budget, and then gathers only those entities again. It
// cannot cull the items that it already has, because an item does not record its rank.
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
		if len(kept) < len(keys) {
			for i := 0; i < len(kept) && kept[i] == keys[i]; i++ {
				r.lastKept[group] = kept[i]
			}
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

// plainSample returns the keys that the Sample ranking keeps, in order. keys must be sorted.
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

// limitItems removes whole entities from the end until the frame fits.
func (r *reference) limitItems() {
	f := &r.frame
	for len(f.Items) > r.request.MaxItems {
		last := f.Items[len(f.Items)-1]
		n := len(f.Items)
		for n > 0 && f.Items[n-1].Entity == last.Entity && f.Items[n-1].Category == last.Category {
			n--
		}
		f.Items = f.Items[:n]
		f.Categories[last.Category].Drawn--
		r.overflow++
	}
}

// memory counts the merged items as used, since the cull happens in place.
func (r *reference) memory() (used, held int64) { return int64(r.gathered) * itemBytes, 0 }
