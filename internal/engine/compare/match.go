package compare

// Two recordings may come from different builds or architectures. This file matches their types
// and fields by name, and says what does not match.

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// sideNames is what the two worlds are called in notes.
var sideNames = [2]string{"A", "B"}

// storedAlike reports whether two types and all that they lead to have the same names and offsets.
func storedAlike(a, b *types.Type, assumed map[typePair]bool) bool {
	if a == nil || b == nil || assumed[typePair{a, b}] {
		return (a == nil) == (b == nil)
	}
	assumed[typePair{a, b}] = true
	return a.Text == b.Text && a.Package == b.Package && a.Kind == b.Kind && a.Role == b.Role && a.Size == b.Size && a.Len == b.Len &&
		a.Ignored == b.Ignored && storedAlike(a.Elem, b.Elem, assumed) && storedAlike(a.Key, b.Key, assumed) &&
		slices.EqualFunc(a.Members, b.Members, func(m, n types.Field) bool {
			return m.Name == n.Name && m.Offset == n.Offset && storedAlike(m.Type, n.Type, assumed)
		})
}

func isRead(t *types.Type) bool { return t.Role != types.LeftOut && !t.Ignored }

// canCompare reports whether the values of two types mean the same kind of thing. Numbers may have
// any size.
func canCompare(a, b *types.Type) bool {
	switch {
	case !isRead(a) || !isRead(b):
		return false
	case a.Role == types.Entity || a.Role == types.Time || b.Role == types.Entity || b.Role == types.Time:
		return a.Role == b.Role
	case a.IsInteger() && b.IsInteger(), a.IsFloat() && b.IsFloat():
		return true
	case a.Kind == reflect.Map && b.Kind == reflect.Map:
		return a.Key.Kind == b.Key.Kind || a.Key.IsInteger() && b.Key.IsInteger()
	}
	return a.Kind == b.Kind && a.Len == b.Len
}

// counterpart returns the member of peer that has the name of member i of t, or -1.
func counterpart(t *types.Type, i int, peer *types.Type) int {
	if i < len(peer.Members) && peer.Members[i].Name == t.Members[i].Name {
		return i
	}
	return slices.IndexFunc(peer.Members, func(m types.Field) bool { return m.Name == t.Members[i].Name })
}

// recordedTypes returns by full name all that an interface in a recording's schema may hold.
func recordedTypes(schema *snapshot.Schema) map[string]*types.Type {
	byName := map[string]*types.Type{}
	if all := slices.Concat(schema.Components, schema.Resources); len(all) > 0 {
		for _, t := range all[0].Type.RecordedWith() {
			if known := byName[t.FullName()]; known == nil || known.Role == types.LeftOut {
				byName[t.FullName()] = t
			}
		}
	}
	return byName
}

// componentPair has nil for the world that lacks the component.
type componentPair [2]*snapshot.Component

func (p componentPair) either() *snapshot.Component { return cmp.Or(p[0], p[1]) }

// pairComponents matches components by their types' full names, as a fingerprint does, and sorts
// them by the names that people see. Between builds, a type may also have moved to another package.
func pairComponents(a, b []*snapshot.Component, betweenBuilds bool) (pairs []componentPair) {
	for _, c := range a {
		pairs = append(pairs, componentPair{c})
	}
	b = slices.Clone(b)
	for _, matches := range []func(a, b *snapshot.Component) bool{
		func(a, b *snapshot.Component) bool { return a.Type.Same(b.Type) },
		func(a, b *snapshot.Component) bool { return a.Type.FullName() == b.Type.FullName() },
		func(a, b *snapshot.Component) bool { return betweenBuilds && a.Name == b.Name },
	} {
		b = slices.DeleteFunc(b, func(c *snapshot.Component) bool {
			i := slices.IndexFunc(pairs, func(p componentPair) bool { return p[1] == nil && matches(p[0], c) })
			if i >= 0 {
				pairs[i][1] = c
			}
			return i >= 0
		})
	}
	for _, c := range b {
		pairs = append(pairs, componentPair{1: c})
	}
	slices.SortStableFunc(pairs, func(p, q componentPair) int { return cmp.Compare(p.either().Name, q.either().Name) })
	return pairs
}

func pairSchemas(a, b *snapshot.Schema) []componentPair {
	return append(pairComponents(a.Components, b.Components, true), pairComponents(a.Resources, b.Resources, true)...)
}

// Gained returns the components and resources of one recording's schema that another lacks, and a
// note on each. side is 0 if the schema is that of A, and 1 for B.
func Gained(schema, other *snapshot.Schema, side int) (gained Exclusions, notes []string) {
	for _, pair := range pairSchemas(schema, other) {
		if c := pair[0]; pair[1] == nil && !isScheduler(c) {
			what := "component"
			if c.Resource {
				what = "resource"
			}
			gained, notes = append(gained, c.Whole()), append(notes, fmt.Sprintf("only %s has the %s %s", sideNames[side], what, c.Name))
		}
	}
	return gained, notes
}

// SchemaChanges describes how the types that two recordings share differ, as far as they are compared.
func (p *Pair) SchemaChanges() []string {
	changes := schemaChanges{seen: map[typePair]bool{}}
	var ids []componentPair
	for _, pair := range p.matched {
		changes.add(p.hashers[0].typeOf(pair[0]), p.hashers[1].typeOf(pair[1]), pair[0].Name)
		if !pair[0].Resource {
			ids = append(ids, pair)
		}
	}
	slices.SortFunc(ids, func(p, q componentPair) int { return cmp.Compare(p[0].ID, q[0].ID) })
	if !slices.IsSortedFunc(ids, func(p, q componentPair) int { return cmp.Compare(p[1].ID, q[1].ID) }) {
		changes.notef("the components were registered in another order")
	}
	for i := range p.hashers[0].workers {
		w := &p.hashers[0].workers[i]
		for t := range w.layouts.held {
			changes.add(t, w.layouts.peers[t.FullName()], t.Text)
		}
	}
	return sorted(changes.notes)
}

type schemaChanges struct {
	notes []string
	seen  map[typePair]bool
}

func (s *schemaChanges) notef(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

// add goes by the name of a struct's type, so that one which many components use is reported once.
func (s *schemaChanges) add(a, b *types.Type, path string) {
	switch {
	case a == nil || b == nil || !isRead(a) || !isRead(b):
	case !canCompare(a, b):
		s.notef("%s is %s in A and %s in B, and is not compared", path, outline(a), outline(b))
	case a.Role == types.Entity || a.Role == types.Time:
	case a.Kind != b.Kind:
		s.notef("%s is %s in A and %s in B, and is compared by value", path, a.Kind, b.Kind)
	case a.IsScalar() || s.seen[typePair{a, b}]:
	case a.Kind == reflect.Struct:
		s.seen[typePair{a, b}] = true
		s.addMembers(a, b, cmp.Or(a.Name, path))
	default:
		// A list of numbers has no name of its own to go by, so each field that is one gets a note.
		s.seen[typePair{a, b}] = a.Key != nil || a.Elem != nil && !a.Elem.IsScalar()
		s.add(a.Key, b.Key, path+"[key]")
		if a.Kind != reflect.Pointer {
			path += "[]"
		}
		s.add(a.Elem, b.Elem, path)
	}
}

func (s *schemaChanges) addMembers(a, b *types.Type, path string) {
	for side, pair := range [...]typePair{{a, b}, {b, a}} {
		for i, m := range pair.own.Members {
			if j := counterpart(pair.own, i, pair.peer); j < 0 && !m.Type.Ignored {
				s.notef("only %s has the field %s", sideNames[side], types.Join(path, m.Name))
			} else if j >= 0 && side == 0 {
				s.add(m.Type, b.Members[j].Type, types.Join(path, m.Name))
			}
		}
	}
}

// outline tells apart two types that have the same name.
func outline(t *types.Type) string {
	switch {
	case t.Name == "" || t.Package == "" || t.Role != types.Ordinary:
		return t.Text
	case t.Kind == reflect.Array:
		return fmt.Sprintf("[%d]%s", t.Len, t.Elem)
	}
	return t.Kind.String()
}

func sorted(notes []string) []string {
	slices.Sort(notes)
	return slices.Compact(notes)
}
