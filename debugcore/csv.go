package debugcore

import (
	"cmp"
	"io"
	"math"
	"slices"

	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// csvPartBytes is how much CSV is collected before it is written.
const csvPartBytes = 64 << 10

// WriteCSV is like [Debugger.Select], but writes the rows as CSV, and returns a table without them. It writes
// every match, unless the query has a Limit, which may be of any size. Each row starts with the columns tick, uid,
// index, generation and pooled.
//
// Text is whole, and is guarded so that a spreadsheet does not run it. Numbers and times are exact. The world is read
// while w is written to, so w must not wait for anything slow if the simulation is running.
func (d *Debugger) WriteCSV(w io.Writer, q Query) (Table, error) {
	q.normalize()
	q.Limit = cmp.Or(q.Limit, math.MaxInt)
	return read(d, loop.Search, func(s *snapshot.Snapshot) (Table, error) {
		checked := q
		checked.Limit = min(q.Limit, maxQueryRows)
		if err := checked.check(); err != nil {
			return Table{}, err
		}
		q.Limit = min(q.Limit, math.MaxInt/4) // a sort keeps twice as many
		program, err := d.workspace.Program(q.Where)
		if err != nil {
			return Table{}, exportError(err)
		}
		t := &csvTable{d: d, snapshot: s, search: program, cells: inspect.NewCSV(s), out: w}
		t.OfWorld = program.OfWorld
		hits, err := d.page(&t.tableBuilder, s, program, &q)
		d.workspace.Finder = search.Finder{} // it would keep room for all of the matches
		if err != nil {
			return Table{}, err
		}
		if err := t.setColumns(q.chooseColumns(program)); err != nil {
			return Table{}, err
		}
		err = t.write(hits)
		return t.Table, err
	})
}

// csvTable is one call of WriteCSV.
type csvTable struct {
	tableBuilder
	d        *Debugger
	snapshot *snapshot.Snapshot
	search   *search.Program
	columns  []csvColumn
	cells    *inspect.CSV
	out      io.Writer
}

// csvColumn is a field, an expression, or all the values that the search derives, which are computed together.
type csvColumn struct {
	column
	derived []string
}

func (t *csvTable) setColumns(choice columnChoice) error {
	t.Columns = choice.searched
	if len(choice.searched) > 0 {
		for _, f := range t.search.Fields {
			t.columns = append(t.columns, csvColumn{column: column{field: &f}})
		}
		if derived := t.search.DerivedNames(); len(derived) > 0 {
			t.columns = append(t.columns, csvColumn{derived: derived})
		}
	}
	for _, text := range choice.others {
		c, err := t.d.resolveColumn(t.snapshot, text)
		if err != nil {
			return err
		}
		t.Columns = append(t.Columns, c.name)
		t.columns = append(t.columns, csvColumn{column: c})
	}
	return nil
}

func (t *csvTable) write(hits []search.Hit) error {
	keys := []string{"tick", "uid", "index", "generation", "pooled"}
	if t.OfWorld {
		keys = keys[:1]
		hits = make([]search.Hit, 1) // one row, for the world
	}
	t.cells.Header(slices.Concat(keys, t.Columns)...)
	tick := t.d.TickNumber()
	for i := range hits {
		t.cells.Int(tick)
		if !t.OfWorld {
			t.cells.Entity(hits[i])
		}
		for _, column := range t.columns {
			if err := t.addCells(column, hits[i:i+1]); err != nil {
				return err
			}
		}
		t.cells.EndRow()
		if len(t.cells.Rows) < csvPartBytes {
			continue
		}
		if err := t.flush(); err != nil {
			return err
		}
	}
	t.noteWhatIsLeftOut()
	return t.flush()
}

// addCells adds a column's values for the only hit in a list.
func (t *csvTable) addCells(column csvColumn, hit []search.Hit) error {
	before := len(t.cells.Rows)
	switch {
	case column.field != nil:
		t.cells.Field(column.field, hit[0])
	case column.expression != nil:
		add := func(_ int, value types.Value) { t.cells.Value(value) }
		if err := column.expression.Show(t.snapshot, t.d.workspace.Driver, hit, add); err != nil {
			return err
		}
	default:
		t.addDerived(column.derived, &hit[0])
	}
	if len(t.cells.Rows) == before {
		t.cells.Null()
	}
	return nil
}

// addDerived adds a cell for each name. The readings come in that order, but omit those that the entity lacks.
func (t *csvTable) addDerived(names []string, entity *search.Hit) {
	if t.OfWorld {
		entity = nil
	}
	t.search.Derived(t.snapshot, entity, func(r search.Reading) {
		lacking := slices.Index(names, r.Name)
		if lacking < 0 {
			return
		}
		for range lacking {
			t.cells.Null()
		}
		t.cells.Value(r.Value)
		names = names[lacking+1:]
	})
	for range names {
		t.cells.Null()
	}
}

func (t *csvTable) flush() error {
	if driver := t.d.workspace.Driver; driver.Late() {
		return driver.CheckDeadline()
	}
	_, err := t.out.Write(t.cells.Rows)
	t.cells.Rows = t.cells.Rows[:0]
	return err
}

func (t *csvTable) noteWhatIsLeftOut() {
	for _, column := range t.columns {
		if column.expression != nil {
			t.noteOmissions(column.expression, emptyColumn)
		}
	}
	if count := t.cells.Truncated; count > 0 {
		t.omitted.Addf(omit.OverLimit, "%s values were too large to print whole, and have %q",
			human.Count(count), printable.Ellipsis)
		t.LeftOut = t.omitted.String()
	}
}
