package pipeline

import (
	"math"
	"reflect"
	"slices"
	"unsafe"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/schema"
	"github.com/massdebug/massdebug/internal/view"
)

// Pen runs a category's layers on one entity at a time. Each worker has its own.
type Pen struct {
	world   *view.World
	request *Request
	out     *drawq.Buffer

	// The table, from open.
	group, table int
	uids         view.UIDs

	// Its other columns, from bind.
	bound     bool
	positions view.Positions
	points    ecs.Column // the positions, if they need no converting
	active    view.Test
	ranks     ecs.Column
	layers    []boundLayer
	lookups   [16]lookup
	looked    int
	signature uint32

	// The entity, from paint.
	row      int
	uid      drawq.UID
	position drawq.Vec3
	anchor   ecs.Handle
	pooled   bool
	panic    any

	scratch [320]byte // a UID and the longest value of a label
}

type boundLayer struct {
	draw  func(*Pen, *Columns)
	needs Columns
}

// lookup remembers a type that a group's layers asked for while drawing, so that the next entity
// finds it at once, and has it prefetched.
type lookup struct {
	pointer  any // a nil pointer to the type: cheaper to compare than a reflect.Type
	fragment *schema.Fragment
	column   ecs.Column
}

// faults is how many of an entity's items were dropped, or else panicked.
type faults uint32

const panicked faults = math.MaxUint32

// World returns the world being drawn.
func (p *Pen) World() *view.World { return p.world }

// Out returns where to draw.
func (p *Pen) Out() *drawq.Buffer { return p.out }

// Table returns the entity's table.
func (p *Pen) Table() int { return p.table }

// Row returns the entity's row.
func (p *Pen) Row() int { return p.row }

// UID returns the entity's UID.
func (p *Pen) UID() drawq.UID { return p.uid }

// Position returns where the entity is, or else its anchor.
func (p *Pen) Position() drawq.Vec3 { return p.position }

// Pooled reports whether the entity fails its category's activity test.
func (p *Pen) Pooled() bool { return p.pooled }

// Signature returns a hash of the entity's set of components.
func (p *Pen) Signature() uint32 {
	if p.signature == 0 {
		p.signature = p.world.Signature(p.table)
	}
	return p.signature
}

// Scratch returns an empty buffer in which to build a label.
func (p *Pen) Scratch() []byte { return p.scratch[:0] }

// Get returns a fragment of the pen's entity, or nil. Where the position is an anchor's, so is the
// fragment.
func Get[T any](p *Pen) *T {
	for i := range p.lookups[:p.looked] {
		if _, same := p.lookups[i].pointer.(*T); same && p.anchor == 0 {
			return (*T)(p.lookups[i].column.At(p.row))
		}
	}
	return (*T)(p.lookUp((*T)(nil)))
}

func (p *Pen) lookUp(pointer any) unsafe.Pointer {
	l := lookup{pointer: pointer, fragment: p.world.FragmentOf(reflect.TypeOf(pointer).Elem())}
	if l.fragment != nil {
		if p.anchor != 0 {
			return p.world.Get(p.anchor, l.fragment)
		}
		l.column = p.world.Column(p.table, l.fragment)
	}
	if p.anchor == 0 && p.looked < len(p.lookups) {
		p.lookups[p.looked] = l
		p.looked++
	}
	return l.column.At(p.row)
}

// begin readies the pen for a frame, on the owning goroutine.
func (p *Pen) begin(w *view.World, r *Request, out *drawq.Buffer) {
	most := 0
	for i := range r.Groups {
		most = max(most, len(r.Groups[i].Layers))
	}
	p.world, p.request, p.out = w, r, out
	p.layers = slices.Grow(p.layers[:0], most)
}

// end lets go of the world's columns, which the world may want to free.
func (p *Pen) end() {
	clear(p.layers[:cap(p.layers)])
	*p = Pen{layers: p.layers[:0]}
}

// open moves to a table, and finds only its UIDs: most tables are ruled out by those.
func (p *Pen) open(group, table int) {
	if p.bound && p.group == group && p.table == table {
		return
	}
	if p.group != group {
		p.looked = 0
	}
	p.group, p.table, p.uids, p.bound = group, table, p.world.UIDs(table), false
}

// bind finds the rest of the table's columns.
func (p *Pen) bind() {
	if !p.bound {
		p.findColumns()
	}
}

func (p *Pen) findColumns() {
	w, r := p.world, p.request
	group := &r.Groups[p.group]
	p.bound, p.signature, p.layers = true, 0, p.layers[:0]
	for i := range p.lookups[:p.looked] {
		if l := &p.lookups[i]; l.fragment != nil {
			l.column = w.Column(p.table, l.fragment)
		}
	}
	p.active = w.Test(group.Category.Active, p.table)
	if r.Anchored {
		p.positions = w.AnchoredPositions(p.table)
	} else {
		p.positions = w.Positions(p.table)
	}
	p.points, _ = p.positions.Packed()
	if r.Ranking.Field != nil {
		p.ranks = w.Column(p.table, r.Ranking.Field.Field.Fragment)
	}
	for _, layer := range group.Layers {
		bound, present := boundLayer{draw: layer.Draw}, true
		for i, f := range layer.Needs {
			bound.needs[i] = w.Column(p.table, f)
			present = present && bound.needs[i].Present()
		}
		if present {
			p.layers = append(p.layers, bound)
		}
	}
}

// placeOf returns the place that a row of the bound table competes for.
func (p *Pen) placeOf(row int) place {
	at := place{uid: p.uids.Key(row)}
	ranked := true
	switch ranking := p.request.Ranking; {
	case ranking.Nearest:
		position, ok := p.positions.At(row)
		ball := p.request.ball(0)
		distance2 := ball.Distance2(position.X, position.Y, position.Z)
		at.rank, ranked = uint64(math.Float32bits(distance2)), ok && !math.IsNaN(float64(distance2))
	case ranking.Field != nil:
		if at.rank, ranked = ranking.Field.Key(p.ranks.At(row)); ranking.Highest {
			at.rank = ^at.rank
		}
	}
	if !ranked {
		at.unranked, at.rank = 1, 0
	}
	return at
}

// paint appends the items of a row of the bound table to the pen's buffer. After a panic there
// are none, and p.panic holds its value.
func (p *Pen) paint(row int, uid uint64, entity uint32) (result faults) {
	var located bool
	if p.points.Present() {
		p.position, p.anchor = *(*drawq.Vec3)(p.points.At(row)), 0 // relies on Positions.Packed
	} else if p.position, p.anchor, located = p.positions.Locate(row); !located {
		return 0
	}
	p.row, p.uid, p.pooled = row, p.world.UIDOfKey(uid), !p.active.Holds(row)
	first, dropped := len(p.out.Items()), p.out.Dropped()
	p.out.Begin(p.uid, uint16(p.group), entity)

	result = panicked
	defer func() {
		if result == panicked {
			p.panic = recover()
			p.out.Truncate(first)
		}
	}()
	if !p.points.Present() && !p.position.Finite() {
		p.positions.Raise(row) // so that a panic in a position function counts as one in a layer does
	}
	for i := range p.layers {
		p.layers[i].draw(p, &p.layers[i].needs)
	}
	if p.pooled && p.request.Pooled == DimPooled {
		items := p.out.Items()[first:]
		for i := range items {
			items[i].Color = drawq.DarkGrey
		}
	}
	return faults(p.out.Dropped() - dropped)
}
