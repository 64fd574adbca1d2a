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

// columnsOf lists a component's columns that have any bytes, or all such if the name is empty. They
// are valid until the world changes.
func columnsOf(world *arche.World, component string) (columns []column) {
	storage := ecs.FromArche(world)
	for i, table := range storage.Tables(nil) {
		for id := range table.Mask.All() {
			t := storage.Components()[id].Type
			if size := table.Len * int(t.Size()); size > 0 && (component == "" || t.Name() == component) {
				columns = append(columns, column{t, unsafe.Slice((*byte)(storage.Column(i, id)), size)})
			}
		}
	}
	return columns
}

// ColumnBytes returns the size of a component's columns, or of all columns if the name is empty.
func ColumnBytes(world *arche.World, component string) (size int) {
	for _, c := range columnsOf(world, component) {
		size += len(c.data)
	}
	return size
}

// copying has one core copy a component's columns, or all, into memory that it keeps. It lists them
// outside the timer: a floor only moves bytes.
func copying(world *arche.World, component string, dst *[]byte) Job {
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

// gobColumns encodes each column where it lies, as one slice.
func gobColumns(world *arche.World, dst *bytes.Buffer) {
	encoder := gob.NewEncoder(dst)
	for _, c := range columnsOf(world, "") {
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
