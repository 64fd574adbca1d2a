package export

import (
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// addEntities adds the rows of each entity that passes the filter and has any of the exported components.
func (e *exporter) addEntities(s *snapshot.Snapshot, filter *search.Program) error {
	block := e.cursor.Driver.Block(0, s)
	for table := range s.Tables {
		if !e.selection.includes(&s.Tables[table].Mask) {
			continue
		}
		span := scan.Span{Chunk: ecs.Chunk{Table: table, End: s.Tables[table].Len}}
		for start, n := range span.Blocks() {
			block.MoveTo(span, start, n)
			block.Rows.Fill(n)
			if filter != nil {
				filter.Narrow(block)
			}
			if err := e.addBlock(block, block.Column); err != nil {
				return err
			}
		}
	}
	return nil
}

// addResources adds the tick's own rows, unless there is a filter and it matches nothing.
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
	return e.addBlock(search.WorldBlock(s, e.cursor.Driver), s.Resource)
}

// columnFunc returns a block's part of a column.
type columnFunc func(*snapshot.Component) ecs.Column

// addBlock adds a row for each of a block's rows, or for each of their elements.
func (e *exporter) addBlock(block *scan.Block, columnOf columnFunc) error {
	nest := e.selection.nest
	if nest == nil {
		e.rows = slices.AppendSeq(e.rows, block.Rows.All())
		return e.addRows(block, columnOf)
	}
	var owners kernel.Bits
	starts := &e.elements.starts
	nest.start.EachValue(block, func(row int, value types.Value) {
		owners.Add(row)
		starts[row] = value // a list stays where it is, unlike a number that was computed
	})
	for row := range owners.All() {
		err := e.elements.collect(nest, starts[row], func() error {
			e.rows = append(e.rows, row)
			if len(e.rows) < kernel.BlockRows {
				return nil
			}
			return e.addRows(block, columnOf)
		})
		if err != nil {
			return err
		}
	}
	return e.addRows(block, columnOf)
}

// addRows moves e.rows and their elements to the batch.
func (e *exporter) addRows(block *scan.Block, columnOf columnFunc) error {
	b := e.batch
	n := len(e.rows)
	if n == 0 {
		return nil
	}
	if b.rows+n > kernel.BlockRows {
		if err := e.flush(); err != nil {
			return err
		}
	}
	fill(b.next(runColumn, n, true).text, e.runName)
	fill(b.next(tickColumn, n, true).bits, uint64(e.cursor.Head.Tick))
	if e.layout.perEntity {
		b.addIdentity(block, e.rows)
	}
	if e.layout.keys > pooledColumn {
		b.addPooled(block, e.rows)
	}
	for i, from := range e.sources {
		at := e.layout.keys + i
		switch {
		case from == nil:
			b.next(at, n, false) // marks the rows as null
		case from.origin == fromElement:
			b.addElements(at, from, block.Snapshot, e.elements.parts[from.part])
		case from.origin == fromField:
			b.addField(at, from, block.Snapshot, block.Table, columnOf(from.field.Component), e.rows)
		}
	}
	for _, c := range e.computed {
		b.addComputed(c, block, e.rows)
	}
	firstLabel := e.layout.keys + len(e.sources)
	for i, value := range e.labels {
		fill(b.next(firstLabel+i, n, value != nil).text, value)
	}
	b.rows += n
	e.rows = e.rows[:0]
	if e.elements != nil {
		e.elements.reset()
	}
	return nil
}
