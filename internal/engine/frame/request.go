package frame

import (
	"cmp"
	"math"
	"math/bits"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// Request says what a frame is to show.
type Request struct {
	// Groups has an entry for each of the schema's categories.
	Groups []Group
	// Budget is how many entities each category draws, or 0 for no limit. Entities that share a sortKey
	// count as one.
	Budget   int
	MaxItems int
	Ranking  Ranking

	// Camera is where distances are measured from, for the Nearest ranking and for MaxDistance.
	// MaxDistance applies only if it is positive and the camera is valid.
	Camera      drawq.Camera
	MaxDistance float32
	// View, unless empty, limits the frame to the entities whose position is inside it.
	View   kernel.Volume
	Pooled PooledPolicy
	// Where, if set, limits the frame to the entities that pass it.
	Where scan.Filter
	// UIDs, unless empty, limits the frame to the entities with these UIDs.
	UIDs []drawq.UID

	// Anchored draws an entity that has no position at the position of its anchor.
	Anchored bool
	Stacking Stacking
	// Warnings are passed on in the frame.
	Warnings []drawq.Warning
}

// PooledPolicy says how to draw entities that are not active.
type PooledPolicy uint8

// The policies.
const (
	DrawPooled PooledPolicy = iota
	DimPooled
	SkipPooled
)

// Group is a category and the layers that are on for it.
type Group struct {
	Category *snapshot.Category
	Layers   []*Layer
}

// Layer draws the entities that have the components that it needs.
type Layer struct {
	Needs    []*snapshot.Component // at most maxNeeds
	Draw     DrawFunc
	isMarker bool
}

// DrawFunc draws the pen's current entity, whose components are in the given row of needs.
type DrawFunc func(p *Pen, needs *Columns, row int)

// maxNeeds is the most components that a layer can ask for in advance.
const maxNeeds = 4

// Columns holds a table's column for each of a layer's needs.
type Columns [maxNeeds]ecs.Column

// Ranking says which entities get a category's budget. The zero value chooses the lowest UIDs.
type Ranking struct {
	Sample  bool // see sample.go
	Nearest bool
	Field   *snapshot.Number // choose the lowest values of this field, or the highest if Highest is set
	Highest bool
	// Computed, if set, gives the values. Field then only says how to read one.
	Computed Computer
}

// Computer works out a number for each entity, as an expression does.
type Computer interface {
	// Numbers fills in the values of a block's rows, and sets has to the rows that have one.
	Numbers(b *scan.Block, has *kernel.Bits, values *[kernel.BlockRows]uint64)
}

func (r Ranking) byUID() bool { return !r.Sample && !r.Nearest && r.Field == nil }

// sortKey orders the entities of a category, and a budget keeps the lowest distinct sort keys. Entities
// with the same UID and the same rank have the same sort key.
type sortKey struct {
	unranked uint64 // 1 if the entity has no value to rank by, which sorts it after all that have one
	rank     uint64
	uid      uint64 // the UID's key; see snapshot.UIDs
}

// lastKey is the greatest possible sort key.
var lastKey = sortKey{unranked: 1, rank: math.MaxUint64, uid: math.MaxUint64}

func (a sortKey) compare(b sortKey) int {
	if a.unranked == b.unranked && a.rank == b.rank {
		return cmp.Compare(a.uid, b.uid)
	}
	return cmp.Or(cmp.Compare(a.unranked, b.unranked), cmp.Compare(a.rank, b.rank))
}

func (a sortKey) less(b sortKey) bool { return a.borrow(b, 0) != 0 }

// borrow compares without a branch, by subtracting b from a. It returns 1 if a < b, and otherwise 0.
// If orEqual is 1 instead of 0, it tests a <= b.
func (a sortKey) borrow(b sortKey, orEqual uint64) uint64 {
	_, borrow := bits.Sub64(a.uid, b.uid, orEqual)
	_, borrow = bits.Sub64(a.rank, b.rank, borrow)
	_, borrow = bits.Sub64(a.unranked, b.unranked, borrow)
	return borrow
}

func (a sortKey) max(b sortKey) sortKey {
	if a.less(b) {
		return b
	}
	return a
}

// ball returns the points within a squared distance of the camera.
func (r *Request) ball(radius2 float32) kernel.Ball {
	return kernel.Ball{X: r.Camera.Position.X, Y: r.Camera.Position.Y, Z: r.Camera.Position.Z, Radius2: radius2}
}

// distanceLimit returns the points within MaxDistance of the camera, and reports whether that limit applies.
func (r *Request) distanceLimit() (ball kernel.Ball, limited bool) {
	return r.ball(r.MaxDistance * r.MaxDistance), r.MaxDistance > 0 && r.Camera.Valid()
}

// hasFilters reports whether any entity can be ruled out before its layers run.
func (r *Request) hasFilters() bool {
	_, limited := r.distanceLimit()
	return limited || len(r.View) > 0 || r.Pooled == SkipPooled || r.Where != nil || len(r.UIDs) > 0
}

// plan adds the tables in which a group could draw something.
func (r *Request) plan(s *snapshot.Snapshot, group int, plan *scan.Plan) {
	for i := range s.TableRuns {
		if run := &s.TableRuns[i]; r.couldDraw(s, group, &run.Mask) {
			plan.AddTableRun(s, group, run)
		}
	}
}

func (r *Request) couldDraw(s *snapshot.Snapshot, group int, mask *ecs.Mask) bool {
	return s.Position != nil && r.Groups[group].appliesTo(mask) && r.canPlace(s, mask)
}

// canPlace reports whether a table's entities have a position, or an anchor to be drawn at.
func (r *Request) canPlace(s *snapshot.Snapshot, mask *ecs.Mask) bool {
	anchored := r.Anchored && s.Anchor != nil && s.Anchor.Component.In(mask)
	return anchored || s.Position.In(mask) != nil
}

// appliesTo reports whether a table is in the group's category, and has what one of its layers needs.
func (g *Group) appliesTo(mask *ecs.Mask) bool {
	if len(g.Layers) == 0 || !g.Category.Includes(mask) {
		return false
	}
	for _, layer := range g.Layers {
		if layer.appliesTo(mask) {
			return true
		}
	}
	return false
}

func (l *Layer) appliesTo(mask *ecs.Mask) bool {
	for _, c := range l.Needs {
		if !c.In(mask) {
			return false
		}
	}
	return true
}
