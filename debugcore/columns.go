package debugcore

// This file chooses the columns of a query, for Select and WriteCSV alike.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// columnChoice has the names of a query's columns.
type columnChoice struct {
	// searched come first. They are all of the search's fields and then all of its derived values, or else none.
	searched []string
	// others are paths or expressions, as the user wrote them.
	others []string
}

func (q *Query) chooseColumns(where *search.Program) columnChoice {
	if len(q.Columns) > 0 && !where.OfWorld {
		return columnChoice{others: q.Columns}
	}
	var choice columnChoice
	for _, f := range where.Fields {
		choice.searched = append(choice.searched, f.String())
	}
	choice.searched = append(choice.searched, where.DerivedNames()...)
	isSortColumn := func(name string) bool { return strings.EqualFold(name, q.SortBy) }
	if q.SortBy != "" && !where.OfWorld && !slices.ContainsFunc(choice.searched, isSortColumn) {
		choice.others = []string{q.SortBy}
	}
	return choice
}

// column is either a field or an expression.
type column struct {
	name       string
	field      *snapshot.Field
	expression *search.Program
}

// resolveColumn returns the column for a field's path or, if text is not a path, for an expression.
func (d *Debugger) resolveColumn(s *snapshot.Snapshot, text string) (column, error) {
	name := strings.TrimSpace(text)
	if f, isField := search.PlainField(s.Schema, name); isField {
		return column{name: f.String(), field: &f}, nil
	}
	program, err := d.workspace.ColumnProgram(name)
	if err != nil {
		return column{}, columnError(text, err)
	}
	return column{name: name, expression: program}, nil
}

func columnError(text string, err error) error {
	return fmt.Errorf("column %.80q: %w", text, exportError(err))
}
