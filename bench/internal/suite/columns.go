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

// column is one component of one table. data is the world's own memory, not a copy.
type column struct {
	component reflect.Type
	data      []byte
}

// columnsOf lists the non-empty columns of a component, or of all components if the name is empty.
// The columns are valid until the world changes.
func columnsOf(world *arche.World, component string) []column {
	var columns []column
	storage := ecs.FromArche(world)
	for i, table := range storage.Tables(nil) {
		for id := range table.Mask.All() {
			t := storage.Components()[id].Type
			size := table.Len * int(t.Size())
			if size > 0 && (component == "" || t.Name() == component) {
				data := unsafe.Slice((*byte)(storage.Column(i, id)), size)
				columns = append(columns, column{t, data})
			}
		}
	}
	return columns
}

// ColumnBytes returns the size of a component's columns, or of all columns if the name is empty.
func ColumnBytes(world *arche.World, component string) int {
	size := 0
	for _, c := range columnsOf(world, component) {
		size += len(c.data)
	}
	return size
}

// copyJob returns a job in which one core copies a component's columns, or all columns, into *dst,
// which it reuses. The columns are listed outside the timer, since a floor should only move bytes.
func copyJob(world *arche.World, component string, dst *[]byte) Job {
	var columns []column
	return Job{
		between: func() { columns = columnsOf(world, component) },
		Run: func() {
			*dst = (*dst)[:0]
			for _, c := range columns {
				*dst = append(*dst, c.data...)
			}
		},
	}
}

// gobColumns encodes each column as one slice, without copying it first.
func gobColumns(world *arche.World, dst *bytes.Buffer) {
	encoder := gob.NewEncoder(dst)
	for _, c := range columnsOf(world, "") {
		check(encoder.EncodeValue(c.exported()))
	}
}

// exported returns the column as a slice of a type whose fields are all exported, so that gob sees them.
func (c column) exported() reflect.Value {
	rows := len(c.data) / int(c.component.Size())
	return reflect.SliceAt(exportFields(c.component), unsafe.Pointer(&c.data[0]), rows)
}

// exportFields returns a type with the same layout as t, in which every field is exported. Gob would
// otherwise refuse an arche.Entity, which has no exported fields.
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
