package debugcore

import (
	"fmt"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// lineBytes is the longest text that is shown in place of its fields.
const lineBytes = 80

// Inspection is all of one entity.
type Inspection struct {
	Entity Entity `json:"entity"`
	// Components is sorted by name. A relation's Link is its target.
	Components []Value `json:"components"`
}

// Value is a component, a resource or a part of one. Its strings are safe for a terminal.
type Value struct {
	Name string `json:"name"`
	Type string `json:"type"`
	// Text is the whole value. What is cut, past 64 KiB or 8 levels, ends in "…"; a part that
	// has Fields of its own is cut at 256 bytes.
	Text string `json:"text"`
	// Link is the live entity that an entity field or a relation leads to.
	Link *Entity `json:"link,omitempty"`
	// Fields holds a struct's fields, or the first 100 elements of a list or a map and then a
	// Value named "…" that counts the rest. A component has at most 2,048 Values in all.
	Fields []Value `json:"fields,omitempty"`
}

// String returns a line for the entity, and the lines of each component.
func (i Inspection) String() string {
	return strings.Join(appendLines([]string{i.Entity.String()}, i.Components, "  "), "\n")
}

// String returns "name: text", or a line for each field if that would be long.
func (v Value) String() string { return strings.Join(appendLines(nil, []Value{v}, ""), "\n") }

func appendLines(lines []string, values []Value, indent string) []string {
	for _, v := range values {
		switch {
		case len(v.Fields) > 0 && (len(v.Text) > lineBytes || slices.ContainsFunc(v.Fields, Value.leadsOn)):
			lines = appendLines(append(lines, indent+v.Name+":"), v.Fields, indent+"  ")
		case v.Link != nil:
			lines = append(lines, fmt.Sprintf("%s%s: %s (#%s)", indent, v.Name, v.Text, v.Link.UID))
		case v.Text == "{}" && strings.HasSuffix(v.Type, v.Name):
			lines = append(lines, indent+v.Name) // a tag
		default:
			lines = append(lines, indent+v.Name+": "+v.Text)
		}
	}
	return lines
}

// leadsOn reports whether there is a link in a value, which its owner's text would not explain.
func (v Value) leadsOn() bool {
	return v.Link != nil || strings.HasSuffix(v.Text, inspect.DeadMark) || slices.ContainsFunc(v.Fields, Value.leadsOn)
}

// Inspect returns every component of an entity, as it is now. It reads only the entity's Index
// and Generation. If that entity is not alive the error is [ErrGone], even if another has taken
// its index.
func (d *Debugger) Inspect(entity Entity) (Inspection, error) {
	return read(d, loop.Search, func(s *snapshot.Snapshot) (Inspection, error) {
		handle, err := inspect.HandleOf(s, d.reader.Driver, &d.reader.Finder, entity.Index, entity.Generation)
		if err != nil {
			return Inspection{}, fmt.Errorf("entity %d.%d: %w", entity.Index, entity.Generation, err)
		}
		return Inspection{Entity(inspect.EntityOf(s, handle)), convert(inspect.Components(s, handle), valueOf)}, nil
	})
}

// Resources returns the resources that the world holds, sorted by name.
func (d *Debugger) Resources() ([]Value, error) {
	return read(d, loop.Search, func(s *snapshot.Snapshot) ([]Value, error) { return convert(inspect.Resources(s), valueOf), nil })
}

func valueOf(v inspect.Value) Value {
	value := Value{Name: v.Name, Type: v.Type, Text: v.Text, Link: (*Entity)(v.Link)}
	if len(v.Fields) > 0 {
		value.Fields = convert(v.Fields, valueOf)
	}
	return value
}
