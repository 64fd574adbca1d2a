package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/constant"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
	"golang.org/x/tools/go/ssa/ssautil"

	"github.com/massdebug/massdebug/record"
)

// maxPoints limits the size of the graph, and so the time and the memory that a program can take.
const maxPoints = 5_000_000

// analysis knows what a program's statements can do to the world.
type analysis struct {
	*code
	graph
	ssa *ssa.Program
	own map[*types.Package]bool
	// drift says why the source may not be that of the recorded build, or is empty.
	drift string

	frames  map[frameKey]*frame
	called  map[*ssa.Function]bool
	shared  map[ssa.Value]*node // for globals and functions
	strings map[string]*node
	// unknown is the target of a string that is not a constant, and of an ID whose component is not known. outside is
	// that of an interface or an unsafe pointer from a library.
	unknown, outside *node
	// world has the recorded components and resources, by [keyOf].
	world map[string]*root

	casts   []cast
	effects []effect
	begins  []begin
	rows    []row
	boxes   []*node
	regions map[regionKey][]*region
	// jobs has the frames of the closures that a goroutine runs, by the instruction that makes each.
	jobs map[ssa.Instruction][]*frame
}

// root is a component or a resource.
type root struct {
	// typ is nil if the source never gets the type from the ECS.
	typ types.Type
	// pointer leads to value, and for a resource also to whatever the program has added to the world.
	pointer, value node
}

// effect is something that an instruction can do to the world.
type effect struct {
	frame  *frame
	at     ssa.Instruction
	action record.Action
	// For a write, through is the address, and part is the part of its target that is written, or "" for all of it.
	// For other actions, through points to the values of the components.
	through *node
	part    string
	// key is the index in an array or the key in a map, if that is a constant.
	key constant.Value
}

func analyze(ctx context.Context, c *code) (a *analysis, err error) {
	// Package ssa panics on what it does not know, such as a type from cgo or the syntax of a later Go.
	defer func() {
		if cause := recover(); cause != nil {
			a = nil
			err = fmt.Errorf("the source could not be analyzed: %s", oneLine(fmt.Sprint(cause)))
		}
	}()
	a = &analysis{
		code:    c,
		graph:   graph{points: map[[2]*node]bool{}, flows: map[[2]*node]bool{}},
		ssa:     ssa.NewProgram(c.files, ssa.InstantiateGenerics|ssa.BuildSerially),
		own:     map[*types.Package]bool{},
		frames:  map[frameKey]*frame{},
		called:  map[*ssa.Function]bool{},
		shared:  map[ssa.Value]*node{},
		strings: map[string]*node{},
		unknown: new(node),
		outside: new(node),
		world:   map[string]*root{},
		regions: map[regionKey][]*region{},
	}
	for _, t := range c.program.World {
		a.world[c.keyOfName(t)] = new(root)
	}
	for _, u := range c.checked() {
		a.ssa.CreatePackage(u.types, u.syntax, u.info, true)
		a.own[u.types] = u.isOwn()
		for _, imported := range u.types.Imports() {
			if imported.Path() == "C" {
				a.ssa.CreatePackage(imported, nil, nil, false)
			}
		}
	}
	a.ssa.Build()
	for _, function := range a.startingPoints() {
		if a.called[function] {
			continue
		}
		a.start(function)
		if err := a.solve(ctx); err != nil {
			return nil, err
		}
	}
	a.jobs = a.findJobs()
	a.drift = c.findDrift(ctx, a.movedSystem())
	return a, nil
}

// startingPoints lists the user's functions, with init and main first. Any other is a starting point only if no call
// of it is found, as for a test or a library's callback.
func (a *analysis) startingPoints() []*ssa.Function {
	var list []*ssa.Function
	for function := range ssautil.AllFunctions(a.ssa) {
		isGeneric := function.TypeParams().Len() > 0
		if a.isOwn(function) && !isGeneric && len(function.Blocks) > 0 {
			list = append(list, function)
		}
	}
	rank := func(f *ssa.Function) int {
		if f.Parent() != nil {
			return 3
		}
		if i := slices.Index([]string{"init", "main"}, f.Name()); i >= 0 {
			return i
		}
		return 2
	}
	slices.SortFunc(list, func(f, g *ssa.Function) int {
		return cmp.Or(cmp.Compare(rank(f), rank(g)), cmp.Compare(f.String(), g.String()))
	})
	return list
}

// isOwn reports whether a function is in the user's source, and is not a wrapper that package ssa has made.
func (a *analysis) isOwn(function *ssa.Function) bool {
	pkg := cmp.Or(function.Origin(), function).Pkg
	return pkg != nil && a.own[pkg.Pkg]
}

func (a *analysis) solve(ctx context.Context) error {
	for steps := 0; len(a.pending) > 0; steps++ {
		if steps%4096 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if len(a.points)+len(a.flows) > maxPoints {
			return errors.New("the program is too large to analyze")
		}
		next := a.pending[len(a.pending)-1]
		a.pending = a.pending[:len(a.pending)-1]
		next.watcher(next.target)
	}
	return nil
}

// rootOf returns the component or the resource of a type, or nil if the recording has none.
func (a *analysis) rootOf(t types.Type) *root {
	r := a.world[keyOf(t)]
	if r != nil && r.typ == nil {
		r.typ = t
		a.point(&r.pointer, &r.value)
		a.fill(&r.value, t, map[string]*node{})
		for _, c := range a.casts {
			a.pointToStart(c, r)
		}
	}
	return r
}

// cast is an unsafe pointer that is taken for a pointer to a type.
type cast struct {
	pointer *node
	to      types.Type
}

func (a *analysis) addCast(c cast) {
	a.casts = append(a.casts, c)
	for _, r := range a.world {
		if r.typ != nil {
			a.pointToStart(c, r)
		}
	}
}

// pointToStart lets a cast lead to the field that a component starts with, if that has the cast's type.
func (a *analysis) pointToStart(c cast, r *root) {
	n := &r.value
	for t := r.typ; !types.Identical(t, c.to); {
		shape, ok := t.Underlying().(*types.Struct)
		if !ok || shape.NumFields() == 0 {
			return
		}
		n = n.part(shape.Field(0).Name())
		t = shape.Field(0).Type()
	}
	a.point(c.pointer, n)
}

// fromLibrary gives targets to a value that comes from code which is not followed.
func (a *analysis) fromLibrary(n *node, t types.Type) {
	if tuple, ok := t.(*types.Tuple); ok {
		for i := range tuple.Len() {
			a.fromLibrary(n.part(index(i)), tuple.At(i).Type())
		}
		return
	}
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		if r := a.rootOf(pointer.Elem()); r != nil {
			a.include(n, &r.pointer)
			return
		}
	}
	a.fill(n, t, map[string]*node{})
}

// fill makes each reference in a value point to memory of its own, since a library may have set it, as a decoder does.
// All pointers to one named type share their target, so that a recursive type ends. made has those targets.
func (a *analysis) fill(n *node, t types.Type, made map[string]*node) {
	switch shape := t.Underlying().(type) {
	case *types.Basic:
		if shape.Kind() == types.UnsafePointer {
			a.point(n, a.outside)
		} else if holdsReferences(t) {
			a.point(n, a.unknown)
		}
	case *types.Interface:
		a.point(n, a.outside)
	case *types.Struct:
		if pkg := packageOf(t); isECS(pkg) || isDebugger(pkg) || isScheduler(pkg) {
			return
		}
		for field := range shape.Fields() {
			isVisible := field.Exported() || a.hasBodies(field.Pkg())
			if isVisible && holdsReferences(field.Type()) {
				a.fill(n.part(field.Name()), field.Type(), made)
			}
		}
	case *types.Array:
		a.fill(n.part(elements), shape.Elem(), made)
	case *types.Pointer:
		a.fillTarget(n, shape.Elem(), made, func(target *node) { a.fill(target, shape.Elem(), made) })
	case interface{ Elem() types.Type }: // a slice, a map or a channel
		content := shape.Elem()
		if nameOf(t) != "" {
			content = t
		}
		a.fillTarget(n, content, made, func(target *node) { a.fill(target.part(elements), shape.Elem(), made) })
	}
}

// fillTarget points n to new memory. Memory for a type that can lead to more is shared by all references of its kind.
func (a *analysis) fillTarget(n *node, content types.Type, made map[string]*node, fill func(target *node)) {
	target := n.part(pointee)
	if nameOf(content) != "" && holdsReferences(content) {
		key := types.TypeString(content, nil)
		if made[key] != nil {
			a.point(n, made[key])
			return
		}
		made[key] = target
		if a.own[types.Unalias(content).(*types.Named).Obj().Pkg()] && len(made) < 4 {
			defer delete(made, key) // near the root, two fields of one type are kept apart
		}
	}
	a.point(n, target)
	fill(target)
}

func (a *analysis) hasBodies(pkg *types.Package) bool {
	created := a.ssa.Package(pkg)
	return created != nil && len(created.Func("init").Blocks) > 0
}
