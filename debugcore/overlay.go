package debugcore

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/frame"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

const maxOverlays = 256

// Overlay puts "#<uid> <value>" in yellow above each entity of a category.
//
// Without a Fragment or Property it shows only the UID. A name that does not resolve has the same
// effect, and adds a warning to the frame. An entity that lacks the fragment gets no label.
type Overlay struct {
	Category string `json:"category"`
	Fragment string `json:"fragment"`
	Property string `json:"property"`
}

// ParseOverlay parses "Category:Fragment.Property". The property may be left out, or both the
// fragment and the property.
func ParseOverlay(text string) (Overlay, error) {
	category, path, _ := strings.Cut(text, ":")
	o := Overlay{Category: strings.TrimSpace(category), Fragment: strings.TrimSpace(path)}
	if o.Category == "" {
		return Overlay{}, fmt.Errorf("%.80q names no category; want Category:Fragment.Property", text)
	}
	// Split at the first dot outside brackets, since type arguments may contain dots.
	depth := 0
	for i := range len(path) {
		switch c := path[i]; {
		case c == '[':
			depth++
		case c == ']':
			depth--
		case c == '.' && depth == 0:
			o.Fragment = strings.TrimSpace(path[:i])
			o.Property = strings.TrimSpace(path[i+1:])
			if o.Fragment == "" || o.Property == "" {
				return Overlay{}, fmt.Errorf("%.80q lacks a name beside its dot; want Category:Fragment.Property", text)
			}
			return o, nil
		}
	}
	return o, nil
}

// OverlaySettings controls [Debugger.DrawTextOverlays]. Start from [DefaultOverlaySettings].
type OverlaySettings struct {
	// Enable is the master switch. If it is false, or there are no overlays, the world is not read.
	Enable bool
	// Overlays holds up to 256 rows of text. Rows for the same category stack downwards, in this order.
	Overlays []Overlay
	// MaxCount is the budget, like [DrawSettings.MaxCountPerCategory]. An entity counts once, however
	// many rows it has.
	MaxCount int
	// MaxDist leaves out entities that are further than this from the camera. There is no limit if it
	// is 0 or there is no camera.
	MaxDist float32
	// LineStepScale multiplies the distance between rows.
	LineStepScale float32
	// UIDFilter, if not empty, lists the only UIDs to label.
	UIDFilter []drawq.UID
	// Camera also sets which way rows stack, and how far apart.
	Camera drawq.Camera
	// Where, Rank, RankField, Sink and View are as in [DrawSettings].
	Where     string
	Rank      Rank
	RankField string
	Sink      drawq.Sink
	View      []drawq.Plane
}

// DefaultOverlaySettings returns settings with a budget of 100 and no distance limit. Enable is false.
func DefaultOverlaySettings() OverlaySettings {
	return OverlaySettings{MaxCount: 100, LineStepScale: 1}
}

// DrawTextOverlays returns a frame of labels, which is valid until the next DrawTextOverlays.
// Pooled entities are labelled too. An entity without a position is labelled at its anchor; see
// [WithAnchor]. Errors are as for [Debugger.DrawWorld].
func (d *Debugger) DrawTextOverlays(s OverlaySettings) (drawq.Frame, error) {
	if d == nil {
		return drawq.Frame{}, nil
	}
	if !s.Enable || len(s.Overlays) == 0 {
		return drawq.Frame{}, d.skip(labels, s.Sink)
	}
	if len(s.Overlays) > maxOverlays {
		return drawq.Frame{}, fmt.Errorf("setting Overlays has %d rows, over the limit of %d",
			len(s.Overlays), maxOverlays)
	}
	err := cmp.Or(
		checkSetting("MaxCount", float64(s.MaxCount), unbounded),
		checkSetting("MaxDist", float64(s.MaxDist), unbounded),
		checkSetting("LineStepScale", float64(s.LineStepScale), finite),
	)
	if err != nil {
		return drawq.Frame{}, err
	}
	common := selection{
		budget:    s.MaxCount,
		distance:  s.MaxDist,
		camera:    s.Camera,
		view:      s.View,
		uids:      s.UIDFilter,
		where:     s.Where,
		rank:      s.Rank,
		rankField: s.RankField,
		sink:      s.Sink,
		thickness: 1,
	}
	return d.draw(labels, common, func(world *snapshot.Snapshot) (frame.Request, error) {
		d.overlays = d.overlays[:0]
		for _, row := range s.Overlays {
			d.overlays = append(d.overlays, frame.Overlay(row))
		}
		rows := d.workspace.Overlays(d.overlays)
		stacking := frame.NewStacking(world.Space, s.Camera, s.LineStepScale, d.headHeight)
		warnings := rows.Warnings
		if world.Spec.HeadHeight && d.headHeight == nil {
			const text = "labels start at the position, since the head height is Go code and not in the recording"
			warnings = append(slices.Clip(warnings), drawq.Warning{Kind: drawq.NotRecorded, Detail: text})
		}
		return frame.Request{Groups: rows.Groups, Warnings: warnings, Anchored: true, Stacking: stacking}, nil
	})
}
