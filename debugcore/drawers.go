package debugcore

import (
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/spec"
)

// Marker draws a ball a metre wide, in a colour that stands for the entity's set of components.
func Marker() Drawer { return Drawer{spec: spec.Drawer{Kind: spec.Marker}} }

// Circle draws a circle on the ground. It reads the radius from the number field at radiusPath.
func Circle(radiusPath string, color drawq.Color) Drawer {
	return Drawer{spec: spec.Drawer{Kind: spec.Circle, Path: radiusPath, Color: color}}
}

// Arrow draws the vector field at vectorPath, multiplied by scale, starting at the entity's position.
func Arrow(vectorPath string, scale float32, color drawq.Color) Drawer {
	return Drawer{spec: spec.Drawer{Kind: spec.Arrow, Path: vectorPath, Scale: scale, Color: color}}
}

// Label draws the value of a field, or of a whole component, at the entity's position.
func Label(path string, color drawq.Color) Drawer {
	return Drawer{spec: spec.Drawer{Kind: spec.Label, Path: path, Color: color}}
}

// Link draws a line to each entity that path refers to. The path may name an entity field, a slice
// or array of entities, or a relation. Link draws nothing for a lost link; see [PositionOf].
func Link(path string, color drawq.Color) Drawer {
	return Drawer{spec: spec.Drawer{Kind: spec.Link, Path: path, Color: color}}
}

// Sector draws a field of view on the ground, angle radians wide. The field at headingPath is either
// a yaw in radians, or a vector such as a velocity. A zero vector draws nothing.
func Sector(radiusPath, headingPath string, angle float32, color drawq.Color) Drawer {
	return Drawer{spec: spec.Drawer{
		Kind:    spec.Sector,
		Path:    radiusPath,
		Heading: headingPath,
		Angle:   angle,
		Color:   color,
	}}
}
