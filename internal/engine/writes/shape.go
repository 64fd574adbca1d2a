package writes

import (
	"cmp"
	"reflect"
	"slices"
	"sort"
	"strconv"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// maxUnrolled is the length up to which each element of an array is a site of its own. So short an array is
// usually a vector, or is indexed by an enum.
const maxUnrolled = 8

// A root is a component or a resource.
type root struct {
	*snapshot.Component
	shape    *shape
	presence *Site
	target   *Site // nil unless it is a relation
	// inner has the shapes of what its parts hold. Each is made when it is first needed.
	inner map[shapeKey]*shape
	// isRecursive is set once one of those is of a type that can lead back to itself.
	isRecursive bool
}

// shapeKey names the shape of what a part holds. The part is nil for a type that can lead back to itself. That has one
// shape wherever it is met, so that the nodes of a list share their sites.
type shapeKey struct {
	part *part
	typ  *types.Type
}

// A shape lists the parts of a value, in order of offset.
type shape struct {
	root  *root
	size  int
	parts []part
	// references lists the parts that can change without a change of the value's own bytes.
	references, referencesAndTexts []*part
	// partAt has, for each byte of a small value, the index of the first part that ends after it.
	partAt []uint16
	// like has what all the shape's sites have in common. Its Path is that of the value.
	like Site
}

// A part is a single value, or something that holds more: a long array, a slice, a pointer, a map or an interface.
type part struct {
	offset, end int
	typ         *types.Type
	format      kernel.Format
	loops       loops // for a number or a link
	class       partClass
	// name is the path from the start of the shape, with a dot in front if it needs one.
	name string
	// site is that of the value. For a reference, it is that of its length, of whether it is set, or of its type.
	site, storage *Site
	// keys is nil unless the part is a map with entities in its keys.
	keys *Site

	owner *shape
	last  *shape // of what it holds: the only one, unless the part is an interface
}

type partClass uint8

const (
	numberPart partClass = iota
	linkPart
	textPart
	bytesPart
	arrayPart
	slicePart
	pointerPart
	mapPart
	interfacePart
)

func (p *part) isWord() bool { return p.class == numberPart || p.class == linkPart }

// isReference reports whether a part can change without a change of its own bytes.
func (p *part) isReference() bool {
	return p.class > arrayPart || p.class == arrayPart && !p.typ.Elem.Solid
}

func (r *Reader) newRoot(c *snapshot.Component) *root {
	like := Site{Path: c.Name, Component: c.Name, Resource: c.Resource, typ: c.Type, Whole: true}
	rt := &root{Component: c, inner: map[shapeKey]*shape{}}
	rt.shape = r.newShape(rt, c.Type, like)
	like.Kind = Presence
	rt.presence = r.sites.add(like)
	if c.Relation {
		like.Kind = Link
		rt.target = r.sites.add(like)
	}
	return rt
}

func (r *Reader) newShape(rt *root, t *types.Type, like Site) *shape {
	const maxIndexed = 1 << 10
	s := &shape{root: rt, size: int(t.StoredSize()), like: like}
	if !r.isScout() {
		r.sites.hidden.AddType(t)
	}
	r.addParts(s, t, 0, "")
	for i := range s.parts {
		p := &s.parts[i]
		if p.isReference() {
			s.references = append(s.references, p)
		}
		if p.isReference() || p.class == textPart {
			s.referencesAndTexts = append(s.referencesAndTexts, p)
		}
	}
	if s.size <= maxIndexed {
		for offset := range s.size {
			s.partAt = append(s.partAt, uint16(s.searchPart(offset)))
		}
	}
	return s
}

// searchPart returns the index of the first part that ends after an offset.
func (s *shape) searchPart(offset int) int {
	return sort.Search(len(s.parts), func(i int) bool { return s.parts[i].end > offset })
}

// addParts adds the parts of a value at an offset in a shape.
func (r *Reader) addParts(s *shape, t *types.Type, offset int, name string) {
	isPlain := t.Role == types.Ordinary && t.Standard == types.NotStandard
	switch {
	case t.Role == types.LeftOut || t.Ignored || t.Size == 0 || len(s.parts) >= maxSites:
	case isRandomSource(t):
	case t.Standard == types.Atomic:
		value := t.AtomicValue()
		r.addParts(s, value.Type, offset+int(value.Offset), name)
	case isPlain && t.Kind == reflect.Struct:
		for _, m := range t.Members {
			r.addParts(s, m.Type, offset+int(m.Offset), name+"."+m.Name)
		}
	case isPlain && t.Kind == reflect.Array && t.Len <= maxUnrolled:
		for i := range t.Len {
			r.addParts(s, t.Elem, offset+i*int(t.Elem.Size), name+"["+strconv.Itoa(i)+"]")
		}
	default:
		r.addPart(s, part{offset: offset, end: offset + int(t.Size), typ: t, name: name, owner: s})
	}
}

// isRandomSource reports whether a type is from one of Go's packages for random numbers. Those have no habits.
func isRandomSource(t *types.Type) bool {
	return slices.Contains([]string{"math/rand", "math/rand/v2", "golang.org/x/exp/rand"}, t.Package)
}

func (r *Reader) addPart(s *shape, p part) {
	class, kind, ok := classOf(p.typ)
	if !ok {
		return
	}
	p.class = class
	p.format = p.typ.Format()
	if p.isWord() {
		p.loops = loopsOf(&p)
	}
	like := s.like
	like.Path += p.name
	like.name = p.name
	like.typ = p.typ
	like.Whole = !p.typ.IsFloat()
	like.Kind = kind
	if class != arrayPart {
		p.site = r.siteLike(like)
	}
	if class == slicePart || class == pointerPart || class == mapPart {
		like.Kind = Storage
		p.storage = r.siteLike(like)
	}
	if class == mapPart && slices.ContainsFunc(p.typ.Key.Parts, isEntity) {
		like.Kind = Key
		like.Indirect = true
		like.InList = true
		p.keys = r.siteLike(like)
	}
	if p.site != nil || class == arrayPart {
		s.parts = append(s.parts, p)
	}
}

func isEntity(p types.Part) bool { return p.Type.Role == types.Entity }

// isScout reports whether the reader works for [Step.Find]. It then changes no site and no shape of the step's own
// reader, since other goroutines may be reading those.
func (r *Reader) isScout() bool { return r.ownShapes != nil }

func (r *Reader) siteLike(like Site) *Site {
	if r.isScout() {
		return r.sites.byName[siteName{like.Path, like.Kind}]
	}
	return r.sites.add(like)
}

// isEnum reports whether an integer type stands for states. The answer must not depend on whether the names of its
// constants are in use, or two recordings of one program would disagree.
func isEnum(t *types.Type) bool {
	return t.Enum != nil || t.HasConstants || t.Size == 1 && t.Package != ""
}

// classOf returns how a value is read, and the kind of its site. It returns false for a func or a channel.
func classOf(t *types.Type) (partClass, Kind, bool) {
	switch {
	case t.Role == types.Entity:
		return linkPart, Link, true
	case t.Role == types.Time || t.Standard != types.NotStandard || t.IsComplex():
		return bytesPart, Text, true
	case t.Kind == reflect.Bool:
		return numberPart, Flag, true
	case t.IsInteger() && t.Role == types.Ordinary && isEnum(t):
		return numberPart, State, true
	case t.IsScalar():
		return numberPart, Amount, true
	}
	switch t.Kind {
	case reflect.String:
		return textPart, Text, true
	case reflect.Array:
		return arrayPart, Length, true
	case reflect.Slice:
		return slicePart, Length, true
	case reflect.Map:
		return mapPart, Length, true
	case reflect.Pointer:
		return pointerPart, Flag, true
	case reflect.Interface:
		return interfacePart, Text, true
	}
	return 0, 0, false
}

// inside returns the shape of what a part holds, which has the type t.
func (r *Reader) inside(p *part, t *types.Type) *shape {
	if p.last != nil && p.class != interfacePart {
		return p.last
	}
	key := shapeKey{typ: t}
	if !t.Unbounded {
		key.part = p
	}
	rt := p.owner.root
	inner := cmp.Or(rt.inner[key], r.ownShapes[key])
	if inner == nil {
		inner = r.newShape(rt, t, p.siteInside(t))
	}
	if r.isScout() {
		r.ownShapes[key] = inner
		return inner
	}
	rt.inner[key] = inner
	rt.isRecursive = rt.isRecursive || t.Unbounded
	p.last = inner
	return inner
}

// siteInside returns what the sites of a value in a part have in common.
func (p *part) siteInside(t *types.Type) Site {
	like := p.owner.like
	like.Path += p.name
	like.Indirect = true
	like.InGraph = like.InGraph || t.Unbounded && p.class == pointerPart && p.owner.root.isRecursive
	if p.class != pointerPart && p.class != interfacePart {
		like.Path += "[*]"
		like.InList = true
		like.InMap = like.InMap || p.class == mapPart
	}
	return like
}
