package render

import (
	"iter"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/base/bulk"
)

const (
	// About so many entities are sampled to tell the strays.
	fitSample = 2048
	// The end of a line is fitted unless it is so many times as far out as a stray. It may well lead
	// away from a tight group, but it may also lead to a stray.
	lineReach = 16
)

// entityKey tells entities apart, whatever categories and frames they are drawn in.
type entityKey struct {
	uid    drawq.UID
	entity uint32
}

func keyOf(it *drawq.Item) entityKey { return entityKey{it.UID(), it.Entity} }

func pointOf(v drawq.Vec3) bulk.Point { return bulk.Point{float64(v.X), float64(v.Y), float64(v.Z)} }

// firstItems yields the first of each entity's items in each frame, which is taken for its place.
func firstItems(frames []*drawq.Frame) iter.Seq[*drawq.Item] {
	return func(yield func(*drawq.Item) bool) {
		for _, frame := range frames {
			for i := range frame.Items {
				it := &frame.Items[i]
				if (i == 0 || keyOf(it) != keyOf(&frame.Items[i-1])) && it.Pos.Finite() && !yield(it) {
					return
				}
			}
		}
	}
}

// fenceOf takes one place of each entity that it samples, since a label stands apart from its shape.
func fenceOf(frames []*drawq.Frame) bulk.Fence {
	entities := 0
	for range firstItems(frames) {
		entities++
	}
	var sample bulk.Sample
	step, i, sampled := entities/fitSample|1, 0, map[entityKey]bool{}
	for it := range firstItems(frames) {
		if i++; i%step == 0 && !sampled[keyOf(it)] {
			sampled[keyOf(it)], sample.Points = true, append(sample.Points, pointOf(it.Pos))
		}
	}
	return sample.Fence()
}

// fit returns a box around the items of all but the strays, or the origin if there are none, and
// the place of each stray.
func fit(frames []*drawq.Frame) (bounds box, strays map[entityKey]vec) {
	fence := fenceOf(frames)
	strays = map[entityKey]vec{}
	for it := range firstItems(frames) {
		if !fence.Contains(pointOf(it.Pos)) {
			strays[keyOf(it)] = widen(it.Pos)
		}
	}
	far, empty := bulk.Fence{Center: fence.Center, Reach: lineReach * fence.Reach}, true
	for _, frame := range frames {
		one := drawq.Frame{Space: frame.Space}
		for i := range frame.Items {
			it := &frame.Items[i]
			if _, stray := strays[keyOf(it)]; stray || !far.Contains(pointOf(it.Pos)) {
				continue
			}
			one.Items = frame.Items[i : i+1]
			lo, hi, _ := one.Bounds()
			if (it.Shape == drawq.Line || it.Shape == drawq.Arrow) && !far.Contains(pointOf(it.End())) {
				lo, hi = it.Pos, it.Pos
			}
			switch around := (box{widen(lo), widen(hi)}); {
			case !lo.Finite() || !hi.Finite():
			case empty:
				bounds, empty = around, false
			default:
				bounds = bounds.joined(around)
			}
		}
	}
	return bounds, strays
}

// outside counts the strays that the picture does not show.
func (p *picture) outside(strays map[entityKey]vec) (count int) {
	for _, at := range strays {
		if local := p.camera.local(at); p.camera.behind(local) || !p.area.contains(p.camera.pixel(local)) {
			count++
		}
	}
	return count
}
