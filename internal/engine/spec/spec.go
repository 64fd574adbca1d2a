// Package spec is all that a debugger has been told or has guessed about a world, as plain data
// that can be saved. Names in it are as the user typed them; package snapshot resolves them.
//
// Go functions cannot be saved. Where one stands, the data says only which types it reads.
package spec

import "github.com/massdebug/massdebug/drawq"

// Spec is what was declared.
type Spec struct {
	// Known is the types that names refer to. One that is registered later cannot make a name
	// ambiguous, or take it over.
	Known Known

	Position Position
	// UID and Anchor are field paths, or empty. With NoUID, none is guessed either.
	UID, Anchor string
	NoUID       bool
	Space       Space

	Enums  []Enum
	Rows   []Row
	Layers []Layer
	// DisplayNames replaces the display names of rows, by key.
	DisplayNames map[string]string
}

// Known stands for a world's types at some moment: the first so many that it registered, and all
// that were announced.
type Known struct{ Components, Resources int }

// Announced numbers a type among those that the options announced.
type Announced int

// Position is a field path, or a function of a component, or left to be guessed.
type Position struct {
	Path     string
	Computed bool
	From     Announced
}

// Declared reports whether there is no need to guess.
func (p Position) Declared() bool { return p.Path != "" || p.Computed }

// Space is what was declared of a [drawq.Space]. A zero Dimensions or Unit is left to be guessed.
type Space struct {
	Dimensions        int
	Up                drawq.Axis
	HasUp, LeftHanded bool
	Unit              float32
}

// Enum names the values 0, 1, 2 and so on of an integer field.
type Enum struct {
	Path  string
	Names []string
	// Implied names come from a set of states, and yield to any others.
	Implied bool
}
