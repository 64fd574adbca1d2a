package digest

// This file reads raw memory. It relies on a column holding its table's rows, each a value of the
// layout's type.

import (
	"unsafe"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/kernel"
	"github.com/massdebug/massdebug/internal/view"
)

// Hasher hashes the entities of one world, on its pool. It reuses its memory.
type Hasher struct {
	world     *view.World
	rules     *Rules
	layouts   []*layout // by component ID; nil if left out
	plan      view.Plan
	directory directory
	slots     []hasherSlot
	census    *census // if set, takes each entity's hash in place of the total
}

type hasherSlot struct {
	reader
	total uint64
	sums  [view.BlockRows]uint64
	_     [kernel.LineBytes]byte
}

// NewHasher returns a hasher that stays valid as the world changes.
func NewHasher(world *view.World, rules *Rules) *Hasher {
	h := &Hasher{world: world, rules: rules, slots: make([]hasherSlot, world.Pool.Workers())}
	h.directory = directory{world: world, plan: &h.plan}
	for i := range h.slots {
		h.slots[i].reader = reader{world: world, rules: rules}
	}
	return h
}

// Fingerprint hashes the world as of its last Refresh.
func (h *Hasher) Fingerprint() (uint64, error) {
	err := h.run()
	var total uint64
	for i := range h.slots {
		total += h.slots[i].total
	}
	return scramble(total), err
}

func (h *Hasher) run() error {
	for _, f := range h.world.Schema.Components()[len(h.layouts):] {
		h.layouts = append(h.layouts, h.rules.component(f.Type))
	}
	h.plan.Reset()
	for i := range h.world.Runs {
		h.plan.AddRun(h.world, 0, &h.world.Runs[i])
	}
	if err := h.directory.fill(h.layouts); err != nil {
		return err
	}
	for i := range h.slots {
		h.slots[i].total, h.slots[i].directory = 0, h.directory.entries
	}
	defer func() {
		for i := range h.slots {
			h.slots[i].costly = nil // it points into the world
		}
	}()
	return h.plan.Run(h.world.Pool, h, view.ScalarRowsPerWorker)
}

// Do implements parallel.Job.
func (h *Hasher) Do(worker, task int) {
	slot := &h.slots[worker]
	for _, span := range h.plan.Task(task) {
		shared := h.tableHash(&slot.reader, span.Table)
		for start, n := range span.Blocks() {
			sums := slot.sums[:n]
			for i := range sums {
				sums[i] = shared
			}
			for id := range h.world.Tables[span.Table].Mask.All() {
				if l := h.layouts[id]; l != nil && l.size > 0 {
					whole := ecs.Column{Base: h.world.Storage.Column(span.Table, id), Stride: l.size}
					slot.addColumn(sums, l, ecs.Column{Base: whole.At(start), Stride: l.size})
				}
			}
			if h.census != nil {
				h.census.record(span.Table, start, sums)
				continue
			}
			h.addUIDs(worker, span.Table, start, sums)
			total := slot.total
			for _, sum := range sums {
				total += scramble(sum)
			}
			slot.total = total
		}
	}
}

// tableHash hashes what a table's entities share: which components they have, and their targets.
func (h *Hasher) tableHash(r *reader, table int) (sum uint64) {
	for id := range h.world.Tables[table].Mask.All() {
		l := h.layouts[id]
		if l == nil {
			continue
		}
		var target uint64
		if h.world.Schema.Components()[id].Relation {
			target = r.entity(h.world.Storage.Target(table, id))
		}
		sum += scramble(l.seed + target)
	}
	return sum
}

// addUIDs ties each hash to its entity, unless the UID was hashed with its component.
func (h *Hasher) addUIDs(worker, table, start int, sums []uint64) {
	uids := h.world.UIDs(table)
	if !uids.Column.Present() {
		for i, index := range h.world.Indices(worker, table, start, len(sums)) {
			sums[i] += scramble(uint64(index))
		}
		return
	}
	uid := h.world.UID
	if _, direct := uid.Number.Offset(); !direct || h.rules.excluded[uid.Field.Fragment.Type] != nil {
		for i := range sums {
			sums[i] += hashUID(uids.At(start + i))
		}
	}
}

// addColumn adds to each sum what value would return for its row.
func (r *reader) addColumn(sums []uint64, l *layout, column ecs.Column) {
	// Each term walks the rows again. In short batches, the later terms work while the rows that
	// the first has prefetched arrive.
	const batchBytes = 2 << 10
	batch, portable := len(sums), r.world.Kernels == kernel.Set{}
	if len(l.terms) > 1 {
		batch = int(max(1, batchBytes/l.size))
	}
	for start := 0; start < len(sums); start += batch {
		for i := range l.terms {
			l.terms[i].addTo(sums[start:min(start+batch, len(sums))], ecs.Column{Base: column.At(start), Stride: l.size}, portable)
		}
	}
	for i := range l.parts {
		r.addPart(sums, &l.parts[i], ecs.Column{Base: unsafe.Add(column.Base, l.parts[i].offset), Stride: l.size})
	}
}

func (r *reader) addPart(sums []uint64, p *part, column ecs.Column) {
	if p.layout.form == handleForm {
		r.addLinks(sums, p, column)
		return
	}
	if p.layout.size != wordBytes {
		for i := range sums {
			sums[i] += mix(r.part(p.layout, column.At(i), 0)^p.key, golden)
		}
		return
	}
	// Neighbours often hold the same word: a pointer to the same shared fragment.
	var last, term uint64
	for i := range sums {
		if word := load(column.At(i)); word != last || i == 0 {
			last, term = word, mix(r.part(p.layout, column.At(i), 0)^p.key, golden)
		}
		sums[i] += term
	}
}
