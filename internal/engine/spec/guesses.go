package spec

import (
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
)

// Guesses fills in what a [Spec] leaves open, as of one tick.
type Guesses struct {
	Position, UID Field
	// Space includes its declared parts.
	Space   drawq.Space
	Reasons Reasons
}

// Field is a path in a registered component. The zero Field is none.
type Field struct {
	Found     bool
	Component ecs.ID
	Path      string
}

// Reasons says why each guess was made. That of something declared is empty.
type Reasons struct{ Position, UID, Dimensions, Up, Unit string }
