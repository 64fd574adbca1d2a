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

// The kinds of drawer. The comments say what the drawer's Path leads to.
const (
	NoDrawer DrawerKind = iota
	Marker
	Circle // the radius
	Arrow  // the vector
	Label  // any value
	Link   // an entity field or a relation
	Sector // the radius
	Typed  // no Path: a Go function, found by the layer's name, takes the types in Needs
)

// Drawer is what a layer draws.
type Drawer struct {
	Kind DrawerKind `json:"kind,omitzero"`
	// Path and Heading are field paths. A sector's heading is a yaw or a vector.
	Path    string `json:"path,omitzero"`
	Heading string `json:"heading,omitzero"`
	// Scale applies to an arrow, and Angle to a sector.
	Scale float32     `json:"scale,omitzero"`
	Angle float32     `json:"angle,omitzero"`
	Color drawq.Color `json:"color,omitzero"`
	Needs []Announced `json:"needs,omitzero"`
}
