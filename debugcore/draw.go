package debugcore

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/pipeline"
	"github.com/massdebug/massdebug/internal/suggest"
)

// DrawSettings controls [Debugger.DrawWorld]. Start from [DefaultDrawSettings].
type DrawSettings struct {
	// Enable is the master switch. Off, nothing is read.
	Enable bool
	// Layers switches layers on or off by name, in any letter case. The others keep their default.
	Layers map[string]bool
	// MaxCountPerCategory is the budget: how many distinct UIDs each category draws. 0 is unlimited.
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
	// filters, it comes before the budget.
	Where string
	// Rank says who gets the budget, and RankField is the path of the number that it may need.
	Rank      Rank
	RankField string
	// Sink, if set, is given the frame before it is returned, and one empty frame when Enable is
	// switched off.
	Sink drawq.Sink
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
func (d *Debugger) DrawWorld(s DrawSettings) (_ drawq.Frame, err error) {
	if d == nil {
		return drawq.Frame{}, nil
	}
	if !s.Enable {
		return drawq.Frame{}, d.skip(&d.shapes, s.Sink)
	}
	if err := cmp.Or(
		checkSetting("MaxCountPerCategory", float64(s.MaxCountPerCategory), unbounded),
		checkSetting("MaxDrawDistance", float64(s.MaxDrawDistance), unbounded),
		checkSetting("LineThickness", float64(s.LineThickness), finite),
	); err != nil {
		return drawq.Frame{}, err
	}
	if err := d.begin(phaseShapes); err != nil {
		return drawq.Frame{}, err
	}
	defer d.end(&err)

	p := &d.shapes
	if err := d.switchLayers(p, s.Layers); err != nil {
		return drawq.Frame{}, err
	}
	p.request.Pooled = pipeline.SkipPooled
	if s.DrawPooledDimmed {
		p.request.Pooled = pipeline.DimPooled
	}
	return d.draw(p, selection{
		budget: s.MaxCountPerCategory, distance: s.MaxDrawDistance, camera: s.Camera, uids: s.UIDFilter, where: s.Where,
		rank: s.Rank, rankField: s.RankField, sink: s.Sink, thickness: s.LineThickness,
	}, nil, d.vocab.printers)
}

func (d *Debugger) switchLayers(p *framePass, switches map[string]bool) error {
	layers := d.vocab.layers
	p.on, p.switched = p.on[:0], p.switched[:0]
	for i := range layers {
		p.on, p.switched = append(p.on, layers[i].On), append(p.switched, false)
	}
	for name, on := range switches {
		i := d.vocab.layerIndex(name)
		if i < 0 {
			return d.vocab.unknownLayer(switches)
		}
		// Of two spellings of one layer, on wins, whatever the order of the map.
		p.on[i], p.switched[i] = on || p.switched[i] && p.on[i], true
	}

	p.resetGroups(d.world)
	for i, on := range p.on {
		if group := &p.request.Groups[layers[i].category]; on {
			group.Layers = append(group.Layers, layers[i].layer)
		}
	}
	return nil
}

func (v *vocabulary) unknownLayer(switches map[string]bool) error {
	var names []string
	for _, spec := range v.layers {
		names = append(names, spec.Name)
	}
	unknown := slices.DeleteFunc(slices.Sorted(maps.Keys(switches)), func(name string) bool { return v.layerIndex(name) >= 0 })[0]
	return fmt.Errorf("there is no layer %q%s", unknown, suggest.Hint(unknown, names))
}
