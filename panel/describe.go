package panel

import (
	"slices"
	"strings"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

// describe returns the facts about a world from which the page builds its controls and its camera.
// It runs inside Tick.
func describe(d *debugcore.Debugger, initial view) object {
	about := d.Describe()
	categories := []object{}
	for _, key := range about.Categories {
		categories = append(categories, object{"key": key, "display_name": d.CategoryDisplayName(key)})
	}
	layers := []object{}
	for _, layer := range about.Layers {
		for name, on := range initial.draw.Layers {
			if strings.EqualFold(name, layer.Name) {
				layer.On = on
			}
		}
		layers = append(layers, object{"name": layer.Name, "category": layer.Category, "on": layer.On})
	}
	guesses := []object{}
	for _, guess := range about.Guesses {
		guesses = append(guesses, object{"subject": guess.Subject, "value": guess.Value, "reason": guess.Reason})
	}
	return object{
		"name":            about.Name,
		"axes":            axesOf(about.Space),
		"flat":            about.Space.Flat,
		"unit":            about.Space.Unit,
		"origin":          about.Space.Origin,
		"position":        about.Position,
		"other_positions": orEmpty(about.OtherPositions),
		"uid":             about.UID,
		"guesses":         guesses,
		"categories":      categories,
		"layers":          layers,
		"fragments":       orEmpty(slices.Clone(d.WatchableFragmentNames())),
		"workers":         about.Workers,
		"kernel":          about.Kernel,
		"controls":        d.Controls() != nil,
		"defaults":        initial.query().Encode(),
	}
}

func axesOf(space drawq.Space) object {
	right, forward := space.TopDown()
	u, v := space.Ground()
	up := space.UpVector()
	if space.Flat {
		// A flat world's own up vector lies in the picture, and the page needs one that points out of it.
		up = drawq.Vec3{Z: 1}
	}
	return object{
		"right":    vecArray(right),
		"forward":  vecArray(forward),
		"up":       vecArray(up),
		"ground_u": vecArray(u),
		"ground_v": vecArray(v),
	}
}

func vecArray(v drawq.Vec3) [3]float32 { return [3]float32{v.X, v.Y, v.Z} }
