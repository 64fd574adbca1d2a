// Package view gives meaning to a world's tables: which column is the UID, where an entity is,
// and which categories it belongs to. Every pass reads the world through it.
//
// Refresh is for the goroutine that owns the world. After it, any worker may read.
//
// Its pointers come from [ecs.Storage] and its offsets from reflection on the same types, which
// is all that the unsafe code here relies on.
package view

import (
	"hash/crc32"
	"reflect"
	"slices"
	"unsafe"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/kernel"
	"github.com/massdebug/massdebug/internal/schema"
	"github.com/massdebug/massdebug/parallel"
)

// BlockRows is the most rows that are filtered at once.
const BlockRows = kernel.BlockRows

// Bits is a set of the rows of a block.
type Bits = kernel.Bits

// Filter chooses rows.
type Filter interface {
	// Narrow removes from bits the rows that fail, among the n from start on.
	Narrow(worker, table, start, n int, bits *Bits)
}

// World is a world as of the last Refresh.
type World struct {
	Storage ecs.Storage
	Schema  *schema.Schema
	Pool    *parallel.Pool
	Kernels kernel.Set

	Space      drawq.Space
	UID        *Ordinal  // nil: entities go by their index
	Position   *Position // nil: nothing can be drawn
	Anchor     *Link     // nil: nothing is attached to anything
	Categories []*Category
	States     []*State

	Tables []ecs.Table
	Runs   []Run

	byType     map[reflect.Type]*schema.Fragment
	nameHashes [256]uint32         // by component
	indexed    int                 // types seen by byType
	indices    [][BlockRows]uint32 // by worker
}

// Run is a stretch of tables that have the same components, and differ only in the targets of
// their relations. Matching runs keeps the cost of a pass from growing with categories × tables.
type Run struct {
	Mask       ecs.Mask
	First, End int
	Rows       int
}

// New returns a view that has yet to be refreshed.
func New(storage ecs.Storage, pool *parallel.Pool, kernels kernel.Set) *World {
	return &World{
		Storage: storage,
		Schema:  schema.New(storage),
		Pool:    pool,
		Kernels: kernels,
		byType:  map[reflect.Type]*schema.Fragment{},
		indices: make([][BlockRows]uint32, pool.Workers()),
	}
}

// Refresh starts a pass. It allocates only when the world has new types or more tables.
func (w *World) Refresh() {
	w.refreshTypes()
	w.Tables = w.Storage.Tables(w.Tables[:0])
	w.Runs = w.Runs[:0]
	for i := range w.Tables {
		table := &w.Tables[i]
		if i == 0 || table.Mask != w.Tables[i-1].Mask {
			w.Runs = append(w.Runs, Run{Mask: table.Mask, First: i})
		}
		run := &w.Runs[len(w.Runs)-1]
		run.End, run.Rows = i+1, run.Rows+table.Len
	}
}

func (w *World) refreshTypes() {
	w.Schema.Refresh()
	components, resources := w.Schema.Components(), w.Schema.Resources()
	if w.indexed == len(components)+len(resources) {
		return
	}
	w.indexed = len(components) + len(resources)
	for _, f := range slices.Concat(resources, components) { // a component beats a resource
		w.byType[f.Type] = f
	}
	for _, f := range components {
		w.nameHashes[f.ID] = crc32.ChecksumIEEE([]byte(f.Type.String()))
	}
}

// Signature returns a hash of the names of a table's components, whatever their IDs.
func (w *World) Signature(table int) uint32 {
	sum := uint32(0)
	for id := range w.Tables[table].Mask.All() {
		sum += w.nameHashes[id]
	}
	return sum
}

// FragmentOf returns the registered component or resource of a type, or nil.
func (w *World) FragmentOf(t reflect.Type) *schema.Fragment { return w.byType[t] }

// Holds reports whether entities with these components have a fragment. All have every resource.
func Holds(mask *ecs.Mask, f *schema.Fragment) bool {
	return f.Registered && (f.Resource || mask.Has(f.ID))
}

// Column returns a fragment's column, which is not Present if the table lacks it.
func (w *World) Column(table int, f *schema.Fragment) ecs.Column {
	switch {
	case !Holds(&w.Tables[table].Mask, f):
		return ecs.Column{}
	case f.Resource:
		return ecs.Column{Base: w.Storage.Resource(int(f.ID))}
	default:
		return ecs.Column{Base: w.Storage.Column(table, f.ID), Stride: f.Type.Size()}
	}
}

// Get returns a fragment of a live entity, or nil.
func (w *World) Get(entity ecs.Handle, f *schema.Fragment) unsafe.Pointer {
	switch {
	case !f.Registered:
		return nil
	case f.Resource:
		return w.Storage.Resource(int(f.ID))
	default:
		return w.Storage.Get(entity, f.ID)
	}
}

// Handle returns the entity in a row.
func (w *World) Handle(table, row int) ecs.Handle { return w.Storage.Entity(table, row) }

// Index returns the index of the entity in a row.
func (w *World) Index(table, row int) uint32 {
	index, _ := w.Storage.Split(w.Storage.Entity(table, row))
	return index
}

// IndicesAt is Indices for up to a block of ascending rows.
func (w *World) IndicesAt(worker, table int, rows []uint32) []uint32 {
	indices := w.indices[worker][:len(rows)]
	w.Storage.IndicesAt(table, rows, indices)
	return indices
}

// sparse reports whether bits holds so few of a block's rows that fetching each beats streaming
// the column. If so, it starts to fetch them.
func (w *World) sparse(column ecs.Column, start, n int, bits *Bits) bool {
	const oneIn = 64
	if bits.Count() > n/oneIn {
		return false
	}
	var few [BlockRows / oneIn]uint32
	rows := few[:0]
	for i := range bits.All() {
		rows = append(rows, uint32(start+i))
	}
	w.Prefetch(column, rows)
	return true
}

// Prefetch starts to load some rows of a column.
func (w *World) Prefetch(column ecs.Column, rows []uint32) {
	if column.Stride != 0 {
		w.Kernels.Prefetch(column.Base, column.Stride, rows)
	}
}

// Indices returns the entity indices of up to a block of rows, until the worker's next call.
func (w *World) Indices(worker, table, start, n int) []uint32 {
	indices := w.indices[worker][:n]
	w.Storage.Indices(table, start, indices)
	return indices
}
