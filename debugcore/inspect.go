package debugcore

import (
	"fmt"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// lineBytes is the longest text that is printed on one line. A longer value gets a line for each field.
const lineBytes = 80

// Inspection is an entity with the values of all its components.
type Inspection struct {
	Entity Entity `json:"entity"`
	// Category is the key of the first category that the entity is in, or empty.
	Category string `json:"category,omitempty"`
	// Components is sorted by name. A relation's Link is its target.
	Components []Value `json:"components"`
}

// Value is a component, a resource or a part of one. Its strings are safe to print to a terminal.
type Value struct {
	Name string `json:"name"`
	Type string `json:"type"`
	// Text is the whole value as text. It is truncated past 64 KiB or 8 levels of nesting, and then
	// ends in "…". The Text of a nested value that has Fields of its own is truncated at 256 bytes.
	Text string `json:"text"`
	// Link is the live entity that an entity field or a relation refers to.
	Link *Entity `json:"link,omitempty"`
	// Fields holds a struct's fields, or the first 100 elements of a list or a map followed by a
	// Value named "…" that counts the rest. A component has at most 2,048 Values in all, and
	// only 64 once the call has made 16,384. A call sorts about a million entries of maps; a map past that
	// prints as its number of entries. Other maps are in the order of their keys.
	Fields []Value `json:"fields,omitempty"`
}

// String returns a line for the entity, followed by each component as [Value.String] prints it.
func (i Inspection) String() string {
	return strings.Join(appendLines([]string{i.Entity.String()}, i.Components, "  "), "\n")
}

// String returns "name: text", or a line for each field if that would be long.
func (v Value) String() string { return strings.Join(appendLines(nil, []Value{v}, ""), "\n") }

func appendLines(lines []string, values []Value, indent string) []string {
	for _, v := range values {
		needsExpanding := len(v.Text) > lineBytes || slices.ContainsFunc(v.Fields, Value.hasLink)
		switch {
		case len(v.Fields) > 0 && needsExpanding:
			lines = append(lines, indent+v.Name+":")
			lines = appendLines(lines, v.Fields, indent+"  ")
		case v.Link != nil && !v.Link.LacksUID:
			lines = append(lines, fmt.Sprintf("%s%s: %s (#%s)", indent, v.Name, v.Text, v.Link.UID))
		case v.Text == "{}" && strings.HasSuffix(v.Type, v.Name):
			lines = append(lines, indent+v.Name) // a tag
		default:
			lines = append(lines, indent+v.Name+": "+v.Text)
		}
	}
	return lines
}

// hasLink reports whether a value is or contains a link, live or dead. Such a value is printed on a
// line of its own, because the text of the enclosing value does not explain the link.
func (v Value) hasLink() bool {
	isLink := v.Link != nil || strings.HasSuffix(v.Text, types.DeadMark)
	return isLink || slices.ContainsFunc(v.Fields, Value.hasLink)
}

// Inspect returns the current value of every component of an entity. It uses only the Index and
// Generation of its argument. If that entity is not alive the error wraps [ErrGone], even if another
// entity has taken its index.
func (d *Debugger) Inspect(entity Entity) (Inspection, error) {
	return read(d, loop.Search, func(s *snapshot.Snapshot) (Inspection, error) {
		w := d.workspace
		handle, err := inspect.HandleOf(s, w.Driver, &w.Finder, entity.Index, entity.Generation)
		if err != nil {
			return Inspection{}, fmt.Errorf("entity %d.%d: %w", entity.Index, entity.Generation, err)
		}
		return Inspection{
			Entity:     Entity(inspect.EntityOf(s, handle)),
			Category:   inspect.CategoryOf(s, handle),
			Components: convert(inspect.Components(s, handle), valueOf),
		}, nil
	})
}

// Resources returns the resources that the world holds, sorted by name.
func (d *Debugger) Resources() ([]Value, error) {
	return read(d, loop.Search, func(s *snapshot.Snapshot) ([]Value, error) {
		return convert(inspect.Resources(s), valueOf), nil
	})
}

func valueOf(v inspect.Node) Value {
	value := Value{Name: v.Name, Type: v.Type, Text: v.Text, Link: (*Entity)(v.Link)}
	if len(v.Fields) > 0 {
		value.Fields = convert(v.Fields, valueOf)
	}
	return value
}
