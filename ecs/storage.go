// Package ecs is the debugger's only access to a world, as read-only tables of component columns.
//
//   - To read an Arche world, call [FromArche].
//   - To support another ECS, implement [Storage] and pass it to massdebug.Start or debugcore.AttachStorage. Package
//     ecstest checks it.
//   - To let the debugger notice a reset, also implement [ResetCounter]; to make it faster, [BulkGetter] and
//     [EntityColumns].
//   - To walk a table, take a [Column] of it; to share tables among workers, call [AppendChunks].
//
// Every pointer points into the world's own memory. It must not be written through, and is invalid
// once the world changes. [Storage] says which goroutine may call each method.
package ecs

import (
	"errors"
	"reflect"
	"unsafe"
)

// ErrReplaced says that a world's types differ from those seen before, as happens when a new world is
// assigned to the same variable. Reading further would interpret one type's memory as another type.
var ErrReplaced = errors.New("the world was replaced by one with other types: attach again, or use its Reset method")

// ID numbers a component type within one world.
type ID uint8

// Handle holds the bits of the ECS's own entity value, which is 8 bytes without pointers. So an
// entity stored in a component can be read as a Handle. The zero Handle is no entity.
type Handle uint64

// Component describes a registered component type.
type Component struct {
	Type reflect.Type
	// Relation reports that the component has a target entity, which is the same for a whole table.
	Relation bool
}

// Table is a set of entities that have the same components, each in a column of Len rows.
type Table struct {
	Mask Mask
	Len  int
}

// Storage reads one world. No method changes the world, registers a type or keeps a lock.
//
// Only the goroutine that owns the world may call Components, Resources and Tables. Tables starts a
// pass, which lasts until the world changes or Tables is called again. During a pass any goroutine
// may call the other methods, which do not allocate. Their table argument is an index into the
// tables that Tables listed.
//
// If the world can no longer be read safely, Components, Resources and Tables panic with an error,
// such as [ErrReplaced]. The debugger returns that error from the pass.
//
// Storage will not gain methods. Later abilities will be optional interfaces beside it.
type Storage interface {
	// Components lists the registered component types by ID. It is called for every pass, so it
	// returns the same slice, without allocating, until a type is added.
	Components() []Component
	// Resources is like Components, for resource types.
	Resources() []reflect.Type
	// Tables appends the tables that have entities to dst. It allocates only when the world has
	// more tables or types than before.
	Tables(dst []Table) []Table

	// Column returns the address of row 0 of a component that the table has. The distance between
	// rows is the size of the component's type.
	Column(table int, id ID) unsafe.Pointer
	// Entity returns the entity in a row.
	Entity(table, row int) Handle
	// Entities fills dst with the entities in consecutive rows, beginning at row start.
	Entities(table, start int, dst []Handle)
	// Indices is like Entities, but gives only each entity's index.
	Indices(table, start int, dst []uint32)
	// IndicesAt is like Indices, for the given rows, which are in ascending order. dst is as long as rows.
	IndicesAt(table int, rows, dst []uint32)
	// Target returns the target of a relation that the table has.
	Target(table int, id ID) Handle
	// Resource returns a resource that Resources listed, or nil if the world does not hold it.
	Resource(id int) unsafe.Pointer

	// Alive reports whether an entity exists. It is safe for any bit pattern, though it may allocate
	// to reject a handle that the world has not issued since its last reset.
	Alive(entity Handle) bool
	// Get returns a component of a live entity, or nil if the entity lacks it. For a tag that the
	// entity has, the result is not nil.
	Get(entity Handle, id ID) unsafe.Pointer
	// TargetOf returns the target of a relation that a live entity has.
	TargetOf(entity Handle, id ID) Handle
	// Split returns the two parts of a handle, which together identify it. It is safe for any bit
	// pattern.
	Split(entity Handle) (index, generation uint32)
	// HandleType returns the type of the ECS's entity value.
	HandleType() reflect.Type
}

// ResetCounter is a [Storage] that can tell when its world has been reset, after which old handles stand for
// new entities. With any other storage, the debugger notices a reset only if the clock goes back.
type ResetCounter interface {
	// Resets returns a number that changes whenever the world has been reset since the last call.
	Resets() int
}

// BulkGetter is a [Storage] that finds a component of many entities faster than one at a time. A search uses it to
// follow links.
type BulkGetter interface {
	// GetEach sets dst[i] to the component of entities[i], or to nil if that entity lacks it or is not alive. It
	// may replace those entities with 0. It is safe for any bit pattern, but may give up at a
	// handle that the world has not issued, and then returns false.
	GetEach(entities []Handle, id ID, dst []unsafe.Pointer) bool
}

// EntityColumns is a [Storage] that keeps each table's entities in an array. A recorder then reads them in place, and
// can tell that they have not been written.
type EntityColumns interface {
	// EntityColumn returns the entities of a table, or nil if it cannot.
	EntityColumn(table int) []Handle
}
