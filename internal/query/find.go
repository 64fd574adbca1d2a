package query

import (
	"context"
	"fmt"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/parse"
)

// MaxRows is the most entities or differences that a route lists. It is also the limit of a [debugcore.Query].
const MaxRows = 10_000

// defaultRows is how many matches each surface lists.
var defaultRows = [...]int{Command: 20, Route: 100, CSVRoute: NoLimit}

var find = Question{
	Name:    "find",
	Route:   "table",
	Summary: "search one tick",
	About: "Counts the entities that match a search at the end of one tick, and lists the first by UID,\n" +
		"with the values that the search reads. A search is a Go expression; see docs/reference/search.md.",
	Examples: []Example{
		{"run.mdrec 'Health.Current < 0'", "search the last tick"},
		{"run.mdrec 'nan(Position) && !has(Dying)' -tick 300", "search tick 300"},
		{"run.mdrec 'has(Hit)' -tick 300 -after Fight", "search in the middle of a tick"},
		{"run.mdrec 'has(Health)' -sort Health.Current -column Position", "show where the weakest are"},
		{"run.mdrec 'has(Spark)' -limit 0 -json", "only count, for a script"},
	},
	Activity: "searching",
	Reads:    OneTick,
	CSV:      true,
	declare:  declareFind,
}

func declareFind(r *Request) askFunc {
	where := r.Search(Param{Name: "where", Operand: "EXPR"}, parse.AllOf)
	maxLimit := MaxRows
	if r.surface == CSVRoute {
		maxLimit = NoLimit
	}
	limit := r.Count(Param{Name: "limit", Flag: "limit", Help: "N: the most entities to list, up to 10,000; 0 only counts"},
		defaultRows[r.surface], 0, maxLimit)
	offset := r.Count(Param{Name: "offset", Flag: "offset", Help: "N: how many to pass over first"}, 0, 0, NoLimit)
	sortBy := r.Text(Param{Name: "sort", Flag: "sort", Help: "VALUE: list them in its order (default by UID)"})
	descending := r.Switch(Param{Name: "descending", Flag: "descending", Help: ": list the highest first"})
	columns := r.Texts(Param{Name: "column", Flag: "column",
		Help: "VALUE: show it, in place of what the search reads; may be repeated"})

	return func(_ context.Context, in input) (Answer, error) {
		q := debugcore.Query{
			Where:      *where,
			Columns:    *columns,
			SortBy:     *sortBy,
			Descending: *descending,
			Offset:     *offset,
			Limit:      *limit,
		}
		if r.surface == CSVRoute {
			return csvOf(in.world, q)
		}
		table, err := in.world.Select(q)
		if r.surface == Route {
			return table, err // a route has the tick beside its answer
		}
		return matches{when: r.Moment.of(in.world), Where: *where, Table: table, offset: *offset}, err
	}
}

// csvOf answers a query in CSV. A Limit of 0 only counts, as it does in the other forms.
func csvOf(d *debugcore.Debugger, q debugcore.Query) (*CSVFile, error) {
	onlyCounts := q.Limit == 0
	q.Limit = max(q.Limit, 1) // WriteCSV takes 0 for no limit
	file := new(CSVFile)
	table, err := d.WriteCSV(file, q)
	if onlyCounts && !table.OfWorld {
		file.dropRows()
	}
	file.Matched = table.Matched
	file.LeftOut = table.LeftOut
	return file, err
}

// matches holds the matches of a search at one tick.
type matches struct {
	when
	Where string `json:"where"`
	debugcore.Table
	offset int
}

func (m matches) String() string {
	m.LeftOut = "" // it is printed as the warning
	if m.OfWorld {
		return fmt.Sprintf("%v: %s is %v", m.when, printable.Clean(m.Where), m.Table)
	}
	text := fmt.Sprintf("%v: %s matched %s", m.when, human.Count(m.Matched), printable.Clean(m.Where))
	if len(m.Rows) == 0 {
		return text
	}
	text += "\n" + m.Table.String()
	if listed := m.offset + len(m.Rows); m.Matched > listed {
		text += fmt.Sprintf("\nand %s more; -limit and -offset list them", human.Count(m.Matched-listed))
	}
	return text
}

// Warning implements [Warner].
func (m matches) Warning() string { return m.LeftOut }
