package source

import (
	"go/types"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/record"
)

// This file says what the calls of Ark and Arche do. The two name their methods alike.
//
// A value of the ECS that stands for components, such as an ID or a builder, points to their values in its part
// componentIDs. So an ID that was made at the start still names its component where it is used.

// changers are the ECS's types whose methods change a world, without the digits at their ends.
var changers = []string{"World", "Unsafe", "Batch", "Builder", "Map", "Exchange", "Relations", "Resource", "Resources"}

func (a *analysis) callECS(in invocation, name string) {
	signature := in.function.Signature
	result := resultType(signature)
	receiver := ""
	typeArgs := in.function.TypeArgs()
	if signature.Recv() != nil {
		receiver = strings.TrimRight(nameOf(elemOf(signature.Recv().Type())), "0123456789")
	}

	// typed has the components that the type arguments name, and given those that the arguments do.
	typed, given := new(node), new(node)
	for _, t := range typeArgs {
		if r := a.rootOf(t); r != nil {
			a.point(typed, &r.value)
		} else {
			a.point(typed, new(node))
		}
	}
	isResource := strings.Contains(receiver+name, "Resource")
	for i, t := range parameterTypes(signature) {
		a.gatherComponents(given, in.args[i], t)
		a.eachHeld(in.args[i], t, func(pointer *node, t types.Type) { a.giveToWorld(pointer, t, given, isResource) })
	}
	named := given
	if len(typeArgs) > 0 {
		named = typed
	}

	returnsReceiver := signature.Recv() != nil && types.Identical(result, signature.Recv().Type())
	switch {
	case returnsReceiver && name != "New":
		a.assign(in.result, in.args[0], result)
		a.setComponents(in.result, result, given)
		return
	case returnsReceiver, receiver == "" && strings.HasPrefix(name, "NewExchange"):
		a.fromLibrary(in.result, result) // its type says what it adds, so its IDs are those that it removes
		return
	case strings.HasSuffix(name, "TypeID"), strings.HasSuffix(name, "IDs"), name == "Ids":
		a.point(named, a.unknown)
	}
	a.fromLibrary(in.result, result)
	a.setComponents(in.result, result, named)

	if !slices.Contains(changers, receiver) && name != "AddResource" {
		return
	}
	note := func(action record.Action, components *node, part string) {
		a.effects = append(a.effects, effect{frame: in.caller, at: in.at, action: action, through: components, part: part})
	}
	removed := named
	if receiver == "Exchange" {
		removed = given
	}
	switch {
	case strings.HasPrefix(name, "New"), name == "CopyEntity":
		note(record.Creates, named, "")
	case strings.HasPrefix(name, "RemoveEntit"), name == "Reset":
		note(record.Removes, new(node), "")
	case strings.HasPrefix(name, "Add"), name == "Assign":
		note(record.AddsComponent, named, "")
	case strings.HasPrefix(name, "Remove"):
		note(record.RemovesComponent, removed, "")
	case strings.HasPrefix(name, "Exchange"):
		note(record.AddsComponent, named, "")
		note(record.RemovesComponent, removed, "")
	case strings.HasPrefix(name, "SetRelation"), receiver == "Relations" && strings.HasPrefix(name, "Set"):
		note(record.Writes, named, relationTarget)
	case name == "Set":
		note(record.Writes, named, "")
	}
}

// giveToWorld handles an argument that may point to a component, which the ECS copies, or to a resource, which it keeps.
func (a *analysis) giveToWorld(pointer *node, t types.Type, given *node, isResource bool) {
	if _, ok := t.Underlying().(*types.Pointer); !ok {
		return
	}
	r := a.rootOf(elemOf(t))
	if r == nil {
		return
	}
	a.point(given, &r.value)
	if isResource {
		a.include(&r.pointer, pointer)
	} else {
		a.load(&r.value, pointer, "", r.typ)
	}
}

// eachOfECS visits the ECS's own values in a value of type t: itself, what it points to, or its elements.
func (a *analysis) eachOfECS(n *node, t types.Type, visit func(*node, types.Type)) {
	switch shape := t.Underlying().(type) {
	case *types.Slice:
		a.each(n, func(list *node) { a.eachOfECS(list.part(elements), shape.Elem(), visit) })
	case *types.Pointer:
		if isECS(packageOf(shape.Elem())) {
			a.each(n, func(target *node) { a.eachOfECS(target, shape.Elem(), visit) })
		}
	default:
		carriers := []string{"ID", "ResID", "Comp", "Component", "Builder", "Exchange", "Relation"}
		if isECS(packageOf(t)) && slices.Contains(carriers, strings.TrimRight(nameOf(t), "0123456789")) {
			visit(n, t)
		}
	}
}

// idsOf returns the node that points to the components of one of the ECS's values.
func idsOf(n *node, t types.Type) *node {
	if types.IsInterface(t) {
		return n // Arche's Comp is a reflect.Type
	}
	if nameOf(t) == "Component" {
		n = n.part("ID")
	}
	return n.part(componentIDs)
}

func (a *analysis) gatherComponents(into, from *node, t types.Type) {
	a.eachOfECS(from, t, func(n *node, t types.Type) {
		a.each(idsOf(n, t), func(component *node) {
			if component != a.outside {
				a.point(into, component)
			}
		})
		if nameOf(t) == "Component" {
			a.eachHeld(n.part("Comp"), types.NewInterfaceType(nil, nil), func(pointer *node, t types.Type) {
				a.giveToWorld(pointer, t, into, false)
			})
		}
	})
}

func (a *analysis) setComponents(in *node, t types.Type, components *node) {
	a.eachOfECS(in, t, func(n *node, t types.Type) { a.include(idsOf(n, t), components) })
}
