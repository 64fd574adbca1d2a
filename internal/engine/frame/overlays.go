package frame

import (
	"strings"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

const (
	// maxValueBytes bounds the text of a value in a label.
	maxValueBytes = 256
	// maxSortedEntries bounds the work of printing the maps in one label.
	maxSortedEntries = 1 << 15
)

// Overlay is one row of labels, as the user named it.
type Overlay struct{ Category, Fragment, Property string }

// Overlays is overlay rows turned into layers, so that labels take the same path as shapes.
type Overlays struct {
	Rows   []Overlay
	Groups []Group
	// Warnings has the names that did not resolve.
	Warnings []drawq.Warning
}

// NewOverlays compiles overlay rows, and keeps the list.
func NewOverlays(schema *snapshot.Schema, rows []Overlay) *Overlays {
	o := &Overlays{Rows: rows, Groups: emptyGroups(schema)}
	for _, row := range rows {
		category, err := schema.FindCategory(row.Category)
		key := ""
		if err == nil {
			group := &o.Groups[category.Index]
			var layer *Layer
			layer, err = overlayLayer(schema, row, len(group.Layers))
			group.Layers, key = append(group.Layers, layer), category.Key
		}
		if err != nil {
			o.Warnings = append(o.Warnings, drawq.Warning{Kind: drawq.UnknownName, Category: key, Detail: printable.Clean(err.Error())})
		}
	}
	return o
}

// overlayLayer returns a layer even with an error, which then shows the UID alone.
func overlayLayer(schema *snapshot.Schema, row Overlay, line int) (*Layer, error) {
	layer := &Layer{Draw: func(p *Pen, _ *Columns, _ int) { p.label(line, p.uidText()) }}
	if strings.TrimSpace(row.Fragment) == "" {
		return layer, nil
	}
	f, hasValue, err := resolveOverlay(schema, row)
	if f.Component != nil {
		layer.Needs = []*snapshot.Component{f.Component}
	}
	if err == nil && hasValue {
		layer.Draw = func(p *Pen, c *Columns, row int) {
			p.label(line, p.appendValue(append(p.uidText(), ' '), f.At(c[0], row)))
		}
	}
	return layer, err
}

func resolveOverlay(schema *snapshot.Schema, row Overlay) (f snapshot.Field, hasValue bool, err error) {
	hasValue = strings.TrimSpace(row.Property) != ""
	c, err := schema.Lookup(row.Fragment)
	switch {
	case err == nil && hasValue:
		f, err = c.Field(row.Property)
		return f, true, err
	case err == nil:
		return c.Whole(), false, nil
	case hasValue:
		// Whoever split "rpg.Health.Current" could not know that its first dot is a package's.
		if f, err := schema.Field(row.Fragment + "." + row.Property); err == nil {
			return f, f.Text != "", nil
		}
	}
	return f, false, err
}

func (p *Pen) uidText() []byte { return p.uid.Append(append(p.scratch[:0], '#')) }

func (p *Pen) appendValue(dst []byte, value types.Value) []byte {
	p.printer.Allow(maxSortedEntries)
	return p.printer.Append(dst, value, maxValueBytes)
}

// The distance between rows. With a camera it is a share of the distance, so that it looks the
// same from anywhere.
const (
	stepPerDistance = 0.015
	minStepCm       = 2.5
	maxStepCm       = 150
	fixedStepCm     = 7.5
)

// Stacking says where an entity's labels go.
type Stacking struct {
	headHeight func(*Pen) float32
	hasCamera  bool
	up, down   drawq.Vec3
	centimetre float32
	stepScale  float32
}

// NewStacking returns the stacking of one frame. headHeight may be nil.
func NewStacking(space drawq.Space, camera drawq.Camera, stepScale float32, headHeight func(*Pen) float32) Stacking {
	s := Stacking{headHeight: headHeight, hasCamera: camera.Valid(), up: space.UpVector(), centimetre: space.Unit / 100, stepScale: stepScale}
	if s.down = s.up.Scale(-1); s.hasCamera {
		s.down = camera.Up.Normalize().Scale(-1)
	}
	return s
}

// label draws text so many lines below the top of an entity's head.
func (p *Pen) label(line int, text []byte) {
	s, at := &p.request.Stacking, p.position
	step := fixedStepCm * s.centimetre
	if s.hasCamera {
		step = stepPerDistance * at.Sub(p.request.Camera.Position).Length()
		step = min(max(step, minStepCm*s.centimetre), maxStepCm*s.centimetre)
	}
	if s.headHeight != nil {
		at = at.Add(s.up.Scale(s.headHeight(p)))
	}
	p.out.TextBytes(at.Add(s.down.Scale(float32(line)*step*s.stepScale)), text, drawq.Yellow)
}
