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

// handleOf returns the bits of an entity. It relies on TestStorage's check that E has 8 bytes.
func handleOf[E any](entity E) (handle ecs.Handle) {
	*(*E)(unsafe.Pointer(&handle)) = entity
	return handle
}

// caught runs a check and returns its error. It turns a panic into an error.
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
	if err := readAll(); err != nil {
		return err
	}
	if m.WhileIterating != nil && len(m.order) > 0 && m.rng.IntN(4) == 0 {
		var err error
		m.WhileIterating(func() { err = readAll() })
		if err != nil {
			return fmt.Errorf("inside a loop over the entities: %w", err)
		}
	}
	return nil
}

func (m *model[E]) checkPass(s ecs.Storage) error {
	if err := cmp.Or(m.checkTypes(s), m.checkResets(s)); err != nil {
		return err
	}
	sentinel := ecs.Table{Len: -1}
	tables := s.Tables([]ecs.Table{sentinel})
	if len(tables) == 0 || tables[0] != sentinel {
		return errors.New("the method Tables must append to the slice that it is given")
	}
	tables = tables[1:]

	// These checks run concurrently, as the debugger's workers do.
	checks := []func() error{
		func() error { return m.checkTables(s, tables) },
		func() error { return m.checkTables(s, tables) },
		func() error { return cmp.Or(m.checkAlive(s), m.checkResources(s)) },
	}
	faults := make([]error, len(checks))
	var readers sync.WaitGroup
	for i, check := range checks {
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
	m.types = slices.Clone(now)
	m.resourceTypes = s.Resources()
	return nil
}

func (m *model[E]) checkTables(s ecs.Storage, tables []ecs.Table) error {
	seen := map[ecs.Handle]bool{}
	seenIndices := map[uint32]bool{}
	for table, t := range tables {
		if t.Len <= 0 {
			return fmt.Errorf("table %d has %d rows: Tables must leave out empty ones", table, t.Len)
		}
		for row := range t.Len {
			handle := s.Entity(table, row)
			index, _ := s.Split(handle)
			if m.live[handle] == nil || seen[handle] || seenIndices[index] {
				return fmt.Errorf(
					"row %d of table %d has the entity %#x, which is not alive, or whose index %d was listed before",
					row, table, handle, index)
			}
			seen[handle] = true
			seenIndices[index] = true
			if err := m.checkRow(s, table, row, &t.Mask); err != nil {
				return fmt.Errorf("row %d of table %d: %w", row, table, err)
			}
		}
		if err := cmp.Or(checkBulkReads(s, table, t.Len), checkEntityColumn(s, table, t.Len)); err != nil {
			return fmt.Errorf("table %d: %w", table, err)
		}
	}
	if len(seen) != len(m.live) {
		return fmt.Errorf("the tables have %d entities, and the world has %d", len(seen), len(m.live))
	}
	return nil
}

func (m *model[E]) checkRow(s ecs.Storage, table, row int, mask *ecs.Mask) error {
	handle := s.Entity(table, row)
	r := m.live[handle]
	found := 0
	for i, c := range m.types {
		id := ecs.ID(i)
		want := r.components[c.Type]
		has := want != nil
		if got := s.Get(handle, id); mask.Has(id) != has || (got != nil) != has {
			return fmt.Errorf("for %v, the mask says %v and Get gives %v, but the entity has %v",
				c.Type, mask.Has(id), got, want)
		}
		if !has {
			continue
		}
		found++
		column := ecs.Column{Base: s.Column(table, id), Stride: c.Type.Size()}
		fromColumn := column.At(row)
		fromGet := s.Get(handle, id)
		if err := checkAddress("Column", fromColumn, c.Type, want); err != nil {
			return err
		}
		if err := checkAddress("Get", fromGet, c.Type, want); err != nil {
			return err
		}
		if c.Relation {
			got := s.TargetOf(handle, id)
			// An ECS may forget a target that has been removed.
			forgotten := got == 0 && m.live[r.target] == nil
			if got != s.Target(table, id) || (got != r.target && !forgotten) {
				return fmt.Errorf("TargetOf gives %#x and Target %#x, but the target is %#x",
					got, s.Target(table, id), r.target)
			}
		}
	}
	if found != len(r.components) {
		return fmt.Errorf("the method Components lacks a type among %v", r.components)
	}
	return nil
}

// checkAddress checks that the address that a method returned holds a value of type t that equals want.
func checkAddress(method string, at unsafe.Pointer, t reflect.Type, want any) error {
	if at == nil || !reflect.DeepEqual(reflect.NewAt(t, at).Elem().Interface(), want) {
		return fmt.Errorf("%s does not lead to the entity's %v", method, t)
	}
	return nil
}

// checkBulkReads checks that Entities, Indices and IndicesAt agree with Entity.
func checkBulkReads(s ecs.Storage, table, length int) error {
	for _, start := range []int{0, length / 3, length} {
		handles := make([]ecs.Handle, length-start)
		indices := make([]uint32, length-start)
		s.Entities(table, start, handles)
		s.Indices(table, start, indices)
		var rows, want []uint32
		for i, handle := range handles {
			index, _ := s.Split(handle)
			if handle != s.Entity(table, start+i) || index != indices[i] {
				return fmt.Errorf("from row %d, Entities or Indices disagrees with Entity and Split on row %d",
					start, start+i)
			}
			if i%5 < 2 {
				rows = append(rows, uint32(start+i))
				want = append(want, index)
			}
		}
		got := indices[:len(rows)]
		s.IndicesAt(table, rows, got)
		if !slices.Equal(got, want) {
			return fmt.Errorf("IndicesAt disagrees with Indices on rows from %d", start)
		}
	}
	return nil
}

// checkAlive tries every kind of handle that a component can hold: zero, live, dead, issued before a
// reset, and garbage.
func (m *model[E]) checkAlive(s ecs.Storage) error {
	handles := []ecs.Handle{0, ^ecs.Handle(0), 1 << 31, 1 << 63}
	for i, entity := range m.issued {
		handle := handleOf(entity)
		handles = append(handles, handle)
		if i%8 == 0 {
			// Add near misses: each half of the handle incremented, and one bit flipped.
			bit := ecs.Handle(1) << (i / 8 % 64)
			handles = append(handles, handle+1, handle+(1<<32), handle^bit)
		}
	}
	byParts := map[[2]uint32]ecs.Handle{}
	for _, entity := range m.issued {
		handle := handleOf(entity)
		index, generation := s.Split(handle)
		parts := [2]uint32{index, generation}
		if other, taken := byParts[parts]; taken && other != handle {
			return fmt.Errorf("the handles %#x and %#x both Split into %d and %d", other, handle, index, generation)
		}
		byParts[parts] = handle
	}
	for _, handle := range handles {
		s.Split(handle) // must not panic
		if want := m.live[handle] != nil; s.Alive(handle) != want {
			return fmt.Errorf("Alive(%#x) is %v", handle, !want)
		}
		if err := checkGetEach(s, handle); err != nil {
			return err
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
	handles := make([]ecs.Handle, 1)
	rows := []uint32{0}
	indices := make([]uint32, 1)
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
				s.Get(handle, id)
				if components[id].Relation {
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
