package export

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/internal/engine/types"
	"github.com/massdebug/massdebug/parallel"
)

const (
	// pieceBytes bounds the text that a writer gets in one call. The last row may exceed it.
	pieceBytes = 4 << 20
	// cellsPerWorker is how many values it takes to make waking another worker worthwhile.
	cellsPerWorker = 4096
)

// Format is a kind of file.
type Format uint8

// The formats.
const (
	Parquet Format = iota
	CSV
)

// writer encodes rows. It must not use the vectors after write returns.
type writer interface {
	write(vectors []vector, pool *parallel.Pool, workers int) error
	close() error
}

// outputError marks an error from a writer, as opposed to one from reading a recording.
type outputError struct{ error }

func (e outputError) Unwrap() error { return e.error }

// IsOutput reports whether an error of [Plan.Write] came from writing.
func IsOutput(err error) bool { return errors.As(err, new(outputError)) }

// Result is what was written.
type Result struct {
	Runs, Ticks, Columns int
	Rows                 int64
	// Truncated counts the printed values that were cut short.
	Truncated int64
	// FarTimes counts the times that are null because no timestamp holds them.
	FarTimes int64
	// LeftOut says what the search and the expressions passed over.
	LeftOut string
}

// Write writes the table, and calls progress before each tick.
func (p *Plan) Write(
	ctx context.Context, out io.Writer, format Format, progress func(done, total int),
) (Result, error) {
	e := &exporter{Plan: p, ctx: ctx, progress: progress, batch: newBatch(p.layout.columns)}
	e.result.Columns = len(p.layout.columns)
	if format == CSV {
		e.writer = newCSVWriter(out, p.layout.columns)
	} else {
		e.writer = newParquetWriter(out, p.layout.columns, p.layout.keys)
	}
	for rest := p.runs; len(rest) > 0; {
		inFile := 1
		for inFile < len(rest) && rest[inFile].path == rest[0].path {
			inFile++
		}
		err := withFile(rest[0].path, func(file *past.Recording) error { return e.writeFile(file, rest[:inFile]) })
		if err != nil {
			return Result{}, err
		}
		rest = rest[inFile:]
	}
	if err := e.writer.close(); err != nil {
		return Result{}, outputError{err}
	}
	e.result.Truncated = e.batch.truncated
	e.result.FarTimes = e.batch.farTimes
	e.result.LeftOut = e.omitted.String()
	return e.result, nil
}

// exporter holds the state of one call of Write.
type exporter struct {
	*Plan
	ctx      context.Context
	progress func(done, total int)
	writer   writer
	batch    *batch
	result   Result
	omitted  omit.List

	// The state of the current run.
	run       plannedRun
	cursor    *past.Cursor
	runName   []byte
	labels    [][]byte // one for each of the layout's labels; nil if the file lacks that label
	schema    *snapshot.Schema
	selection *selection
	sources   []*source // one for each of the layout's fields; nil if the run lacks that field

	computed []computed
	// rows has the row in the current block of each entity that is to be added, once for each of its elements.
	rows     []int
	elements *elementRows // nil unless the selection has a nest
	piece    []vector     // the part of the batch that is being written
}

// writeFile writes the runs of one file.
func (e *exporter) writeFile(file *past.Recording, runs []plannedRun) error {
	timeline := file.Timeline()
	for _, run := range runs {
		e.cursor = file.NewCursor() // what an expression learns of an interface holds for one run
		if err := e.writeRun(timeline, run); err != nil {
			return err
		}
	}
	return nil
}

func (e *exporter) writeRun(timeline past.Timeline, run plannedRun) error {
	e.run = run
	e.runName = []byte(run.name)
	e.labels = make([][]byte, len(e.layout.labels))
	for i, name := range e.layout.labels {
		if value, has := run.labels[name]; has {
			e.labels[i] = []byte(value)
		}
	}
	e.schema = nil
	e.result.Runs++
	e.request.learnTypes(e.ctx, e.cursor, e.request.moments(timeline, run.number))
	var written *past.Moment // the last tick of this run that could be read
	for m := range e.request.moments(timeline, run.number) {
		if m.Seq > run.lastMoment {
			break
		}
		e.progress(e.result.Ticks, e.ticks)
		e.result.Ticks++
		err := e.cursor.Read(m, e.writeTick)
		if errors.Is(err, tape.ErrDamaged) && written != nil {
			return fmt.Errorf("%w; -to %d leaves that out", err, written.Tick)
		}
		if err != nil {
			return err
		}
		written = &m
	}
	return nil
}

func (e *exporter) writeTick(s *snapshot.Snapshot) error {
	filter, filterErr := e.request.filter(e.cursor)
	err := errors.Join(filterErr, e.ctx.Err(), e.findSources(s))
	if err != nil {
		return err
	}
	if e.request.Each != "" && e.selection.nest == nil {
		return nil // the run lacks the list
	}
	if err := e.preparePrograms(); err != nil {
		return err
	}
	if e.layout.perEntity {
		err = e.addEntities(s, filter)
	} else {
		err = e.addResources(s, filter)
	}
	if err != nil {
		return err
	}
	e.noteOmissions(filter)
	if nest := e.selection.nest; nest != nil {
		e.noteOmissions(nest.start)
	}
	for _, c := range e.computed {
		e.noteOmissions(c.program)
	}
	return e.flush()
}

// findSources resolves the layout's fields against a snapshot, unless its schema is unchanged.
func (e *exporter) findSources(s *snapshot.Snapshot) error {
	if e.schema == s.Schema {
		return nil
	}
	e.schema = s.Schema
	e.selection = selectFields(e.cursor, s, &e.request)
	e.sources = make([]*source, len(e.layout.fields))
	e.computed = nil
	e.elements = nil
	if nest := e.selection.nest; nest != nil {
		e.elements = newElementRows(len(nest.levels))
	}
	for i, err := range e.selection.errs {
		if err != nil && e.run.missing[i] == nil {
			return err
		}
	}
	for _, found := range e.selection.sources {
		i, planned := e.layout.byPath[found.path]
		plannedKind := e.layout.fields[i].kind
		wider, ok := found.kind.join(plannedKind)
		fits := ok && wider == plannedKind
		if !planned || !fits {
			return errors.New("the file was replaced during the export")
		}
		e.sources[i] = &found
	}
	e.groupComputed()
	return nil
}

// groupComputed lists the columns of each expression.
func (e *exporter) groupComputed() {
	byExpression := map[string]int{}
	for i, from := range e.sources {
		if from == nil || from.origin != fromExpression {
			continue
		}
		at, known := byExpression[from.expression]
		if !known {
			at = len(e.computed)
			byExpression[from.expression] = at
			e.computed = append(e.computed, computed{})
		}
		e.computed[at].columns = append(e.computed[at].columns, computedColumn{source: from, at: e.layout.keys + i})
	}
}

func (e *exporter) preparePrograms() error {
	for i := range e.computed {
		c := &e.computed[i]
		from := c.columns[0].source
		var err error
		c.program, err = e.prepare(from.expression, from.field.Component.Type)
		if err != nil {
			return err
		}
	}
	var err error
	if nest := e.selection.nest; nest != nil {
		nest.start, err = e.prepare(nest.startText, nest.levels[0].list.Component.Type)
	}
	return err
}

// prepare returns an expression's program for the current tick. Its values must still have the planned type.
func (e *exporter) prepare(expression string, planned *types.Type) (*search.Program, error) {
	program, err := e.cursor.ColumnProgram(expression)
	if err != nil {
		return nil, publicError(err)
	}
	if program.Type() != planned {
		return nil, fmt.Errorf("%.80q becomes a %s in tick %d; choose one type of the interface, as in Task.(T)",
			expression, program.Type(), e.cursor.Head.Tick)
	}
	return program, nil
}

// noteOmissions takes a program that may be nil. It leaves out the lack of a previous tick, which every run starts with.
func (e *exporter) noteOmissions(program *search.Program) {
	if program == nil {
		return
	}
	for _, omission := range program.Omissions() {
		if omission.Kind != omit.NoPrevious {
			e.omitted.Add(omission)
		}
	}
}

// flush hands the batch to the writer, piece by piece, and empties it.
func (e *exporter) flush() error {
	b := e.batch
	pool := e.cursor.Head.Pool()
	for start := 0; start < b.rows; {
		end := b.endOfPiece(start, pieceBytes)
		e.piece = e.piece[:0]
		for i := range b.vectors {
			e.piece = append(e.piece, b.vectors[i].slice(start, end))
		}
		cells := (end - start) * len(e.piece)
		workers := min(1+cells/cellsPerWorker, pool.Workers())
		if err := e.writer.write(e.piece, pool, workers); err != nil {
			return outputError{err}
		}
		start = end
	}
	e.result.Rows += int64(b.rows)
	b.reset()
	return e.ctx.Err()
}
