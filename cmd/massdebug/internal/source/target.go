package source

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/record"
)

// effectsFor returns the effects, anywhere in the program, that can have made a change. Each list is for use if a
// system has nothing in the lists before it. None is empty.
func (a *analysis) effectsFor(q record.SourceQuery) ([][]effect, error) {
	var r *root
	path := ""
	if q.Field != "" && q.Action != record.Removes {
		var err error
		r, path, err = a.splitField(q.Field)
		if err != nil {
			return nil, err
		}
	}
	var lists [][]effect
	switch q.Action {
	case record.Writes:
		// A component that is taken away and added again in one system looks like one that was written.
		lists = [][]effect{a.writesTo(r, path), a.changesOf(r, record.AddsComponent, record.Creates)}
	case record.Creates:
		if r == nil {
			lists = [][]effect{a.changesOf(nil, record.Creates)}
			break
		}
		lists = [][]effect{a.changesOf(r, record.Creates, record.AddsComponent), a.changesOf(nil, record.Creates)}
	default:
		lists = [][]effect{a.changesOf(r, q.Action)}
	}
	return slices.DeleteFunc(lists, func(list []effect) bool { return len(list) == 0 }), nil
}

// splitField returns the component or the resource that a field starts with, and the rest of its path.
func (a *analysis) splitField(field string) (*root, string, error) {
	longest := ""
	for name := range a.program.World {
		rest, ok := strings.CutPrefix(field, name)
		if ok && len(name) > len(longest) && (rest == "" || strings.ContainsAny(rest[:1], ".[")) {
			longest = name
		}
	}
	if longest == "" {
		return nil, "", fmt.Errorf("%s is no component or resource", field)
	}
	r := a.world[a.keyOfName(a.program.World[longest])]
	if r.typ == nil {
		return nil, "", fmt.Errorf("the source does not use %s", longest)
	}
	return r, field[len(longest):], nil
}

// changesOf lists the calls of the ECS that do one of the actions to a component, or to any if r is nil.
func (a *analysis) changesOf(r *root, actions ...record.Action) []effect {
	var list []effect
	for _, e := range a.effects {
		if !slices.Contains(actions, e.action) {
			continue
		}
		components := e.through.targets
		isUnknown := slices.Contains(components, a.unknown) || len(components) == 0 && e.action != record.Creates
		if r == nil || isUnknown || slices.Contains(components, &r.value) {
			list = append(list, e)
		}
	}
	return list
}

// writesTo lists the writes to a field, to anything that holds it or leads to it, and to anything inside it.
func (a *analysis) writesTo(r *root, path string) []effect {
	if r == nil {
		return nil
	}
	t := &target{nodes: map[*node]string{}}
	t.descend(r.pointer.targets, r.typ, stepsOf(path))
	var list []effect
	for _, e := range a.effects {
		if e.action == record.Writes && slices.ContainsFunc(e.through.targets, func(n *node) bool { return t.isHit(n, e) }) {
			list = append(list, e)
		}
	}
	return list
}

// step matches a field, a type in an interface, or an index or a key.
var step = regexp.MustCompile(`\.\([^)]*\)|\.[^.\[]+|\[(?:"(?:[^"\\]|\\.)*"|[^\]])*\]`)

func stepsOf(path string) []string { return step.FindAllString(path, -1) }

// target is the memory whose change shows at a path.
type target struct {
	// nodes has, for an element on the way, the index or the key that the path gives.
	nodes map[*node]string
}

func (t *target) isHit(n *node, e effect) bool {
	if e.part != "" && t.nodes[n] != whole {
		n = n.parts[e.part]
	}
	key, found := t.nodes[n]
	return found && !differ(key, e.key)
}

// whole marks a node that counts with all that is in it.
const whole = "(whole)"

// differ reports whether a key in a path is surely not a constant of the source.
func differ(key string, written constant.Value) bool {
	if written == nil {
		return false
	}
	for _, kind := range []token.Token{token.INT, token.STRING} {
		value := constant.MakeFromLiteral(key, kind, 0)
		if value.Kind() != constant.Unknown && value.Kind() == written.Kind() {
			return constant.Compare(value, token.NEQ, written)
		}
	}
	return false
}

// descend adds the nodes of a value of some type, and those on the way along the steps. Where a step does not fit the
// type, the whole value counts.
func (t *target) descend(nodes []*node, typ types.Type, steps []string) {
	for _, n := range nodes {
		if _, known := t.nodes[n]; !known {
			t.nodes[n] = ""
		}
	}
	if len(steps) == 0 {
		t.addAll(nodes)
		return
	}
	key, isIndex := strings.CutPrefix(strings.TrimSuffix(steps[0], "]"), "[")
	switch shape := typ.Underlying().(type) {
	case *types.Pointer:
		if _, isPointer := shape.Elem().Underlying().(*types.Pointer); !isPointer {
			t.descend(targetsOf(nodes), shape.Elem(), steps)
			return
		}
	case *types.Interface:
		if strings.HasPrefix(steps[0], ".(") {
			steps = steps[1:]
		}
		for _, box := range targetsOf(nodes) {
			if box.boxed != nil && !t.has(box.part(pointee)) {
				t.descend([]*node{box.part(pointee)}, box.boxed, steps)
			}
		}
		return
	case *types.Struct:
		if field, rest := selectField(typ, shape, steps); field != nil {
			t.descend(partsOf(nodes, field.Name()), field.Type(), rest)
			return
		}
	case interface{ Elem() types.Type }: // an array, a slice or a map
		if !isIndex {
			break
		}
		if _, isArray := shape.(*types.Array); !isArray {
			nodes = targetsOf(nodes)
		}
		inside := partsOf(nodes, elements)
		t.descend(inside, shape.Elem(), steps[1:])
		if _, isSlice := shape.(*types.Slice); !isSlice {
			for _, n := range inside {
				t.nodes[n] = key
			}
		}
		return
	}
	t.addAll(nodes)
}

func (t *target) has(n *node) bool {
	_, found := t.nodes[n]
	return found
}

// selectField returns the field that the first step names, and the steps after it. If that field is promoted, it
// returns the embedded field that has it, and all the steps.
func selectField(t types.Type, shape *types.Struct, steps []string) (*types.Var, []string) {
	name := strings.TrimPrefix(steps[0], ".")
	for field := range shape.Fields() {
		if field.Name() == name {
			return field, steps[1:]
		}
	}
	for field := range shape.Fields() {
		object, route, _ := types.LookupFieldOrMethod(t, true, field.Pkg(), name)
		if _, isField := object.(*types.Var); isField {
			return shape.Field(route[0]), steps
		}
	}
	return nil, nil
}

// addAll adds some nodes, their parts, and all that those lead to.
func (t *target) addAll(nodes []*node) {
	seen := map[*node]bool{}
	for pending := slices.Clone(nodes); len(pending) > 0; pending = pending[1:] {
		n := pending[0]
		if seen[n] || n.function != nil || n.text != nil {
			continue
		}
		seen[n] = true
		t.nodes[n] = whole
		pending = append(pending, n.targets...)
		for name, part := range n.parts {
			if name != componentIDs {
				pending = append(pending, part)
			}
		}
	}
}

func targetsOf(nodes []*node) []*node {
	var all []*node
	seen := map[*node]bool{}
	for _, n := range nodes {
		for _, target := range n.targets {
			if !seen[target] {
				seen[target] = true
				all = append(all, target)
			}
		}
	}
	return all
}

func partsOf(nodes []*node, name string) []*node {
	var parts []*node
	for _, n := range nodes {
		parts = append(parts, n.part(name))
	}
	return parts
}
