package spec

// All is the key of the category of every entity.
const All = "All"

// ErrorRow is the key of the only row in the stats of a world that cannot be read.
const ErrorRow = "Error"

// RowKind says what a row of the stats table counts.
type RowKind uint8

// The kinds of row.
const (
	CategoryRow   RowKind = iota // the entities that have some components and lack others
	StateRow                     // the active entities of a category that meet a condition
	ObjectPoolRow                // the objects that a category holds, and those in their pool
)

// Row is a row of the stats table.
type Row struct {
	Kind        RowKind `json:"kind,omitzero"`
	Key         string  `json:"key,omitzero"`
	DisplayName string  `json:"display_name,omitzero"`
	Note        string  `json:"note,omitzero"`
	// Condition tells a category's active entities from the pooled, or defines a state.
	Condition Condition `json:"condition,omitzero"`
	// Category is the key of the one that a state is part of, or that holds a pool's objects.
	Category string `json:"category,omitzero"`

	// The rest is for a category. Hosted is a field path; Aliases are other keys, and the other
	// lists hold names of components.
	Aliases []string `json:"aliases,omitzero"`
	With    []string `json:"with,omitzero"`
	Without []string `json:"without,omitzero"`
	Picker  []string `json:"picker,omitzero"`
	Hosted  string   `json:"hosted,omitzero"`
}

// Test is the form of a condition.
type Test uint8

// The tests.
const (
	Always   Test = iota
	Has           // the component that Path names
	IsValue       // Value is a constant, as Go writes it
	IsName        // Value is one of the field's enum names
	HasFlags      // all of Bits
)

// Condition is a test of one entity.
type Condition struct {
	Test   Test   `json:"test,omitzero"`
	Path   string `json:"path,omitzero"`
	Value  string `json:"value,omitzero"`
	Bits   uint64 `json:"bits,omitzero"`
	Negate bool   `json:"negate,omitzero"`
}
