package debugcore

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// maxGridSide is the most values that a [Grid] has along each side.
const maxGridSide = 256

// Grid is the result of [Debugger.Grid].
type Grid struct {
	// Rows and Columns count the cells. In a list of lists, the first index is the row.
	Rows, Columns int
	// Flat reports that the list is flat, so that a cell's index is row*Columns + column. Columns is then a guess:
	// a field beside the list that is named like a width, or else the side of a square.
	Flat bool
	// Field is the field that was read from cells that are structs, and Fields lists those that can be.
	Field  string
	Fields []string
	// Links reports that the cells are links. A live one is 1, a dead one is -1, and none has no value.
	Links bool
	// Values runs row by row, and has one for each square of Block by Block cells: the one that is furthest from
	// the grid's mean, so that an odd cell shows. Block is 1 unless a side has over 256 cells.
	Block  int
	Values []float64
	// Present says which of the Values are there. A short row, a nil pointer and a link to none leave holes.
	Present []bool
}

// Grid reads a list in a resource as a grid of numbers, for a heat map. The path leads to a list of lists, or to a
// flat list. If the cells are structs, field chooses what to read, and "" is the first number or link. The result is
// yours to keep.
func (d *Debugger) Grid(path, field string) (Grid, error) {
	return read(d, loop.Search, func(s *snapshot.Snapshot) (Grid, error) {
		list, err := d.resourceValue(s, path)
		if err != nil {
			return Grid{}, err
		}
		var owner types.Value
		if dot := strings.LastIndexByte(path, '.'); dot > 0 {
			owner, _ = d.resourceValue(s, path[:dot]) // without it, a flat list is laid out as a square
		}
		cells, err := inspect.NewGrid(s, list, owner, field)
		if err != nil {
			return Grid{}, fmt.Errorf("%.80s is no grid: %w", path, err)
		}
		return d.readGrid(cells)
	})
}

// resourceValue returns the value at a path that starts at a resource.
func (d *Debugger) resourceValue(s *snapshot.Snapshot, path string) (types.Value, error) {
	var value types.Value
	program, err := d.workspace.ColumnProgram(path)
	if err != nil {
		return value, exportError(err)
	}
	if !program.OfWorld {
		return value, fmt.Errorf("%.80s is not in a resource", path)
	}
	err = program.Show(s, d.workspace.Driver, []search.Hit{{}}, func(_ int, v types.Value) { value = v })
	if err == nil && !value.Exists() {
		err = fmt.Errorf("the world holds no %.80s at this moment", path)
	}
	return value, err
}

func (d *Debugger) readGrid(cells *inspect.Grid) (Grid, error) {
	g := Grid{
		Rows:    cells.Rows,
		Columns: cells.Columns,
		Flat:    cells.Flat,
		Field:   cells.Field,
		Fields:  slices.Clone(cells.Fields),
		Links:   cells.Links,
		Block:   max((max(cells.Rows, cells.Columns)+maxGridSide-1)/maxGridSide, 1),
	}
	across := (g.Columns + g.Block - 1) / g.Block
	size := across * ((g.Rows + g.Block - 1) / g.Block)
	g.Present = make([]bool, size)
	g.Values = slices.Repeat([]float64{math.Inf(-1)}, size) // each block's highest, at first
	lowest := slices.Repeat([]float64{math.Inf(1)}, size)
	var mean, finite float64
	for row := range g.Rows {
		if err := d.workspace.Driver.CheckDeadline(); err != nil {
			return Grid{}, err
		}
		first := row / g.Block * across
		cells.ReadRow(row, func(column int, x float64) {
			block := first + column/g.Block
			g.Present[block] = true
			g.Values[block] = max(g.Values[block], x) // a NaN stays
			lowest[block] = min(lowest[block], x)
			if !math.IsNaN(x) && !math.IsInf(x, 0) {
				finite++
				mean += x/finite - mean/finite
			}
		})
	}
	for block, low := range lowest {
		if mean-low > g.Values[block]-mean {
			g.Values[block] = low
		}
	}
	return g, nil
}
