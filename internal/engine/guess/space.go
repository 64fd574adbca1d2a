package guess

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/base/bulk"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// extent is the bounding box of most of a sample of positions, in world coordinates.
type extent struct {
	lo, size [3]float64
	sampled  int
	// rounding is the largest error from rounding a coordinate to float32 for drawing.
	rounding float64
}

// extentSampler measures extents, and reuses its memory. The zero value is ready.
type extentSampler struct {
	sample bulk.Sample
	values []float64
}

// measure samples the positions. It drops the strays (see package bulk), and then the outer 2% on each
// side.
func (x *extentSampler) measure(s *snapshot.Snapshot) extent {
	if s.Position == nil {
		return extent{}
	}
	s.SamplePositions(&x.sample)
	e := extent{sampled: len(x.sample.Points)}
	fence := x.sample.Fence()
	points := slices.DeleteFunc(x.sample.Points, func(p bulk.Point) bool { return !fence.Contains(p) })
	if len(points) == 0 {
		return e
	}
	for axis, origin := range s.Spec.Space.Origin {
		x.values = slices.Grow(x.values[:0], snapshot.MaxSample)
		for _, p := range points {
			x.values = append(x.values, p[axis])
			exact := p[axis] - origin
			drawn := float64(float32(exact))
			e.rounding = max(e.rounding, math.Abs(drawn-exact))
		}
		trim := len(points) / 50
		e.lo[axis] = bulk.Nth(x.values, trim)
		e.size[axis] = bulk.Nth(x.values, len(points)-1-trim) - e.lo[axis]
	}
	return e
}

// width returns the box's longest side.
func (e extent) width() float64 { return max(e.size[0], e.size[1], e.size[2]) }

// dimensionsOf returns 2 or 3. The first position in the list that may have a Z decides. A position
// after the first counts only if a tenth of the entities have it, since one lamp above a flat world
// does not make the world 3D.
func dimensionsOf(s *snapshot.Snapshot, e extent) (dimensions int, reason string) {
	position := s.Position
	for other := range position.All() {
		mayHaveZ := other.Vector == nil || other.Vector.Dims == 3
		if mayHaveZ && (other == position || s.Holders(other.Component) >= s.Placed()/10) {
			position = other
			break
		}
	}
	switch {
	case position == nil:
		return 3, "there is no position to judge by"
	case position.Vector != nil:
		return position.Vector.Dims, fmt.Sprintf("%s has %d coordinates", position.Name, position.Vector.Dims)
	case e.width() > 0 && e.lo[2] == 0 && e.size[2] == 0:
		return 2, "every sampled Z is 0"
	default:
		return 3, "the position has a Z"
	}
}

// upOf guesses which axis points up.
func upOf(position *snapshot.Position, flat bool, e extent) (up drawq.Axis, reason string) {
	switch {
	case flat && position != nil && position.Convention == types.Geographic:
		return drawq.YUp, "north is up, as on a map"
	case flat && e.lo[0] >= 0 && e.lo[1] >= 0:
		return drawq.YDown, "coordinates are not negative, as on a screen or a grid"
	case flat:
		return drawq.YUp, "coordinates are on both sides of the origin, as in a graph"
	case e.width() == 0:
		return drawq.ZUp, "the entities are not spread out yet"
	case e.size[1] < e.size[2]:
		return drawq.YUp, "the world is flatter in Y than in Z"
	default:
		return drawq.ZUp, "the world is no flatter in Y than in Z"
	}
}

// unitOf returns a round number of world units per metre that makes the world about 100 m wide.
func unitOf(e extent) (unit float32, reason string) {
	if e.width() == 0 {
		return 1, "the entities are not spread out yet"
	}
	exact := min(max(e.width()/100, 1e-20), 1e20)
	power := math.Pow10(int(math.Floor(math.Log10(exact))))
	var round float64
	switch mantissa := exact / power; {
	case mantissa < 1.4:
		round = 1
	case mantissa < 3.2:
		round = 2
	case mantissa < 7:
		round = 5
	default:
		round = 10
	}
	reason = fmt.Sprintf("the entities span about %v units, taken as 100 m", significant(e.width(), 3))
	return float32(round * power), reason
}

// significant rounds x to a number of significant digits.
func significant(x float64, digits int) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
	return x
}
