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
//
// What may be read of a value depends on the way to it. So a Go type can have up to three descriptions, in
// three sets that belong together.
type Set struct {
	storage ecs.Storage
	family  *family
	known   sync.Map // from reflect.Type to a finished *Type
}

// family is the sets that belong together.
type family struct {
	rule Rule
	// open is for the rule's Open types and everything inside them. shared is for everything inside a struct
	// with a sign of sharing. ordinary is for the rest.
	ordinary, open, shared *Set

	// A family that describes a recording leaves out the types for which isExcepted is true. whole has those.
	isExcepted func(reflect.Type) bool
	whole      *Set

	adding sync.Mutex
	added  map[setAndType]*Type // still unfinished
}

type setAndType struct {
	set    *Set
	goType reflect.Type
}

// NewSet returns an empty set. It uses the storage only to recognize and split entity values.
func NewSet(storage ecs.Storage, rule Rule) *Set {
	f := &family{rule: rule}
	f.ordinary = &Set{storage: storage, family: f}
	f.open = &Set{storage: storage, family: f}
	f.shared = &Set{storage: storage, family: f}
	return f.ordinary
}

// Except returns an empty set like s, in which some types are [NotRecorded] wherever they occur. The result of
// isExcepted must not change for a type that the new set [Set.Has].
func (s *Set) Except(isExcepted func(reflect.Type) bool) *Set {
	narrower := NewSet(s.storage, s.family.rule)
	narrower.family.isExcepted = isExcepted
	narrower.family.whole = s
	return narrower
}

// Has reports whether a Go type has been described, by itself or as a part of another.
func (s *Set) Has(goType reflect.Type) bool {
	f := s.family
	return slices.ContainsFunc([]*Set{f.ordinary, f.open, f.shared}, func(member *Set) bool {
		_, known := member.known.Load(goType)
		return known
	})
}

// The types of the values that a search computes.
var (
	Bool    = scalar[bool]()
	Int64   = scalar[int64]()
	Uint64  = scalar[uint64]()
	Float32 = scalar[float32]()
	Float64 = scalar[float64]()
	// Handle is an entity of any ECS. A [Printer] cannot print it, since that takes the storage.
	Handle = finished(&Type{Kind: reflect.Struct, Role: Entity, Size: 8, Text: "entity"})
	// Elapsed is a time.Duration. Instant is a time that is stored without a pointer; see [PutInstant].
	Elapsed = scalar[time.Duration]().withRole(Duration)
	Instant = &Type{Kind: reflect.Struct, Role: Time, Size: TimeBytes, Text: "time.Time"}
)

func scalar[T any]() *Type {
	goType := reflect.TypeFor[T]()
	t := &Type{Kind: goType.Kind(), Size: goType.Size(), Name: goType.Name(), Text: goType.String(), goType: goType}
	return finished(t)
}

func finished(t *Type) *Type {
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
	f := s.family
	f.adding.Lock()
	defer f.adding.Unlock()
	f.added = map[setAndType]*Type{}
	root := s.describe(goType)

	// Types may refer to each other, so nothing is derived until all are described.
	var batch []*Type
	for key, t := range f.added {
		f.rule.apply(t, key.set == f.open)
		batch = append(batch, t)
	}
	finish(batch...)
	for key, t := range f.added {
		key.set.known.Store(key.goType, t)
	}
	f.added = nil
	s.known.Store(goType, root) // the root may come from another set of the family
	return root
}

// describe returns the Type of goType. Every Type that it creates, still unfinished, goes in the family's added.
func (s *Set) describe(goType reflect.Type) *Type {
	f := s.family
	if t, ok := s.known.Load(goType); ok {
		return t.(*Type)
	}
	key := setAndType{s, goType}
	if t := f.added[key]; t != nil {
		return t
	}
	isEntity := goType == s.storage.HandleType()
	closed := slices.Contains(f.rule.Closed, goType) && !isEntity
	switch {
	case f.isExcepted != nil && f.isExcepted(goType) && !isEntity:
		f.added[key] = f.whole.Of(goType).Unrecorded()
		return f.added[key]
	case s != f.open && !closed && slices.Contains(f.rule.Open, goType):
		return f.open.describe(goType)
	case s == f.shared && (closed || !mayLeadToMap(goType, map[reflect.Type]bool{})):
		return f.ordinary.describe(goType)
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
	f.added[key] = t
	switch {
	case closed:
		t.leaveOut(Closed)
	case s == f.shared && t.Kind == reflect.Map:
		t.leaveOut(Shared)
		t.Actual = f.ordinary.describe(goType)
	default:
		s.describeInside(t)
	}
	return t
}

func (t *Type) leaveOut(reason string) {
	t.Kind = reflect.Invalid
	t.Role = LeftOut
	t.Reason = reason
}

// describeInside fills in the types that t is made of, and its role.
func (s *Set) describeInside(t *Type) {
	goType := t.goType
	switch t.Kind {
	case reflect.Struct:
		inside := s
		// Beside a lock, the rule leaves out all references, and not only the maps.
		if s == s.family.ordinary && !hasLock(goType) && hasSignOfSharing(goType) {
			inside = s.family.shared
		}
		for f := range goType.Fields() {
			t.Fields = append(t.Fields, Field{
				Name:      f.Name,
				Offset:    f.Offset,
				Type:      inside.describe(f.Type),
				Embedded:  f.Anonymous,
				PrivateTo: f.PkgPath,
			})
		}
	case reflect.Array:
		t.Len = goType.Len()
		t.Elem = s.describe(goType.Elem())
	case reflect.Map:
		t.Key = s.describe(goType.Key())
		t.Elem = s.describe(goType.Elem())
	case reflect.Pointer, reflect.Slice:
		t.Elem = s.describe(goType.Elem())
	}
	switch {
	case isLinkType(goType, s.storage.HandleType()):
		t.Role = Entity
	case t.Kind == reflect.Struct && goType.ConvertibleTo(reflect.TypeFor[time.Time]()):
		t.Role = Time
	case goType == reflect.TypeFor[time.Duration]():
		t.Role = Duration
	default:
		t.Enum = newEnum(t, nil)
	}
}
