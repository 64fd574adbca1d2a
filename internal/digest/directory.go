package digest

// This file reads raw memory. It relies on a part's offset being within its column's type.

import (
	"slices"
	"unsafe"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/view"
)

// A directory holds, by entity index, what a link to that entity hashes to. Asking the ECS takes
// three cache misses, one after the other; these take one, and overlap. It is empty unless the
// world has enough links to pay for filling it.
type directory struct {
	world   *view.World
	plan    *view.Plan
	entries []listing
	handles [][batch]ecs.Handle // by worker
}

// batch is how many look-ups are started together.
const batch = 256

type listing struct {
	handle ecs.Handle // 0 if no live entity has the index
	hash   uint64
}

func (d *directory) fill(layouts []*layout) error {
	const entitiesPerLink = 8 // listing as many costs what one link costs without
	entities := d.world.Total(&view.Category{})
	if d.entries = d.entries[:0]; estimateLinks(d.world, layouts) <= entities/entitiesPerLink {
		return nil
	}
	// Dead entities leave gaps among the indices. One past the end is asked of the ECS.
	d.entries = slices.Grow(d.entries, entities+entities/4)[:entities+entities/4]
	clear(d.entries)
	if d.handles == nil {
		d.handles = make([][batch]ecs.Handle, d.world.Pool.Workers())
	}
	return d.plan.Run(d.world.Pool, d, view.ScalarRowsPerWorker)
}

// Do implements parallel.Job. No two rows have the same index, so no two write the same entry.
func (d *directory) Do(worker, task int) {
	var found [batch]listing
	var indices [batch]uint32
	storage := d.world.Storage
	for _, span := range d.plan.Task(task) {
		uids := d.world.UIDs(span.Table)
		for start := span.Start; start < span.End; start += batch {
			n := min(batch, span.End-start)
			handles := d.handles[worker][:n]
			storage.Entities(span.Table, start, handles)
			for i, handle := range handles {
				found[i] = listing{handle, hashUID(uids.At(start + i))}
				indices[i], _ = storage.Split(handle)
			}
			for i, index := range indices[:n] { // by themselves, so that the misses overlap
				if uint(index) < uint(len(d.entries)) {
					d.entries[index] = found[i]
				}
			}
		}
	}
}

// estimateLinks samples how many entity fields are set.
func estimateLinks(world *view.World, layouts []*layout) (links int) {
	const samples = 32
	for table := range world.Tables {
		rows := world.Tables[table].Len
		step := 1 + rows/samples
		for id := range world.Tables[table].Mask.All() {
			l := layouts[id]
			for i := 0; l != nil && i < len(l.parts); i++ {
				if p := &l.parts[i]; p.layout.form == handleForm {
					column := ecs.Column{Base: unsafe.Add(world.Storage.Column(table, id), p.offset), Stride: l.size}
					for row := 0; row < rows; row += step {
						if *(*ecs.Handle)(column.At(row)) != 0 {
							links += step
						}
					}
				}
			}
		}
	}
	return links
}

// addLinks is addPart for entity fields.
func (r *reader) addLinks(sums []uint64, p *part, column ecs.Column) {
	var rows, indices [batch]uint32
	var found [batch]listing
	none, entries := mix(nothing^p.key, golden), r.directory
	for start := 0; start < len(sums); start += batch {
		n := 0
		for row := start; row < min(start+batch, len(sums)); row++ {
			sums[row] += none
			rows[n%batch] = uint32(row)
			if *(*ecs.Handle)(column.At(row)) != 0 {
				n++
			}
		}
		for i, row := range rows[:n] {
			indices[i], _ = r.world.Storage.Split(*(*ecs.Handle)(column.At(int(row))))
		}
		for i, index := range indices[:n] {
			if uint(index) < uint(len(entries)) {
				found[i] = entries[index]
			}
		}
		for i, row := range rows[:n] {
			hash := uint64(something)
			if handle := *(*ecs.Handle)(column.At(int(row))); uint(indices[i]) >= uint(len(entries)) {
				hash = r.entity(handle)
			} else if found[i].handle == handle {
				hash = found[i].hash
			}
			sums[row] += mix(hash^p.key, golden) - none
		}
	}
}
