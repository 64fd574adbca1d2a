package debugcore

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// The limits of a [Query].
const maxQueryColumns, maxQueryRows, maxQueryOffset = 32, 10_000, 1_000_000

// Query is a search, and what to list of its matches.
type Query struct {
	// Where is an expression as for [Debugger.Find]. If it is empty, every entity matches.
	Where string
	// Columns has up to 32 fields, or numbers such as "Health.Current / Health.Max". By default they
	// are all that Where and SortBy read.
	Columns []string
	// SortBy is a number, a time or text; a vector stands for its length. Ties go by UID, as do all
	// rows if it is empty. Entities that lack the value, or have a NaN, come last.
	SortBy     string
	Descending bool
	// Offset is how many matches to pass over, up to a million. Limit is how many to list, up to
	// 10,000; with 0 they are only counted.
	Offset, Limit int
}

// Table is the result of [Debugger.Select].
type Table struct {
	// Matched counts every match, however many are listed.
	Matched int        `json:"matched"`
	Columns []string   `json:"columns"`
	Rows    []TableRow `json:"rows"`
	// LeftOut and OfWorld are as in [Matches]. With OfWorld there are no Rows, and Values has the
	// resources and counts that the search reads, whether it is true or not.
	LeftOut string  `json:"left_out,omitempty"`
	OfWorld bool    `json:"of_world,omitempty"`
	Values  []Value `json:"values,omitempty"`
}

// TableRow is a row of a [Table].
type TableRow struct {
	Entity Entity `json:"entity"`
	// Pooled reports that the entity fails the Active condition of a category that it is in.
	Pooled bool `json:"pooled"`
	// Values has one for each of the table's Columns. One that the entity lacks has only its Name.
	Values []Value `json:"values"`
}

// Select is [Debugger.Find] with values: it lists some columns of the matches, in an order, a page at
// a time. Unlike Find it allocates, and the result is yours to keep.
func (d *Debugger) Select(q Query) (Table, error) {
	return read(d, loop.Search, func(s *snapshot.Snapshot) (Table, error) {
		if err := q.check(); err != nil {
			return Table{}, err
		}
		if strings.TrimSpace(q.Where) == "" {
			q.Where = "true"
		}
		program, err := d.reader.Program(q.Where)
		if err != nil {
			return Table{}, exportError(err)
		}
		table := Table{Columns: []string{}, Rows: []TableRow{}, LeftOut: leftOutOf(program), OfWorld: program.OfWorld}
		var hits []search.Hit
		if hits, err = d.page(&table, s, program, &q); err != nil {
			return Table{}, err
		}
		if program.OfWorld {
			table.Values = convert(inspect.OfWorld(s, program), valueOf)
			return table, nil
		}
		for _, hit := range hits {
			table.Rows = append(table.Rows, TableRow{Entity(inspect.EntityAt(s, hit)), s.Pooled(s.Storage.Entity(hit.Table, hit.Row)), []Value{}})
		}
		if len(q.Columns) == 0 {
			table.addWhatIsRead(s, program, hits)
			if q.SortBy != "" && !slices.ContainsFunc(table.Columns, func(name string) bool { return strings.EqualFold(name, q.SortBy) }) {
				q.Columns = []string{q.SortBy}
			}
		}
		for _, column := range q.Columns {
			if err := d.addColumn(&table, s, strings.TrimSpace(column), hits); err != nil {
				return Table{}, fmt.Errorf("column %.80q: %w", column, exportError(err))
			}
		}
		return table, nil
	})
}

func (q *Query) check() error {
	switch q.SortBy = strings.TrimSpace(q.SortBy); {
	case len(q.Columns) > maxQueryColumns:
		return fmt.Errorf("a query has %d columns, over the limit of %d", len(q.Columns), maxQueryColumns)
	case q.Limit < 0 || q.Limit > maxQueryRows:
		return fmt.Errorf("the limit of a query is %d; it must be from 0 to %s", q.Limit, human.Count(maxQueryRows))
	case q.Offset < 0 || q.Offset > maxQueryOffset:
		return fmt.Errorf("the offset of a query is %d; it must be from 0 to %s", q.Offset, human.Count(maxQueryOffset))
	}
	return nil
}

// page counts the matches in the table, and returns those that it is to list.
func (d *Debugger) page(t *Table, s *snapshot.Snapshot, program *search.Program, q *Query) (hits []search.Hit, err error) {
	if program.OfWorld || q.SortBy == "" && !q.Descending {
		t.Matched, hits, err = d.reader.Finder.Find(s, d.reader.Driver, program, q.Offset+q.Limit)
		return slices.Clone(hits[min(q.Offset, len(hits)):]), err
	}
	by := search.UIDValue(d.reader.Driver.Workers())
	if q.SortBy != "" {
		if by, err = d.reader.Value(q.SortBy); err != nil {
			return nil, fmt.Errorf("cannot sort: %w", exportError(err))
		}
		if by.LacksPrevious() {
			t.LeftOut = cmp.Or(t.LeftOut, noPreviousOrder)
		}
	}
	t.Matched, hits, err = search.Sorted(s, d.reader.Driver, program, by, q.Descending, q.Offset+q.Limit)
	return hits[min(q.Offset, len(hits)):], err
}

func (t *Table) addWhatIsRead(s *snapshot.Snapshot, program *search.Program, hits []search.Hit) {
	for _, f := range program.Fields {
		t.Columns = append(t.Columns, f.String())
	}
	t.Columns = append(t.Columns, program.DerivedNames()...)
	for i, offender := range inspect.Offenders(s, program, hits) {
		for _, name := range t.Columns {
			value := Value{Name: name}
			if len(offender.Values) > 0 && offender.Values[0].Name == name {
				value, offender.Values = valueOf(offender.Values[0]), offender.Values[1:]
			}
			t.Rows[i].Values = append(t.Rows[i].Values, value)
		}
	}
}

func (d *Debugger) addColumn(t *Table, s *snapshot.Snapshot, name string, hits []search.Hit) error {
	var values []inspect.Value
	if f, err := s.Field(name); err == nil {
		name, values = f.String(), inspect.Column(s, f, hits)
	} else if program, err := d.reader.Value(name); err != nil {
		return err
	} else if values, err = inspect.Computed(s, d.reader.Driver, program, hits); err != nil {
		return err
	} else if program.LacksPrevious() {
		t.LeftOut = cmp.Or(t.LeftOut, noPreviousColumn)
	}
	t.Columns = append(t.Columns, printable.Clean(name))
	for i, value := range values {
		value.Name = printable.Clean(name)
		t.Rows[i].Values = append(t.Rows[i].Values, valueOf(value))
	}
	return nil
}

const (
	noPreviousColumn = "a column is empty" + forLackOfPrevious
	noPreviousOrder  = "there is nothing to sort by" + forLackOfPrevious
)

// String returns an aligned table, or with OfWorld a line for each value. It does not include LeftOut.
func (t Table) String() string {
	if t.OfWorld {
		lines := []string{fmt.Sprint(t.Matched > 0)}
		for _, value := range t.Values {
			lines = append(lines, "  "+printable.Clean(value.Name)+" = "+value.Text)
		}
		return strings.Join(lines, "\n")
	}
	rows := [][]string{slices.Concat([]string{"UID", "entity"}, t.Columns, []string{""})}
	for _, match := range t.Rows {
		row := []string{"#" + match.Entity.UID.String(), fmt.Sprintf("%d.%d", match.Entity.Index, match.Entity.Generation)}
		for _, value := range match.Values {
			row = append(row, cmp.Or(value.Text, "-"))
		}
		if match.Pooled {
			row = append(row, "pooled")
		}
		rows = append(rows, row)
	}
	return human.Table(rows, strings.Repeat("l", len(rows[0])))
}
