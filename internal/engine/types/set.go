package types

import (
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/massdebug/massdebug/ecs"
)

// Set builds and caches the descriptions of one world's Go types. It is safe for concurrent use,
// since any worker may find a new type in an interface.
type Set struct {
	storage ecs.Storage
	rule    Rule
	// openSet is a second Set, for the rule's Open types and everything inside them. Its own openSet
	// is nil.
	openSet *Set

	known  sync.Map // from reflect.Type to a finished *Type
	adding sync.Mutex
}

// NewSet returns an empty set. It uses the storage only to recognize and split entity values.
func NewSet(storage ecs.Storage, rule Rule) *Set {
	return &Set{storage: storage, rule: rule, openSet: &Set{storage: storage, rule: rule}}
}

// The types of the values that a search computes.
var (
	Bool    = scalar[bool]()
	Int64   = scalar[int64]()
	Uint64  = scalar[uint64]()
	Float64 = scalar[float64]()
	// Elapsed is a time.Duration. Instant is a time that is stored without a pointer; see [PutInstant].
	Elapsed = scalar[time.Duration]().withRole(Duration)
	Instant = &Type{Kind: reflect.Struct, Role: Time, Size: TimeBytes, Text: "time.Time"}
)

func scalar[T any]() *Type {
	goType := reflect.TypeFor[T]()
	t := &Type{Kind: goType.Kind(), Size: goType.Size(), Name: goType.Name(), Text: goType.String(), goType: goType}
	finish(t)
	return t
}

func (t *Type) withRole(role Role) *Type {
	t.Role = role
	return t
}

// Of returns the description of a Go type.
func (s *Set) Of(goType reflect.Type) *Type {
	if t, ok := s.known.Load(goType); ok {
		return t.(*Type)
	}
	s.adding.Lock()
	defer s.adding.Unlock()
	added := map[reflect.Type]*Type{}
	root := s.describe(goType, added)

	// Types may refer to each other, so nothing is derived until all are described.
	var batch []*Type
	open := s.openSet == nil
	for _, t := range added {
		s.rule.apply(t, open)
		batch = append(batch, t)
	}
	finish(batch...)
	for goType, t := range added {
		s.known.Store(goType, t)
	}
	s.known.Store(goType, root) // an Open root comes from openSet, so it is not in added
	return root
}

// describe returns the Type of goType. It puts every Type that it creates, still unfinished, in added.
func (s *Set) describe(goType reflect.Type, added map[reflect.Type]*Type) *Type {
	if t, ok := s.known.Load(goType); ok {
		return t.(*Type)
	}
	if t := added[goType]; t != nil {
		return t
	}
	closed := slices.Contains(s.rule.Closed, goType) && goType != s.storage.HandleType()
	if s.openSet != nil && !closed && slices.Contains(s.rule.Open, goType) {
		return s.openSet.Of(goType)
	}
	t := &Type{
		Kind:            goType.Kind(),
		Size:            goType.Size(),
		Name:            goType.Name(),
		Package:         goType.PkgPath(),
		Text:            goType.String(),
		set:             s,
		goType:          goType,
		directInterface: fitsInterfaceWord(goType),
	}
	added[goType] = t
	if closed {
		t.Kind = reflect.Invalid
		t.Role = LeftOut
		t.Reason = Closed
		return t
	}
	switch t.Kind {
	case reflect.Struct:
		for f := range goType.Fields() {
			t.Fields = append(t.Fields, Field{
				Name:      f.Name,
				Offset:    f.Offset,
				Type:      s.describe(f.Type, added),
				Embedded:  f.Anonymous,
				PrivateTo: f.PkgPath,
			})
		}
	case reflect.Array:
		t.Len = goType.Len()
		t.Elem = s.describe(goType.Elem(), added)
	case reflect.Map:
		t.Key = s.describe(goType.Key(), added)
		t.Elem = s.describe(goType.Elem(), added)
	case reflect.Pointer, reflect.Slice:
		t.Elem = s.describe(goType.Elem(), added)
	}
	switch {
	case goType == s.storage.HandleType():
		t.Role = Entity
	case t.Kind == reflect.Struct && goType.ConvertibleTo(reflect.TypeFor[time.Time]()):
		t.Role = Time
	case goType == reflect.TypeFor[time.Duration]():
		t.Role = Duration
	default:
		t.Enum = newEnum(t, nil)
	}
	return t
}
