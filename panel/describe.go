package panel

import (
	"slices"
	"strings"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

// describe returns what the page builds its controls and its camera from. It runs inside Tick.
func describe(d *debugcore.Debugger, first view) object {
	about := d.Describe()
	categories, layers, guesses := []object{}, []object{}, []object{}
	for _, key := range about.Categories {
		categories = append(categories, object{"key": key, "display_name": d.CategoryDisplayName(key)})
	}
	for _, layer := range about.Layers {
		for name, on := range first.draw.Layers {
			if strings.EqualFold(name, layer.Name) {
				layer.On = on
			}
		}
		layers = append(layers, object{"name": layer.Name, "category": layer.Category, "on": layer.On})
	}
	for _, guess := range about.Guesses {
		guesses = append(guesses, object{"subject": guess.Subject, "value": guess.Value, "reason": guess.Reason})
	}
	return object{
		"name":       about.Name,
		"axes":       axesOf(about.Space),
		"flat":       about.Space.Flat,
		"unit":       about.Space.Unit,
		"origin":     about.Space.Origin,
		"position":   about.Position,
		"uid":        about.UID,
		"guesses":    guesses,
		"categories": categories,
		"layers":     layers,
		"fragments":  orEmpty(slices.Clone(d.WatchableFragmentNames())),
		"workers":    about.Workers,
		"kernel":     about.Kernel,
		"controls":   d.Controls() != nil,
		"defaults":   first.query().Encode(),
	}
}

func axesOf(space drawq.Space) object {
	right, forward := space.TopDown()
	u, v := space.Ground()
	up := space.UpVector()
	if space.Flat { // there, up lies in the picture
		up = drawq.Vec3{Z: 1}
	}
	return object{"right": array(right), "forward": array(forward), "up": array(up), "ground_u": array(u), "ground_v": array(v)}
}

func array(v drawq.Vec3) [3]float32 { return [3]float32{v.X, v.Y, v.Z} }
