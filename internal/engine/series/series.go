// Package series parses the expressions of a series, and evaluates them on one snapshot. A recording
// evaluates them at each of its ticks, and a debugger on the world as it is now.
package series

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// Expression is a parsed expression, in one of the forms that record.Recording.Series lists.
type Expression struct {
	// Entity names the entities to read the value from. It is nil if the expression names none.
	Entity *past.EntityRef
	// Omitted has what the evaluations so far have passed over.
	Omitted omit.List

	text, value, where string
	// statistic is "min", "mean" or "max", or "" for all three.
	statistic string
	// overMany reports that the value is summarized over many entities. Evaluate sets it, because it depends
	// on the world's types.
	overMany bool
}

var statistics = []string{"min", "mean", "max"}

// Parse splits an expression into its parts. The names in it are not checked until it is evaluated.
func Parse(text string) (*Expression, error) {
	e := &Expression{text: strings.TrimSpace(text)}
	e.value, e.where = search.CutWhere(e.text)
	if function, argument := search.CutCall(e.value); slices.Contains(statistics, function) {
		e.statistic = function
		e.value = argument
		return e, nil
	}
	ref, rest, hasRef := past.CutRef(e.value)
	// People also write "#42.Health.Current" and "#42: Health.Current".
	value := strings.TrimLeft(rest, ".: \t\n")
	first, _ := utf8.DecodeRuneInString(value)
	switch {
	case strings.HasPrefix(e.value, "#") && !hasRef:
		_, err := past.ParseRef(e.value)
		return nil, err
	case strings.HasPrefix(e.value, "#") && value == "":
		return nil, fmt.Errorf("%.80q names no value; write it as in #42 Health.Current", text)
	case strings.HasPrefix(e.value, "#"):
	case hasRef && ref.HasHandle && value != rest && (unicode.IsLetter(first) || first == '_'):
	default:
		return e, nil // it may start with a number, as "7.0 * Health.Current" does
	}
	e.Entity = &ref
	e.value = value
	return e, nil
}

// Names returns a name for each value that Evaluate appends. Call it only after Evaluate.
func (e *Expression) Names() []string {
	if !e.overMany || e.statistic != "" {
		return []string{e.text}
	}
	var names []string
	for _, statistic := range statistics {
		names = append(names, statistic+" "+e.text)
	}
	return names
}

// NamesFor returns a name for the value of each of the entities that the expression names. If there are
// several, each name is an expression for that one entity.
func (e *Expression) NamesFor(entities []past.EntityRef) []string {
	if len(entities) <= 1 {
		return []string{e.text}
	}
	var names []string
	for _, entity := range entities {
		names = append(names, entity.String()+" "+e.value)
	}
	return names
}

// Evaluate appends the values of an expression that names no entity to row, with a NaN for a missing value.
// Call it inside a pass of the workspace.
func (e *Expression) Evaluate(row []float64, w *loop.Workspace, s *snapshot.Snapshot) ([]float64, error) {
	value, err := e.program(w)
	if err != nil {
		return row, err
	}
	defer e.noteOmissions(value)
	e.overMany = !value.OfWorld
	if value.OfWorld {
		return append(row, valueAt(w, s, value, &search.Hit{})), e.refuseWhere()
	}
	var filter scan.Filter
	if e.where != "" {
		condition, err := w.Program(e.where)
		if err != nil {
			return row, err
		}
		defer e.noteOmissions(condition)
		filter = condition
	}
	summary, err := search.Summarize(s, w.Driver, "", filter, value)
	return e.appendStatistics(row, &summary), err
}

// EvaluateFor is Evaluate for an expression that names entities. It appends a value for each hit, of which a
// nil one stands for an entity that is not alive.
func (e *Expression) EvaluateFor(
	row []float64, w *loop.Workspace, s *snapshot.Snapshot, hits []*search.Hit,
) ([]float64, error) {
	value, err := e.program(w)
	if err != nil {
		return row, err
	}
	for _, hit := range hits {
		row = append(row, valueAt(w, s, value, hit))
	}
	e.noteOmissions(value)
	return row, e.refuseWhere()
}

func (e *Expression) program(w *loop.Workspace) (*search.Program, error) {
	value, err := w.NumberProgram(e.value)
	if err == nil && value.IsText() {
		return nil, fmt.Errorf("%s is text; follow a count, as in count(%[1]s == \"…\")", e.value)
	}
	return value, err
}

func (e *Expression) refuseWhere() error {
	if e.where != "" {
		return errors.New("where chooses among many entities; to count some, write count(…)")
	}
	return nil
}

// noteOmissions leaves out the lack of a previous tick, which shows as a missing value.
func (e *Expression) noteOmissions(program *search.Program) {
	for _, omission := range program.Omissions() {
		if omission.Kind != omit.NoPrevious {
			e.Omitted.Add(omission)
		}
	}
}

func valueAt(w *loop.Workspace, s *snapshot.Snapshot, value *search.Program, hit *search.Hit) float64 {
	if hit != nil {
		if number, has := value.ValueAt(s, w.Driver, *hit); has {
			return number
		}
	}
	return math.NaN()
}

func (e *Expression) appendStatistics(row []float64, summary *search.Summary) []float64 {
	for i, value := range [...]float64{summary.Min, summary.Mean, summary.Max} {
		if summary.Count == summary.NonFinite {
			value = math.NaN()
		}
		if e.statistic == "" || e.statistic == statistics[i] {
			row = append(row, value)
		}
	}
	return row
}
