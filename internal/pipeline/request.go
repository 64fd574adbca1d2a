package pipeline

import (
	"cmp"
	"math"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/kernel"
	"github.com/massdebug/massdebug/internal/schema"
	"github.com/massdebug/massdebug/internal/view"
)

// Request says what a frame is to show.
type Request struct {
	// Groups has an entry for each of the frame's categories.
	Groups []Group
	// Budget is the number of places in each category; 0 is unlimited.
	Budget   int
	MaxItems int
	Ranking  Ranking

	// Camera is what MaxDistance, unless 0, and the nearest ranking measure from.
	Camera      drawq.Vec3
	MaxDistance float32
	Pooled      PooledPolicy
	// Anchored gives an entity without a position that of its anchor.
	Anchored bool
	// Where, if set, must pass.
	Where view.Filter
	// OnlyUIDs, if FilterUIDs is set, holds the sorted keys of the UIDs that pass.
	OnlyUIDs   []uint64
	FilterUIDs bool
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
	Category *view.Category
	Layers   []*Layer
}

// Layer draws the entities that have the fragments that it needs.
type Layer struct {
	Needs []*schema.Fragment // at most MaxNeeds
	Draw  func(p *Pen, needs *Columns)
}

// MaxNeeds is the most fragments that a layer can ask for in advance.
const MaxNeeds = 4

// Columns holds a table's column for each of a layer's needs.
type Columns [MaxNeeds]ecs.Column

// Ranking says who gets a category's places. The zero value is the lowest UIDs.
type Ranking struct {
	Nearest bool
	Field   *view.Ordinal // its lowest values, unless Highest is set
	Highest bool
}

func (r Ranking) byUID() bool { return !r.Nearest && r.Field == nil }

// place is what a budget counts, and orders by. Entities that share a UID and a rank share one.
type place struct {
	unranked uint64 // 1 without a value to rank by, which puts an entity after all that have one
	rank     uint64
	uid      uint64 // as a key
}

// lastPlace comes after every other.
var lastPlace = place{1, math.MaxUint64, math.MaxUint64}

func (a place) compare(b place) int {
	if a.unranked == b.unranked && a.rank == b.rank {
		return cmp.Compare(a.uid, b.uid)
	}
	return cmp.Or(cmp.Compare(a.unranked, b.unranked), cmp.Compare(a.rank, b.rank))
}

// ball returns the points within a squared distance of the camera.
func (r *Request) ball(radius2 float32) kernel.Ball {
	return kernel.Ball{X: r.Camera.X, Y: r.Camera.Y, Z: r.Camera.Z, Radius2: radius2}
}

// plan adds the tables in which a group could draw something, and returns their number of rows.
func (r *Request) plan(w *view.World, group int, plan *view.Plan) int {
	rows := 0
	for i := range w.Runs {
		if run := &w.Runs[i]; r.couldDraw(w, group, &run.Mask) {
			plan.AddRun(w, group, run)
			rows += run.Rows
		}
	}
	return rows
}

func (r *Request) couldDraw(w *view.World, group int, mask *ecs.Mask) bool {
	g := &r.Groups[group]
	if len(g.Layers) == 0 || w.Position == nil || !g.Category.Includes(mask) {
		return false
	}
	anchored := r.Anchored && w.Anchor != nil && view.Holds(mask, w.Anchor.Fragment)
	if !anchored && !view.Holds(mask, w.Position.Fragment) {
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
	for _, f := range l.Needs {
		if !view.Holds(mask, f) {
			return false
		}
	}
	return true
}
