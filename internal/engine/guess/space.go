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

// extent is the box around most of a sample of a world's positions, in its own coordinates.
type extent struct {
	lo, size [3]float64
	sampled  int
	// rounding is the most that a coordinate moves when it is drawn.
	rounding float64
}

// extentSampler measures extents, and reuses its memory. The zero value is ready.
type extentSampler struct {
	sample bulk.Sample
	values []float64
}

// measure samples the positions. It leaves out the strays, and then the outer 2% on each side.
func (x *extentSampler) measure(s *snapshot.Snapshot) extent {
	if s.Position == nil {
		return extent{}
	}
	s.SamplePositions(&x.sample)
	e, fence := extent{sampled: len(x.sample.Points)}, x.sample.Fence()
	points := slices.DeleteFunc(x.sample.Points, func(p bulk.Point) bool { return !fence.Contains(p) })
	if len(points) == 0 {
		return e
	}
	for axis, origin := range s.Spec.Space.Origin {
		x.values = slices.Grow(x.values[:0], snapshot.MaxSample)
		for _, p := range points {
			drawn := p[axis] - origin
			x.values, e.rounding = append(x.values, p[axis]), max(e.rounding, math.Abs(float64(float32(drawn))-drawn))
		}
		trim := len(points) / 50
		e.lo[axis] = bulk.Nth(x.values, trim)
		e.size[axis] = bulk.Nth(x.values, len(points)-1-trim) - e.lo[axis]
	}
	return e
}

// width returns the box's longest side.
func (e extent) width() float64 { return max(e.size[0], e.size[1], e.size[2]) }

// dimensionsOf returns 2 or 3. The first position that may have a Z decides, but one lamp above a
// flat world does not make that 3D.
func dimensionsOf(s *snapshot.Snapshot, e extent) (dimensions int, reason string) {
	position := s.Position
	for other := range position.All() {
		if (other.Vector == nil || other.Vector.Dims == 3) && (other == position || s.Holders(other.Component) >= s.Placed()/10) {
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

// upOf returns the way up.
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
	round := 10.0
	for _, step := range [...]struct{ below, value float64 }{{7, 5}, {3.2, 2}, {1.4, 1}} {
		if exact/power < step.below {
			round = step.value
		}
	}
	return float32(round * power), fmt.Sprintf("the entities span about %v units, taken as 100 m", significant(e.width(), 3))
}

func significant(x float64, digits int) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
	return x
}
