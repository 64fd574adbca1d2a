package debugcore

import (
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/density"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// DensitySettings lays a grid over the ground.
type DensitySettings struct {
	// Left, Bottom, Width and Height place it in the plan view, along the two axes of
	// [drawq.Space.TopDown]. A cell includes its left and bottom edges.
	Left, Bottom, Width, Height float32
	// Columns and Rows are from 1 to 1,024.
	Columns, Rows int
	// Where is a search; if it is not empty, only its matches are counted.
	Where string
}

// DensityMap is the number of entities in each cell of a grid.
type DensityMap struct {
	// Counts runs row by row from the bottom left. It is valid until the next call of Density.
	Counts []uint32
	// NonFinite counts the entities that are nowhere, since their position is NaN or infinite.
	NonFinite int
	// LeftOut is that of the Where, as in [Matches].
	LeftOut string
}

// Density counts every entity that has a position, pooled or not and in a category or not, so
// that the few that a budget lets through can be seen among the many. It reads each position once.
func (d *Debugger) Density(s DensitySettings) (DensityMap, error) {
	return read(d, loop.Stats, func(world *snapshot.Snapshot) (m DensityMap, err error) {
		filter, err := d.filter(s.Where)
		if err != nil {
			return m, err
		}
		if program, ok := filter.(*search.Program); ok {
			m.LeftOut = leftOutOf(program)
		}
		area := density.Area{Left: s.Left, Bottom: s.Bottom, Width: s.Width, Height: s.Height, Columns: s.Columns, Rows: s.Rows}
		m.Counts, m.NonFinite, err = d.reader.Mapper.Map(world, d.reader.Driver, area, filter)
		return m, err
	})
}

// Bounds returns the smallest box around every finite position, or false if there is none. One
// entity that is parked far away stretches it; to fit a view, use [Debugger.Bulk].
func (d *Debugger) Bounds() (lo, hi drawq.Vec3, ok bool, err error) {
	all, err := read(d, loop.Stats, func(s *snapshot.Snapshot) (density.Extent, error) { return d.reader.Mapper.Bounds(s, d.reader.Driver) })
	return all.Lo, all.Hi, all.Inside > 0, err
}

// Bulk is where most of a world is. Its four counts add up to the world's entities.
type Bulk struct {
	// Lo and Hi are the corners of the smallest box around the entities Inside, or zero for none.
	Lo     drawq.Vec3 `json:"lo"`
	Hi     drawq.Vec3 `json:"hi"`
	Inside int        `json:"inside"`
	// Strays counts those outside the box, which [Debugger.Bounds] includes.
	Strays int `json:"strays"`
	// NonFinite counts the entities whose position is NaN or infinite, and Unplaced those with none
	// of their own: they lack the component, or a pointer on the way to it is nil.
	NonFinite int `json:"non_finite"`
	Unplaced  int `json:"unplaced"`
}

// Bulk is [Debugger.Bounds] without the strays: the box that a view should open on. It reads each
// position once.
//
// A stray is over 8 times as far from the middle as nine tenths of a sample of the entities, or over
// 1,000 times as far as three quarters. Those at one place count once, so a whole pool that is parked
// there is left out.
func (d *Debugger) Bulk() (Bulk, error) {
	most, err := read(d, loop.Stats, func(s *snapshot.Snapshot) (density.Extent, error) { return d.reader.Mapper.Bulk(s, d.reader.Driver) })
	return Bulk(most), err
}
