package writes

import (
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/compare"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/replay"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/internal/engine/types"
)

const (
	// maxCreated is the most entities that a step creates or removes. Past that, the world counts as fresh, since
	// a list of all their values would take more memory than the world.
	maxCreated = 1 << 17
)

// A Reader makes steps of the moments of a recording, on one goroutine.
type Reader struct {
	pair  *replay.Pair
	sites *Sites
	step  Step
	// changes is indexed by the ID of a site.
	changes []*Changes

	// These belong to the schemas of the two worlds. A root is nil if its type is passed over.
	schemas               [2]*snapshot.Schema
	components, resources []*root
	heaps                 [2]*types.Heap
	fields                map[*Site]Field

	pairing
	walker
	scout *Reader // for [Step.Find]
}

// The sides of a step, as indices.
const (
	before = iota
	after
)

// NewReader returns a reader that numbers its sites in the given list.
func NewReader(pair *replay.Pair, sites *Sites) *Reader { return &Reader{pair: pair, sites: sites} }

// Jump goes to a moment, and calls visit with the steps of a fresh world.
func (r *Reader) Jump(moment int64, visit func(*Step)) error {
	if err := r.pair.Jump(moment); err != nil {
		return err
	}
	r.useSchemas()
	r.visitFresh(visit)
	return nil
}

// Next goes to the next moment, and calls visit with its step. If the world there cannot be compared with the one
// before, it is fresh.
func (r *Reader) Next(visit func(*Step)) error {
	isConnected, err := r.pair.Step()
	if err != nil {
		return err
	}
	earlier := r.schemas[after]
	isComparable := r.useSchemas() && isConnected
	r.begin()
	r.step.Retyped = r.schemas[after] != earlier
	if !isComparable || !r.pairEntities() {
		r.sites.wasCrowded = r.sites.wasCrowded || isComparable
		r.visitFresh(visit)
		return nil
	}
	r.findDirtyHeap()
	r.compareMoved()
	r.compareInPlace()
	r.finish()
	visit(&r.step)
	return nil
}

// useSchemas describes the types of the worlds, if those have changed. It reports whether the two store their
// values in the same way.
func (r *Reader) useSchemas() bool {
	schemas := [2]*snapshot.Schema{r.pair.Before.Snapshot().Schema, r.pair.After.Snapshot().Schema}
	if schemas == r.schemas {
		return true
	}
	if schemas[after] != r.schemas[after] {
		r.fields = map[*Site]Field{}
		r.components = r.rootsOf(schemas[after].Components)
		r.resources = r.rootsOf(schemas[after].Resources)
		if all := slices.Concat(schemas[after].Components, schemas[after].Resources); len(all) > 0 {
			r.heaps[before] = types.NewHeap(all[0].Type, r.pair.Before.Heap)
			r.heaps[after] = types.NewHeap(all[0].Type, r.pair.After.Heap)
		}
	}
	r.schemas = schemas
	return storedAlike(schemas[before].Components, schemas[after].Components) &&
		storedAlike(schemas[before].Resources, schemas[after].Resources)
}

func storedAlike(earlier, later []*snapshot.Component) bool {
	alike := func(a, b *snapshot.Component) bool { return a.Type.Same(b.Type) }
	return len(earlier) <= len(later) && slices.EqualFunc(earlier, later[:len(earlier)], alike)
}

func (r *Reader) rootsOf(components []*snapshot.Component) []*root {
	roots := make([]*root, len(components))
	for id, c := range components {
		if !compare.IsScheduler(c) && c.Type.Role != types.LeftOut {
			roots[id] = r.newRoot(c)
			for _, f := range roots[id].appendFields(nil) {
				r.fields[f.Site] = f
			}
		}
	}
	return roots
}

// begin empties the step.
func (r *Reader) begin() {
	s := &r.step
	for _, c := range s.Changes {
		c.Written = c.Written[:0]
		c.Appeared = c.Appeared[:0]
		c.Vanished = c.Vanished[:0]
		c.isListed = false
	}
	*s = Step{
		Before:   r.pair.Before.Snapshot(),
		After:    r.pair.After.Snapshot(),
		Subjects: append(s.Subjects[:0], Subject{Before: NoRow, After: NoRow}),
		Moved:    1,
		Changes:  s.Changes[:0],
		reader:   r,
		places:   append(s.places[:0], place{}),
	}
	r.steps++
	r.dirty = r.dirty[:0]
}

func (r *Reader) changesAt(site *Site) *Changes {
	for len(r.changes) <= site.ID {
		r.changes = append(r.changes, &Changes{Site: r.sites.All[len(r.changes)]})
	}
	return r.changes[site.ID]
}

// listedChanges returns the changes at a site, for one to be added.
func (r *Reader) listedChanges(site *Site) *Changes {
	if site.ID < len(r.changes) && r.changes[site.ID].isListed {
		return r.changes[site.ID]
	}
	return r.list(site)
}

func (r *Reader) list(site *Site) *Changes {
	c := r.changesAt(site)
	c.isListed = true
	r.step.Changes = append(r.step.Changes, c)
	return c
}

// push is append, but doubles the capacity. Append grows a long list by a quarter, and so copies it five times over.
func push[T any](list []T, element T) []T {
	if len(list) == cap(list) {
		list = slices.Grow(list, len(list)+1)
	}
	return append(list, element)
}

// compareInPlace compares what has not moved: the rows that the delta touches, and the resources.
func (r *Reader) compareInPlace() {
	for _, track := range r.pair.Delta.Tracks {
		id := int(track.Track.ID())
		switch {
		case track.Track.IsComponent() && id < len(r.components) && r.components[id] != nil:
			r.comparePatchedRows(r.components[id], track.Patches)
		case track.Track.IsResource() && id < len(r.resources) && r.resources[id] != nil:
			r.compareResource(r.resources[id])
		}
	}
	if len(r.dirty) == 0 {
		return
	}
	// The heap does not say whose its bytes are, so every reference is asked whether it leads to a change.
	for _, rt := range r.components {
		if rt != nil && len(rt.shape.references) > 0 {
			r.compareReferences(rt)
		}
	}
	for _, rt := range r.resources {
		if rt != nil && len(rt.shape.references) > 0 && r.pair.Delta.Of(tape.ResourceTrack(rt.ID)) == nil {
			r.compareResource(rt)
		}
	}
}

func (r *Reader) compareResource(rt *root) {
	var was ecs.Column
	if int(rt.ID) < len(r.step.Before.Resources) {
		was = r.step.Before.Resource(rt.Component)
	}
	r.moveToSubject(World)
	r.compareRoot(rt, was, r.step.After.Resource(rt.Component))
}

// columnsOf returns a component's columns in a table and in its counterpart, and the number of rows that both have.
func (r *Reader) columnsOf(rt *root, table int) (was, is ecs.Column, rows int) {
	earlier := int(r.counterparts[table])
	if earlier < 0 || !r.step.After.Tables[table].Mask.Has(rt.ID) {
		return was, is, 0
	}
	rows = min(r.step.Before.Tables[earlier].Len, r.step.After.Tables[table].Len)
	return r.step.Before.Column(earlier, rt.Component), r.step.After.Column(table, rt.Component), rows
}

// comparePatchedRows compares the parts that a component's patches touch. It leaves the references to
// compareReferences, if that will run.
func (r *Reader) comparePatchedRows(rt *root, patches []byte) {
	var slot uint32
	var done int // how much of the slot's stream has been compared
	for id, patch := range tape.Patches(patches) {
		table, found := r.pair.After.State().TableIn(id.Slot())
		if !found {
			continue
		}
		if id.Slot() != slot {
			slot = id.Slot()
			done = 0
		}
		was, is, rows := r.columnsOf(rt, table)
		r.spans = tape.AppendSpans(r.spans[:0], id, patch)
		cursor := partCursor{shape: rt.shape, rows: rows, next: done}
		for _, span := range r.spans {
			for p := cursor.advance(span); p != nil; p = cursor.advance(span) {
				if p.isWord() {
					r.compareWordInRow(p, was, is, Row{int32(table), int32(cursor.row)})
					continue
				}
				isLeft := len(r.dirty) > 0 && slices.Contains(rt.shape.references, p)
				if !isLeft && r.moveToRow(table, cursor.row) {
					r.comparePart(p, kernel.From(was, cursor.row), kernel.From(is, cursor.row))
				}
			}
		}
		done = cursor.next
	}
}

// compareWordInRow is comparePart for a number or a link in two columns. Most writes come this way.
func (r *Reader) compareWordInRow(p *part, was, is ecs.Column, at Row) {
	old := p.wordIn(was, int(at.Row))
	current := p.wordIn(is, int(at.Row))
	if old == current {
		return
	}
	if subject := r.subjectIn(at); subject >= r.step.Moved {
		c := r.listedChanges(p.site)
		c.Written = push(c.Written, Write{Subject: subject, Old: old, New: current})
	}
}

// compareReferences compares the references of a component in all rows that have not moved.
func (r *Reader) compareReferences(rt *root) {
	for table := range r.step.After.Tables {
		was, is, rows := r.columnsOf(rt, table)
		for row := range rows {
			if !r.moveToRow(table, row) {
				continue
			}
			for _, p := range rt.shape.references {
				r.comparePart(p, kernel.From(was, row), kernel.From(is, row))
			}
		}
	}
}

// A partCursor goes through the parts that some spans touch, in the rows of a column. It gives each part once.
type partCursor struct {
	shape *shape
	rows  int
	// next is the first byte that has not been passed, and row is that of the last part.
	next, row int
}

// advance returns the next part that overlaps a span, or nil.
func (c *partCursor) advance(span tape.Span) *part {
	s := c.shape
	for at := max(span.Start, c.next); at < span.End && s.size > 0; at = (c.row + 1) * s.size {
		offset := at - c.row*s.size
		if offset >= 2*s.size || offset < 0 {
			c.row = at / s.size
			offset = at - c.row*s.size
		} else if offset >= s.size {
			c.row++
			offset -= s.size
		}
		if c.row >= c.rows {
			return nil
		}
		var i int
		if s.partAt != nil {
			i = int(s.partAt[offset])
		} else {
			i = s.searchPart(offset)
		}
		if i < len(s.parts) {
			p := &s.parts[i]
			if c.row*s.size+p.offset >= span.End {
				return nil
			}
			c.next = c.row*s.size + p.end
			return p
		}
	}
	return nil
}
