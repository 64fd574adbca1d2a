// Package series parses the expressions of a series, and evaluates them on one snapshot. A recording
// evaluates them at each of its ticks. The panel evaluates them on a live world that has no recorder.
package series

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/subject"
)

// Expression is a parsed expression, in one of the forms that record.Recording.Series lists.
type Expression struct {
	// Subject is the entity to read the value from, or nil if the expression names no entity.
	Subject *subject.Subject

	text, value, where string
	// statistic is "min", "mean" or "max", or "" for all three.
	statistic string
	// overMany reports that the value is summarized over many entities. Take sets it, because it depends
	// on the world's types.
	overMany bool
}

var statistics = []string{"min", "mean", "max"}

// These match an entity followed by a value: "7.0 Health.Current" and "#42 Health.Current". No search
// expression starts in either way. People also write "#42.Health.Current" and "#42: Health.Current".
var (
	handleAndValue = regexp.MustCompile(`(?s)^(\d+\.\d+)\s+([\pL_].*)`)
	uidAndValue    = regexp.MustCompile(`(?s)^(#[-\d,_]*)[.:\s]*(.*)`)
)

// Parse splits an expression into its parts. The names in it are not checked until Take.
func Parse(text string) (*Expression, error) {
	e := &Expression{text: strings.TrimSpace(text)}
	e.value, e.where = search.CutWhere(e.text)
	if function, argument := search.CutCall(e.value); slices.Contains(statistics, function) {
		e.statistic = function
		e.value = argument
		return e, nil
	}
	for _, form := range [...]*regexp.Regexp{handleAndValue, uidAndValue} {
		parts := form.FindStringSubmatch(e.value)
		if parts == nil {
			continue
		}
		e.value = parts[2]
		if e.value == "" {
			return nil, fmt.Errorf("%.80q names no value; write it as in #42 Health.Current", text)
		}
		var err error
		e.Subject, err = subject.Parse(parts[1])
		return e, err
	}
	return e, nil
}

// Names returns a name for each value that Take appends. Call it only after Take.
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

// Take evaluates the expression and appends its values to row, with a NaN for a missing value. Call it
// inside a pass of the workspace.
func (e *Expression) Take(row []float64, w *loop.Workspace, s *snapshot.Snapshot) ([]float64, error) {
	value, err := w.NumberProgram(e.value)
	if err != nil {
		return row, err
	}
	var filter scan.Filter
	if e.where != "" {
		filter, err = w.Program(e.where)
		if err != nil {
			return row, err
		}
	}
	e.overMany = e.Subject == nil && !value.OfWorld
	switch {
	case value.IsText():
		return row, fmt.Errorf("%s is text; follow a count, as in count(%[1]s == \"…\")", e.value)
	case e.overMany:
		summary, err := search.Summarize(s, w.Driver, "", filter, value)
		return e.appendStatistics(row, &summary), err
	case filter != nil:
		return row, errors.New("where chooses among many entities; to count some, write count(…)")
	}

	// There is a single value, which belongs to the subject or to the world as a whole.
	var hit search.Hit
	if e.Subject != nil {
		var alive bool
		hit, alive, err = e.Subject.Locate(w, s)
		if !alive {
			return append(row, math.NaN()), err
		}
	}
	number, has := value.ValueAt(s, w.Driver, hit)
	if !has {
		number = math.NaN()
	}
	return append(row, number), nil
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
