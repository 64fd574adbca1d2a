package spec

import "github.com/massdebug/massdebug/drawq"

// Layer draws something for each entity of a category.
type Layer struct {
	Name     string `json:"name,omitzero"`
	Category string `json:"category,omitzero"`
	Off      bool   `json:"off,omitzero"`
	Drawer   Drawer `json:"drawer,omitzero"`
}

// DrawerKind says what a drawer draws.
type DrawerKind uint8

// The kinds of drawer, with what Path leads to.
const (
	NoDrawer DrawerKind = iota
	Marker
	Circle // the radius
	Arrow  // the vector
	Label  // any value
	Link   // an entity field or a relation
	Sector // the radius
	Typed  // a Go function of the types in Needs, which goes by the layer's name
)

// Drawer is what a layer draws.
type Drawer struct {
	Kind DrawerKind `json:"kind,omitzero"`
	// Path and Heading are field paths. A sector's heading is a yaw or a vector.
	Path    string `json:"path,omitzero"`
	Heading string `json:"heading,omitzero"`
	// Scale is an arrow's, and Angle a sector's.
	Scale float32     `json:"scale,omitzero"`
	Angle float32     `json:"angle,omitzero"`
	Color drawq.Color `json:"color,omitzero"`
	Needs []Announced `json:"needs,omitzero"`
}
