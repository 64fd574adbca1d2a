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

// withGoValues returns a typed layer's function, behind one that converts what it takes if need be.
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
			if columns[i] = schema.AsGo(needs[i], code.Takes[i], columns[i], row); !columns[i].Present() {
				return
			}
		}
		code.Draw(p, &columns, row)
	}
}

var marker = &Layer{Draw: drawMarker, block: drawMarkers}

// standIn gives a marker to each category that has a missing layer on and no marker, and says so.
func (l *Layers) standIn() {
	layers := l.schema.Layers
	for i, layer := range layers {
		group := &l.groups[layer.Category.Index]
		if !l.on[i] || l.all[i] != nil || slices.Contains(group.Layers, marker) {
			continue
		}
		marked := false
		for k, other := range layers {
			marked = marked || l.on[k] && other.Category == layer.Category && other.Drawer.Kind == spec.Marker
		}
		if !marked {
			group.Layers = append(group.Layers, marker)
		}
	}
	if slices.Equal(l.on, l.warnedOf) {
		return
	}
	var names []string
	for i, layer := range layers {
		if l.on[i] && l.all[i] == nil {
			names = append(names, layer.Name)
		}
	}
	if l.missing, l.warnedOf = nil, slices.Clone(l.on); len(names) > 0 {
		const why = ", whose Go code or components are not in the recording"
		l.missing = []drawq.Warning{{Kind: drawq.NotRecorded, Detail: "markers stand in for " + printable.CleanWithin(strings.Join(names, ", "), 400) + why}}
	}
}
