package debugcore

import (
	"slices"
	"strings"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/field"
	"github.com/massdebug/massdebug/internal/pipeline"
	"github.com/massdebug/massdebug/internal/schema"
	"github.com/massdebug/massdebug/internal/view"
)

// The distance between rows. With a camera it is a share of the distance, so that it looks the
// same from anywhere.
const (
	stepPerDistance = 0.015
	minStepCm       = 2.5
	maxStepCm       = 150
	fixedStepCm     = 7.5
)

// overlayPass turns overlay rows into layers, once, so that they take the same path as shapes.
type overlayPass struct {
	framePass
	rows     []Overlay
	version  int // of the schema that they were resolved in
	warnings []drawq.Warning
	printers []*field.Printer

	// How this frame's rows stack.
	headHeight func(*Pen) float32
	camera     drawq.Camera
	hasCamera  bool
	up, down   drawq.Vec3
	centimetre float32
	stepScale  float32
}

func (p *overlayPass) prepare(w *view.World, s *OverlaySettings, headHeight func(*Pen) float32) {
	if p.version != w.Schema.Version() || !slices.Equal(p.rows, s.Overlays) {
		p.compile(w, s.Overlays)
	}

	p.request.Anchored = true
	p.headHeight, p.camera, p.hasCamera = headHeight, s.Camera, s.Camera.Valid()
	p.up, p.centimetre, p.stepScale = w.Space.UpVector(), w.Space.Unit/100, s.LineStepScale
	if p.down = p.up.Scale(-1); p.hasCamera {
		p.down = s.Camera.Up.Normalize().Scale(-1)
	}
}

func (p *overlayPass) compile(w *view.World, rows []Overlay) {
	p.resetGroups(w)
	p.warnings, p.printers = p.warnings[:0], p.printers[:0]
	for _, row := range rows {
		category, err := findCategory(w, row.Category)
		key := ""
		if err == nil {
			group := &p.request.Groups[category]
			var layer *pipeline.Layer
			layer, err = p.compileRow(w, row, len(group.Layers))
			group.Layers, key = append(group.Layers, layer), group.Category.Key
		}
		if err != nil {
			p.warnings = append(p.warnings, drawq.Warning{Kind: drawq.UnknownName, Category: key, Detail: field.Clean(err.Error())})
		}
	}
	p.rows, p.version = append(p.rows[:0], rows...), w.Schema.Version()
}

// compileRow returns a layer even with an error, which then shows the UID alone.
func (p *overlayPass) compileRow(w *view.World, row Overlay, line int) (*pipeline.Layer, error) {
	layer := &pipeline.Layer{Draw: func(pen *pipeline.Pen, _ *pipeline.Columns) { p.label(pen, line, uidLabel(pen)) }}
	if strings.TrimSpace(row.Fragment) == "" {
		return layer, nil
	}
	f, hasValue, err := resolveOverlay(w, row)
	if f.Fragment != nil {
		layer.Needs = []*schema.Fragment{f.Fragment}
	}
	if err != nil || !hasValue {
		return layer, err
	}
	printer := w.Schema.Printer(f)
	p.printers = append(p.printers, printer)
	layer.Draw = func(pen *pipeline.Pen, c *pipeline.Columns) {
		p.label(pen, line, printer.Append(append(uidLabel(pen), ' '), f.At(c[0].At(pen.Row())), maxValueBytes))
	}
	return layer, nil
}

func resolveOverlay(w *view.World, row Overlay) (f schema.Field, hasValue bool, err error) {
	hasValue = strings.TrimSpace(row.Property) != ""
	fragment, err := w.Schema.Lookup(row.Fragment)
	switch {
	case err == nil && hasValue:
		f, err = property(fragment, row.Property)
		return f, true, err
	case err == nil:
		return fragment.Whole(), false, nil
	case hasValue:
		// ParseOverlay cannot know that the first dot of "rpg.Health.Current" is a package's.
		if f, err := w.Schema.Field(row.Fragment + "." + row.Property); err == nil {
			return f, f.Text != "", nil
		}
	}
	return f, false, err
}

func uidLabel(pen *pipeline.Pen) []byte { return pen.UID().Append(append(pen.Scratch(), '#')) }

// label draws text so many lines below the top of an entity's head.
func (p *overlayPass) label(pen *pipeline.Pen, line int, text []byte) {
	at := pen.Position()
	step := fixedStepCm * p.centimetre
	if p.hasCamera {
		step = stepPerDistance * at.Sub(p.camera.Position).Length()
		step = min(max(step, minStepCm*p.centimetre), maxStepCm*p.centimetre)
	}
	if p.headHeight != nil {
		at = at.Add(p.up.Scale(p.headHeight((*Pen)(pen))))
	}
	pen.Out().TextBytes(at.Add(p.down.Scale(float32(line)*step*p.stepScale)), text, drawq.Yellow)
}
