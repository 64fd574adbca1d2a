package types

import (
	"reflect"
	"slices"
)

// Description is a [Type] as a recording stores it, after the [Rule] has been applied. It refers to
// other types by their index in the same list.
type Description struct {
	// Kind is the name of a reflect.Kind. Role is "entity", "time", "duration" or empty.
	Kind    string `json:"kind"`
	Role    string `json:"role,omitempty"`
	Size    int64  `json:"size"`
	Name    string `json:"name,omitempty"`
	Package string `json:"package,omitempty"`
	Text    string `json:"text"`
	// Namesake tells apart the types that have the same package and text.
	Namesake int `json:"namesake,omitempty"`

	Elem   int                `json:"elem,omitempty"`
	Key    int                `json:"key,omitempty"`
	Len    int64              `json:"len,omitempty"`
	Fields []FieldDescription `json:"fields,omitempty"`

	// Named says that an integer type has a String method. Its results are stored as [EnumName]s.
	Named   bool `json:"named,omitempty"`
	Ignored bool `json:"ignored,omitempty"`
	// LeftOut says why no value of the type is stored. HidesFloats says that those values have floats.
	LeftOut     string `json:"left_out,omitempty"`
	HidesFloats bool   `json:"hides_floats,omitempty"`
	// Kept is set for a component or a resource that is [NotRecorded] apart from these paths.
	Kept []string `json:"kept,omitempty"`
}

// FieldDescription is a [Field] as a recording stores it.
type FieldDescription struct {
	Name      string `json:"name"`
	Offset    int64  `json:"offset"`
	Type      int    `json:"type"`
	Embedded  bool   `json:"embedded,omitempty"`
	PrivateTo string `json:"private_to,omitempty"`
}

// EnumName is the result of String for one value: a name, the description of a panic, or neither.
type EnumName struct {
	Type  int    `json:"type"`
	Value uint64 `json:"value"`
	Name  string `json:"name,omitempty"`
	Fault string `json:"fault,omitempty"`
}

var roleNames = []string{Ordinary: "", Entity: "entity", Time: "time", Duration: "duration"}

// NotRecorded is the Reason of a type that is left out because the user did not choose to record it.
const NotRecorded = "not recorded"

// StoredSize returns the bytes that a value takes in a recording, when it is not inside a struct or
// a list.
func (d *Description) StoredSize() int64 {
	if d.LeftOut != "" {
		return 0
	}
	return d.Size
}

// StoredSize is [Description.StoredSize] for a Type.
func (t *Type) StoredSize() uintptr {
	if t.Role == LeftOut {
		return 0
	}
	return t.Size
}

// Unrecorded returns a type of the same name whose values are left out.
func (t *Type) Unrecorded() *Type {
	u := leftOut(t, NotRecorded)
	u.Name = t.Name
	u.Package = t.Package
	u.goType = t.goType
	return u
}

// Describer numbers types, and lists their descriptions. The zero value is ready.
type Describer struct {
	List []Description
	// Types holds the Type of each description in List.
	Types []*Type

	numbers   map[*Type]int
	namesakes map[string][]reflect.Type
}

// Number returns a type's index in List. It adds the type, and every type that it refers to, if they
// are not listed yet.
func (d *Describer) Number(t *Type) int {
	if n, known := d.numbers[t]; known {
		return n
	}
	if d.numbers == nil {
		d.numbers = map[*Type]int{}
		d.namesakes = map[string][]reflect.Type{}
	}
	n := len(d.List)
	d.numbers[t] = n
	d.List = append(d.List, Description{})
	d.Types = append(d.Types, t)
	described := d.describe(t) // a separate statement, because describe may reallocate d.List
	d.List[n] = described
	return n
}

func (d *Describer) describe(t *Type) Description {
	described := Description{
		Size:     int64(t.Size),
		Name:     t.Name,
		Package:  t.Package,
		Text:     t.Text,
		Namesake: d.namesake(t),
	}
	if t.Role == LeftOut {
		described.Kind = reflect.Invalid.String()
		described.LeftOut = t.Reason
		described.HidesFloats = t.hidesFloats()
		return described
	}
	described.Kind = t.Kind.String()
	described.Role = roleNames[t.Role]
	described.Len = int64(t.Len)
	described.Named = t.Enum != nil
	described.Ignored = t.Ignored
	if t.kept != nil && t.IsPartlyRecorded() {
		described.Kept = t.kept
	}
	if t.Key != nil {
		described.Key = d.Number(t.Key)
	}
	if t.Elem != nil {
		described.Elem = d.Number(t.Elem)
	}
	if t.Role == Time {
		return described // a recorded time has a layout of its own; see stored.go
	}
	for _, f := range t.Fields {
		if i := t.memberIndex(f.Name); i >= 0 {
			f = t.Members[i] // the member's type says whether the field is left out
		}
		described.Fields = append(described.Fields, FieldDescription{
			Name:      f.Name,
			Offset:    int64(f.Offset),
			Type:      d.Number(f.Type),
			Embedded:  f.Embedded,
			PrivateTo: f.PrivateTo,
		})
	}
	return described
}

// namesake returns t's index among the Go types with the same full name, in the order first seen.
func (d *Describer) namesake(t *Type) int {
	if t.goType == nil {
		return 0
	}
	name := t.FullName()
	if !slices.Contains(d.namesakes[name], t.goType) {
		d.namesakes[name] = append(d.namesakes[name], t.goType)
	}
	return slices.Index(d.namesakes[name], t.goType)
}
