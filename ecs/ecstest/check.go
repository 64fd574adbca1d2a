package ecstest

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"testing"
	"unsafe"

	"github.com/massdebug/massdebug/ecs"
)

// handleOf relies on TestStorage's check that E has 8 bytes.
func handleOf[E any](entity E) (handle ecs.Handle) {
	*(*E)(unsafe.Pointer(&handle)) = entity
	return handle
}

// caught returns a check's error, or its panic as one.
func caught(check func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("the storage panicked: %v", value)
		}
	}()
	return check()
}

func (m *model[E]) state() string {
	if m.State == nil {
		return ""
	}
	return m.State()
}

func (m *model[E]) check() error {
	s := m.Storage()
	readAll := func() error {
		before := m.state()
		if err := caught(func() error { return m.checkPass(s) }); err != nil {
			return err
		}
		if after := m.state(); after != before {
			return fmt.Errorf("reading changed the world from\n%.500s\nto\n%.500s", before, after)
		}
		return nil
	}
	err := readAll()
	if err == nil && m.WhileIterating != nil && len(m.order) > 0 && m.rng.IntN(4) == 0 {
		if m.WhileIterating(func() { err = readAll() }); err != nil {
			err = fmt.Errorf("inside a loop over the entities: %w", err)
		}
	}
	return err
}

func (m *model[E]) checkPass(s ecs.Storage) error {
	if err := m.checkTypes(s); err != nil {
		return err
	}
	kept := ecs.Table{Len: -1}
	tables := s.Tables([]ecs.Table{kept})
	if len(tables) == 0 || tables[0] != kept {
		return errors.New("the method Tables must append to the slice that it is given")
	}
	tables = tables[1:]

	// The debugger's workers read at the same time, and in no order.
	faults := make([]error, 3)
	var readers sync.WaitGroup
	for i, check := range []func() error{
		func() error { return m.checkTables(s, tables) },
		func() error { return m.checkTables(s, tables) },
		func() error { return cmp.Or(m.checkAlive(s), m.checkResources(s)) },
	} {
		readers.Go(func() { faults[i] = caught(check) })
	}
	readers.Wait()
	if err := cmp.Or(faults...); err != nil {
		return err
	}
	return checkAllocations(s, tables)
}

func (m *model[E]) checkTypes(s ecs.Storage) error {
	if got := s.HandleType(); got != reflect.TypeFor[E]() {
		return fmt.Errorf("HandleType is %v, not %v", got, reflect.TypeFor[E]())
	}
	now := s.Components()
	if len(now) < len(m.types) || !slices.Equal(now[:len(m.types)], m.types) {
		return fmt.Errorf("the method Components gave %v and now gives %v: an ID must keep its type", m.types, now)
	}
	for _, c := range now {
		if c.Relation != (c.Type == reflect.TypeOf(m.Relation)) {
			return fmt.Errorf("the method Components says that Relation is %v for %v", c.Relation, c.Type)
		}
	}
	m.types, m.resourceTypes = slices.Clone(now), s.Resources()
	return nil
}

func (m *model[E]) checkTables(s ecs.Storage, tables []ecs.Table) error {
	seen, indices := map[ecs.Handle]bool{}, map[uint32]bool{}
	for table, t := range tables {
		if t.Len <= 0 {
			return fmt.Errorf("table %d has %d rows: Tables must leave out empty ones", table, t.Len)
		}
		for row := range t.Len {
			handle := s.Entity(table, row)
			index, _ := s.Split(handle)
			if m.live[handle] == nil || seen[handle] || indices[index] {
				return fmt.Errorf("row %d of table %d has the entity %#x, which is not alive, or whose index %d was listed before", row, table, handle, index)
			}
			seen[handle], indices[index] = true, true
			if err := m.checkRow(s, table, row, &t.Mask); err != nil {
				return fmt.Errorf("row %d of table %d: %w", row, table, err)
			}
		}
		if err := checkBulkReads(s, table, t.Len); err != nil {
			return fmt.Errorf("table %d: %w", table, err)
		}
	}
	if len(seen) != len(m.live) {
		return fmt.Errorf("the tables have %d entities, and the world has %d", len(seen), len(m.live))
	}
	return nil
}

func (m *model[E]) checkRow(s ecs.Storage, table, row int, mask *ecs.Mask) error {
	handle, found := s.Entity(table, row), 0
	r := m.live[handle]
	for i, c := range m.types {
		id, want := ecs.ID(i), r.components[c.Type]
		if got := s.Get(handle, id); mask.Has(id) != (want != nil) || (got != nil) != (want != nil) {
			return fmt.Errorf("for %v, the mask says %v and Get gives %v, but the entity has %v", c.Type, mask.Has(id), got, want)
		}
		if want == nil {
			continue
		}
		found++
		column := ecs.Column{Base: s.Column(table, id), Stride: c.Type.Size()}
		for i, at := range []unsafe.Pointer{column.At(row), s.Get(handle, id)} {
			if at == nil || !reflect.DeepEqual(reflect.NewAt(c.Type, at).Elem().Interface(), want) {
				return fmt.Errorf("%s does not lead to the entity's %v", [...]string{"Column", "Get"}[i], c.Type)
			}
		}
		if c.Relation {
			// An ECS may forget a target that has been removed.
			got, forgettable := s.TargetOf(handle, id), m.live[r.target] == nil
			if got != s.Target(table, id) || got != r.target && (got != 0 || !forgettable) {
				return fmt.Errorf("TargetOf gives %#x and Target %#x, but the target is %#x", got, s.Target(table, id), r.target)
			}
		}
	}
	if found != len(r.components) {
		return fmt.Errorf("the method Components lacks a type among %v", r.components)
	}
	return nil
}

// checkBulkReads holds Entities, Indices and IndicesAt to Entity.
func checkBulkReads(s ecs.Storage, table, length int) error {
	for _, start := range []int{0, length / 3, length} {
		handles, indices := make([]ecs.Handle, length-start), make([]uint32, length-start)
		s.Entities(table, start, handles)
		s.Indices(table, start, indices)
		var rows, want []uint32
		for i, handle := range handles {
			index, _ := s.Split(handle)
			if handle != s.Entity(table, start+i) || index != indices[i] {
				return fmt.Errorf("from row %d, Entities or Indices disagrees with Entity and Split on row %d", start, start+i)
			}
			if i%5 < 2 {
				rows, want = append(rows, uint32(start+i)), append(want, index)
			}
		}
		if s.IndicesAt(table, rows, indices[:len(rows)]); !slices.Equal(indices[:len(rows)], want) {
			return fmt.Errorf("IndicesAt disagrees with Indices on rows from %d", start)
		}
	}
	return nil
}

// checkAlive tries the handles that a component can hold: none, live, dead, from before a reset,
// and garbage.
func (m *model[E]) checkAlive(s ecs.Storage) error {
	handles := []ecs.Handle{0, ^ecs.Handle(0), 1 << 31, 1 << 63}
	for i, entity := range m.issued {
		handle := handleOf(entity)
		if handles = append(handles, handle); i%8 == 0 {
			handles = append(handles, handle+1, handle+1<<32, handle^1<<(i/8%64))
		}
	}
	byParts := map[[2]uint32]ecs.Handle{}
	for _, entity := range m.issued {
		index, generation := s.Split(handleOf(entity))
		if other, taken := byParts[[2]uint32{index, generation}]; taken && other != handleOf(entity) {
			return fmt.Errorf("the handles %#x and %#x both Split into %d and %d", other, handleOf(entity), index, generation)
		}
		byParts[[2]uint32{index, generation}] = handleOf(entity)
	}
	for _, handle := range handles {
		s.Split(handle)
		if want := m.live[handle] != nil; s.Alive(handle) != want {
			return fmt.Errorf("Alive(%#x) is %v", handle, !want)
		}
	}
	return nil
}

func (m *model[E]) checkResources(s ecs.Storage) error {
	var held []any
	for id, t := range m.resourceTypes {
		if at := s.Resource(id); at != nil {
			held = append(held, reflect.NewAt(t, at).Interface())
		}
	}
	for _, want := range m.resources {
		if !slices.ContainsFunc(held, func(got any) bool { return reflect.DeepEqual(got, want) }) {
			return fmt.Errorf("no Resource is %#v", want)
		}
	}
	if len(held) != len(m.resources) {
		return fmt.Errorf("%d resources are not nil, and the world holds %d", len(held), len(m.resources))
	}
	return nil
}

func checkAllocations(s ecs.Storage, tables []ecs.Table) error {
	handles, rows, indices := make([]ecs.Handle, 1), []uint32{0}, make([]uint32, 1)
	allocations := testing.AllocsPerRun(2, func() {
		components := s.Components()
		for id := range s.Resources() {
			s.Resource(id)
		}
		tables = s.Tables(tables[:0])
		for table := range tables {
			handle := s.Entity(table, 0)
			s.Entities(table, 0, handles)
			s.Indices(table, 0, indices)
			s.IndicesAt(table, rows, indices)
			s.Alive(handle)
			s.Split(handle)
			for id := range tables[table].Mask.All() {
				s.Column(table, id)
				if s.Get(handle, id); components[id].Relation {
					s.Target(table, id)
					s.TargetOf(handle, id)
				}
			}
		}
	})
	if allocations > 0 {
		return fmt.Errorf("a second pass over the same world allocated %v times", allocations)
	}
	return nil
}
