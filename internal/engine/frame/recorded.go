package frame

// This file draws a recording, which has no Go functions and no Go values.

import (
	"slices"
	"strings"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/spec"
)

// withGoValues returns a typed layer's function. If any component is not stored as the Go type that the
// function takes, it returns a wrapper that converts the component first.
func withGoValues(schema *snapshot.Schema, needs []*snapshot.Component, code Typed) DrawFunc {
	var converted []int
	for i, c := range needs {
		if !schema.IsGoType(c, code.Takes[i]) {
			converted = append(converted, i)
		}
	}
	if len(converted) == 0 {
		return code.Draw
	}
	return func(p *Pen, recorded *Columns, row int) {
		columns := *recorded
		for _, i := range converted {
			columns[i] = schema.AsGo(needs[i], code.Takes[i], columns[i], row)
			if !columns[i].Present() {
				return
			}
		}
		code.Draw(p, &columns, row)
	}
}

var marker = &Layer{Draw: drawMarker, isMarker: true}

// substituteMarkers deals with the layers that are on but cannot be drawn from the recording. It gives
// the category of each a marker layer, unless one is already on, and updates the warning about them.
func (l *Layers) substituteMarkers() {
	layers := l.schema.Layers
	for i, layer := range layers {
		group := &l.groups[layer.Category.Index]
		if !l.isMissing(i) || slices.Contains(group.Layers, marker) {
			continue
		}
		if !l.hasMarkerOn(layer.Category) {
			group.Layers = append(group.Layers, marker)
		}
	}
	if slices.Equal(l.on, l.warnedOf) {
		return
	}
	var names []string
	for i, layer := range layers {
		if l.isMissing(i) {
			names = append(names, layer.Name)
		}
	}
	l.warnedOf = slices.Clone(l.on)
	l.missing = nil
	if len(names) > 0 {
		list := printable.CleanWithin(strings.Join(names, ", "), 400)
		detail := "markers stand in for " + list + ", whose Go code or components are not in the recording"
		l.missing = []drawq.Warning{{Kind: drawq.NotRecorded, Detail: detail}}
	}
}

// isMissing reports whether a layer is on but cannot be drawn.
func (l *Layers) isMissing(layer int) bool { return l.on[layer] && l.all[layer] == nil }

// hasMarkerOn reports whether a category has a declared marker layer that is on.
func (l *Layers) hasMarkerOn(category *snapshot.Category) bool {
	for i, layer := range l.schema.Layers {
		if l.on[i] && layer.Category == category && layer.Drawer.Kind == spec.Marker {
			return true
		}
	}
	return false
}
