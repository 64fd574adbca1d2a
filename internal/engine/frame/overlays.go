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

// NewOverlays compiles overlay rows. The result keeps the rows slice.
func NewOverlays(schema *snapshot.Schema, rows []Overlay) *Overlays {
	o := &Overlays{Rows: rows, Groups: emptyGroups(schema)}
	for _, row := range rows {
		category, err := schema.FindCategory(row.Category)
		if err != nil {
			o.warnUnknown("", err)
			continue
		}
		group := &o.Groups[category.Index]
		layer, err := overlayLayer(schema, row, len(group.Layers))
		group.Layers = append(group.Layers, layer)
		if err != nil {
			o.warnUnknown(category.Key, err)
		}
	}
	return o
}

func (o *Overlays) warnUnknown(category string, err error) {
	warning := drawq.Warning{Kind: drawq.UnknownName, Category: category, Detail: printable.Clean(err.Error())}
	o.Warnings = append(o.Warnings, warning)
}

// overlayLayer returns the layer that draws one row of labels. It returns a layer even with an error,
// and that layer shows only the UID.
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
			text := append(p.uidText(), ' ')
			text = p.appendValue(text, f.At(c[0], row))
			p.label(line, text)
		}
	}
	return layer, err
}

// resolveOverlay returns the field that a row names, and reports whether the label shows its value.
func resolveOverlay(schema *snapshot.Schema, row Overlay) (field snapshot.Field, hasValue bool, err error) {
	hasProperty := strings.TrimSpace(row.Property) != ""
	c, lookupErr := schema.Lookup(row.Fragment)
	switch {
	case lookupErr == nil && hasProperty:
		f, err := c.Field(row.Property)
		return f, true, err
	case lookupErr == nil:
		return c.Whole(), false, nil
	case hasProperty:
		// The caller may have split a name such as "rpg.Health.Current" at its first dot, not knowing
		// that "rpg" is a package. Try the name as a whole.
		if f, err := schema.Field(row.Fragment + "." + row.Property); err == nil {
			return f, f.Text != "", nil
		}
	}
	return snapshot.Field{}, false, lookupErr
}

func (p *Pen) uidText() []byte { return p.uid.Append(append(p.scratch[:0], '#')) }

func (p *Pen) appendValue(dst []byte, value types.Value) []byte {
	p.printer.MarksDead = true
	p.printer.Allow(maxSortedEntries)
	return p.printer.Append(dst, value, maxValueBytes)
}

// The step between lines of labels. With a camera, it is proportional to the distance from the camera,
// so that it looks the same from anywhere.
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
	s := Stacking{
		headHeight: headHeight,
		hasCamera:  camera.Valid(),
		up:         space.UpVector(),
		centimetre: space.Unit / 100,
		stepScale:  stepScale,
	}
	if s.hasCamera {
		s.down = camera.Up.Normalize().Scale(-1)
	} else {
		s.down = s.up.Scale(-1)
	}
	return s
}

// label draws text the given number of lines below the top of the entity's head.
func (p *Pen) label(line int, text []byte) {
	s := &p.request.Stacking
	at := p.position
	step := fixedStepCm * s.centimetre
	if s.hasCamera {
		step = stepPerDistance * at.Sub(p.request.Camera.Position).Length()
		step = min(max(step, minStepCm*s.centimetre), maxStepCm*s.centimetre)
	}
	if s.headHeight != nil {
		at = at.Add(s.up.Scale(s.headHeight(p)))
	}
	drop := float32(line) * step * s.stepScale
	p.out.TextBytes(at.Add(s.down.Scale(drop)), text, drawq.Yellow)
}
