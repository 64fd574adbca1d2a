package ecs

import (
	"reflect"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"
)

// entityArrayPath leads from a query to the private field that points to its table's entities. It is nil if this
// version of Arche has no such field.
var entityArrayPath = func() []int {
	access, found := reflect.TypeFor[arche.Query]().FieldByName("access")
	if !found || access.Type.Kind() != reflect.Pointer || access.Type.Elem().Kind() != reflect.Struct {
		return nil
	}
	array, found := access.Type.Elem().FieldByName("entityPointer")
	if !found || array.Type.Kind() != reflect.UnsafePointer {
		return nil
	}
	return append(access.Index, array.Index...)
}()

// EntityColumn implements [EntityColumns]. It checks both ends of the array against the public API.
func (s *archeStorage) EntityColumn(table int) []Handle {
	if entityArrayPath == nil {
		return nil
	}
	t := &s.tables[table]
	array := reflect.ValueOf(&t.first).Elem().FieldByIndex(entityArrayPath).UnsafePointer()
	entities := unsafe.Slice((*Handle)(array), t.length)
	last := t.length - 1
	if entities[0] != s.Entity(table, 0) || entities[last] != s.Entity(table, last) {
		return nil
	}
	return entities
}
