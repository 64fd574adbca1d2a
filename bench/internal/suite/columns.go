package suite

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"reflect"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug/ecs"
)

// column is one component of one table, where it lies in the world.
type column struct {
	component reflect.Type
	data      []byte
}

// columnsOf lists the columns that have any bytes. They are valid until the world changes.
func columnsOf(world *arche.World) (columns []column) {
	storage := ecs.FromArche(world)
	for i, table := range storage.Tables(nil) {
		for id := range table.Mask.All() {
			t := storage.Components()[id].Type
			if size := table.Len * int(t.Size()); size > 0 {
				columns = append(columns, column{t, unsafe.Slice((*byte)(storage.Column(i, id)), size)})
			}
		}
	}
	return columns
}

// ColumnBytes returns the size of a component's columns, or of all columns if the name is empty.
func ColumnBytes(world *arche.World, component string) (size int) {
	for _, c := range columnsOf(world) {
		if component == "" || c.component.Name() == component {
			size += len(c.data)
		}
	}
	return size
}

// copyColumns has one core copy a component's columns, or all if the name is empty, into memory that
// it keeps.
func copyColumns(world *arche.World, component string, dst []byte) []byte {
	for _, c := range columnsOf(world) {
		if component == "" || c.component.Name() == component {
			dst = append(dst, c.data...)
		}
	}
	return dst
}

// gobColumns encodes each column where it lies, as one slice.
func gobColumns(world *arche.World, dst *bytes.Buffer) {
	encoder := gob.NewEncoder(dst)
	for _, c := range columnsOf(world) {
		check(encoder.EncodeValue(c.exported()))
	}
}

// exported returns the column as a slice of which gob sees every field.
func (c column) exported() reflect.Value {
	return reflect.SliceAt(exportFields(c.component), unsafe.Pointer(&c.data[0]), len(c.data)/int(c.component.Size()))
}

// exportFields returns a type of the same layout without unexported fields. Gob refuses an
// arche.Entity, which has no others.
func exportFields(t reflect.Type) reflect.Type {
	switch t.Kind() {
	case reflect.Array:
		return reflect.ArrayOf(t.Len(), exportFields(t.Elem()))
	case reflect.Struct:
		fields := make([]reflect.StructField, t.NumField())
		for i := range fields {
			fields[i] = reflect.StructField{Name: fmt.Sprint("F", i), Type: exportFields(t.Field(i).Type)}
		}
		return reflect.StructOf(fields)
	default:
		return t
	}
}
