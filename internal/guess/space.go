package guess

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/view"
)

// Extent is the box around most of a sample of a world's positions.
type Extent struct {
	Lo, Size [3]float64
	Sampled  int
}

// Ruler measures extents, and reuses its memory. The zero value is ready.
type Ruler struct{ axes [3][]float32 }

// Measure samples the positions. It leaves out the outer 2% on each side, so that an entity parked
// at 1e9 does not set the scale.
func (r *Ruler) Measure(w *view.World) Extent {
	if w.Position == nil {
		return Extent{}
	}
	for i := range r.axes {
		r.axes[i] = slices.Grow(r.axes[i][:0], 1024)
	}
	for table, row := range sample(w, w.Position.Fragment) {
		positions := w.Positions(table)
		if p, ok := positions.At(row); ok && p.Finite() {
			r.axes = [3][]float32{append(r.axes[0], p.X), append(r.axes[1], p.Y), append(r.axes[2], p.Z)}
		}
	}
	e := Extent{Sampled: len(r.axes[0])}
	for i, values := range r.axes {
		if len(values) == 0 {
			break
		}
		slices.Sort(values)
		trim := len(values) / 50
		e.Lo[i] = float64(values[trim])
		e.Size[i] = float64(values[len(values)-1-trim]) - e.Lo[i]
	}
	return e
}

// Width returns the box's longest side.
func (e Extent) Width() float64 { return max(e.Size[0], e.Size[1], e.Size[2]) }

// Dimensions returns 2 or 3.
func Dimensions(position *view.Position, e Extent) (dimensions int, reason string) {
	switch {
	case position == nil:
		return 3, "there is no position to judge by"
	case position.Dims != 0:
		return position.Dims, fmt.Sprintf("%s has %d coordinates", position.Name, position.Dims)
	case e.Width() > 0 && e.Lo[2] == 0 && e.Size[2] == 0:
		return 2, "every sampled Z is 0"
	default:
		return 3, "the position has a Z"
	}
}

// Up returns the way up.
func Up(flat bool, e Extent) (up drawq.Axis, reason string) {
	switch {
	case flat && e.Lo[0] >= 0 && e.Lo[1] >= 0:
		return drawq.YDown, "coordinates are not negative, as on a screen or a grid"
	case flat:
		return drawq.YUp, "coordinates are on both sides of the origin, as in a graph"
	case e.Width() == 0:
		return drawq.ZUp, "the entities are not spread out yet"
	case e.Size[1] < e.Size[2]:
		return drawq.YUp, "the world is flatter in Y than in Z"
	default:
		return drawq.ZUp, "the world is no flatter in Y than in Z"
	}
}

// Unit returns a round number of world units per metre that makes the world about 100 m wide.
func Unit(e Extent) (unit float32, reason string) {
	if e.Width() == 0 {
		return 1, "the entities are not spread out yet"
	}
	exact := min(max(e.Width()/100, 1e-20), 1e20)
	power := math.Pow10(int(math.Floor(math.Log10(exact))))
	round := 10.0
	for _, step := range [...]struct{ below, value float64 }{{7, 5}, {3.2, 2}, {1.4, 1}} {
		if exact/power < step.below {
			round = step.value
		}
	}
	width, _ := strconv.ParseFloat(strconv.FormatFloat(e.Width(), 'g', 3, 64), 64)
	return float32(round * power), fmt.Sprintf("the entities span about %v units, taken as 100 m", width)
}
