// Package export writes recordings as one table, with a row for each entity at each tick.
//
//	files ──▶ Plan: runs and columns ──▶ for each tick, for each block of rows:
//	                                     filter ──▶ batch ──▶ Parquet or CSV
//
// It has one file open at a time, and holds one tick and one batch of rows.
package export

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/record"
)

// Request says what to export.
type Request struct {
	Files []string
	// Run is that of each file, or 0 for all.
	Run int
	// Fields names components, resources and fields. If it is empty, all components are meant.
	Fields []string
	// Where is a search, or empty for every entity.
	Where string
	// The ticks are the multiples of Every, which is positive, from From to To.
	From, To, Every int64
}

func (r *Request) wants(tick int64) bool { return r.From <= tick && tick <= r.To && tick%r.Every == 0 }

// FieldError is a fault in the fields that were asked for.
type FieldError struct{ error }

// Plan is a request that has been checked against its files.
type Plan struct {
	// Warnings says what the table will lack.
	Warnings []string

	request Request
	layout  layout
	runs    []plannedRun
	// ticks counts those of all runs.
	ticks int
}

type plannedRun struct {
	path, name string
	number     int
	// The run's ticks end at the moments from first to last. They are noted, since the file may grow.
	first, last, lastTick int64
}

// NewPlan finds the ticks and the columns. It reads no entity.
func NewPlan(ctx context.Context, request Request) (*Plan, error) {
	p := &Plan{request: request}
	var spans []string
	for i, name := range runNames(request.Files) {
		path := request.Files[i]
		err := withFile(path, func(file *record.Recording) error {
			info := file.Info()
			if _, last := file.Ticks(); info.Damage != "" {
				p.warn("%q ends early, at tick %d: %s", path, last, info.Damage)
			}
			if _, err := file.Run(request.Run); err != nil && request.Run != 0 {
				return err
			}
			for _, run := range info.Runs {
				if request.Run != 0 && request.Run != run.Run {
					continue
				}
				planned := plannedRun{path: path, name: name, number: run.Run}
				if len(info.Runs) > 1 {
					planned.name = fmt.Sprint(name, "#", run.Run)
				}
				spans = append(spans, fmt.Sprintf("%s has ticks %d to %d", planned.name, run.First, run.Last))
				if err := p.addRun(file, planned); err != nil {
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
		return nil, fmt.Errorf("the chosen ticks are %w: %s", record.ErrNoTick, strings.Join(spans[:min(len(spans), 3)], ", "))
	}
	return p, p.finishLayout()
}

func (p *Plan) addRun(file *record.Recording, run plannedRun) error {
	c, err := run.locate(file)
	if err != nil {
		return err
	}
	ticks := 0
	if err := c.eachTick(run, &p.request, func(int64) error { ticks++; return nil }); err != nil {
		return err
	}
	if ticks == 0 {
		p.warn("%s has none of the chosen ticks", run.name)
		return nil
	}
	p.runs, p.ticks = append(p.runs, run), p.ticks+ticks
	if err := c.GoTo(run.first); err != nil {
		return err
	}
	return c.reader.Read(loop.Search, func(s *snapshot.Snapshot) error {
		if _, err := c.filter(p.request.Where); err != nil {
			return err
		}
		return p.layout.add(run.name, choose(s, p.request.Fields))
	})
}

func (p *Plan) warn(format string, args ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
}

func withFile(path string, use func(*record.Recording) error) error {
	file, err := record.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if err = use(file); err != nil && !IsOutput(err) {
		return fmt.Errorf("%q: %w", path, err)
	}
	return err
}

// runNames names each file's run after it. If two would be the same, all keep their directories.
func runNames(paths []string) []string {
	for _, name := range []func(string) string{filepath.Base, filepath.Clean} {
		names := make([]string, len(paths))
		for i, path := range paths {
			names[i] = filepath.ToSlash(strings.TrimSuffix(name(path), ".mdrec"))
		}
		if len(slices.Compact(slices.Sorted(slices.Values(names)))) == len(names) {
			return names
		}
	}
	return paths
}
