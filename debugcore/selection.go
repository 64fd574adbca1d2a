package debugcore

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/frame"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// Rank says which entities get a category's budget. Ties go to the lowest UID, and entities with
// no value to rank by, or a NaN, come last. The frame is in UID order whatever the rank.
//
// A budget counts places. Under LowestUID, all entities with one UID share a place. Under the other
// ranks they share one only if they are also equally far, have the same value, or, under Sample, are
// of one archetype.
type Rank uint8

// The ranks.
const (
	LowestUID Rank = iota
	Nearest        // to the camera
	Highest        // value of RankField
	Lowest         // value of RankField
	// Sample is an even sample, chosen by a hash of the UID, so that it stays the same from tick to
	// tick and as the view moves. Each archetype gets a place first, as far as the budget goes, and
	// up to a quarter of the budget goes to give each a few more.
	Sample
)

// selection is the settings that shapes and overlays have in common.
type selection struct {
	budget    int
	distance  float32
	camera    drawq.Camera
	view      []drawq.Plane
	uids      []drawq.UID
	where     string
	rank      Rank
	rankField string
	sink      drawq.Sink
	thickness float32
}

// frameKind tells shapes from labels. Each has its own pipeline, so that one frame outlives the other.
type frameKind int

const (
	shapes frameKind = iota
	labels
)

func (d *Debugger) pipeline(kind frameKind) *frame.Pipeline {
	if kind == labels {
		return &d.reader.Labels
	}
	return &d.reader.Shapes
}

// sinkState says whether a sink is showing the last frame, and in what space.
type sinkState struct {
	showing bool
	space   drawq.Space
}

// draw adds the selection to a request for some layers, runs it, and hands the frame to the sink.
func (d *Debugger) draw(kind frameKind, s selection, layers func(*snapshot.Snapshot) (frame.Request, error)) (drawq.Frame, error) {
	var sinkErr error
	phase := [...]loop.Phase{shapes: loop.Shapes, labels: loop.Overlays}[kind]
	drawn, err := read(d, phase, func(world *snapshot.Snapshot) (*drawq.Frame, error) {
		r, err := layers(world)
		if err != nil {
			return nil, err
		}
		r.Budget, r.MaxItems, r.Camera, r.MaxDistance, r.UIDs = s.budget, d.host.MaxItems(d.maxItems), s.camera, s.distance, s.uids
		if r.View, err = s.view, checkView(s.view); err != nil {
			return nil, err
		}
		if r.Ranking, err = d.ranking(&s); err != nil {
			return nil, err
		}
		if r.Where, err = d.filter(s.where); err != nil {
			return nil, err
		}
		if program, ok := r.Where.(*search.Program); ok && program.LacksPrevious() {
			r.Warnings = append(slices.Clip(r.Warnings), drawq.Warning{Kind: drawq.NotRecorded, Detail: noPreviousFrame})
		}
		drawn, err := d.pipeline(kind).Draw(world, d.reader.Driver, r)
		if err != nil {
			return nil, err
		}
		drawn.LineThickness = s.thickness
		if d.sinks[kind] = (sinkState{s.sink != nil, drawn.Space}); s.sink != nil {
			sinkErr = flush(drawn, s.sink)
		}
		return drawn, nil
	})
	if err != nil {
		return drawq.Frame{}, err
	}
	return *drawn, sinkErr
}

const noPreviousFrame = "nothing matches Where" + forLackOfPrevious

// skip is a pass that is switched off. It reads nothing, but has a sink clear the last frame.
func (d *Debugger) skip(kind frameKind, sink drawq.Sink) error {
	if d.detached() || !d.host.Between(d.pipeline(kind).Skip) {
		return nil
	}
	last := &d.sinks[kind]
	if !last.showing || sink == nil {
		return nil
	}
	last.showing = false
	return flush(&drawq.Frame{Space: last.space}, sink)
}

func flush(f *drawq.Frame, sink drawq.Sink) error {
	if err := loop.Guard(func() { f.Flush(sink) }); err != nil {
		return fmt.Errorf("the sink: %w", err)
	}
	return nil
}

func (d *Debugger) ranking(s *selection) (frame.Ranking, error) {
	switch s.rank {
	case LowestUID:
		return frame.Ranking{}, nil
	case Sample:
		return frame.Ranking{Sample: true}, nil
	case Nearest:
		if !s.camera.Valid() {
			return frame.Ranking{}, errors.New("setting Rank is Nearest, which needs a valid Camera")
		}
		return frame.Ranking{Nearest: true}, nil
	case Highest, Lowest:
		field, err := d.reader.Number(s.rankField)
		if err != nil {
			return frame.Ranking{}, fmt.Errorf("setting RankField: %w", err)
		}
		return frame.Ranking{Field: field, Highest: s.rank == Highest}, nil
	default:
		return frame.Ranking{}, fmt.Errorf("setting Rank is %d, which is no rank", s.rank)
	}
}

func checkView(view []drawq.Plane) error {
	if len(view) > kernel.MaxPlanes {
		return fmt.Errorf("setting View has %d planes, over the limit of %d", len(view), kernel.MaxPlanes)
	}
	for i, plane := range view {
		if !plane.Normal.Finite() || plane.Offset*0 != 0 {
			return fmt.Errorf("setting View[%d] is %v; its numbers must be finite", i, plane)
		}
	}
	return nil
}

// checkSetting refuses a negative or NaN setting, and one above limit.
func checkSetting(name string, value, limit float64) error {
	switch {
	case value < 0 || math.IsNaN(value):
		return fmt.Errorf("setting %s is %v; it must be 0 or more", name, value)
	case value > limit:
		return fmt.Errorf("setting %s is %v; it must be finite", name, value)
	default:
		return nil
	}
}

// The limits of checkSetting.
var unbounded, finite = math.Inf(1), float64(math.MaxFloat32)
