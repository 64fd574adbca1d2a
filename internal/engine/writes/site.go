package writes

import (
	"reflect"

	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/engine/compare"
	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// maxSites limits the sites of a recording, since a reader of steps keeps something for each site and system.
const maxSites = 4096

// Kind says what the values of a site are.
type Kind uint8

// The kinds of site.
const (
	// Amount is a number.
	Amount Kind = iota
	// Flag is a bool, or whether a pointer is set.
	Flag
	// State is the value of an enum.
	State
	// Length is that of a slice or a map.
	Length
	// Presence is 1 for each entity that has a component. It only appears and vanishes.
	Presence
	// Link is an entity field, or the target of a relation.
	Link
	// Key is an entity in the keys of a map or a set. It only appears and vanishes, and its path is that of the map.
	Key
	// Storage says which memory a slice, a map or a pointer leads to. It is 0 for none.
	Storage
	// Text is anything that can only be told apart: a string, a time, or the type in an interface.
	Text
)

// IsNumber reports whether the values of a kind are floats.
func (k Kind) IsNumber() bool { return k <= Presence }

// IsEntity reports whether the values of a kind are handles.
func (k Kind) IsEntity() bool { return k == Link || k == Key }

// Site is one field of a component or a resource, in all entities and in all elements of the lists on its path.
type Site struct {
	// ID numbers the sites from 0.
	ID int
	// Path is as in a search, with [*] for any index or key.
	Path      string
	Kind      Kind
	Component string
	Resource  bool
	// Whole is true unless the values are floats.
	Whole bool
	// Indirect is true if the path goes through a list or a reference, InList if through a list or a map, and InMap if
	// through a map.
	Indirect, InList, InMap bool
	// InGraph is true inside a type that leads back to itself, such as a tree or a physics engine's world.
	InGraph bool

	// name is the end of the path, after the last list or reference.
	name string
	typ  *types.Type
}

// Sites gives each site of a world its ID. Sites are told apart by their paths, so they are the same in all
// recordings of a program. The zero value is empty.
type Sites struct {
	// All is indexed by ID.
	All []*Site

	byName map[siteName]*Site
	// overflowed is set once there was no room for a site.
	overflowed bool
	// wasCrowded is set once a step has created or removed more than maxCreated entities.
	wasCrowded bool
	hidden     compare.Omissions
}

// Omissions lists the data that has no site.
func (s *Sites) Omissions() omit.List {
	list := s.hidden.List()
	if s.overflowed {
		list.Addf(omit.OverLimit, "the world has more than %d fields, and the rest were passed over", maxSites)
	}
	if s.wasCrowded {
		list.Addf(omit.OverLimit, "the writes of a system that created or removed over %s entities at once were passed over",
			human.Count(maxCreated))
	}
	return list
}

type siteName struct {
	path string
	kind Kind
}

// add returns the site that is like the given one. It returns nil if there are too many.
func (s *Sites) add(like Site) *Site {
	name := siteName{like.Path, like.Kind}
	if known := s.byName[name]; known != nil {
		// The later type has the latest names of an enum. An interface may hold both integers and floats.
		if known.Whole || !like.Whole {
			known.typ = like.typ
			known.Whole = like.Whole
		}
		return known
	}
	if len(s.All) == maxSites {
		s.overflowed = true
		return nil
	}
	if s.byName == nil {
		s.byName = map[siteName]*Site{}
	}
	like.ID = len(s.All)
	s.All = append(s.All, &like)
	s.byName[name] = &like
	return &like
}

// Expression returns what a search writes for the site's value at a path.
func (s *Site) Expression(path string) string {
	switch {
	case s.Kind == Length:
		return "len(" + path + ")"
	case s.Kind == Presence:
		return "has(" + path + ")"
	case s.Kind == Flag && s.typ.Role == types.Ordinary && !s.typ.IsScalar():
		return "(" + path + " != nil)"
	}
	return path
}

// String returns the expression for the site's own path.
func (s *Site) String() string { return s.Expression(s.Path) }

// IsMap reports whether the site is the length or the storage of a map.
func (s *Site) IsMap() bool { return s.typ.Kind == reflect.Map }

// Rounding returns how large the rounding error of a value can be, as a share of it.
func (s *Site) Rounding() float64 {
	if s.Kind == Amount && s.typ.IsFloat() && s.typ.Size == 4 {
		return 0x1p-23
	}
	return 0x1p-52
}
