package inspect

import (
	"reflect"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/base/csvout"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// maxCellBytes limits the text of a struct, a list or a map in CSV. A string has no limit.
const maxCellBytes = 1 << 20

// CSV adds a snapshot's values to rows of CSV. Unlike the text of a [Node], a cell is whole and exact.
type CSV struct {
	csvout.Rows
	// Truncated counts the structs, lists and maps that were too large to print whole.
	Truncated int

	snapshot *snapshot.Snapshot
	printer  types.Printer
	text     []byte
}

// NewCSV returns empty rows, which are valid for one pass.
func NewCSV(s *snapshot.Snapshot) *CSV {
	c := &CSV{snapshot: s}
	c.printer.NamesHeld = true
	c.printer.Allow(maxSortedEntries)
	return c
}

// Entity adds the cells uid, index, generation and pooled.
func (c *CSV) Entity(hit search.Hit) {
	s := c.snapshot
	uids := s.UIDs(hit.Table)
	if _, hasUID := uids.Own(hit.Row); hasUID || s.UID == nil {
		c.Printed(uids.At(hit.Row).String())
	} else {
		c.Null()
	}
	entity := s.Storage.Entity(hit.Table, hit.Row)
	index, generation := s.Storage.Split(entity)
	c.Uint(uint64(index))
	c.Uint(uint64(generation))
	c.Bool(s.Pooled(entity))
}

// Field adds the cell for a field of an entity or of a resource.
func (c *CSV) Field(f *snapshot.Field, hit search.Hit) {
	s := c.snapshot
	if f.Component.Resource {
		c.Value(f.At(s.Resource(f.Component), 0))
		return
	}
	value := f.At(s.Column(hit.Table, f.Component), hit.Row)
	if !value.Exists() || f.Text != "" || !f.Component.Relation {
		c.Value(value)
		return
	}
	c.text = c.appendLink(c.text[:0], s.Storage.Target(hit.Table, f.Component.ID))
	if value.Type.Size > 0 {
		c.text = c.appendPrinted(append(c.text, ' '), value)
	}
	c.Printed(string(c.text))
}

// Value adds a cell, which is null for a value that does not exist and for the zero time.
func (c *CSV) Value(wrapped types.Value) {
	value := types.Unwrap(wrapped)
	if !value.Exists() {
		c.Null()
		return
	}
	t := value.Type
	isPlain := t.Role == types.Ordinary && t.Enum == nil
	switch {
	case t.Role == types.Time && value.Instant().IsZero():
		c.Null()
	case t.Role == types.Time:
		c.Time(value.Instant())
	case t.Role == types.Entity:
		c.text = c.appendLink(c.text[:0], value.Handle())
		c.Printed(string(c.text))
	case isPlain && t.Kind == reflect.String:
		c.Text(value.Contents())
	case isPlain && t.IsFloat():
		c.Float(value.Float(), 8*int(t.Size))
	case isPlain && t.IsInteger() && t.IsSigned():
		c.Int(int64(t.Format().Widen(value.Bits())))
	case isPlain && t.IsInteger():
		c.Uint(value.Bits())
	case wrapped.Type.Kind == reflect.Interface && t.Kind == reflect.Struct: // which prints with its type
		c.text = c.appendPrinted(c.text[:0], wrapped)
		c.Printed(string(c.text))
	default:
		c.text = c.appendPrinted(c.text[:0], value)
		c.Printed(string(c.text))
	}
}

// appendLink appends text such as "entity 7.10". Without the word, a reader would take that for the number 7.1.
func (c *CSV) appendLink(dst []byte, target ecs.Handle) []byte {
	storage := c.snapshot.Storage
	if target == 0 {
		return types.AppendEntity(dst, storage, target)
	}
	dst = types.AppendEntity(append(dst, "entity "...), storage, target)
	if !storage.Alive(target) {
		dst = append(dst, types.DeadMark...)
	}
	return dst
}

func (c *CSV) appendPrinted(dst []byte, value types.Value) []byte {
	c.printer.Truncated = false
	dst = c.printer.Append(dst, value, maxCellBytes)
	if c.printer.Truncated {
		c.Truncated++
	}
	return dst
}
