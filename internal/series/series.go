// Package series reads the expressions of a series, and takes their values from one snapshot. A
// recording does that for each of its ticks, and the panel for a live world that has no recorder.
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

// Expression is one of the forms that record.Recording.Series lists.
type Expression struct {
	// Subject is the entity whose value it is, or nil.
	Subject *subject.Subject

	text, value, where string
	// statistic is the one of the statistics that is wanted, or "" for all.
	statistic string
	// overMany says that the value is one of many entities. Only Take can tell.
	overMany bool
}

var statistics = []string{"min", "mean", "max"}

// No search starts as either of these does. People also write #42.Health.Current, or #42: Health.Current.
var (
	handleAndValue = regexp.MustCompile(`(?s)^(\d+\.\d+)\s+([\pL_].*)`)
	uidAndValue    = regexp.MustCompile(`(?s)^(#[-\d,_]*)[.:\s]*(.*)`)
)

// Parse takes an expression apart. Its names are checked by Take.
func Parse(text string) (e *Expression, err error) {
	e = &Expression{text: strings.TrimSpace(text)}
	e.value, e.where = search.CutWhere(e.text)
	if function, argument := search.CutCall(e.value); slices.Contains(statistics, function) {
		e.statistic, e.value = function, argument
		return e, nil
	}
	for _, form := range [...]*regexp.Regexp{handleAndValue, uidAndValue} {
		if parts := form.FindStringSubmatch(e.value); parts != nil {
			if e.value = parts[2]; e.value == "" {
				return nil, fmt.Errorf("%.80q names no value; write it as in #42 Health.Current", text)
			}
			e.Subject, err = subject.Parse(parts[1])
			return e, err
		}
	}
	return e, nil
}

// Names returns a name for each value that Take has given.
func (e *Expression) Names() (names []string) {
	if !e.overMany || e.statistic != "" {
		return []string{e.text}
	}
	for _, statistic := range statistics {
		names = append(names, statistic+" "+e.text)
	}
	return names
}

// Take appends the values in a reader's pass, with a NaN where there is none.
func (e *Expression) Take(row []float64, r *loop.Workspace, s *snapshot.Snapshot) ([]float64, error) {
	value, err := r.Value(e.value)
	var filter scan.Filter
	if err == nil && e.where != "" {
		filter, err = r.Program(e.where)
	}
	if err != nil {
		return row, err
	}
	switch e.overMany = e.Subject == nil && !value.OfWorld; {
	case value.IsText():
		return row, fmt.Errorf("%s is text; follow a count, as in count(%[1]s == \"…\")", e.value)
	case e.overMany:
		summary, err := search.Summarize(s, r.Driver, "", filter, value)
		return e.appendStatistics(row, &summary), err
	case filter != nil:
		return row, errors.New("where chooses among many entities; to count some, write count(…)")
	}
	hit, alive := search.Hit{}, true
	if e.Subject != nil {
		hit, alive, err = e.Subject.Locate(r, s)
	}
	if alive {
		if number, has := value.ValueAt(s, r.Driver, hit); has {
			return append(row, number), nil
		}
	}
	return append(row, math.NaN()), err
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
