package debugcore

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/field"
	"github.com/massdebug/massdebug/internal/pipeline"
	"github.com/massdebug/massdebug/internal/view"
)

// Rank says which entities get a category's budget. Ties go to the lowest UID, and entities with
// no value to rank by, or a NaN, come last. The frame is in UID order whatever the rank.
type Rank uint8

// The ranks.
const (
	LowestUID Rank = iota
	Nearest        // to the camera
	Highest        // value of RankField
	Lowest         // value of RankField
)

// selection is the settings that shapes and overlays have in common.
type selection struct {
	budget    int
	distance  float32
	camera    drawq.Camera
	uids      []drawq.UID
	where     string
	rank      Rank
	rankField string
	sink      drawq.Sink
	thickness float32
}

// framePass is what shapes and overlays each keep from one frame to the next.
type framePass struct {
	pipeline pipeline.Pipeline
	request  pipeline.Request
	flushed  bool // a sink is showing the last frame

	on, switched []bool // by layer

	rankField   *view.Ordinal
	rankPath    string
	rankVersion int
}

// resetGroups gives the request a group without layers for each category.
func (p *framePass) resetGroups(w *view.World) {
	groups := p.request.Groups
	for len(groups) < len(w.Categories) {
		groups = append(groups, pipeline.Group{Category: w.Categories[len(groups)]})
	}
	for i := range groups {
		groups[i].Layers = groups[i].Layers[:0]
	}
	p.request.Groups = groups
}

// draw completes the request, runs it, and hands the frame to the sink. The frame also gets the
// given warnings, and the faults of the given printers.
func (d *Debugger) draw(p *framePass, s selection, warnings []drawq.Warning, printers []*field.Printer) (_ drawq.Frame, err error) {
	r := &p.request
	r.Budget, r.MaxItems, r.Camera, r.MaxDistance, r.Where = s.budget, d.config.maxItems, s.camera.Position, 0, nil
	if s.camera.Valid() {
		r.MaxDistance = s.distance
	}
	r.FilterUIDs, r.OnlyUIDs = len(s.uids) > 0, r.OnlyUIDs[:0]
	for _, uid := range s.uids {
		if key, possible := d.world.KeyOfUID(uid); possible {
			r.OnlyUIDs = append(r.OnlyUIDs, key)
		}
	}
	slices.Sort(r.OnlyUIDs)
	if r.Ranking, err = p.ranking(d.world, s); err != nil {
		return drawq.Frame{}, err
	}
	if s.where != "" {
		if r.Where, err = d.compile(s.where); err != nil {
			return drawq.Frame{}, fmt.Errorf("setting Where: %w", err)
		}
	}
	for _, printer := range printers {
		printer.ClearFault()
	}

	frame, err := p.pipeline.Draw(d.world, r)
	if err != nil {
		return drawq.Frame{}, err
	}
	frame.LineThickness = s.thickness
	frame.Warnings = append(frame.Warnings, warnings...)
	warn := func(kind drawq.WarningKind, detail string) {
		frame.Warnings = append(frame.Warnings, drawq.Warning{Kind: kind, Detail: detail})
	}
	if d.world.Position == nil {
		warn(drawq.NoPosition, "nothing can be drawn, since no component looks like a position; declare one with WithPosition")
	}
	if s.distance > 0 && !s.camera.Valid() && s.camera != (drawq.Camera{}) {
		warn(drawq.InvalidCamera, "the distance limit is ignored, since the camera needs an Up and finite numbers")
	}
	if slices.ContainsFunc(printers, func(p *field.Printer) bool { return p.Fault() != "" }) {
		// Entities past the budget were printed too. Only the frame's own count.
		for i := range frame.Items {
			if text := frame.Text(&frame.Items[i]); bytes.Contains(text, []byte(field.PanicMark)) {
				warn(drawq.CallbackPanic, field.Clean(string(text)))
				break
			}
		}
	}
	p.flushed = s.sink != nil
	if s.sink != nil {
		err = flush(frame, s.sink)
	}
	return *frame, err
}

// skip is a pass that is switched off. It reads nothing, but has a sink clear the last frame.
func (d *Debugger) skip(p *framePass, sink drawq.Sink) error {
	if d.attachment == nil || d.state.Load() != 0 {
		return nil
	}
	p.pipeline.Skip()
	if !p.flushed || sink == nil {
		return nil
	}
	p.flushed = false
	return flush(&drawq.Frame{Space: d.world.Space}, sink)
}

func flush(frame *drawq.Frame, sink drawq.Sink) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("the sink: %w", panicError(value))
		}
	}()
	frame.Flush(sink)
	return nil
}

func (p *framePass) ranking(w *view.World, s selection) (pipeline.Ranking, error) {
	switch s.rank {
	case LowestUID:
		return pipeline.Ranking{}, nil
	case Nearest:
		if !s.camera.Valid() {
			return pipeline.Ranking{}, errors.New("setting Rank is Nearest, which needs a valid Camera")
		}
		return pipeline.Ranking{Nearest: true}, nil
	case Highest, Lowest:
		if p.rankField == nil || p.rankPath != s.rankField || p.rankVersion != w.Schema.Version() {
			f, err := w.Schema.Field(s.rankField)
			if p.rankField = nil; err == nil {
				p.rankField, err = view.NewOrdinal(f)
			}
			if err != nil {
				return pipeline.Ranking{}, fmt.Errorf("setting RankField: %w", err)
			}
			p.rankPath, p.rankVersion = s.rankField, w.Schema.Version()
		}
		return pipeline.Ranking{Field: p.rankField, Highest: s.rank == Highest}, nil
	default:
		return pipeline.Ranking{}, fmt.Errorf("setting Rank is %d, which is no rank", s.rank)
	}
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
