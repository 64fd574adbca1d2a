package compare

import (
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// Hasher hashes one schema's snapshots, on the pool. It reuses its memory.
type Hasher struct {
	rules            Rules
	filter           scan.Filter   // keeps the entities that are not skipped; nil for all
	types, resources []*types.Type // by ID, as compared; nil if left out
	// byName says that the UID may be a field which the other world lacks.
	byName bool

	workers []hashWorker
	links   linkTable
	listing *entityList // if set, takes each entity's hash in place of the total
}

type hashWorker struct {
	valueHasher
	components, resources []*layout // by ID; nil if left out
	// deepComponents and deepResources have those whose hashes have met the depth limit.
	deepComponents, deepResources ecs.Mask
	total                         uint64
	sums                          [kernel.BlockRows]uint64
}

// NewHasher returns a hasher for a pool of so many workers.
func NewHasher(schema *snapshot.Schema, rules Rules, workers int) *Hasher {
	h := newHasher(schema, rules)
	h.addWorkers(schema, workers, nil, nil)
	return h
}

func newHasher(schema *snapshot.Schema, rules Rules) *Hasher {
	h := &Hasher{rules: rules, types: rules.typesOf(schema.Components), resources: rules.typesOf(schema.Resources)}
	if h.links.rules = &h.rules; rules.Skip != nil {
		h.filter = &unless{rules.Skip}
	}
	return h
}

// addWorkers takes the other world's type for each component, and all of its types by name, if any.
func (h *Hasher) addWorkers(schema *snapshot.Schema, workers int, peers map[*snapshot.Component]*types.Type, byName map[string]*types.Type) {
	h.workers, h.byName = make([]hashWorker, workers), byName != nil
	for i := range h.workers {
		w := &h.workers[i]
		w.rules, w.layouts = &h.rules, newLayouts(byName)
		for id, c := range schema.Components {
			w.components = append(w.components, w.layouts.against(h.types[id], peers[c]))
		}
	}
	for id, c := range schema.Resources {
		w := &h.workers[0]
		w.resources = append(w.resources, w.layouts.against(h.resources[id], peers[c]))
	}
}

func (h *Hasher) typeOf(c *snapshot.Component) *types.Type {
	if c.Resource {
		return h.resources[c.ID]
	}
	return h.types[c.ID]
}

func (h *Hasher) leaveOut(c *snapshot.Component) {
	if c.Resource {
		h.resources[c.ID] = nil
	} else {
		h.types[c.ID] = nil
	}
}

// Fingerprint hashes a snapshot.
func (h *Hasher) Fingerprint(s *snapshot.Snapshot, driver *scan.Driver) (uint64, error) {
	var total uint64
	if h.rules.Resources {
		total = h.HashResources(s, driver) // first, so that the scan reports a missed deadline
	}
	err := h.run(s, driver)
	for i := range h.workers {
		total += h.workers[i].total
	}
	return scramble(total), err
}

// HashResources hashes the resources alone, whether the rules count them or not.
func (h *Hasher) HashResources(s *snapshot.Snapshot, driver *scan.Driver) (sum uint64) {
	w := &h.workers[0]
	w.snapshot, w.memo = s, &driver.Block(0, s).Memo
	for id, l := range w.resources {
		if l == nil {
			continue
		}
		if value := l.typ.At(s.Resource(s.Resources[id]), 0); value.Exists() {
			w.metLimit = false
			if sum += scramble(scramble(l.seed) + w.hashAs(l, value, 0)); w.metLimit {
				w.deepResources.Set(ecs.ID(id))
			}
		}
	}
	return sum
}

func (h *Hasher) run(s *snapshot.Snapshot, driver *scan.Driver) error {
	for i := range h.workers {
		w := &h.workers[i]
		w.total, w.snapshot, w.memo = 0, s, &driver.Block(i, s).Memo
	}
	workers := driver.PlanAll(s).Workers(scan.ScalarRowsPerWorker)
	if h.links.prepare(s, h.types, len(h.workers)) {
		if err := driver.Run(s, nil, &h.links, workers); err != nil {
			return err
		}
	}
	return driver.Run(s, h.filter, h, workers)
}

// Visit implements [scan.Visitor].
func (h *Hasher) Visit(b *scan.Block) {
	w := &h.workers[b.Worker]
	sums, shared := w.sums[:b.N], w.hashTable(b.Table)
	for i := range sums {
		sums[i] = shared
	}
	for id := range b.Mask().All() {
		if l := w.components[id]; l != nil && l.hasParts() {
			w.metLimit = false
			if h.addColumn(b, sums, l, b.Column(b.Snapshot.Components[id])); w.metLimit {
				w.deepComponents.Set(id)
			}
		}
	}
	if h.listing != nil {
		h.listing.record(b, sums)
		return
	}
	h.addUIDs(b, sums)
	total := w.total
	if h.filter == nil {
		for _, sum := range sums {
			total += scramble(sum)
		}
	} else {
		for row := range b.Rows.All() {
			total += scramble(sums[row])
		}
	}
	w.total = total
}

// hashTable hashes what a table's entities share: which components they have, and their targets.
func (w *hashWorker) hashTable(table int) (sum uint64) {
	for id := range w.snapshot.Tables[table].Mask.All() {
		if w.components[id] != nil {
			sum += w.hashHaving(table, id)
		}
	}
	return sum
}

// hashHaving is hashTable for one component.
func (w *hashWorker) hashHaving(table int, id ecs.ID) uint64 {
	var target uint64
	if w.snapshot.Components[id].Relation {
		target = w.hashLink(w.snapshot.Storage.Target(table, id))
	}
	return scramble(w.components[id].seed + target)
}

// addUIDs ties each hash to its entity, unless the UID was hashed with its component.
func (h *Hasher) addUIDs(b *scan.Block, sums []uint64) {
	uids, uid := b.Snapshot.UIDs(b.Table), b.Snapshot.UID
	switch {
	case h.rules.IgnoreIndex:
		ids := h.rules.identitiesIn(b.Snapshot, b.Table)
		for i := range sums {
			sums[i] += ids.hash(b.Start + i)
		}
	case !uids.Column.Present():
		for i, index := range b.Indices() {
			sums[i] += scramble(uint64(index))
		}
	case h.byName || !uid.Direct() || uid.Component.Resource || h.types[uid.Component.ID] != uid.Component.Type:
		for i := range sums {
			sums[i] += hashUID(uids.At(b.Start + i))
		}
	}
}

// addColumn adds to each sum what hashAs would return for its row.
func (h *Hasher) addColumn(b *scan.Block, sums []uint64, l *layout, column ecs.Column) {
	// Each term walks the rows again. In short batches, the later terms work while the rows that
	// the first has prefetched arrive.
	const batchBytes = 2 << 10
	batch := len(sums)
	if len(l.terms) > 1 {
		batch = int(max(1, batchBytes/l.typ.Size))
	}
	for start := 0; start < len(sums); start += batch {
		for i := range l.terms {
			b.Kernels.AddTerm(sums[start:min(start+batch, len(sums))], &l.terms[i], kernel.From(column, start))
		}
	}
	w := &h.workers[b.Worker].valueHasher
	for i := range l.others {
		if p := &l.others[i]; p.Type.Role == types.Entity {
			h.links.addTo(sums, w, p, kernel.Field(column, p.Offset))
		} else {
			w.addPart(sums, p, kernel.Field(column, p.Offset))
		}
	}
}

func (h *valueHasher) addPart(sums []uint64, p *keyedPart, column ecs.Column) {
	if t := p.Type; t.IsScalar() && !t.IsComplex() && !p.asFloat64 {
		format := t.Format()
		for i := range sums {
			sums[i] += p.term(hashNumber(format, kernel.Load(column, i, format.Size)))
		}
		return
	}
	var last, term uint64
	for i := range sums {
		if p.Type.Size == kernel.WordBytes {
			// Neighbours often hold the same word: a pointer to the same shared value.
			word := kernel.LoadWord(kernel.At[[kernel.WordBytes]byte](column, i)[:])
			if word == last && i > 0 {
				sums[i] += term
				continue
			}
			last = word
		}
		term = p.term(h.hashPart(p, p.Type.At(column, i), 0))
		sums[i] += term
	}
}
