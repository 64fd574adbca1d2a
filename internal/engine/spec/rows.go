package spec

// All is the key of the category that contains every entity.
const All = "All"

// ErrorRow is the key of the only row in the stats of a world that cannot be read.
const ErrorRow = "Error"

// RowKind says what a row of the stats table counts.
type RowKind uint8

// The kinds of row.
const (
	CategoryRow   RowKind = iota // the entities that have some components and lack others
	StateRow                     // the active entities of a category that meet a condition
	ObjectPoolRow                // the objects that a category's entities hold, and the objects in the pool
)

// Row is a row of the stats table.
type Row struct {
	Kind        RowKind `json:"kind,omitzero"`
	Key         string  `json:"key,omitzero"`
	DisplayName string  `json:"display_name,omitzero"`
	Note        string  `json:"note,omitzero"`
	// Condition defines a state. For a category, it holds for the active entities and not the pooled.
	Condition Condition `json:"condition,omitzero"`
	// Category is the key of the category that a state belongs to, or that holds a pool's objects.
	Category string `json:"category,omitzero"`

	// The remaining fields apply only to a category. Aliases are alternative keys. With, Without and
	// Picker hold names of components. Hosted is a field path.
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
	Has           // the entity has the component that Path names
	IsValue       // the field equals Value, a constant in Go syntax
	IsName        // the field equals Value, one of its enum names
	HasFlags      // the field has all of Bits set
)

// Condition is a test of one entity.
type Condition struct {
	Test   Test   `json:"test,omitzero"`
	Path   string `json:"path,omitzero"`
	Value  string `json:"value,omitzero"`
	Bits   uint64 `json:"bits,omitzero"`
	Negate bool   `json:"negate,omitzero"`
}
