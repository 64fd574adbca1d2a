package compare

// A recording may come from another build or architecture than the world that it is compared with, and may leave types
// out. This file matches their types and fields by name, and says what does not match.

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

func isRecorded(schema *snapshot.Schema) bool { return schema.Catalog.Recording != nil }

// WithUIDOf returns a snapshot that goes by the same UID as another, if the first is live and has declared none, and
// the other is recorded. The two may have guessed differently, since a recorder does not guess a field that it leaves
// out. In any other case it returns s.
func WithUIDOf(s, other *snapshot.Snapshot) *snapshot.Snapshot {
	if isRecorded(s.Schema) || !isRecorded(other.Schema) || s.DeclaredUID() != nil {
		return s
	}
	matching := *s
	matching.UID = nil
	if other.UID == nil {
		return &matching
	}
	f, err := s.Field(other.UID.String())
	if err != nil || f.Component.Resource {
		return s
	}
	matching.UID, err = snapshot.NewNumber(f)
	if err != nil || !matching.UID.Type.IsInteger() {
		return s
	}
	return &matching
}

// storedAlike reports whether two types, and all types that they lead to, have the same names and offsets.
// assumed has the pairs that were already visited, which count as alike so that recursive types end.
func storedAlike(a, b *types.Type, assumed map[typePair]bool) bool {
	if a == nil || b == nil {
		return a == b
	}
	if assumed[typePair{a, b}] {
		return true
	}
	assumed[typePair{a, b}] = true
	sameName := a.Text == b.Text && a.Package == b.Package
	sameShape := a.Kind == b.Kind && a.Role == b.Role && a.Size == b.Size && a.Len == b.Len
	if !sameName || !sameShape || a.Ignored != b.Ignored {
		return false
	}
	if !storedAlike(a.Elem, b.Elem, assumed) || !storedAlike(a.Key, b.Key, assumed) {
		return false
	}
	return slices.EqualFunc(a.Members, b.Members, func(m, n types.Field) bool {
		return m.Name == n.Name && m.Offset == n.Offset && storedAlike(m.Type, n.Type, assumed)
	})
}

func isRead(t *types.Type) bool { return t.Role != types.LeftOut && !t.Ignored }

// canCompare reports whether the values of two types mean the same kind of thing. Numbers may differ in size.
func canCompare(a, b *types.Type) bool {
	switch {
	case !isRead(a) || !isRead(b):
		return false
	case a.Role == types.Entity || a.Role == types.Time || b.Role == types.Entity || b.Role == types.Time:
		return a.Role == b.Role
	case a.IsInteger() && b.IsInteger(), a.IsFloat() && b.IsFloat():
		return true
	case a.Kind == reflect.Map && b.Kind == reflect.Map:
		return a.Key.Kind == b.Key.Kind || (a.Key.IsInteger() && b.Key.IsInteger())
	}
	return a.Kind == b.Kind && a.Len == b.Len
}

// counterpart returns the index of peer's member with the same name as t's member i, or -1.
func counterpart(t *types.Type, i int, peer *types.Type) int {
	if i < len(peer.Members) && peer.Members[i].Name == t.Members[i].Name {
		return i
	}
	return slices.IndexFunc(peer.Members, func(m types.Field) bool { return m.Name == t.Members[i].Name })
}

// typesByName lists a world's types by their full names. A name has several descriptions if how much of
// a value is read depends on the way to it.
type typesByName map[string][]*types.Type

// recordedTypes returns every type that an interface may hold in a recording's schema. For a live world
// the result is empty.
func recordedTypes(schema *snapshot.Schema) typesByName {
	byName := typesByName{}
	all := slices.Concat(schema.Components, schema.Resources)
	if len(all) == 0 {
		return byName
	}
	for _, t := range all[0].Type.RecordedWith() {
		byName[t.FullName()] = append(byName[t.FullName()], t)
	}
	return byName
}

// addHeld adds the types that the interfaces of a live world hold. Only a pass over that world can find them.
func (all typesByName) addHeld(h *Hasher, live World) {
	_, _ = h.Fingerprint(live.Snapshot, live.Driver) // the comparison's own pass meets the same error
	for i := range h.workers {
		for t := range h.workers[i].layouts.held {
			name := t.FullName()
			if !slices.Contains(all[name], t) {
				all[name] = append(all[name], t)
			}
		}
	}
}

// peerOf returns the description to compare another world's type with: one that is stored alike, or else the
// first that has values. It returns nil if no type has the name.
func (all typesByName) peerOf(t *types.Type) *types.Type {
	var peer *types.Type
	for _, other := range all[t.FullName()] {
		if storedAlike(t, other, map[typePair]bool{}) {
			return other
		}
		if peer == nil || peer.Role == types.LeftOut {
			peer = other
		}
	}
	return peer
}

// componentPair is the same component in both worlds. It has nil for a world that lacks the component.
type componentPair [2]*snapshot.Component

func (p componentPair) either() *snapshot.Component { return cmp.Or(p[0], p[1]) }

// pairComponents matches components by their types' full names, as a fingerprint does, and sorts the pairs
// by display name. With betweenBuilds it also matches by display name, since a type may have moved to
// another package.
func pairComponents(a, b []*snapshot.Component, betweenBuilds bool) []componentPair {
	var pairs []componentPair
	for _, c := range a {
		pairs = append(pairs, componentPair{c, nil})
	}
	matchers := []func(a, b *snapshot.Component) bool{ // the strictest first
		func(a, b *snapshot.Component) bool { return a.Type.Same(b.Type) },
		func(a, b *snapshot.Component) bool { return a.Type.FullName() == b.Type.FullName() },
		func(a, b *snapshot.Component) bool { return betweenBuilds && a.Name == b.Name },
	}
	unpaired := slices.Clone(b)
	for _, matches := range matchers {
		remaining := unpaired[:0]
		for _, c := range unpaired {
			i := slices.IndexFunc(pairs, func(p componentPair) bool { return p[1] == nil && matches(p[0], c) })
			if i >= 0 {
				pairs[i][1] = c
			} else {
				remaining = append(remaining, c)
			}
		}
		unpaired = remaining
	}
	for _, c := range unpaired {
		pairs = append(pairs, componentPair{nil, c})
	}
	slices.SortStableFunc(pairs, func(p, q componentPair) int { return cmp.Compare(p.either().Name, q.either().Name) })
	return pairs
}

func pairSchemas(a, b *snapshot.Schema) []componentPair {
	components := pairComponents(a.Components, b.Components, true)
	resources := pairComponents(a.Resources, b.Resources, true)
	return append(components, resources...)
}

// Gained returns the components and resources of one recording's schema that another lacks, and a
// note on each. side is 0 if the schema is that of A, and 1 for B.
func Gained(schema, other *snapshot.Schema, side int) (gained Exclusions, notes []string) {
	for _, pair := range pairSchemas(schema, other) {
		c := pair[0]
		if pair[1] != nil || IsScheduler(c) {
			continue
		}
		what := "component"
		if c.Resource {
			what = "resource"
		}
		gained = append(gained, exclusion{component: c})
		notes = append(notes, fmt.Sprintf("only %s has the %s %s", sideNames[side], what, c.Name))
	}
	return gained, notes
}

// SchemaChanges describes how the types that both worlds have differ, ignoring excluded parts.
func (p *Pair) SchemaChanges() []string { return sortedUnique(p.schemaChanges().notes) }

// Unmatched returns those of the [Pair.SchemaChanges] that keep a field from being compared.
func (p *Pair) Unmatched() []string { return sortedUnique(p.schemaChanges().unmatched) }

func (p *Pair) schemaChanges() schemaChanges {
	changes := schemaChanges{seen: map[typePair]bool{}}
	var components []componentPair
	for _, pair := range p.matched {
		changes.add(p.hashers[0].typeOf(pair[0]), p.hashers[1].typeOf(pair[1]), pair[0].Name)
		if !pair[0].Resource {
			components = append(components, pair)
		}
	}
	slices.SortFunc(components, func(p, q componentPair) int { return cmp.Compare(p[0].ID, q[0].ID) })
	if !slices.IsSortedFunc(components, func(p, q componentPair) int { return cmp.Compare(p[1].ID, q[1].ID) }) {
		changes.notef("the components were registered in another order")
	}
	for i := range p.hashers[0].workers {
		w := &p.hashers[0].workers[i]
		for t, l := range w.layouts.held {
			changes.add(l.typ, w.layouts.peerOf(t), t.Text)
		}
	}
	return changes
}

type schemaChanges struct {
	notes     []string
	unmatched []string // the notes about what is not compared
	seen      map[typePair]bool
}

func (s *schemaChanges) notef(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

func (s *schemaChanges) noteUnmatchedf(format string, args ...any) {
	s.notef(format, args...)
	s.unmatched = append(s.unmatched, s.notes[len(s.notes)-1])
}

// add notes the differences between two types. A struct's fields are reported under the name of its type
// and not under the path, so that a struct which many components use is reported once.
func (s *schemaChanges) add(a, b *types.Type, path string) {
	switch {
	case a == nil || b == nil || !isRead(a) || !isRead(b): // not compared
	case !canCompare(a, b) && a.Key != nil && b.Key != nil && isRead(a.Key) != isRead(b.Key):
		s.noteUnmatchedf("%s is not compared, since one world leaves out its keys", path)
	case !canCompare(a, b):
		s.noteUnmatchedf("%s is %s in A and %s in B, and is not compared", path, outline(a), outline(b))
	case a.Role == types.Entity || a.Role == types.Time: // compared by meaning, however they are stored
	case a.Kind != b.Kind:
		s.notef("%s is %s in A and %s in B, and is compared by value", path, a.Kind, b.Kind)
	case a.IsScalar() || s.seen[typePair{a, b}]: // nothing new inside
	case a.Kind == reflect.Struct:
		s.seen[typePair{a, b}] = true
		s.addMembers(a, b, cmp.Or(a.Name, path))
	default:
		// A list of numbers has no name to be reported under. It is not marked as seen, so that every field
		// of such a type gets its own note.
		s.seen[typePair{a, b}] = a.Key != nil || (a.Elem != nil && !a.Elem.IsScalar())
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
			j := counterpart(pair.own, i, pair.peer)
			if j < 0 && !m.Type.Ignored {
				s.noteUnmatchedf("only %s has the field %s", sideNames[side], types.Join(path, m.Name))
			} else if j >= 0 && side == 0 {
				s.add(m.Type, b.Members[j].Type, types.Join(path, m.Name))
			}
		}
	}
}

// outline describes a type by its structure, to tell apart two types that have the same name.
func outline(t *types.Type) string {
	switch {
	case t.Name == "" || t.Package == "" || t.Role != types.Ordinary:
		return t.Text
	case t.Kind == reflect.Array:
		return fmt.Sprintf("[%d]%s", t.Len, t.Elem)
	}
	return t.Kind.String()
}

func sortedUnique(notes []string) []string {
	slices.Sort(notes)
	return slices.Compact(notes)
}
