package guess

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// extent is the box around most of a sample of a world's positions.
type extent struct {
	lo, size [3]float64
	sampled  int
}

// extentSampler measures extents, and reuses its memory. The zero value is ready.
type extentSampler struct{ axes [3][]float32 }

// measure samples the positions. It leaves out the outer 2% on each side, so that an entity parked
// at 1e9 does not set the scale.
func (x *extentSampler) measure(s *snapshot.Snapshot) extent {
	if s.Position == nil {
		return extent{}
	}
	for i := range x.axes {
		x.axes[i] = slices.Grow(x.axes[i][:0], 1024)
	}
	for table, row := range sample(s, s.Position.Component) {
		positions := s.Positions(table)
		if p, ok := positions.At(row); ok && p.Finite() {
			x.axes = [3][]float32{append(x.axes[0], p.X), append(x.axes[1], p.Y), append(x.axes[2], p.Z)}
		}
	}
	e := extent{sampled: len(x.axes[0])}
	for i, values := range x.axes {
		if len(values) == 0 {
			break
		}
		slices.Sort(values)
		trim := len(values) / 50
		e.lo[i] = float64(values[trim])
		e.size[i] = float64(values[len(values)-1-trim]) - e.lo[i]
	}
	return e
}

// width returns the box's longest side.
func (e extent) width() float64 { return max(e.size[0], e.size[1], e.size[2]) }

// dimensionsOf returns 2 or 3.
func dimensionsOf(position *snapshot.Position, e extent) (dimensions int, reason string) {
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
func upOf(flat bool, e extent) (up drawq.Axis, reason string) {
	switch {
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
	width, _ := strconv.ParseFloat(strconv.FormatFloat(e.width(), 'g', 3, 64), 64)
	return float32(round * power), fmt.Sprintf("the entities span about %v units, taken as 100 m", width)
}
