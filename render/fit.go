package render

import (
	"iter"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/base/bulk"
)

const (
	// fitSample is roughly how many entities are sampled to find the strays.
	fitSample = 2048
	// The fit includes the end of a line only within lineReach times the fence's reach. The limit is
	// wider than the fence, because a line often leads out of a tight group. There is a limit because
	// a line may also lead to a stray.
	lineReach = 16
)

// entityKey identifies an entity across categories and frames.
type entityKey struct {
	uid    drawq.UID
	entity uint32
}

func keyOf(it *drawq.Item) entityKey { return entityKey{it.UID(), it.Entity} }

func pointOf(v drawq.Vec3) bulk.Point { return bulk.Point{float64(v.X), float64(v.Y), float64(v.Z)} }

// firstItems yields each entity's first item in each frame, if that item's position is finite. The fit
// uses this position as the entity's.
func firstItems(frames []*drawq.Frame) iter.Seq[*drawq.Item] {
	return func(yield func(*drawq.Item) bool) {
		for _, frame := range frames {
			for i := range frame.Items {
				it := &frame.Items[i]
				isFirst := i == 0 || keyOf(it) != keyOf(&frame.Items[i-1])
				if !isFirst || !it.Pos.Finite() {
					continue
				}
				if !yield(it) {
					return
				}
			}
		}
	}
}

// fenceOf returns the fence outside which an entity is a stray. It samples each entity at most once,
// because an entity's label and its shape have different positions and would count as two.
func fenceOf(frames []*drawq.Frame) bulk.Fence {
	entities := 0
	for range firstItems(frames) {
		entities++
	}
	var sample bulk.Sample
	step := (entities / fitSample) | 1
	sampled := map[entityKey]bool{}
	seen := 0
	for it := range firstItems(frames) {
		seen++
		if seen%step == 0 && !sampled[keyOf(it)] {
			sampled[keyOf(it)] = true
			sample.Points = append(sample.Points, pointOf(it.Pos))
		}
	}
	return sample.Fence()
}

// fit returns a box around the items of every entity that is not a stray, and the position of each
// stray. If there are no such items, the box is the origin.
func fit(frames []*drawq.Frame) (bounds box, strays map[entityKey]vec) {
	fence := fenceOf(frames)
	strays = map[entityKey]vec{}
	for it := range firstItems(frames) {
		if !fence.Contains(pointOf(it.Pos)) {
			strays[keyOf(it)] = toVec(it.Pos)
		}
	}
	outerFence := bulk.Fence{Center: fence.Center, Reach: lineReach * fence.Reach}
	empty := true
	for _, frame := range frames {
		single := drawq.Frame{Space: frame.Space} // holds one item at a time, to get its bounds
		for i := range frame.Items {
			it := &frame.Items[i]
			if _, stray := strays[keyOf(it)]; stray || !outerFence.Contains(pointOf(it.Pos)) {
				continue
			}
			single.Items = frame.Items[i : i+1]
			lo, hi, _ := single.Bounds()
			isLine := it.Shape == drawq.Line || it.Shape == drawq.Arrow
			if isLine && !outerFence.Contains(pointOf(it.End())) {
				lo, hi = it.Pos, it.Pos
			}
			if !lo.Finite() || !hi.Finite() {
				continue
			}
			itemBounds := box{toVec(lo), toVec(hi)}
			if empty {
				bounds = itemBounds
				empty = false
			} else {
				bounds = bounds.union(itemBounds)
			}
		}
	}
	return bounds, strays
}

// countOutside counts the strays that the picture does not show.
func (p *picture) countOutside(strays map[entityKey]vec) int {
	count := 0
	for _, position := range strays {
		local := p.camera.local(position)
		if p.camera.behind(local) || !p.area.contains(p.camera.pixel(local)) {
			count++
		}
	}
	return count
}
