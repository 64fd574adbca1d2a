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
	rules  Rules
	filter scan.Filter // keeps the entities that are not skipped; nil for all
	// types and resources have the type of each component and resource by ID, with the exclusions applied.
	// An element is nil if it is left out entirely.
	types, resources []*types.Type
	ignorer          *types.Ignorer // applies the exclusions by type
	// byName is true if types are matched with another world's by name. That world may lack the UID's field.
	byName bool

	workers []hashWorker
	links   linkTable
	order   rowOrder    // of the last fingerprint, if byName
	listing *entityList // if set, it receives each entity's hash, and no total is computed
}

type hashWorker struct {
	valueHasher
	components, resources []*layout // by ID; nil if left out
	total                 uint64
	sums                  [kernel.BlockRows]uint64
	identities            []uint64 // scratch for a block, if byName
	blocks                []blockOrder
	terms                 []boundTerm // scratch, with room for the terms of all components
}

// boundTerm is a term of a component, and a block's column of that component.
type boundTerm struct {
	term   *kernel.Term
	column ecs.Column
}

// NewHasher returns a hasher for a pool with the given number of workers.
func NewHasher(schema *snapshot.Schema, rules Rules, workers int) *Hasher {
	h := newHasher(schema, rules)
	h.addWorkers(schema, workers, nil, nil)
	return h
}

func newHasher(schema *snapshot.Schema, rules Rules) *Hasher {
	h := &Hasher{rules: rules, ignorer: rules.Excluded.ignorer()}
	h.types = rules.typesOf(schema.Components, h.ignorer)
	h.resources = rules.typesOf(schema.Resources, h.ignorer)
	h.links.hasher = h
	if rules.Skip != nil {
		h.filter = &invertedFilter{rules.Skip}
	}
	return h
}

// addWorkers creates the workers and their layouts. If types are matched by name, peers has the other
// world's type for each component, and byName has all of that world's types. Otherwise byName is nil.
func (h *Hasher) addWorkers(
	schema *snapshot.Schema, workers int, peers map[*snapshot.Component]*types.Type, byName typesByName,
) {
	h.workers = make([]hashWorker, workers)
	h.byName = byName != nil
	for i := range h.workers {
		w := &h.workers[i]
		w.init(&h.rules, byName)
		w.layouts.ignorer = h.ignorer
		terms := 0
		for id, c := range schema.Components {
			l := w.layouts.against(h.types[id], peers[c])
			w.components = append(w.components, l)
			if l != nil {
				terms += len(l.terms)
			}
		}
		w.terms = make([]boundTerm, terms)
		if h.byName {
			w.identities = make([]uint64, kernel.BlockRows)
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
	h.begin(s, driver, mixesUIDs(s))
	// The resources come first, so that the scan of the entities reports a deadline missed here.
	total := h.hashResources(s)
	err := h.hashEntities(s, driver)
	for i := range h.workers {
		total += h.workers[i].total
	}
	if h.byName {
		h.joinOrders()
	}
	return scramble(total), err
}

// begin points the workers at a snapshot. For marksIndices, see [valueHasher].
func (h *Hasher) begin(s *snapshot.Snapshot, driver *scan.Driver, marksIndices bool) {
	for i := range h.workers {
		w := &h.workers[i]
		w.total = 0
		w.blocks = w.blocks[:0]
		w.snapshot = s
		w.walker = &driver.Block(i, s).Walker
		w.marksIndices = marksIndices
	}
}

func (h *Hasher) hashResources(s *snapshot.Snapshot) uint64 {
	w := &h.workers[0]
	var sum uint64
	for id, l := range w.resources {
		if l == nil {
			continue
		}
		value := l.typ.At(s.Resource(s.Resources[id]), 0)
		if !value.Exists() {
			continue
		}
		sum += scramble(scramble(l.seed) + w.hashAs(l, value))
	}
	return sum
}

// hashEntities hashes every entity that is not skipped, into the workers' totals or into h.listing.
func (h *Hasher) hashEntities(s *snapshot.Snapshot, driver *scan.Driver) error {
	if h.rules.Skip != nil {
		if err := h.rules.Skip.Prepare(s, driver); err != nil {
			return err
		}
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
	sums := w.sums[:b.N]
	shared := w.hashTable(b.Table)
	for i := range sums {
		sums[i] = shared
	}
	h.addColumns(b, sums, b.Mask())
	if h.listing != nil {
		h.listing.record(b, sums)
		return
	}
	if h.byName {
		h.addUIDsInOrder(b, sums)
	} else {
		h.addUIDs(b, sums)
	}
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
func (w *hashWorker) hashTable(table int) uint64 {
	var sum uint64
	for id := range w.snapshot.Tables[table].Mask.All() {
		if w.components[id] != nil {
			sum += w.hashPresence(table, id)
		}
	}
	return sum
}

// hashPresence is one component's term in hashTable.
func (w *hashWorker) hashPresence(table int, id ecs.ID) uint64 {
	var target uint64
	if w.snapshot.Components[id].Relation {
		target = w.hashLink(w.snapshot.Storage.Target(table, id))
	}
	return scramble(w.components[id].seed + target)
}

// addUIDs adds each entity's identity to its sum, unless the UID was already hashed with its component.
func (h *Hasher) addUIDs(b *scan.Block, sums []uint64) {
	w := &h.workers[b.Worker]
	uids := b.UIDs()
	switch {
	case h.rules.IgnoreIndex:
		ids := h.rules.identitiesIn(b.Snapshot, b.Table)
		for i := range sums {
			sums[i] += ids.hash(b.Start + i)
		}
	case !uids.Column.Present():
		for i, index := range b.Indices() {
			sums[i] += w.hashIndex(index)
		}
	case !h.hashesWithComponent(b.Snapshot.UID):
		for i := range sums {
			sums[i] += w.hashRowUID(uids, b.Start+i)
		}
	}
}

// addUIDsInOrder is addUIDs, and also notes the order of the block's rows.
func (h *Hasher) addUIDsInOrder(b *scan.Block, sums []uint64) {
	w := &h.workers[b.Worker]
	identities := w.identities[:len(sums)]
	clear(identities)
	h.addUIDs(b, identities)
	var order rowOrder
	for row, identity := range identities {
		sums[row] += identity
		if h.filter == nil || b.Rows.Has(row) {
			order.add(identity)
		}
	}
	w.blocks = append(w.blocks, blockOrder{b.Table, b.Start, order})
}

// hashesWithComponent reports whether the UID field is certain to be part of its component's hash.
func (h *Hasher) hashesWithComponent(uid *snapshot.Number) bool {
	if h.byName || !uid.Direct() || uid.Component.Resource {
		return false
	}
	return h.types[uid.Component.ID] == uid.Component.Type // no part of the component is excluded
}

// addColumns adds to each sum what hashAs would return for some components of its row.
func (h *Hasher) addColumns(b *scan.Block, sums []uint64, components *ecs.Mask) {
	w := &h.workers[b.Worker]
	terms := w.terms[:0]
	for id := range components.All() {
		l := w.components[id]
		if l == nil || !l.hasParts() {
			continue
		}
		column := b.Column(b.Snapshot.Components[id])
		for i := range l.terms {
			terms = append(terms, boundTerm{&l.terms[i], column})
		}
		h.addOthers(b, sums, l, column)
	}
	// Each term takes its own pass over a few rows. So it is computed while the rows that the other terms have
	// prefetched are still arriving.
	const stretchRows = 128
	for start := 0; start < len(sums); start += stretchRows {
		stretch := sums[start:min(start+stretchRows, len(sums))]
		for _, t := range terms {
			b.Kernels.AddTerm(stretch, t.term, kernel.From(t.column, start), len(sums)-start)
		}
	}
	clear(terms)
}

// addOthers adds the parts of one component that its terms do not cover.
func (h *Hasher) addOthers(b *scan.Block, sums []uint64, l *layout, column ecs.Column) {
	w := &h.workers[b.Worker].valueHasher
	for i := range l.others {
		if p := &l.others[i]; p.Type.Role == types.Entity {
			h.links.addTo(sums, w, p, kernel.Field(column, p.Offset))
		} else {
			w.addPart(sums, p, kernel.Field(column, p.Offset))
		}
	}
}

// addPart adds the term of one part to each row's sum, given the column of that part.
func (h *valueHasher) addPart(sums []uint64, p *keyedPart, column ecs.Column) {
	if t := p.Type; t.IsScalar() && !t.IsComplex() && !p.asFloat64 {
		format := t.Format()
		for i := range sums {
			sums[i] += p.term(hashNumber(format, kernel.Load(column, i, format.Size)))
		}
		return
	}
	if p.Type.Size != kernel.WordBytes {
		for i := range sums {
			sums[i] += p.term(h.hashPart(p, p.Type.At(column, i)))
		}
		return
	}
	// Many rows often point to a few shared values, so the terms of recent words are kept.
	const slotBits = 6
	var recent [1 << slotBits]struct{ word, term uint64 }
	var filled uint64
	for i := range sums {
		word := kernel.LoadWord(kernel.At[[kernel.WordBytes]byte](column, i)[:])
		slot := word * golden >> (64 - slotBits)
		if recent[slot].word != word || filled>>slot&1 == 0 {
			recent[slot].word = word
			recent[slot].term = p.term(h.hashPart(p, p.Type.At(column, i)))
			filled |= 1 << slot
		}
		sums[i] += recent[slot].term
	}
}
