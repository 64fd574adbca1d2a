package debugcore

import (
	"errors"
	"fmt"
	"math"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/frame"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// Rank chooses which entities are drawn when a category has more than its budget allows. Ties go to
// the lowest UID. Entities that lack the value to rank by, or have a NaN, come last. The frame is in
// UID order whatever the rank.
//
// Entities with the same UID can count as one against the budget. Under LowestUID they always do.
// Under the other ranks they must also rank equally: be at the same distance, have the same value, or,
// under Sample, belong to the same archetype.
type Rank uint8

// The ranks.
const (
	LowestUID Rank = iota // lowest UID first
	Nearest               // nearest to the camera first; without a camera it is an error
	Highest               // highest value of RankField first
	Lowest                // lowest value of RankField first
	// Sample draws an even sample, chosen by a hash of the UID, so that it stays the same from tick to
	// tick and as the view moves. So that rare archetypes are not missed, it first takes one entity
	// of each, as far as the budget allows, and spends up to a quarter of the budget on a few more of
	// each.
	Sample
)

// selection holds the settings that DrawSettings and OverlaySettings have in common.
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

// frameKind is shapes or labels. Each kind has its own pipeline, so that drawing a frame of one kind
// does not overwrite the last frame of the other.
type frameKind int

const (
	shapes frameKind = iota
	labels
)

func (d *Debugger) pipeline(kind frameKind) *frame.Pipeline {
	if kind == labels {
		return &d.workspace.Labels
	}
	return &d.workspace.Shapes
}

// sinkState records whether a sink is showing the last frame, and that frame's space.
type sinkState struct {
	showing bool
	space   drawq.Space
}

// draw draws a frame and hands it to the sink. newRequest returns a request that says which layers to
// run, and draw adds the settings in s.
func (d *Debugger) draw(
	kind frameKind, s selection, newRequest func(*snapshot.Snapshot) (frame.Request, error),
) (drawq.Frame, error) {
	phase := loop.Shapes
	if kind == labels {
		phase = loop.Overlays
	}
	var sinkErr error
	drawn, err := read(d, phase, func(world *snapshot.Snapshot) (*drawq.Frame, error) {
		request, err := newRequest(world)
		if err != nil {
			return nil, err
		}
		if err := d.applySelection(&request, &s); err != nil {
			return nil, err
		}
		drawn, err := d.pipeline(kind).Draw(world, d.workspace.Driver, request)
		if err != nil {
			return nil, err
		}
		if where, ok := request.Where.(*search.Program); ok {
			warnOfOmissions(drawn, where, "nothing matches Where")
		}
		if value, ok := request.Ranking.Computed.(*search.Program); ok {
			warnOfOmissions(drawn, value, "no entity has a rank")
		}
		drawn.LineThickness = s.thickness
		d.sinks[kind] = sinkState{showing: s.sink != nil, space: drawn.Space}
		if s.sink != nil {
			sinkErr = flush(drawn, s.sink)
		}
		return drawn, nil
	})
	if err != nil {
		return drawq.Frame{}, err
	}
	return *drawn, sinkErr
}

// applySelection validates the budget, filters and rank of s, and sets them in a request.
func (d *Debugger) applySelection(r *frame.Request, s *selection) error {
	if err := checkView(s.view); err != nil {
		return err
	}
	ranking, err := d.ranking(s)
	if err != nil {
		return err
	}
	where, err := d.filter(s.where)
	if err != nil {
		return err
	}
	r.Budget = s.budget
	r.MaxItems = d.loop.MaxItems(d.maxItems)
	r.Camera = s.camera
	r.MaxDistance = s.distance
	r.UIDs = s.uids
	r.View = s.view
	r.Ranking = ranking
	r.Where = where
	return nil
}

// warnOfOmissions adds a warning for each thing that one of a frame's expressions has passed over. withoutPrevious
// says what the lack of a previous tick does to the frame.
func warnOfOmissions(f *drawq.Frame, program *search.Program, withoutPrevious string) {
	for _, omission := range program.OmissionsSaying(withoutPrevious) {
		f.Warnings = append(f.Warnings, drawq.Warning{Kind: drawq.NotRecorded, Detail: omission.Text})
	}
}

// skip replaces draw when drawing is switched off. It does not read the world. If the sink is still
// showing a frame, skip sends it an empty one.
func (d *Debugger) skip(kind frameKind, sink drawq.Sink) error {
	if d.detached() {
		return nil
	}
	if ran := d.loop.Between(d.pipeline(kind).Skip); !ran {
		return nil // the debugger is closed, or in the middle of a pass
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
		ranking, err := d.rankingBy(s.rankField)
		if err != nil {
			return frame.Ranking{}, fmt.Errorf("setting RankField: %w", exportError(err))
		}
		ranking.Highest = s.rank == Highest
		return ranking, nil
	default:
		return frame.Ranking{}, fmt.Errorf("setting Rank is %d, which is no rank", s.rank)
	}
}

// rankingBy returns the ranking by a value. A plain field is read in place, which is faster.
func (d *Debugger) rankingBy(value string) (frame.Ranking, error) {
	program, err := d.workspace.NumberProgram(value)
	if err != nil {
		return frame.Ranking{}, err
	}
	if program.IsText() {
		return frame.Ranking{}, fmt.Errorf("%.80s is text; rank by a number, a time or a condition", value)
	}
	if field := program.StoredNumber(); field != nil {
		return frame.Ranking{Field: field}, nil
	}
	return frame.Ranking{Field: program.NumberType(), Computed: program}, nil
}

func checkView(view []drawq.Plane) error {
	if len(view) > kernel.MaxPlanes {
		return fmt.Errorf("setting View has %d planes, over the limit of %d", len(view), kernel.MaxPlanes)
	}
	for i, plane := range view {
		offsetIsFinite := plane.Offset*0 == 0 // the product is NaN for a NaN or an infinity
		if !plane.Normal.Finite() || !offsetIsFinite {
			return fmt.Errorf("setting View[%d] is %v; its numbers must be finite", i, plane)
		}
	}
	return nil
}

// checkSetting returns an error if a setting is negative, NaN or above limit.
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

// Values for the limit argument of checkSetting.
var (
	unbounded = math.Inf(1)
	finite    = float64(math.MaxFloat32)
)
