package scan

import (
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// In a world of small tables, a pass would wait for memory far longer than it works. Finding a column follows several
// pointers through the ECS, and the column then starts with a page walk. So a worker takes several tables at once, and
// finds their columns in a loop that is short enough for those cache misses to overlap. It expects the pass to read
// the components that it read in the tables before.

const (
	// spansAtOnce is how many tables have their columns found together.
	spansAtOnce = 32
	// maxReadAhead is the most components that are read ahead.
	maxReadAhead = 4
	// The columns are prefetched rowsAhead rows before they are read. A table takes as long as minRows rows at least.
	rowsAhead = 512
	minRows   = 64
)

// readAhead holds the columns that some spans are expected to read.
type readAhead struct {
	columns    [maxReadAhead][spansAtOnce]ecs.Column
	components int
	// next is the first span that has not been prefetched, and lead counts the rows between the current span and it.
	next, lead int
}

// Expect says that the pass reads a component, which may be nil. [Block.Column] says so by itself.
func (b *Block) Expect(c *snapshot.Component) {
	if c != nil && c.Registered && !c.Resource && c.Derived == 0 {
		b.expected.Set(c.ID)
	}
}

// EachBlock points the block at each block of a task in turn, and calls visit. It does not change Rows. It stops at the
// deadline.
func (b *Block) EachBlock(task []Span, visit func()) {
	// A recorded world rebuilds each column that it is asked for, so it is not asked in advance.
	if len(task) == 1 || b.Snapshot.Catalog.Recording != nil {
		for _, span := range task {
			b.eachBlockOf(span, visit)
		}
		return
	}
	kernels := b.Kernels
	defer func() { b.Kernels = kernels }()
	var ahead readAhead
	for len(task) > 0 {
		spans := task[:min(len(task), spansAtOnce)]
		task = task[len(spans):]
		ahead.find(b, spans)
		for i, span := range spans {
			b.Kernels = ahead.prefetch(kernels, spans, i)
			b.eachBlockOf(span, visit)
		}
	}
}

func (b *Block) eachBlockOf(span Span, visit func()) {
	for start, n := range span.Blocks() {
		if b.Walker.Late() {
			return
		}
		b.MoveTo(span, start, n)
		visit()
	}
}

// find finds the spans' columns of the components that a block expects, and starts to load the first row of each.
func (a *readAhead) find(b *Block, spans []Span) {
	s := b.Snapshot
	a.components = 0
	a.next = 0
	a.lead = 0
	for id := range b.expected.All() {
		if a.components == maxReadAhead || int(id) >= len(s.Components) {
			break
		}
		columns := a.columns[a.components][:len(spans)]
		a.components++
		component := s.Components[id]
		for i, span := range spans {
			columns[i] = kernel.From(s.Column(span.Table, component), span.Start)
		}
		b.Kernels.PrefetchFirsts(columns)
	}
	b.expected = ecs.Mask{}
}

// prefetch arranges for the columns of later spans to arrive while span i is read with the kernels that it returns.
func (a *readAhead) prefetch(kernels kernel.Set, spans []Span, i int) kernel.Set {
	a.lead -= max(spans[i].Len(), minRows)
	reading := kernels
	for ; a.next < len(spans) && a.lead < rowsAhead; a.next++ {
		rows := spans[a.next].Len()
		a.lead += max(rows, minRows)
		// The kernel that reads span i can prefetch one other column as it goes, which is faster than a burst.
		interleaved := false
		if a.components == 1 && a.next > i && reading == kernels {
			reading, interleaved = kernels.PrefetchingNext(a.columns[0][i], a.columns[0][a.next], spans[i].Len())
		}
		for k := 0; k < a.components && !interleaved; k++ {
			kernels.PrefetchHead(a.columns[k][a.next], rows)
		}
	}
	return reading
}
