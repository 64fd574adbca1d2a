package debugcore

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/field"
	"github.com/massdebug/massdebug/internal/schema"
)

const (
	// inspectBytes bounds the text of a component or resource.
	inspectBytes = 64 << 10
	// inspectRows bounds the Values of one, itself included.
	inspectRows = 2048
	// lineBytes is the longest text that is shown in place of its fields.
	lineBytes = 80
)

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
	return v.Link != nil || strings.HasSuffix(v.Text, deadMark) || slices.ContainsFunc(v.Fields, Value.leadsOn)
}

// Inspect returns every component of an entity, as it is now. It reads only the entity's Index
// and Generation. If that entity is not alive the error is [ErrGone], even if another has taken
// its index.
func (d *Debugger) Inspect(entity Entity) (_ Inspection, err error) {
	if d == nil {
		return Inspection{}, nil
	}
	if err := d.begin(phaseSearch); err != nil {
		return Inspection{}, err
	}
	defer d.end(&err)
	handle, err := d.handleOf(entity)
	if err != nil {
		return Inspection{}, fmt.Errorf("entity %d.%d: %w", entity.Index, entity.Generation, err)
	}
	w, components := d.world, []Value{}
	for _, f := range w.Schema.Components() {
		component := w.Get(handle, f)
		if component == nil {
			continue
		}
		rows := inspectRows
		if f.Relation {
			rows-- // for the target
		}
		value := d.value(f.Name, w.Schema.Printer(f.Whole()).Tree(component, inspectBytes, rows))
		if f.Relation {
			d.addTarget(&value, w.Storage.TargetOf(handle, f.ID))
		}
		components = append(components, value)
	}
	return Inspection{d.entity(handle), sortedByName(components)}, nil
}

// Resources returns the resources that the world holds, sorted by name.
func (d *Debugger) Resources() (_ []Value, err error) {
	if d == nil {
		return nil, nil
	}
	if err := d.begin(phaseSearch); err != nil {
		return nil, err
	}
	defer d.end(&err)
	resources := []Value{}
	for _, f := range d.world.Schema.Resources() {
		if resource := d.world.Storage.Resource(int(f.ID)); resource != nil {
			resources = append(resources, d.value(f.Name, d.world.Schema.Printer(f.Whole()).Tree(resource, inspectBytes, inspectRows)))
		}
	}
	return sortedByName(resources), nil
}

func sortedByName(values []Value) []Value {
	slices.SortFunc(values, func(a, b Value) int { return cmp.Compare(a.Name, b.Name) })
	return values
}

// fieldValue returns one field of a live entity, without its parts. It is false if it has none.
func (d *Debugger) fieldValue(handle ecs.Handle, f schema.Field) (Value, bool) {
	component := d.world.Get(handle, f.Fragment)
	if component == nil {
		return Value{}, false
	}
	const textBytes = 256
	value := d.value(f.String(), d.world.Schema.Printer(f).Leaf(f.At(component), textBytes))
	if f.Text == "" && f.Fragment.Relation {
		d.addTarget(&value, d.world.Storage.TargetOf(handle, f.Fragment.ID))
	}
	return value, true
}

func (d *Debugger) value(name string, node field.Node) Value {
	v := Value{Name: name, Type: node.Type, Text: node.Text}
	if node.Handle != 0 {
		v.Text, v.Link = d.link(ecs.Handle(node.Handle))
	}
	for _, part := range node.Fields {
		v.Fields = append(v.Fields, d.value(part.Name, part))
	}
	return v
}

// addTarget shows a relation's target as its value, or as one more field if it has others.
func (d *Debugger) addTarget(relation *Value, target ecs.Handle) {
	text, link := d.link(target)
	relation.Link = link
	if relation.Text == "{}" {
		relation.Text = text
		return
	}
	relation.Text = text + " " + relation.Text
	relation.Fields = append(relation.Fields, Value{Name: "(target)", Type: d.world.Storage.HandleType().String(), Text: text, Link: link})
}

const deadMark = " (dead)"

func (d *Debugger) link(handle ecs.Handle) (text string, target *Entity) {
	if handle == 0 {
		return "none", nil
	}
	index, generation := d.world.Storage.Split(handle)
	if text = fmt.Sprintf("%d.%d", index, generation); !d.world.Storage.Alive(handle) {
		return text + deadMark, nil
	}
	return text, new(d.entity(handle))
}
