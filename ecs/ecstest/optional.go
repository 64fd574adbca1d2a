package ecstest

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/massdebug/massdebug/ecs"
)

// This file checks the optional interfaces, for a storage that has them.

// checkGetEach holds an [ecs.BulkGetter] to Alive and Get. It may give up only at an entity that is not alive.
func checkGetEach(s ecs.Storage, handle ecs.Handle) error {
	bulk, ok := s.(ecs.BulkGetter)
	if !ok {
		return nil
	}
	alive := s.Alive(handle)
	for i := range s.Components() {
		var want unsafe.Pointer
		if alive {
			want = s.Get(handle, ecs.ID(i))
		}
		got := []unsafe.Pointer{unsafe.Pointer(&want)}
		done := bulk.GetEach([]ecs.Handle{handle}, ecs.ID(i), got)
		if done && got[0] != want || !done && alive {
			return fmt.Errorf("GetEach(%#x) of component %d differs from Alive and Get", handle, i)
		}
	}
	return nil
}

// checkEntityColumn holds an [ecs.EntityColumns] to Entities.
func checkEntityColumn(s ecs.Storage, table, length int) error {
	columns, ok := s.(ecs.EntityColumns)
	if !ok {
		return nil
	}
	want := make([]ecs.Handle, length)
	s.Entities(table, 0, want)
	if got := columns.EntityColumn(table); got != nil && !slices.Equal(got, want) {
		return errors.New("EntityColumn disagrees with Entities")
	}
	return nil
}

// checkResets checks that the number of an [ecs.ResetCounter] changes after a reset, and at no other time.
func (m *model[E]) checkResets(s ecs.Storage) error {
	counter, ok := s.(ecs.ResetCounter)
	if !ok {
		return nil
	}
	before := m.resets
	wasReset := m.wasReset
	m.resets = new(counter.Resets())
	m.wasReset = false
	if before != nil && wasReset != (*m.resets != *before) {
		return fmt.Errorf("the method Resets gave %d and now gives %d: it must change after a reset, and only then",
			*before, *m.resets)
	}
	return nil
}
