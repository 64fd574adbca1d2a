package debugcore

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/base/usage"
	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// The limits of a [Query].
const (
	maxQueryColumns = 32
	maxQueryRows    = 10_000
	maxQueryOffset  = 1_000_000
)

// Query tells [Debugger.Select] what to search for, and which values of the matches to list.
type Query struct {
	// Where is an expression as for [Debugger.Find]. If it is empty, every entity matches.
	Where string
	// Columns holds up to 32 paths, conditions, or other expressions such as "Health.Current / Health.Max".
	// The default is every value that Where and SortBy read.
	Columns []string
	// SortBy is the number, time or text to sort by. A vector sorts by its length. Ties are sorted by
	// UID, and so are all rows if SortBy is empty. Entities that lack the value, or have a NaN, come last.
	SortBy     string
	Descending bool
	// Offset is how many matches to skip, up to a million. Limit is how many to list, up to 10,000.
	// With a Limit of 0, Select only counts the matches, and WriteCSV writes all of them.
	Offset, Limit int
}

// Table is the result of [Debugger.Select].
type Table struct {
	// Matched counts every match, however many are listed.
	Matched int        `json:"matched"`
	Columns []string   `json:"columns"`
	Rows    []TableRow `json:"rows"`
	// LeftOut and OfWorld are as in [Matches]. If OfWorld is set there are no Rows. Values then holds
	// the resources and counts that the search reads, whether or not the search is true.
	LeftOut string  `json:"left_out,omitempty"`
	OfWorld bool    `json:"of_world,omitempty"`
	Values  []Value `json:"values,omitempty"`
}

// TableRow is a row of a [Table].
type TableRow struct {
	Entity Entity `json:"entity"`
	// Pooled reports that the entity fails the Active condition of a category that it is in.
	Pooled bool `json:"pooled"`
	// Values has an element for each of the table's Columns. If the entity lacks a column's value,
	// only the element's Name is set.
	Values []Value `json:"values"`
}

// Select is like [Debugger.Find], but also returns values. It lists the chosen columns of the matches,
// sorted, one page at a time. Unlike Find it allocates, and the result belongs to the caller.
func (d *Debugger) Select(q Query) (Table, error) {
	q.normalize()
	return read(d, loop.Search, func(s *snapshot.Snapshot) (Table, error) {
		if err := q.check(); err != nil {
			return Table{}, err
		}
		program, err := d.workspace.Program(q.Where)
		if err != nil {
			return Table{}, exportError(err)
		}
		table := &tableBuilder{Table: Table{Columns: []string{}, Rows: []TableRow{}, OfWorld: program.OfWorld}}
		hits, err := d.page(table, s, program, &q)
		if err != nil {
			return Table{}, err
		}
		if program.OfWorld {
			table.Values = convert(inspect.OfWorld(s, program), valueOf)
			return table.Table, nil
		}
		for _, hit := range hits {
			table.Rows = append(table.Rows, TableRow{
				Entity: Entity(inspect.EntityAt(s, hit)),
				Pooled: s.Pooled(s.Storage.Entity(hit.Table, hit.Row)),
				Values: []Value{},
			})
		}
		choice := q.chooseColumns(program)
		if len(choice.searched) > 0 {
			table.addSearchedColumns(choice.searched, inspect.Offenders(s, program, hits))
		}
		for _, text := range choice.others {
			if err := d.addColumn(table, s, text, hits); err != nil {
				return Table{}, err
			}
		}
		return table.Table, nil
	})
}

// tableBuilder is a table with the omissions that its LeftOut is printed from.
type tableBuilder struct {
	Table
	omitted omit.List
}

// What the lack of a previous tick does to a table.
const (
	noOrder     = "there is nothing to sort by"
	emptyColumn = "a column is empty"
)

// noteOmissions adds what a program has passed over. Of the effects of having no previous tick, only the
// first is mentioned.
func (t *tableBuilder) noteOmissions(program *search.Program, withoutPrevious string) {
	for _, omission := range program.OmissionsSaying(withoutPrevious) {
		if omission.Kind != omit.NoPrevious || !t.omitted.Has(omit.NoPrevious) {
			t.omitted.Add(omission)
		}
	}
	t.LeftOut = t.omitted.String()
}

func (q *Query) normalize() {
	q.SortBy = strings.TrimSpace(q.SortBy)
	if strings.TrimSpace(q.Where) == "" {
		q.Where = "true"
	}
}

func (q *Query) check() error {
	switch {
	case len(q.Columns) > maxQueryColumns:
		return usage.Errorf("a query has %d columns, over the limit of %d", len(q.Columns), maxQueryColumns)
	case q.Limit < 0 || q.Limit > maxQueryRows:
		return usage.Errorf("the limit of a query is %d; it must be from 0 to %s", q.Limit, human.Count(maxQueryRows))
	case q.Offset < 0 || q.Offset > maxQueryOffset:
		return usage.Errorf("the offset of a query is %d; it must be from 0 to %s", q.Offset, human.Count(maxQueryOffset))
	}
	return nil
}

// page runs the search, sets t.Matched, and returns the matches on the page that q asks for.
func (d *Debugger) page(
	t *tableBuilder, s *snapshot.Snapshot, program *search.Program, q *Query,
) ([]search.Hit, error) {
	w := d.workspace
	end := q.Offset + q.Limit
	inUIDOrder := q.SortBy == "" && !q.Descending
	if program.OfWorld || inUIDOrder {
		matched, hits, err := w.Finder.Find(s, w.Driver, program, end)
		t.Matched = matched
		t.noteOmissions(program, search.NothingSearched)
		return slices.Clone(hits[min(q.Offset, len(hits)):]), err
	}
	sortKey := search.UIDValue(w.Driver.Workers())
	if q.SortBy != "" {
		var err error
		sortKey, err = w.NumberProgram(q.SortBy)
		if err != nil {
			return nil, fmt.Errorf("cannot sort: %w", exportError(err))
		}
	}
	matched, hits, err := search.Sorted(s, w.Driver, program, sortKey, q.Descending, end)
	t.Matched = matched
	t.noteOmissions(program, search.NothingSearched)
	t.noteOmissions(sortKey, noOrder)
	return hits[min(q.Offset, len(hits)):], err
}

// addSearchedColumns adds a column for each value that the search reads.
func (t *Table) addSearchedColumns(names []string, offenders []inspect.Offender) {
	t.Columns = names
	for i, offender := range offenders {
		// The values are in column order, but omit those that the entity lacks.
		remaining := offender.Values
		for _, name := range t.Columns {
			value := Value{Name: name}
			if len(remaining) > 0 && remaining[0].Name == name {
				value = valueOf(remaining[0])
				remaining = remaining[1:]
			}
			t.Rows[i].Values = append(t.Rows[i].Values, value)
		}
	}
}

func (d *Debugger) addColumn(t *tableBuilder, s *snapshot.Snapshot, text string, hits []search.Hit) error {
	c, err := d.resolveColumn(s, text)
	if err != nil {
		return err
	}
	if c.field != nil {
		t.appendColumn(c.name, inspect.Column(s, *c.field, hits))
		return nil
	}
	values, err := inspect.Computed(s, d.workspace.Driver, c.expression, hits)
	if err != nil {
		return columnError(text, err)
	}
	t.noteOmissions(c.expression, emptyColumn)
	t.appendColumn(c.name, values)
	return nil
}

func (t *Table) appendColumn(name string, values []inspect.Node) {
	name = printable.Clean(name)
	t.Columns = append(t.Columns, name)
	for i, value := range values {
		value.Name = name
		t.Rows[i].Values = append(t.Rows[i].Values, valueOf(value))
	}
}

// String returns an aligned table. If OfWorld is set, it returns "true" or "false" and a line for each
// value instead. A last line has LeftOut, unless that is empty.
func (t Table) String() string {
	text := t.rowsText()
	if t.OfWorld {
		text = t.worldText()
	}
	if t.LeftOut != "" {
		text += "\nleft out: " + printable.Clean(t.LeftOut)
	}
	return text
}

func (t Table) worldText() string {
	lines := []string{fmt.Sprint(t.Matched > 0)}
	for _, value := range t.Values {
		lines = append(lines, "  "+printable.Clean(value.Name)+" = "+value.Text)
	}
	return strings.Join(lines, "\n")
}

func (t Table) rowsText() string {
	rows := [][]string{slices.Concat([]string{"UID", "entity"}, t.Columns, []string{""})}
	for _, match := range t.Rows {
		e := match.Entity
		row := []string{"#" + e.UID.String(), fmt.Sprintf("%d.%d", e.Index, e.Generation)}
		if e.LacksUID {
			row[0] = "-"
		}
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
