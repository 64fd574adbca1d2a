package debugcore

import (
	"cmp"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/frame"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// DrawSettings controls [Debugger.DrawWorld]. Start from [DefaultDrawSettings].
type DrawSettings struct {
	// Enable is the master switch. Off, nothing is read.
	Enable bool
	// Layers switches layers on or off by name, in any letter case. The others keep their default.
	Layers map[string]bool
	// MaxCountPerCategory is the budget: how many places each category has. 0 is unlimited.
	// Entities share a place if they have the same UID and rank alike; see [Rank].
	MaxCountPerCategory int
	// MaxDrawDistance leaves out entities further from the camera. 0, or no camera, is unlimited.
	MaxDrawDistance float32
	// LineThickness is passed on in the frame.
	LineThickness float32
	// DrawPooledDimmed draws pooled entities in dark grey. Off, it skips them.
	DrawPooledDimmed bool
	// UIDFilter, if not empty, lists the only UIDs to draw.
	UIDFilter []drawq.UID
	Camera    drawq.Camera
	// Where, if set, is a search that entities must match; see [Debugger.Find]. Like the other
	// filters, it comes before the budget. Until there is a previous tick, one that uses prev draws
	// nothing, with a warning.
	Where string
	// Rank says who gets the budget, and RankField is the path of the number that it may need.
	Rank      Rank
	RankField string
	// Sink, if set, is given the frame before it is returned, and one empty frame when Enable is
	// switched off.
	Sink drawq.Sink
	// View, if not empty, leaves out the entities whose position is outside any of its planes: four
	// for a rectangle, or at most six, for a frustum. Widen it to see shapes that reach in from outside.
	View []drawq.Plane
}

// DefaultDrawSettings returns a budget of 200 at any distance, with drawing not yet enabled.
func DefaultDrawSettings() DrawSettings {
	return DrawSettings{MaxCountPerCategory: 200, LineThickness: 1, DrawPooledDimmed: true}
}

// DrawWorld runs the layers and returns the frame, which is valid until the next DrawWorld. The
// same world and settings always give the same frame.
//
// An error is a wrong setting, or a panic in the sink. Whatever else goes wrong, the rest is
// drawn, and the frame's Warnings say what is missing.
func (d *Debugger) DrawWorld(s DrawSettings) (drawq.Frame, error) {
	if d == nil {
		return drawq.Frame{}, nil
	}
	if !s.Enable {
		return drawq.Frame{}, d.skip(shapes, s.Sink)
	}
	if err := cmp.Or(
		checkSetting("MaxCountPerCategory", float64(s.MaxCountPerCategory), unbounded),
		checkSetting("MaxDrawDistance", float64(s.MaxDrawDistance), unbounded),
		checkSetting("LineThickness", float64(s.LineThickness), finite),
	); err != nil {
		return drawq.Frame{}, err
	}
	return d.draw(shapes, selection{
		budget: s.MaxCountPerCategory, distance: s.MaxDrawDistance, camera: s.Camera, uids: s.UIDFilter, where: s.Where,
		view: s.View, rank: s.Rank, rankField: s.RankField, sink: s.Sink, thickness: s.LineThickness,
	}, func(*snapshot.Snapshot) (r frame.Request, err error) {
		if r.Pooled = frame.SkipPooled; s.DrawPooledDimmed {
			r.Pooled = frame.DimPooled
		}
		r.Groups, r.Warnings, err = d.reader.Layers().Switch(s.Layers)
		return r, err
	})
}
