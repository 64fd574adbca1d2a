package debugcore

import (
	"cmp"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/frame"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// DrawSettings controls [Debugger.DrawWorld]. Start from [DefaultDrawSettings].
type DrawSettings struct {
	// Enable is the master switch. If it is false, the world is not read.
	Enable bool
	// Layers switches layers on or off by name, in any letter case. Layers that are not listed keep
	// their default.
	Layers map[string]bool
	// MaxCountPerCategory is the budget: how many entities are drawn in each category. 0 is unlimited.
	// Entities that have the same UID and rank equally count as one; see [Rank].
	MaxCountPerCategory int
	// MaxDrawDistance leaves out entities that are further than this from the camera. There is no
	// limit if it is 0 or there is no camera.
	MaxDrawDistance float32
	// LineThickness is copied to the frame, for the renderer to use.
	LineThickness float32
	// DrawPooledDimmed draws pooled entities in dark grey. If it is false, they are skipped.
	DrawPooledDimmed bool
	// UIDFilter, if not empty, lists the only UIDs to draw.
	UIDFilter []drawq.UID
	// Camera is where distances are measured from. It counts only if it has an Up.
	Camera drawq.Camera
	// Where, if set, is a search that entities must match; see [Debugger.Find]. Like the other
	// filters, it is applied before the budget. A search that uses prev draws nothing, and adds a
	// warning, until there is a previous tick. Where runs only on entities that might be drawn, so a
	// warning about data inside an interface can depend on the number of workers.
	Where string
	// Rank chooses which entities are drawn when there are more than the budget allows. RankField is
	// what [Highest] and [Lowest] rank by: a field, or any other value or condition of a search, such as
	// "Health.Current / Health.Max". A vector stands for its length, and true is higher than false.
	Rank      Rank
	RankField string
	// Sink, if set, receives each frame before DrawWorld returns it. When Enable is switched off, the
	// sink receives one empty frame.
	Sink drawq.Sink
	// View, if not empty, leaves out the entities whose position is outside any of its planes. A
	// rectangle takes four planes, and a frustum takes the maximum of six. Only positions are tested,
	// so widen the view to see shapes that reach in from outside.
	View []drawq.Plane
}

// DefaultDrawSettings returns settings with a budget of 200 and no distance limit. Enable is false.
func DefaultDrawSettings() DrawSettings {
	return DrawSettings{MaxCountPerCategory: 200, LineThickness: 1, DrawPooledDimmed: true}
}

// DrawWorld runs the layers and returns the frame, which is valid until the next DrawWorld. The
// same world and settings always give the same frame.
//
// It returns an error for an invalid setting, or if the sink panics. If anything else goes wrong, it
// draws what it can, and the frame's Warnings say what is missing.
func (d *Debugger) DrawWorld(s DrawSettings) (drawq.Frame, error) {
	if d == nil {
		return drawq.Frame{}, nil
	}
	if !s.Enable {
		return drawq.Frame{}, d.skip(shapes, s.Sink)
	}
	err := cmp.Or(
		checkSetting("MaxCountPerCategory", float64(s.MaxCountPerCategory), unbounded),
		checkSetting("MaxDrawDistance", float64(s.MaxDrawDistance), unbounded),
		checkSetting("LineThickness", float64(s.LineThickness), finite),
	)
	if err != nil {
		return drawq.Frame{}, err
	}
	common := selection{
		budget:    s.MaxCountPerCategory,
		distance:  s.MaxDrawDistance,
		camera:    s.Camera,
		view:      s.View,
		uids:      s.UIDFilter,
		where:     s.Where,
		rank:      s.Rank,
		rankField: s.RankField,
		sink:      s.Sink,
		thickness: s.LineThickness,
	}
	return d.draw(shapes, common, func(*snapshot.Snapshot) (frame.Request, error) {
		pooled := frame.SkipPooled
		if s.DrawPooledDimmed {
			pooled = frame.DimPooled
		}
		groups, warnings, err := d.workspace.Layers().Switch(s.Layers)
		return frame.Request{Groups: groups, Warnings: warnings, Pooled: pooled}, err
	})
}
