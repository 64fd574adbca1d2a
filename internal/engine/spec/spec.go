// Package spec holds everything that a debugger has been told or has guessed about a world, as plain
// data that can be saved. Names are kept as the user typed them, and package snapshot resolves them.
//
// Go functions cannot be saved, so for a function the data says only which types it reads.
// Recordings store the JSON names and the numbers of the constants, so neither may change.
package spec

import "github.com/massdebug/massdebug/drawq"

// Spec holds the user's declarations.
type Spec struct {
	// Known is the set of types that the declared names refer to. A type that is registered later
	// cannot make a name ambiguous, or take it over.
	Known Known `json:"known,omitzero"`

	Position Position `json:"position,omitzero"`
	// ExtraPositions are for entities that lack Position. Each entity uses the first that it has.
	ExtraPositions []Position `json:"extra_positions,omitzero"`
	// UID and Anchor are field paths, or empty. NoUID says that no UID is to be guessed either.
	UID    string `json:"uid,omitzero"`
	Anchor string `json:"anchor,omitzero"`
	NoUID  bool   `json:"no_uid,omitzero"`
	Space  Space  `json:"space,omitzero"`
	// HeadHeight says that the user gave a function for the head height.
	HeadHeight bool `json:"head_height,omitzero"`

	Enums  []Enum  `json:"enums,omitzero"`
	Rows   []Row   `json:"rows,omitzero"`
	Layers []Layer `json:"layers,omitzero"`
	// DisplayNames replaces the display names of rows, by key.
	DisplayNames map[string]string `json:"display_names,omitzero"`
}

// Known identifies a world's types at some moment by counting them. It covers the first Components
// components and the first Resources resources that the world registered, and all announced types.
type Known struct {
	Components int `json:"components,omitzero"`
	Resources  int `json:"resources,omitzero"`
}

// Announced is the index of a type among the types that the options announced.
type Announced int

// Position is a field path, or a function of a component. The zero Position is left to be guessed.
type Position struct {
	Path     string    `json:"path,omitzero"`
	Computed bool      `json:"computed,omitzero"`
	From     Announced `json:"from,omitzero"`
}

// Declared reports whether the position was declared, and so need not be guessed.
func (p Position) Declared() bool { return p.Path != "" || p.Computed }

// Positions returns the declared positions, in order of preference.
func (s *Spec) Positions() []Position {
	if s.Position.Declared() {
		return append([]Position{s.Position}, s.ExtraPositions...)
	}
	return s.ExtraPositions
}

// Space holds the declared parts of a [drawq.Space]. A zero Dimensions or Unit is left to be guessed.
type Space struct {
	Dimensions int        `json:"dimensions,omitzero"`
	Up         drawq.Axis `json:"up,omitzero"`
	HasUp      bool       `json:"has_up,omitzero"`
	LeftHanded bool       `json:"left_handed,omitzero"`
	Unit       float32    `json:"unit,omitzero"`
	Origin     [3]float64 `json:"origin,omitzero"`
	// HasOrigin distinguishes a zero Origin from no origin, in the options for opening a recording.
	HasOrigin bool `json:"-"`
}

// Enum names the values 0, 1, 2 and so on of an integer field.
type Enum struct {
	Path  string   `json:"path,omitzero"`
	Names []string `json:"names,omitzero"`
	// Implied says that the names come from a set of states. Any other names for the field take priority.
	Implied bool `json:"implied,omitzero"`
}
