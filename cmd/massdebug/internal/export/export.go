// Package export writes recordings as one table, with a row for each entity at each tick, or for each
// element of one of its lists.
//
//	files ──▶ Plan: runs and columns ──▶ for each tick, for each block of rows:
//	                                     filter ──▶ batch ──▶ Parquet or CSV
//
// It has one file open at a time, and holds one tick and one batch of rows.
package export

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/engine/mdrec"
	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// Request says what to export.
type Request struct {
	Files []string
	// Run selects one run of each file. 0 selects all runs.
	Run int
	// Fields has components, resources, fields and expressions. If it and Each are empty, all components are exported.
	Fields []string
	// Each, if set, is the path of a list, a grid or a map, whose elements each get a row.
	Each string
	// Where is a search, or empty for every entity.
	Where string
	// The exported ticks are the multiples of Every between From and To, inclusive. Every must be positive.
	From, To, Every int64
}

// names returns Fields, and then Each if there is one.
func (r *Request) names() []string {
	if r.Each == "" {
		return r.Fields
	}
	return append(slices.Clip(r.Fields), r.Each)
}

// moments yields the state of each tick of a run that the request wants.
func (r *Request) moments(timeline past.Timeline, run int) iter.Seq[past.Moment] {
	return func(yield func(past.Moment) bool) {
		for m := range timeline.Between(r.From, r.To).Ticks().RecordedIn(run) {
			if m.Tick%r.Every == 0 && !yield(m) {
				return
			}
		}
	}
}

// filter compiles the request's search for the cursor's current pass. It returns nil if there is none.
func (r *Request) filter(c *past.Cursor) (*search.Program, error) {
	if strings.TrimSpace(r.Where) == "" {
		return nil, nil
	}
	program, err := c.Program(r.Where)
	return program, publicError(err)
}

func publicError(err error) error {
	return search.Export(err, func(fault *search.Error) error { return (*debugcore.SearchError)(fault) })
}

// FieldError is a mistake in the requested fields.
type FieldError struct{ error }

// Plan is a request that has been checked against its files.
type Plan struct {
	// Warnings says what the table will lack.
	Warnings []string

	request Request
	layout  layout
	runs    []plannedRun
	// ticks is the number of ticks to export, over all runs.
	ticks int
}

type plannedRun struct {
	path, name string
	number     int
	labels     map[string]string
	// missing has the errors of the request's names in this run; see [selection].
	missing []error
	// lastMoment is the last one to export. It is fixed during planning, because the file may grow afterwards.
	lastMoment int64
}

// NewPlan finds the ticks and the columns. It reads entities only for an expression that reads an interface.
func NewPlan(ctx context.Context, request Request) (*Plan, error) {
	p := &Plan{request: request}
	var spans []string // each run's range of ticks, for the error if no tick is selected
	for i, name := range runNames(request.Files) {
		path := request.Files[i]
		err := withFile(path, func(file *past.Recording) error {
			timeline := file.Timeline()
			if damage := timeline.Damage(); damage != nil {
				last, _ := timeline.Last()
				p.warn("%q ends early, at tick %d: %s", path, last.Tick, damage)
			}
			if err := timeline.CheckRun(request.Run); err != nil && request.Run != 0 {
				return err
			}
			p.warnOfGaps(path, timeline)
			runs := timeline.Summaries()
			labels := file.Player.Tape.Definitions().World.Labels
			for _, run := range runs {
				if request.Run != 0 && request.Run != run.Run {
					continue
				}
				planned := plannedRun{path: path, name: name, number: run.Run, labels: labels}
				if len(runs) > 1 {
					planned.name = fmt.Sprint(name, "#", run.Run)
				}
				spans = append(spans, fmt.Sprintf("%s has ticks %d to %d", planned.name, run.First, run.Last))
				if err := p.addRun(ctx, file.NewCursor(), timeline, planned); err != nil {
					return err
				}
			}
			return ctx.Err()
		})
		if err != nil {
			return nil, err
		}
	}
	if p.ticks == 0 {
		examples := strings.Join(spans[:min(len(spans), 3)], ", ")
		return nil, fmt.Errorf("the chosen ticks are %w: %s", past.ErrNoTick, examples)
	}
	return p, p.finishLayout()
}

// addRun adds a run and its fields to the plan, unless the run has none of the requested ticks.
func (p *Plan) addRun(ctx context.Context, c *past.Cursor, timeline past.Timeline, run plannedRun) error {
	var first past.Moment
	ticks := 0
	for m := range p.request.moments(timeline, run.number) {
		if ticks == 0 {
			first = m
		}
		run.lastMoment = m.Seq
		ticks++
	}
	if ticks == 0 {
		p.warn("%s has none of the chosen ticks", run.name)
		return nil
	}
	p.ticks += ticks
	p.request.learnTypes(ctx, c, p.request.moments(timeline, run.number))
	return c.Read(first, func(s *snapshot.Snapshot) error {
		if _, err := p.request.filter(c); err != nil {
			return err
		}
		sel := selectFields(c, s, &p.request)
		if err := errors.Join(sel.errs...); errors.Is(err, tape.ErrDamaged) { // met by a count, for example
			return err
		}
		run.missing = sel.errs
		p.runs = append(p.runs, run)
		return p.layout.add(run.name, sel)
	})
}

// warnOfGaps says which of the requested ticks of a file the recorder skipped, or may have got wrong.
func (p *Plan) warnOfGaps(path string, timeline past.Timeline) {
	if run, found := timeline.Run(p.request.Run); found {
		timeline = run
	}
	for _, omission := range timeline.Between(p.request.From, p.request.To).Omissions() {
		if omission.Kind == omit.Skipped {
			p.warn("%q: %s", path, omission.Text)
		}
	}
}

func (p *Plan) warn(format string, args ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
}

// withFile calls use on an open recording. It adds the path to use's error, unless that came from
// writing the output.
func withFile(path string, use func(*past.Recording) error) error {
	reader, err := mdrec.Open(path)
	if err != nil {
		return err
	}
	file := past.Stored(reader)
	defer file.Close()
	err = use(file)
	if err != nil && !IsOutput(err) {
		return fmt.Errorf("%q: %w", path, err)
	}
	return err
}

// runNames names each file's run after the file. If two names would be equal, all names include their
// directories.
func runNames(paths []string) []string {
	for _, name := range []func(string) string{filepath.Base, filepath.Clean} {
		names := make([]string, len(paths))
		for i, path := range paths {
			names[i] = filepath.ToSlash(strings.TrimSuffix(name(path), ".mdrec"))
		}
		distinct := slices.Compact(slices.Sorted(slices.Values(names)))
		if len(distinct) == len(names) {
			return names
		}
	}
	return paths
}
