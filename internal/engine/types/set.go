package types

import (
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/massdebug/massdebug/ecs"
)

// Set describes the Go types of one world, each once. It is safe for concurrent use, since any
// worker may find a new type in an interface.
type Set struct {
	storage ecs.Storage
	rule    Rule
	// inOpen describes what is inside the rule's Open types. It is nil in that set itself.
	inOpen *Set

	known  sync.Map // from reflect.Type to a finished *Type
	adding sync.Mutex
}

// NewSet returns an empty set. Of the storage it asks only what an entity value is.
func NewSet(storage ecs.Storage, rule Rule) *Set {
	return &Set{storage: storage, rule: rule, inOpen: &Set{storage: storage, rule: rule}}
}

// The types of what a search computes.
var (
	Bool    = scalar[bool]()
	Int64   = scalar[int64]()
	Uint64  = scalar[uint64]()
	Float64 = scalar[float64]()
	// Elapsed is a time.Duration, and Instant a time that holds no pointer; see [PutInstant].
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
	for _, t := range added {
		s.rule.apply(t, s.inOpen == nil)
		batch = append(batch, t)
	}
	finish(batch...)
	for goType, t := range added {
		s.known.Store(goType, t)
	}
	s.known.Store(goType, root) // if it is open, it is the other set's
	return root
}

func (s *Set) describe(goType reflect.Type, added map[reflect.Type]*Type) *Type {
	if t, ok := s.known.Load(goType); ok {
		return t.(*Type)
	}
	if t := added[goType]; t != nil {
		return t
	}
	closed := slices.Contains(s.rule.Closed, goType) && goType != s.storage.HandleType()
	if s.inOpen != nil && !closed && slices.Contains(s.rule.Open, goType) {
		return s.inOpen.Of(goType)
	}
	t := &Type{
		Kind: goType.Kind(), Size: goType.Size(), Name: goType.Name(), Package: goType.PkgPath(), Text: goType.String(),
		set: s, goType: goType, inWord: fitsInterfaceWord(goType),
	}
	if added[goType] = t; closed {
		t.Kind, t.Role, t.Reason = reflect.Invalid, LeftOut, Closed
		return t
	}
	switch t.Kind {
	case reflect.Struct:
		for f := range goType.Fields() {
			t.Fields = append(t.Fields, Field{f.Name, f.Offset, s.describe(f.Type, added), f.Anonymous, f.PkgPath})
		}
	case reflect.Array:
		t.Len, t.Elem = goType.Len(), s.describe(goType.Elem(), added)
	case reflect.Map:
		t.Key, t.Elem = s.describe(goType.Key(), added), s.describe(goType.Elem(), added)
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
