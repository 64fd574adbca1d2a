package export

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/parallel"
	"github.com/massdebug/massdebug/record"
)

const (
	// pieceBytes bounds the text that a writer gets at once, but for that of one row.
	pieceBytes = 4 << 20
	// cellsPerWorker is how many values pay for waking one more worker.
	cellsPerWorker = 4096
)

// Format is a kind of file.
type Format uint8

// The formats.
const (
	Parquet Format = iota
	CSV
)

// writer encodes rows. It keeps nothing of the vectors.
type writer interface {
	write(vectors []vector, pool *parallel.Pool, workers int) error
	close() error
}

// outputError is a writer's, and so not about the recording that was being read.
type outputError struct{ error }

func (e outputError) Unwrap() error { return e.error }

// IsOutput reports whether an error of [Plan.Write] came from writing.
func IsOutput(err error) bool { return errors.As(err, new(outputError)) }

// Result is what was written.
type Result struct {
	Runs, Ticks, Columns int
	Rows                 int64
	// Cut counts the printed values that are not whole.
	Cut int64
}

// Write writes the table, and calls progress before each tick.
func (p *Plan) Write(ctx context.Context, out io.Writer, format Format, progress func(done, total int)) (Result, error) {
	e := &exporter{Plan: p, ctx: ctx, progress: progress, batch: newBatch(p.layout.columns)}
	if e.result.Columns = len(p.layout.columns); format == CSV {
		e.writer = newCSVWriter(out, p.layout.columns)
	} else {
		e.writer = newParquetWriter(out, p.layout.columns, p.layout.keys)
	}
	for _, run := range p.runs {
		if err := withFile(run.path, func(file *record.Recording) error { return e.writeRun(file, run) }); err != nil {
			return Result{}, err
		}
	}
	if err := e.writer.close(); err != nil {
		return Result{}, outputError{err}
	}
	return e.result, nil
}

// exporter is one call of Write.
type exporter struct {
	*Plan
	ctx      context.Context
	progress func(done, total int)
	writer   writer
	batch    *batch
	result   Result

	// Of the run in progress. Its sources go with the layout's fields, and are nil where it lacks one.
	cursor  cursor
	run     []byte
	schema  *snapshot.Schema
	sources []*source

	rows  []int
	piece []vector
}

func (e *exporter) writeRun(file *record.Recording, run plannedRun) (err error) {
	if e.cursor, err = run.cursor(file); err != nil {
		return err
	}
	e.run = []byte(run.name)
	e.result.Runs++
	return e.cursor.eachTick(run, &e.request, func(tick int64) error {
		e.progress(e.result.Ticks, e.ticks)
		e.result.Ticks++
		err := e.cursor.reader.Read(loop.Search, e.writeTick)
		if errors.Is(err, tape.ErrDamaged) {
			return fmt.Errorf("tick %d: %w", tick, err)
		}
		return err
	})
}

func (e *exporter) writeTick(s *snapshot.Snapshot) error {
	filter, err := e.cursor.filter(e.request.Where)
	if err = errors.Join(err, e.ctx.Err(), e.findSources(s)); err != nil {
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

func (e *exporter) findSources(s *snapshot.Snapshot) error {
	if e.schema == s.Schema {
		return nil
	}
	e.schema, e.sources = s.Schema, make([]*source, len(e.layout.fields))
	for _, found := range choose(s, e.request.Fields).sources {
		i, planned := e.layout.byPath[found.path]
		if wider, ok := found.kind.join(e.layout.fields[i].kind); !planned || !ok || wider != e.layout.fields[i].kind {
			return errors.New("the file was replaced during the export")
		}
		e.sources[i] = &found
	}
	return nil
}

func (e *exporter) addEntities(s *snapshot.Snapshot, filter *search.Program) error {
	block := e.cursor.reader.Driver.Block(0, s)
	for table := range s.Tables {
		hasOne := slices.ContainsFunc(e.sources, func(from *source) bool {
			return from != nil && !from.field.Component.Resource && from.field.Component.In(&s.Tables[table].Mask)
		})
		if !hasOne {
			continue
		}
		span := scan.Span{Chunk: ecs.Chunk{Table: table, End: s.Tables[table].Len}}
		for start, n := range span.Blocks() {
			block.MoveTo(span, start, n)
			if block.Rows.Fill(n); filter != nil {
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
	if e.rows = slices.AppendSeq(e.rows[:0], block.Rows.All()); len(e.rows) == 0 {
		return nil
	}
	if e.batch.rows+len(e.rows) > kernel.BlockRows {
		if err := e.flush(); err != nil {
			return err
		}
	}
	if e.batch.addIdentity(block, e.rows); e.layout.pools {
		e.batch.addPooled(block, e.rows)
	}
	e.addRows(block.Snapshot, block.Table, block.Column)
	return nil
}

// addResources adds the tick's one row, if the search matches anything.
func (e *exporter) addResources(s *snapshot.Snapshot, filter *search.Program) error {
	if reader := e.cursor.reader; filter != nil {
		if matched, _, err := reader.Finder.Find(s, reader.Driver, filter, 0); err != nil || matched == 0 {
			return err
		}
	}
	e.rows = append(e.rows[:0], 0)
	e.addRows(s, 0, s.Resource)
	return nil
}

func (e *exporter) addRows(s *snapshot.Snapshot, table int, columnOf func(*snapshot.Component) ecs.Column) {
	b, n := e.batch, len(e.rows)
	fill(b.next(runColumn, n, true).text, e.run)
	fill(b.next(tickColumn, n, true).bits, uint64(e.cursor.Moment.Tick))
	for i, from := range e.sources {
		if at := e.layout.keys + i; from == nil {
			b.next(at, n, false)
		} else {
			e.result.Cut += int64(b.addField(at, from, s, table, columnOf(from.field.Component), e.rows))
		}
	}
	b.rows += n
}

func (e *exporter) flush() error {
	b, pool := e.batch, e.cursor.Pool()
	for from, to := 0, 0; from < b.rows; from = to {
		to, e.piece = b.endOfPiece(from, pieceBytes), e.piece[:0]
		for i := range b.vectors {
			e.piece = append(e.piece, b.vectors[i].slice(from, to))
		}
		if err := e.writer.write(e.piece, pool, min(1+(to-from)*len(e.piece)/cellsPerWorker, pool.Workers())); err != nil {
			return outputError{err}
		}
	}
	e.result.Rows += int64(b.rows)
	b.reset()
	return e.ctx.Err()
}
