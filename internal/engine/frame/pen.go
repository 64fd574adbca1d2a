package frame

import (
	"math"
	"reflect"
	"slices"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// Pen runs a category's layers on the entities of one table at a time. Each worker has its own.
type Pen struct {
	snapshot *snapshot.Snapshot
	request  *Request
	out      *drawq.Buffer

	// The table, from open.
	group, table int
	uids         snapshot.UIDs

	// What its rows are filtered and ranked by, from locate.
	located   bool
	positions snapshot.Positions
	ranks     ecs.Column
	signature uint32 // of the archetype, under the Sample ranking

	// Its other columns, from bind.
	bound       bool
	active      *snapshot.Condition
	activity    ecs.Column // what active reads
	layers      []boundLayer
	inBlocks    bool // every layer has a block form
	lookups     [16]lookup
	lookupCount int
	tableColor  drawq.Color // of a marker, once one is drawn

	// The entity, from paint.
	row      int
	uid      drawq.UID
	position drawq.Vec3
	anchor   ecs.Handle
	pooled   bool
	panic    any

	block   block
	byLayer []drawq.Item // scratch for paintBlock
	printer types.Printer
	scratch [320]byte // a UID and the longest value of a label
}

type boundLayer struct {
	draw  DrawFunc
	block blockFunc
	needs Columns
}

// lookup remembers a type that a group's layers asked for while drawing, so that the next entity
// finds it at once, and has it prefetched.
type lookup struct {
	pointer   any // a nil pointer to the type: cheaper to compare than a reflect.Type
	component *snapshot.Component
	column    ecs.Column
}

// faults is how many of an entity's items were dropped, or else panicked.
type faults uint32

const panicked faults = math.MaxUint32

// Snapshot returns the world being drawn.
func (p *Pen) Snapshot() *snapshot.Snapshot { return p.snapshot }

// Out returns where to draw.
func (p *Pen) Out() *drawq.Buffer { return p.out }

// UID returns the entity's UID.
func (p *Pen) UID() drawq.UID { return p.uid }

// Position returns where the entity is, or else its anchor.
func (p *Pen) Position() drawq.Vec3 { return p.position }

// Pooled reports whether the entity fails its category's activity test.
func (p *Pen) Pooled() bool { return p.pooled }

// Get returns a component of the pen's entity, or nil. Where the position is an anchor's, so is the
// component. The casts rely on a lookup having the column of its own Go type.
func Get[T any](p *Pen) *T {
	for i := range p.lookups[:p.lookupCount] {
		if _, same := p.lookups[i].pointer.(*T); same && p.anchor == 0 {
			return kernel.At[T](p.lookups[i].column, p.row) // one that is not present has no stride
		}
	}
	return (*T)(p.lookUp((*T)(nil)).At(p.row))
}

func (p *Pen) lookUp(pointer any) ecs.Column {
	s, goType := p.snapshot, reflect.TypeOf(pointer).Elem()
	l := lookup{pointer: pointer, component: s.OfGoType(goType)}
	if l.component != nil {
		if p.anchor != 0 {
			l.column = s.Get(p.anchor, l.component)
		} else {
			l.column = s.Column(p.table, l.component)
		}
		if !s.IsGoType(l.component, goType) {
			return s.AsGo(l.component, goType, l.column, p.row)
		}
	}
	if p.anchor == 0 && p.lookupCount < len(p.lookups) {
		p.lookups[p.lookupCount] = l
		p.lookupCount++
	}
	return l.column
}

// Follow returns the position of another entity, or false for a lost link.
func (p *Pen) Follow(entity ecs.Handle) (drawq.Vec3, bool) {
	if at, ok := p.snapshot.PositionOf(entity); ok && !p.snapshot.Pooled(entity) {
		return at, true
	}
	return drawq.Vec3{}, false
}

// begin readies the pen for a frame, on the owning goroutine.
func (p *Pen) begin(s *snapshot.Snapshot, r *Request, out *drawq.Buffer) {
	most := 0
	for i := range r.Groups {
		most = max(most, len(r.Groups[i].Layers))
	}
	p.snapshot, p.request, p.out = s, r, out
	p.layers, p.byLayer = slices.Grow(p.layers[:0], most), slices.Grow(p.byLayer[:0], most*paintRows)
}

// end lets go of the world's columns, which the world may want to free.
func (p *Pen) end() {
	clear(p.layers[:cap(p.layers)])
	*p = Pen{layers: p.layers[:0], byLayer: p.byLayer}
}

// open moves to a table, and finds only its UIDs: most tables are ruled out by those.
func (p *Pen) open(group, table int) {
	if p.located && p.group == group && p.table == table {
		return
	}
	if p.group != group {
		p.lookupCount = 0
	}
	p.group, p.table, p.uids, p.located, p.bound = group, table, p.snapshot.UIDs(table), false, false
}

// locate finds the columns that filters and rankings read.
func (p *Pen) locate() {
	if p.located {
		return
	}
	s, r := p.snapshot, p.request
	if p.located = true; r.Anchored {
		p.positions = s.AnchoredPositions(p.table)
	} else {
		p.positions = s.Positions(p.table)
	}
	if r.Ranking.Sample {
		p.signature = s.Signature(p.table)
	}
	if r.Ranking.Field != nil {
		p.ranks = s.Column(p.table, r.Ranking.Field.Component)
	}
}

// bind finds the rest of the table's columns.
func (p *Pen) bind() {
	if !p.bound {
		p.locate()
		p.findColumns()
	}
}

func (p *Pen) findColumns() {
	s, r := p.snapshot, p.request
	group := &r.Groups[p.group]
	p.bound, p.tableColor, p.layers = true, drawq.Color{}, p.layers[:0]
	for i := range p.lookups[:p.lookupCount] {
		if l := &p.lookups[i]; l.component != nil {
			l.column = s.Column(p.table, l.component)
		}
	}
	p.active, p.activity = group.Category.Active, group.Category.Active.Column(s, p.table)
	p.inBlocks = true
	for _, layer := range group.Layers {
		bound, present := boundLayer{draw: layer.Draw, block: layer.block}, true
		for i, c := range layer.Needs {
			bound.needs[i] = s.Column(p.table, c)
			present = present && bound.needs[i].Present()
		}
		if present {
			p.layers, p.inBlocks = append(p.layers, bound), p.inBlocks && layer.block != nil
		}
	}
}

// rank returns the sort key of a row of the table, given its UID's key.
func (p *Pen) rank(row int, uid uint64) sortKey {
	key := sortKey{uid: uid}
	if p.request.Ranking.byUID() {
		return key
	}
	p.locate()
	ranked := true
	switch ranking := p.request.Ranking; {
	case ranking.Sample:
		key.rank = uint64(scan.ScrambledUID(p.snapshot, uid))<<32 | uint64(p.signature)
	case ranking.Nearest:
		position, ok := p.positions.At(row)
		ball := p.request.ball(0)
		distance2 := ball.Distance2(position.X, position.Y, position.Z)
		key.rank, ranked = uint64(math.Float32bits(distance2)), ok && !math.IsNaN(float64(distance2))
	case ranking.Field != nil:
		if key.rank, ranked = ranking.Field.Key(p.ranks, row); ranking.Highest {
			key.rank = ^key.rank
		}
	}
	if !ranked {
		key.unranked, key.rank = 1, 0
	}
	return key
}

func (p *Pen) isPooled(row int) bool { return p.active != nil && !p.active.Holds(p.activity, row) }

// prefetch starts to load what painting some rows will read.
func (p *Pen) prefetch(kernels kernel.Set, rows []uint32) {
	kernels.Prefetch(p.positions.Column, rows)
	kernels.Prefetch(p.activity, rows)
	for i := range p.layers {
		for _, column := range &p.layers[i].needs {
			kernels.Prefetch(column, rows)
		}
	}
	for i := range p.lookups[:p.lookupCount] {
		kernels.Prefetch(p.lookups[i].column, rows)
	}
}
