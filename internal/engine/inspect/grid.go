package inspect

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// Grid is a list of lists, or a flat list in rows, read as numbers.
type Grid struct {
	Rows, Columns int
	// Flat reports that the list is flat, so that a cell's index is row*Columns + column.
	Flat bool
	// Field is the field that is read from cells that are structs, and Fields lists those that can be.
	Field  string
	Fields []string
	// Links reports that the cells are links. A live one is read as 1 and a dead one as -1.
	Links bool

	snapshot *snapshot.Snapshot
	list     types.Value
}

// NewGrid prepares to read a list. owner is the struct that holds it, if any, whose fields may give a flat list's
// width. If the cells are structs, field chooses what to read, and the default is the first number.
func NewGrid(s *snapshot.Snapshot, list, owner types.Value, field string) (*Grid, error) {
	list = types.Unwrap(list)
	if !isList(list) {
		return nil, errors.New("it is no list")
	}
	g := &Grid{snapshot: s, list: list, Rows: list.Len()}
	cell := list.Type.Elem
	if isListType(cell) {
		cell = cell.Elem
		for row := range g.Rows {
			g.Columns = max(g.Columns, list.Index(row).Len())
		}
	} else {
		g.Flat = true
		g.Columns = guessWidth(list.Len(), types.Unwrap(owner))
		g.Rows = (list.Len() + g.Columns - 1) / g.Columns
	}
	return g, g.chooseField(cell, field)
}

func isList(v types.Value) bool { return v.Exists() && isListType(v.Type) }

func isListType(t *types.Type) bool {
	return t.Role == types.Ordinary && (t.Kind == reflect.Slice || t.Kind == reflect.Array)
}

func isReadable(t *types.Type) bool {
	return t.Role == types.Entity || t.Role != types.LeftOut && t.IsScalar() && !t.IsComplex()
}

func (g *Grid) chooseField(cell *types.Type, field string) error {
	if cell.Kind == reflect.Pointer && cell.Role == types.Ordinary {
		cell = cell.Elem
	}
	if isReadable(cell) && field == "" {
		g.Links = cell.Role == types.Entity
		return nil
	}
	for _, member := range cell.Members {
		if !isReadable(member.Type) {
			continue
		}
		g.Fields = append(g.Fields, member.Name)
		if g.Field == "" && (field == "" || field == member.Name) {
			g.Field = member.Name
			g.Links = member.Type.Role == types.Entity
		}
	}
	switch {
	case g.Field != "":
		return nil
	case field != "":
		return fmt.Errorf("its cells have no number or link named %.80q", field)
	}
	return fmt.Errorf("its cells are %s, which has no number or link", cell.Text)
}

var widthName = regexp.MustCompile(`(?i)width|col|stride|side|^(w|n?x|size|n)$|(size|dim|len)_?x$`)

// guessWidth returns the length of a flat list's rows: a field beside it that is named like a width and divides its
// length, or else the side of a square.
func guessWidth(length int, owner types.Value) int {
	if owner.Exists() {
		for i, member := range owner.Type.Members {
			if member.Type.Role != types.Ordinary || !member.Type.IsInteger() || !widthName.MatchString(member.Name) {
				continue
			}
			width := owner.Member(i).Float()
			if 1 < width && width < float64(length) && length%int(width) == 0 {
				return int(width)
			}
		}
	}
	return max(int(math.Ceil(math.Sqrt(float64(length)))), 1)
}

// ReadRow calls visit for each cell of a row that has a value. A nil pointer and a link to none have none.
func (g *Grid) ReadRow(row int, visit func(column int, x float64)) {
	list := g.list
	start := row * g.Columns
	end := min(start+g.Columns, list.Len())
	if !g.Flat {
		list = g.list.Index(row)
		start = 0
		end = list.Len()
	}
	member := -1
	for i := start; i < end; i++ {
		cell := list.Index(i)
		if cell.Type.Kind == reflect.Pointer {
			cell = cell.Elem()
		}
		if !cell.Exists() {
			continue
		}
		if g.Field != "" {
			if member < 0 {
				member = slices.IndexFunc(cell.Type.Members, func(f types.Field) bool { return f.Name == g.Field })
			}
			cell = cell.Member(member)
		}
		switch {
		case !g.Links:
			visit(i-start, cell.Float())
		case cell.Handle() == 0:
		case g.snapshot.Storage.Alive(cell.Handle()):
			visit(i-start, 1)
		default:
			visit(i-start, -1)
		}
	}
}
