package inspect

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

const (
	maxLayoutFields = 1000
	maxIndirections = 8 // since `type L []L` never ends
)

// Layout describes a component or a resource.
type Layout struct {
	Name, Type         string
	Resource, Relation bool
	Fields             []LayoutField
	// Truncated says that there are more fields.
	Truncated bool
}

// LayoutField is a path as a search takes it, and the type at its end.
type LayoutField struct{ Path, Type string }

// Layouts describes the registered types of a schema, sorted by name.
func Layouts(schema *snapshot.Schema) []Layout {
	var layouts []Layout
	for _, c := range slices.Concat(schema.Components, schema.Resources) {
		layouts = append(layouts, layoutOf(c))
	}
	slices.SortFunc(layouts, func(a, b Layout) int { return cmp.Compare(a.Name, b.Name) })
	return layouts
}

// layoutBuilder lists a type's own fields in the order of their declaration, and then those of the structs that its
// pointers and lists lead to, the nearest first. Each of those structs is listed once, since types may form cycles.
type layoutBuilder struct {
	Layout
	queue  []pathTo
	queued map[*types.Type]bool
}

type pathTo struct {
	path string
	typ  *types.Type
}

func layoutOf(c *snapshot.Component) Layout {
	b := layoutBuilder{
		Layout: Layout{Name: c.Name, Type: c.Type.Text, Resource: c.Resource, Relation: c.Relation},
		queue:  []pathTo{{c.Name, c.Type}},
		queued: map[*types.Type]bool{c.Type: true},
	}
	for i := 0; i < len(b.queue); i++ {
		b.add(b.queue[i].path, b.queue[i].typ)
	}
	return b.Layout
}

// add lists a field or, if that is a struct, its members. It passes over what a search cannot read.
func (b *layoutBuilder) add(path string, t *types.Type) {
	contents, indices := contentsOf(t)
	switch {
	case b.Truncated || len(path) > types.MaxPathBytes:
	case t.Role == types.LeftOut || contents.Ignored:
	case hasMembers(t):
		for _, member := range t.Members {
			b.add(types.Join(path, member.Name), member.Type)
		}
	case len(b.Fields) == maxLayoutFields:
		b.Truncated = true
	default:
		b.Fields = append(b.Fields, LayoutField{Path: path, Type: t.Text})
		if hasMembers(contents) && !b.queued[contents] {
			b.queued[contents] = true
			b.queue = append(b.queue, pathTo{path + indices, contents})
		}
	}
}

func hasMembers(t *types.Type) bool {
	return t.Kind == reflect.Struct && t.Role == types.Ordinary && t.Standard == types.NotStandard
}

// contentsOf goes through pointers and lists. It returns the type that they lead to, and a "[0]" for each list.
func contentsOf(t *types.Type) (contents *types.Type, indices string) {
	for range maxIndirections {
		isList := t.Kind == reflect.Slice || t.Kind == reflect.Array && t.Len > 0
		if t.Standard != types.NotStandard || !isList && t.Kind != reflect.Pointer {
			break
		}
		if isList {
			indices += "[0]"
		}
		t = t.Elem
	}
	return t, indices
}
