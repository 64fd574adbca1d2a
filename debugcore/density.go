package debugcore

import (
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/density"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// DensitySettings describes the grid that [Debugger.Density] lays over the ground.
type DensitySettings struct {
	// Left, Bottom, Width and Height place the grid in the top-down view, along the two axes of
	// [drawq.Space.TopDown]. A cell includes its left and bottom edges.
	Left, Bottom, Width, Height float32
	// Columns and Rows must each be from 1 to 1,024.
	Columns, Rows int
	// Where, if not empty, is a search that entities must match to be counted.
	Where string
}

// DensityMap is the number of entities in each cell of a grid.
type DensityMap struct {
	// Counts runs row by row from the bottom left. It is valid until the next call of Density.
	Counts []uint32
	// NonFinite counts the entities that are in no cell because their position is NaN or infinite.
	NonFinite int
	// LeftOut says what the Where search could not read; see [Matches.LeftOut].
	LeftOut string
}

// Density counts the entities in each cell of a grid. It counts every entity that has a position,
// including pooled entities and those in no category, so it can show the whole population behind the
// few entities that a frame's budget allows. It reads each position once.
func (d *Debugger) Density(s DensitySettings) (DensityMap, error) {
	return read(d, loop.Stats, func(world *snapshot.Snapshot) (DensityMap, error) {
		filter, err := d.filter(s.Where)
		if err != nil {
			return DensityMap{}, err
		}
		area := density.Area{
			Left: s.Left, Bottom: s.Bottom, Width: s.Width, Height: s.Height,
			Columns: s.Columns, Rows: s.Rows,
		}
		counts, nonFinite, err := d.workspace.Mapper.Map(world, d.workspace.Driver, area, filter)
		var leftOut string
		if program, ok := filter.(*search.Program); ok {
			leftOut = program.LeftOut()
		}
		return DensityMap{Counts: counts, NonFinite: nonFinite, LeftOut: leftOut}, err
	})
}

// Bounds returns the smallest box around every finite position, or false if there is none. A single
// entity that is parked far away stretches the box, so use [Debugger.Bulk] to fit a view.
func (d *Debugger) Bounds() (lo, hi drawq.Vec3, ok bool, err error) {
	all, err := read(d, loop.Stats, func(s *snapshot.Snapshot) (density.Extent, error) {
		return d.workspace.Mapper.Bounds(s, d.workspace.Driver)
	})
	return all.Lo, all.Hi, all.Inside > 0, err
}

// Bulk describes where most of a world's entities are. Its four counts add up to the number of
// entities in the world.
type Bulk struct {
	// Lo and Hi are the corners of the smallest box around the entities that Inside counts. They are
	// zero if there are no such entities.
	Lo     drawq.Vec3 `json:"lo"`
	Hi     drawq.Vec3 `json:"hi"`
	Inside int        `json:"inside"`
	// Strays counts the entities outside the box. [Debugger.Bounds] would include them.
	Strays int `json:"strays"`
	// NonFinite counts the entities whose position is NaN or infinite. Unplaced counts the entities
	// with no position of their own: they lack the component, or a pointer on the path to it is nil.
	NonFinite int `json:"non_finite"`
	Unplaced  int `json:"unplaced"`
}

// Bulk is like [Debugger.Bounds], but leaves out strays, which are entities far from the rest. The
// result is the box that a view should open on. Bulk reads each position once.
//
// Strays are judged against a sample of the entities. An entity is a stray if it is over 8 times as
// far from the middle as nine tenths of the sample, or over 1,000 times as far as three quarters.
// Entities at the same position count once, so a whole pool that is parked at one point is left out.
// With fewer than four distinct positions there are no strays.
func (d *Debugger) Bulk() (Bulk, error) {
	most, err := read(d, loop.Stats, func(s *snapshot.Snapshot) (density.Extent, error) {
		return d.workspace.Mapper.Bulk(s, d.workspace.Driver)
	})
	return Bulk(most), err
}
