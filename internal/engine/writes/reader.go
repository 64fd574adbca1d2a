package writes

import (
	"slices"
	"sync"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/compare"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/replay"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// maxCreated is the most entities that a step creates or removes. Past that, the world counts as fresh, since
// a list of all their values would take more memory than the world.
const maxCreated = 1 << 17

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

	pairing Pairing
	walker
	blockPass blockPass
	// roots and values are scratch: the components of one entity, and each one's value before and after the step.
	roots  []*root
	values []ecs.Column

	scout struct { // for [Step.Find]
		sync.Mutex
		*Reader
	}
	// ownShapes is set only for a scout. It has the shapes that the scout needed and the reader had not made.
	ownShapes map[shapeKey]*shape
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
	if err := r.pair.Jump(moment, moment); err != nil {
		return err
	}
	r.useSchemas()
	r.visitFresh(visit)
	return nil
}

// Next goes to the next moment, and calls visit with its step. If the world there cannot be compared with the one
// before, it is fresh.
func (r *Reader) Next(visit func(*Step)) error {
	if err := r.pair.Step(); err != nil {
		return err
	}
	if !r.pair.IsConnected() {
		moment := r.pair.After.Moment()
		if err := r.pair.Jump(moment, moment); err != nil { // a fresh world has nothing before it
			return err
		}
	}
	earlier := r.schemas[after]
	isComparable := r.useSchemas() && r.pair.IsConnected()
	r.begin()
	r.step.Retyped = r.schemas[after] != earlier
	if !isComparable || !r.pairEntities() {
		r.sites.wasCrowded = r.sites.wasCrowded || isComparable
		r.visitFresh(visit)
		return nil
	}
	r.dirty = r.pair.Delta.AppendHeapSpans(r.dirty)
	r.followsTexts = r.texts.remove(r.dirty) // those that are still there are added again
	r.compareMoved()
	r.compareInPlace()
	r.finish()
	r.coverSites()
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
	r.followsTexts = false
	// A step that could not be read may have left these.
	r.trail = r.trail[:0]
	r.queue = r.queue[:0]
}

func (r *Reader) changesAt(site *Site) *Changes {
	for len(r.changes) <= site.ID {
		r.changes = append(r.changes, &Changes{Site: r.sites.All[len(r.changes)]})
	}
	return r.changes[site.ID]
}

// coverSites gives every site its changes, so that a step can be read without writing to the reader.
func (r *Reader) coverSites() {
	if all := r.sites.All; len(all) > len(r.changes) {
		r.changesAt(all[len(all)-1])
	}
}

// listedChanges returns the changes at a site, for one to be added.
func (r *Reader) listedChanges(site *Site) *Changes {
	if r.isListed(site) {
		return r.changes[site.ID]
	}
	return r.list(site)
}

func (r *Reader) isListed(site *Site) bool {
	return site.ID < len(r.changes) && r.changes[site.ID].isListed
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

// extend makes a list longer, growing it as push does, and returns the new elements. They are not cleared.
func extend[T any](list *[]T, count int) []T {
	length := len(*list)
	if length+count > cap(*list) {
		*list = slices.Grow(*list, length+count)
	}
	*list = (*list)[:length+count]
	return (*list)[length:]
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
		if rt != nil && len(r.referencesOf(rt.shape)) > 0 {
			r.compareReferences(rt)
		}
	}
	for _, rt := range r.resources {
		if rt != nil && len(r.referencesOf(rt.shape)) > 0 && r.pair.Delta.Of(tape.ResourceTrack(rt.ID)) == nil {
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
	earlier, rows := r.pairing.Counterpart(table)
	if rows == 0 || !r.step.After.Tables[table].Mask.Has(rt.ID) {
		return was, is, 0
	}
	return r.step.Before.Column(earlier, rt.Component), r.step.After.Column(table, rt.Component), rows
}

// compareReferences compares the references of a component in all rows that have not moved.
func (r *Reader) compareReferences(rt *root) {
	for table := range r.step.After.Tables {
		was, is, rows := r.columnsOf(rt, table)
		for row := range rows {
			if !r.moveToRow(table, row) {
				continue
			}
			for _, p := range r.referencesOf(rt.shape) {
				r.comparePart(p, kernel.From(was, row), kernel.From(is, row))
			}
		}
	}
}
