package source

// This file holds the graph of a pointer analysis in Andersen's style: it ignores the order of statements, and finds
// everything that each variable can point to.
//
// A node is a variable, an allocation, or a part of either. All elements of a list are one part, and so are all values
// of a map. All instances of a component are one node, so `query.Get()` yields a pointer to that node, and a store can
// write `Job.At.X` if its address can point to the part X of the part At of the node for Job. Types alone would not do:
// they cannot tell Job.At.X from Position.X, nor one []int from another.

import (
	"go/types"

	"golang.org/x/tools/go/ssa"
)

// The names of the parts that are not fields.
const (
	elements = "[]"
	keys     = "[key]"
	// pointee is the memory that an instruction allocates.
	pointee = "*"
	// relationTarget is the entity that a relation component leads to.
	relationTarget = "(target)"
	// componentIDs holds the components that a builder of the ECS was made for.
	componentIDs = "(components)"
)

type node struct {
	parts map[string]*node
	// targets is what the node can point to, and watchers are told of each.
	targets  []*node
	watchers []func(target *node)

	// At most one of these is set. They say that the node is a function, a value in an interface, or a constant string.
	function *ssa.Function
	boxed    types.Type
	text     *string
	// maker is the instruction that made a closure or filled an interface.
	maker ssa.Instruction
}

func (n *node) part(name string) *node {
	if n.parts[name] == nil {
		if n.parts == nil {
			n.parts = map[string]*node{}
		}
		n.parts[name] = new(node)
	}
	return n.parts[name]
}

// graph spreads targets along the flows between nodes.
type graph struct {
	points, flows map[[2]*node]bool
	// pending has the watchers that are yet to be told of a target.
	pending []notice
}

type notice struct {
	watcher func(*node)
	target  *node
}

// point notes that from can point to target.
func (g *graph) point(from, target *node) {
	if g.points[[2]*node{from, target}] {
		return
	}
	g.points[[2]*node{from, target}] = true
	from.targets = append(from.targets, target)
	for _, watcher := range from.watchers {
		g.pending = append(g.pending, notice{watcher, target})
	}
}

// each has watcher called for every target that n has, or will have.
func (g *graph) each(n *node, watcher func(target *node)) {
	n.watchers = append(n.watchers, watcher)
	for _, target := range n.targets {
		g.pending = append(g.pending, notice{watcher, target})
	}
}

// assign notes that a value of type t is copied.
func (g *graph) assign(to, from *node, t types.Type) {
	if to == from || !holdsReferences(t) || g.flows[[2]*node{to, from}] {
		return
	}
	g.flows[[2]*node{to, from}] = true
	switch shape := t.Underlying().(type) {
	case *types.Struct:
		if isIn(packageOf(t), "sync") {
			return
		}
		for field := range shape.Fields() {
			if holdsReferences(field.Type()) && (field.Exported() || !isECS(packageOf(t))) {
				g.assign(to.part(field.Name()), from.part(field.Name()), field.Type())
			}
		}
		if isECS(packageOf(t)) {
			g.include(to.part(componentIDs), from.part(componentIDs))
		}
	case *types.Tuple:
		for i := range shape.Len() {
			g.assign(to.part(index(i)), from.part(index(i)), shape.At(i).Type())
		}
	case *types.Array:
		g.assign(to.part(elements), from.part(elements), shape.Elem())
	default:
		g.include(to, from)
	}
}

// include gives one node all targets of another.
func (g *graph) include(to, from *node) {
	g.each(from, func(target *node) { g.point(to, target) })
}

// holdsReferences reports whether a value can hold something that the graph follows. That includes a string, which may
// name a system, and an ID of the ECS, which stands for a component.
func holdsReferences(t types.Type) bool {
	switch shape := t.Underlying().(type) {
	case *types.Basic:
		return shape.Info()&types.IsString != 0 || shape.Kind() == types.UnsafePointer
	case *types.Array:
		return holdsReferences(shape.Elem())
	case *types.Struct:
		if isECS(packageOf(t)) {
			return nameOf(t) != "Entity"
		}
		for field := range shape.Fields() {
			if holdsReferences(field.Type()) {
				return true
			}
		}
		return false
	}
	return true
}

func isString(t types.Type) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&types.IsString != 0
}

// index names the part of a tuple or of a closure.
func index(i int) string { return string(rune('0' + i)) }

// packageOf returns the import path of a named type, or "".
func packageOf(t types.Type) string {
	if named, ok := types.Unalias(t).(*types.Named); ok && named.Obj().Pkg() != nil {
		return named.Obj().Pkg().Path()
	}
	return ""
}

// nameOf returns the name of a type without its type arguments, or "".
func nameOf(t types.Type) string {
	if named, ok := types.Unalias(t).(*types.Named); ok {
		return named.Obj().Name()
	}
	return ""
}

// elemOf returns what a pointer type points to, or else t.
func elemOf(t types.Type) types.Type {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		return pointer.Elem()
	}
	return t
}
