package export

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/tape"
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
	for _, run := range p.runs {
		err := withFile(run.path, func(file *past.Recording) error { return e.writeRun(file, run) })
		if err != nil {
			return Result{}, err
		}
	}
	if err := e.writer.close(); err != nil {
		return Result{}, outputError{err}
	}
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

	// The state of the current run.
	cursor  *past.Cursor
	runName []byte
	schema  *snapshot.Schema
	sources []*source // one for each of the layout's fields; nil if the run lacks that field

	rows  []int    // the rows of the current block that pass the filter
	piece []vector // the part of the batch that is being written
}

func (e *exporter) writeRun(file *past.Recording, run plannedRun) error {
	e.cursor = file.NewCursor()
	e.runName = []byte(run.name)
	e.result.Runs++
	var written *past.Moment // the last tick of this run that could be read
	for m := range e.request.moments(file.Timeline(), run.number) {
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
	if e.layout.perEntity {
		err = e.addEntities(s, filter)
	} else {
		err = e.addResources(s, filter)
	}
	if err != nil {
		return err
	}
	return e.flush()
}

// findSources resolves the layout's fields against a snapshot, unless its schema is unchanged.
func (e *exporter) findSources(s *snapshot.Snapshot) error {
	if e.schema == s.Schema {
		return nil
	}
	e.schema = s.Schema
	e.sources = make([]*source, len(e.layout.fields))
	for _, found := range selectFields(s, e.request.Fields).sources {
		i, planned := e.layout.byPath[found.path]
		plannedKind := e.layout.fields[i].kind
		wider, ok := found.kind.join(plannedKind)
		fits := ok && wider == plannedKind
		if !planned || !fits {
			return errors.New("the file was replaced during the export")
		}
		e.sources[i] = &found
	}
	return nil
}

// addEntities adds a row for each entity that passes the filter and has any of the exported components.
func (e *exporter) addEntities(s *snapshot.Snapshot, filter *search.Program) error {
	block := e.cursor.Driver.Block(0, s)
	for table := range s.Tables {
		hasAnyField := slices.ContainsFunc(e.sources, func(from *source) bool {
			return from != nil && !from.field.Component.Resource && from.field.Component.In(&s.Tables[table].Mask)
		})
		if !hasAnyField {
			continue
		}
		span := scan.Span{Chunk: ecs.Chunk{Table: table, End: s.Tables[table].Len}}
		for start, n := range span.Blocks() {
			block.MoveTo(span, start, n)
			block.Rows.Fill(n)
			if filter != nil {
				filter.Narrow(block)
			}
			if err := e.addBlock(block); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *exporter) addBlock(block *scan.Block) error {
	e.rows = slices.AppendSeq(e.rows[:0], block.Rows.All())
	if len(e.rows) == 0 {
		return nil
	}
	if e.batch.rows+len(e.rows) > kernel.BlockRows {
		if err := e.flush(); err != nil {
			return err
		}
	}
	e.batch.addIdentity(block, e.rows)
	if e.layout.hasPooled {
		e.batch.addPooled(block, e.rows)
	}
	e.addRows(block.Snapshot, block.Table, block.Column)
	return nil
}

// addResources adds the tick's single row, unless there is a filter and it matches nothing.
func (e *exporter) addResources(s *snapshot.Snapshot, filter *search.Program) error {
	if filter != nil {
		workspace := e.cursor.Workspace
		matched, _, err := workspace.Finder.Find(s, workspace.Driver, filter, 0)
		if err != nil {
			return err
		}
		if matched == 0 {
			return nil
		}
	}
	e.rows = append(e.rows[:0], 0)
	e.addRows(s, 0, s.Resource)
	return nil
}

// addRows fills in the run, the tick and the fields for e.rows, and completes those rows of the batch.
func (e *exporter) addRows(s *snapshot.Snapshot, table int, columnOf func(*snapshot.Component) ecs.Column) {
	b := e.batch
	n := len(e.rows)
	fill(b.next(runColumn, n, true).text, e.runName)
	fill(b.next(tickColumn, n, true).bits, uint64(e.cursor.Head.Tick))
	for i, from := range e.sources {
		at := e.layout.keys + i
		if from == nil {
			b.next(at, n, false) // marks the rows as null
			continue
		}
		truncated := b.addField(at, from, s, table, columnOf(from.field.Component), e.rows)
		e.result.Truncated += int64(truncated)
	}
	b.rows += n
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
