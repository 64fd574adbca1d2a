// Package spec is all that a debugger has been told or has guessed about a world, as plain data
// that can be saved. Names in it are as the user typed them; package snapshot resolves them.
//
// Go functions cannot be saved. Where one stands, the data says only which types it reads.
// Recordings store the JSON names and the numbers of the constants, so neither may change.
package spec

import "github.com/massdebug/massdebug/drawq"

// Spec is what was declared.
type Spec struct {
	// Known is the types that names refer to. One that is registered later cannot make a name
	// ambiguous, or take it over.
	Known Known `json:"known,omitzero"`

	Position Position `json:"position,omitzero"`
	// ExtraPositions are for entities that lack that one. Each uses the first that it has.
	ExtraPositions []Position `json:"extra_positions,omitzero"`
	// UID and Anchor are field paths, or empty. With NoUID, none is guessed either.
	UID    string `json:"uid,omitzero"`
	Anchor string `json:"anchor,omitzero"`
	NoUID  bool   `json:"no_uid,omitzero"`
	Space  Space  `json:"space,omitzero"`
	// HeadHeight says that a function gives it.
	HeadHeight bool `json:"head_height,omitzero"`

	Enums  []Enum  `json:"enums,omitzero"`
	Rows   []Row   `json:"rows,omitzero"`
	Layers []Layer `json:"layers,omitzero"`
	// DisplayNames replaces the display names of rows, by key.
	DisplayNames map[string]string `json:"display_names,omitzero"`
}

// Known stands for a world's types at some moment: the first so many that it registered, and all
// that were announced.
type Known struct {
	Components int `json:"components,omitzero"`
	Resources  int `json:"resources,omitzero"`
}

// Announced numbers a type among those that the options announced.
type Announced int

// Position is a field path, or a function of a component, or left to be guessed.
type Position struct {
	Path     string    `json:"path,omitzero"`
	Computed bool      `json:"computed,omitzero"`
	From     Announced `json:"from,omitzero"`
}

// Declared reports whether there is no need to guess.
func (p Position) Declared() bool { return p.Path != "" || p.Computed }

// Positions returns those that are declared, in order.
func (s *Spec) Positions() []Position {
	if s.Position.Declared() {
		return append([]Position{s.Position}, s.ExtraPositions...)
	}
	return s.ExtraPositions
}

// Space is what was declared of a [drawq.Space]. A zero Dimensions or Unit is left to be guessed.
type Space struct {
	Dimensions int        `json:"dimensions,omitzero"`
	Up         drawq.Axis `json:"up,omitzero"`
	HasUp      bool       `json:"has_up,omitzero"`
	LeftHanded bool       `json:"left_handed,omitzero"`
	Unit       float32    `json:"unit,omitzero"`
	Origin     [3]float64 `json:"origin,omitzero"`
	// HasOrigin tells a zero Origin from none, in the options that a recording is opened with.
	HasOrigin bool `json:"-"`
}

// Enum names the values 0, 1, 2 and so on of an integer field.
type Enum struct {
	Path  string   `json:"path,omitzero"`
	Names []string `json:"names,omitzero"`
	// Implied names come from a set of states, and yield to any others.
	Implied bool `json:"implied,omitzero"`
}
