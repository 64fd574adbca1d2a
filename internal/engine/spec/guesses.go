package spec

import (
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
)

// Guesses fills in what a [Spec] leaves open, as of one tick.
type Guesses struct {
	Position Field `json:"position,omitzero"`
	UID      Field `json:"uid,omitzero"`
	// Space includes its declared parts.
	Space   drawq.Space `json:"space,omitzero"`
	Reasons Reasons     `json:"reasons,omitzero"`
}

// Field is a path in a registered component. The zero Field is none.
type Field struct {
	Found     bool   `json:"found,omitzero"`
	Component ecs.ID `json:"component,omitzero"`
	Path      string `json:"path,omitzero"`
}

// Reasons says why each guess was made. That of something declared is empty.
type Reasons struct {
	Position   string `json:"position,omitzero"`
	UID        string `json:"uid,omitzero"`
	Dimensions string `json:"dimensions,omitzero"`
	Up         string `json:"up,omitzero"`
	Unit       string `json:"unit,omitzero"`
}
