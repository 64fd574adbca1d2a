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
	kernels  kernel.Set

	// The current table. Set by open.
	group, table int
	uids         snapshot.UIDs

	// What the table's rows are filtered and ranked by. Set by locate.
	located   bool
	positions snapshot.Positions
	ranks     ecs.Column
	computed  *computedRanks // nil until a ranking is Computed
	signature uint32         // of the archetype, under the Sample ranking

	// The table's other columns. Set by bind.
	hasColumns  bool
	active      *snapshot.Condition
	activity    ecs.Column // the column that active tests
	layers      []boundLayer
	onlyMarker  bool // the only layer is a marker
	lookups     [16]lookup
	lookupCount int
	tableColor  drawq.Color // the markers' color, or zero until the first marker is drawn

	// The current entity. Set by paintEach.
	row        int
	uid        drawq.UID
	position   drawq.Vec3
	anchor     ecs.Handle
	pooled     bool
	panicValue any

	printer types.Printer
	scratch [320]byte // room for a label: a UID and the longest value
}

// computedRanks holds the values to rank by of the block that a worker is at.
type computedRanks struct {
	values [kernel.BlockRows]uint64
	has    kernel.Bits
	start  int // the block's first row
}

// boundLayer is a layer with the current table's columns.
type boundLayer struct {
	draw  DrawFunc
	needs Columns
}

// lookup caches a component that a group's layers asked for through Get. Later entities then find its
// column at once, and the column is prefetched for them.
type lookup struct {
	pointer   any // a nil pointer to the type: cheaper to compare than a reflect.Type
	component *snapshot.Component
	column    ecs.Column
}

// faultCount is how many of an entity's items were dropped, or the special value panicked.
type faultCount uint32

const panicked faultCount = math.MaxUint32

// Snapshot returns the world being drawn.
func (p *Pen) Snapshot() *snapshot.Snapshot { return p.snapshot }

// Out returns where to draw.
func (p *Pen) Out() *drawq.Buffer { return p.out }

// UID returns the entity's UID.
func (p *Pen) UID() drawq.UID { return p.uid }

// Position returns the entity's position, or its anchor's if the entity has none.
func (p *Pen) Position() drawq.Vec3 { return p.position }

// Pooled reports whether the entity fails its category's activity test.
func (p *Pen) Pooled() bool { return p.pooled }

// Get returns a component of the pen's entity, or nil. If the entity is drawn at its anchor's position,
// Get returns the anchor's component. The casts are safe because a lookup's column always holds the
// lookup's own Go type.
func Get[T any](p *Pen) *T {
	for i := range p.lookups[:p.lookupCount] {
		if _, same := p.lookups[i].pointer.(*T); same && p.anchor == 0 {
			return kernel.At[T](p.lookups[i].column, p.row) // nil for an absent column, whose stride is 0
		}
	}
	return (*T)(p.lookUp((*T)(nil)).At(p.row))
}

func (p *Pen) lookUp(pointer any) ecs.Column {
	s := p.snapshot
	goType := reflect.TypeOf(pointer).Elem()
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

// Follow returns the position of another entity. It reports false if that entity is dead, is pooled or
// has no position.
func (p *Pen) Follow(entity ecs.Handle) (drawq.Vec3, bool) {
	if at, ok := p.snapshot.PositionOf(entity); ok && !p.snapshot.Pooled(entity) {
		return at, true
	}
	return drawq.Vec3{}, false
}

// begin prepares the pen for a frame. It runs on the goroutine that owns the world.
func (p *Pen) begin(s *snapshot.Snapshot, r *Request, out *drawq.Buffer, kernels kernel.Set) {
	maxLayers := 0
	for i := range r.Groups {
		maxLayers = max(maxLayers, len(r.Groups[i].Layers))
	}
	p.snapshot = s
	p.request = r
	p.out = out
	p.kernels = kernels
	p.layers = slices.Grow(p.layers[:0], maxLayers)
	if r.Ranking.Computed != nil && p.computed == nil {
		p.computed = new(computedRanks)
	}
}

// end drops the pen's references to the world's columns, which the world may want to free.
func (p *Pen) end() {
	clear(p.layers[:cap(p.layers)])
	*p = Pen{layers: p.layers[:0], computed: p.computed}
}

// open moves the pen to a table. It finds only the UID column, since the UIDs rule out most tables.
func (p *Pen) open(group, table int) {
	if p.located && p.group == group && p.table == table {
		return
	}
	if p.group != group {
		p.lookupCount = 0
	}
	p.uids = p.snapshot.UIDs(table)
	p.group, p.table = group, table
	p.located = false
	p.hasColumns = false
}

// locate finds the columns that filters and rankings read.
func (p *Pen) locate() {
	if p.located {
		return
	}
	s, r := p.snapshot, p.request
	p.located = true
	if r.Anchored {
		p.positions = s.AnchoredPositions(p.table)
	} else {
		p.positions = s.Positions(p.table)
	}
	if r.Ranking.Sample {
		p.signature = s.Signature(p.table)
	}
	if r.Ranking.Computed != nil {
		p.ranks = kernel.ColumnOf(p.computed.values[:])
	} else if r.Ranking.Field != nil {
		p.ranks = s.Column(p.table, r.Ranking.Field.Component)
	}
}

// computeRanks works out the values of a block's rows if the ranking is Computed. Call it before ranking those rows.
func (p *Pen) computeRanks(b *scan.Block) {
	if computer := p.request.Ranking.Computed; computer != nil {
		p.computed.start = b.Start
		computer.Numbers(b, &p.computed.has, &p.computed.values)
	}
}

// bind finds the rest of the table's columns.
func (p *Pen) bind() {
	if !p.hasColumns {
		p.locate()
		p.findColumns()
	}
}

func (p *Pen) findColumns() {
	s, r := p.snapshot, p.request
	group := &r.Groups[p.group]
	p.hasColumns = true
	p.tableColor = drawq.Color{}
	p.layers = p.layers[:0]
	for i := range p.lookups[:p.lookupCount] {
		if l := &p.lookups[i]; l.component != nil {
			l.column = s.Column(p.table, l.component)
		}
	}
	p.active = group.Category.Active
	p.activity = p.active.Column(s, p.table)
	p.onlyMarker = false
	for _, layer := range group.Layers {
		bound := boundLayer{draw: layer.Draw}
		present := true
		for i, c := range layer.Needs {
			bound.needs[i] = s.Column(p.table, c)
			present = present && bound.needs[i].Present()
		}
		if present {
			p.layers = append(p.layers, bound)
			p.onlyMarker = len(p.layers) == 1 && layer.isMarker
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
	ranking := p.request.Ranking
	switch {
	case ranking.Sample:
		key.rank = uint64(scan.ScrambledUID(p.snapshot, uid))<<32 | uint64(p.signature)
	case ranking.Nearest:
		position, ok := p.positions.At(row)
		ball := p.request.ball(0)
		distance2 := ball.Distance2(position.X, position.Y, position.Z)
		key.rank = uint64(math.Float32bits(distance2))
		ranked = ok && !math.IsNaN(float64(distance2))
	case ranking.Computed != nil:
		inBlock := row - p.computed.start
		key.rank, ranked = ranking.Field.Key(p.ranks, inBlock)
		ranked = ranked && p.computed.has.Has(inBlock)
	case ranking.Field != nil:
		key.rank, ranked = ranking.Field.Key(p.ranks, row)
	}
	if ranking.Highest {
		key.rank = ^key.rank
	}
	if !ranked {
		key.unranked = 1
		key.rank = 0
	}
	return key
}

func (p *Pen) isPooled(row int) bool { return p.active != nil && !p.active.Holds(p.activity, row) }

// prefetch starts to load the given rows of every column that painting them will read.
func (p *Pen) prefetch(rows []uint32) {
	p.kernels.Prefetch(p.positions.Column, rows)
	p.kernels.Prefetch(p.activity, rows)
	for i := range p.layers {
		for _, column := range &p.layers[i].needs {
			p.kernels.Prefetch(column, rows)
		}
	}
	for i := range p.lookups[:p.lookupCount] {
		p.kernels.Prefetch(p.lookups[i].column, rows)
	}
}
