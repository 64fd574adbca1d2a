package types

import (
	"reflect"
	"slices"
	"sync"
)

// Ignorer makes variants of types in which some fields of some structs are Ignored, wherever those structs
// occur. It is safe for concurrent use. A nil Ignorer ignores nothing.
type Ignorer struct {
	// paths has the fields to ignore, by the full name of their struct.
	paths map[string][]string

	mu       sync.Mutex
	variants map[*Type]*Type
	added    []*Type // the variants that are still unfinished
}

// NewIgnorer returns an Ignorer for some paths, which are listed by the full name of the struct that they start in.
// It passes over a path that crosses a pointer or a slice.
func NewIgnorer(paths map[string][]string) *Ignorer {
	return &Ignorer{paths: paths, variants: map[*Type]*Type{}}
}

// Variant returns the variant of a type, which may be nil. It does not cover the types that interfaces hold.
func (g *Ignorer) Variant(t *Type) *Type {
	if g == nil {
		return t
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	variant := g.copyOf(t)
	finish(g.added...)
	g.added = nil
	return variant
}

func (g *Ignorer) copyOf(t *Type) *Type {
	if t == nil || t.Role != Ordinary || (t.Kind != reflect.Struct && t.Elem == nil) {
		return t
	}
	if known := g.variants[t]; known != nil {
		return known
	}
	source := t
	for _, text := range g.paths[t.FullName()] {
		path, err := Resolve(t, text)
		if err == nil && path.Direct() {
			source = source.Ignoring(path)
		}
	}
	v := new(*source)
	g.variants[t] = v
	g.added = append(g.added, v)
	v.Elem = g.copyOf(source.Elem)
	v.Key = g.copyOf(source.Key)
	v.Fields = g.copyFields(source.Fields)
	v.Members = g.copyFields(source.Members)
	if source.elements != nil {
		v.elements = map[int]*Type{}
		for i, element := range source.elements {
			v.elements[i] = g.copyOf(element)
		}
	}
	return v
}

func (g *Ignorer) copyFields(fields []Field) []Field {
	fields = slices.Clone(fields)
	for i := range fields {
		fields[i].Type = g.copyOf(fields[i].Type)
	}
	return fields
}
