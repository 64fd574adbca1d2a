package scan

import (
	"iter"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/parallel"
)

// tableCost is the cost of opening a table, which is a few cache misses, expressed in rows scanned.
const tableCost = 1024

// Span is a chunk of a table. In a pass that goes by category, Category says which category the chunk
// is scanned for.
type Span struct {
	ecs.Chunk
	Category int
}

// Blocks yields the start and length of each block of the span.
func (s Span) Blocks() iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for start := s.Start; start < s.End; start += kernel.BlockRows {
			if !yield(start, min(kernel.BlockRows, s.End-start)) {
				return
			}
		}
	}
}

// Plan divides rows into tasks of about equal size, by splitting large tables and bundling small ones.
// The size of a task depends on the CPU, so no result may depend on it. The zero value is an empty plan.
type Plan struct {
	spans  []Span
	starts []int // by task: the index of its first span
	cost   int   // the rows of the whole plan, plus tableCost for each span
	room   int   // how many more rows the last task can take
}

// Reset empties the plan and keeps its memory.
func (p *Plan) Reset() {
	p.spans = p.spans[:0]
	p.starts = p.starts[:0]
	p.cost = 0
	p.room = 0
}

// taskRows is the size of a task: whole blocks of rows that have 16 bytes, as a UID and a position do.
var taskRows = max(1, parallel.ChunkRows(16)/kernel.BlockRows) * kernel.BlockRows

// Add appends every row of a table.
func (p *Plan) Add(category, table, length int) {
	for start := 0; start < length; start += taskRows {
		if p.room <= 0 {
			p.starts = append(p.starts, len(p.spans))
			p.room = taskRows
		}
		rows := min(taskRows, length-start)
		// The span is filled in place. To copy it right after writing its fields would stall the CPU.
		p.spans = append(p.spans, Span{})
		span := &p.spans[len(p.spans)-1]
		span.Table = table
		span.Start = start
		span.End = start + rows
		span.Category = category
		p.room -= rows + tableCost
		p.cost += rows + tableCost
	}
}

// AddTableRun appends every row of a run of tables.
func (p *Plan) AddTableRun(s *snapshot.Snapshot, category int, run *snapshot.TableRun) {
	for table := run.First; table < run.End; table++ {
		p.Add(category, table, s.Tables[table].Len)
	}
}

// Tasks returns the number of tasks.
func (p *Plan) Tasks() int { return len(p.starts) }

// Task returns the spans of a task.
func (p *Plan) Task(task int) []Span {
	if task+1 < len(p.starts) {
		return p.spans[p.starts[task]:p.starts[task+1]]
	}
	return p.spans[p.starts[task]:]
}

// MaxBlocks returns an upper bound on the number of blocks.
func (p *Plan) MaxBlocks() int { return len(p.spans) + p.cost/kernel.BlockRows }

// Workers returns how many workers the plan justifies. Waking each one takes tens of microseconds.
func (p *Plan) Workers(rowsPerWorker int) int { return 1 + p.cost/rowsPerWorker }

// How much work justifies one more worker.
const (
	KernelBytesPerWorker = 2 << 20   // when a kernel only reads them
	KernelRowsPerWorker  = 256 << 10 // when a kernel scans them
	ScalarRowsPerWorker  = 32 << 10  // when Go code looks at each
)
