package types

import (
	"reflect"
	"slices"
)

// Description is a [Type] as a recording stores it, after the rule for reading has been applied.
// Other types go by their number in the same list.
type Description struct {
	// Kind is as package reflect names it. Role is "entity", "time", "duration" or empty.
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

	// Named says that an integer has a String method, whose results are among the [EnumName]s.
	Named   bool `json:"named,omitempty"`
	Ignored bool `json:"ignored,omitempty"`
	// LeftOut says why no value of it is stored, and HidesFloats that it would have had floats.
	LeftOut     string `json:"left_out,omitempty"`
	HidesFloats bool   `json:"hides_floats,omitempty"`
}

// FieldDescription is a [Field] as a recording stores it.
type FieldDescription struct {
	Name      string `json:"name"`
	Offset    int64  `json:"offset"`
	Type      int    `json:"type"`
	Embedded  bool   `json:"embedded,omitempty"`
	PrivateTo string `json:"private_to,omitempty"`
}

// EnumName is what String gave for one value, or how it panicked.
type EnumName struct {
	Type  int    `json:"type"`
	Value uint64 `json:"value"`
	Name  string `json:"name,omitempty"`
	Fault string `json:"fault,omitempty"`
}

var roleNames = []string{Ordinary: "", Entity: "entity", Time: "time", Duration: "duration"}

// NotRecorded is why a type is left out that the user did not choose to record.
const NotRecorded = "not recorded"

// StoredSize returns the bytes that a value takes by itself, outside any struct or list.
func (d *Description) StoredSize() int64 {
	if d.LeftOut != "" {
		return 0
	}
	return d.Size
}

// StoredSize is the same as that of the type's [Description].
func (t *Type) StoredSize() uintptr {
	if t.Role == LeftOut {
		return 0
	}
	return t.Size
}

// Unrecorded returns a type of the same name whose values are left out.
func (t *Type) Unrecorded() *Type {
	u := leftOut(t, NotRecorded)
	u.Name, u.Package, u.goType = t.Name, t.Package, t.goType
	return u
}

// Describer numbers types, and lists their descriptions. The zero value is ready.
type Describer struct {
	List []Description
	// Types holds the type that each stands for.
	Types []*Type

	numbers   map[*Type]int
	namesakes map[string][]reflect.Type
}

// Number returns a type's place in the list, and adds it and all that it leads to if they are new.
func (d *Describer) Number(t *Type) int {
	if n, known := d.numbers[t]; known {
		return n
	}
	if d.numbers == nil {
		d.numbers, d.namesakes = map[*Type]int{}, map[string][]reflect.Type{}
	}
	n := len(d.List)
	d.numbers[t], d.List, d.Types = n, append(d.List, Description{}), append(d.Types, t)
	described := d.describe(t) // which may move the list
	d.List[n] = described
	return n
}

func (d *Describer) describe(t *Type) Description {
	described := Description{Size: int64(t.Size), Name: t.Name, Package: t.Package, Text: t.Text, Namesake: d.namesake(t)}
	if t.Role == LeftOut {
		described.Kind, described.LeftOut = reflect.Invalid.String(), t.Reason
		described.HidesFloats = t.Actual != nil && t.Actual.HasFloats()
		return described
	}
	described.Kind, described.Role, described.Len = t.Kind.String(), roleNames[t.Role], int64(t.Len)
	described.Named, described.Ignored = t.Enum != nil, t.Ignored
	if t.Key != nil {
		described.Key = d.Number(t.Key)
	}
	if t.Elem != nil {
		described.Elem = d.Number(t.Elem)
	}
	for i := 0; i < len(t.Fields) && t.Role != Time; i++ {
		f := t.Fields[i]
		if at := slices.IndexFunc(t.Members, func(m Field) bool { return m.Name == f.Name }); at >= 0 {
			f = t.Members[at]
		}
		described.Fields = append(described.Fields, FieldDescription{f.Name, int64(f.Offset), d.Number(f.Type), f.Embedded, f.PrivateTo})
	}
	return described
}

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
