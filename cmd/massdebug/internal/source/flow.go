package source

import (
	"go/constant"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/massdebug/massdebug/record"
)

// This file adds each instruction to the graph.

// value returns the node of an SSA value in a frame.
func (a *analysis) value(f *frame, v ssa.Value) *node {
	nodes := f.values
	switch v.(type) {
	case *ssa.Global, *ssa.Function:
		nodes = a.shared
	}
	if nodes[v] != nil {
		return nodes[v]
	}
	n := new(node)
	nodes[v] = n
	switch v := v.(type) {
	case *ssa.Global:
		a.point(n, n.part(pointee))
	case *ssa.Function:
		a.point(n, &node{function: v})
	case *ssa.Const:
		if v.Value != nil && v.Value.Kind() == constant.String {
			a.point(n, a.stringNode(constant.StringVal(v.Value)))
		}
	}
	return n
}

func (a *analysis) stringNode(text string) *node {
	if a.strings[text] == nil {
		a.strings[text] = &node{text: &text}
	}
	return a.strings[text]
}

// load notes that a part of whatever address points to is copied. The part "" is the whole.
func (a *analysis) load(to, address *node, part string, t types.Type) {
	if holdsReferences(t) {
		a.each(address, func(target *node) { a.assign(to, partOrWhole(target, part), t) })
	}
}

// store is the reverse of load.
func (a *analysis) store(address *node, part string, from *node, t types.Type) {
	if holdsReferences(t) {
		a.each(address, func(target *node) { a.assign(partOrWhole(target, part), from, t) })
	}
}

func partOrWhole(n *node, part string) *node {
	if part == "" {
		return n
	}
	return n.part(part)
}

func (a *analysis) noteWrite(f *frame, at ssa.Instruction, through *node, part string, key constant.Value) {
	a.effects = append(a.effects, effect{frame: f, at: at, action: record.Writes, through: through, part: part, key: key})
}

func (a *analysis) addInstruction(f *frame, instruction ssa.Instruction) {
	of := func(v ssa.Value) *node { return a.value(f, v) }
	switch in := instruction.(type) {
	case ssa.CallInstruction:
		a.addCall(f, in)
	case *ssa.Store:
		a.store(of(in.Addr), "", of(in.Val), in.Val.Type())
		a.noteWrite(f, in, of(in.Addr), "", arrayIndex(in.Addr))
	case *ssa.MapUpdate:
		a.store(of(in.Map), keys, of(in.Key), in.Key.Type())
		a.store(of(in.Map), elements, of(in.Value), in.Value.Type())
		a.noteWrite(f, in, of(in.Map), elements, constantOf(in.Key))
	case *ssa.Send:
		a.store(of(in.Chan), elements, of(in.X), in.X.Type())
	case *ssa.Return:
		for i, result := range in.Results {
			a.assign(f.results.part(index(i)), of(result), result.Type())
		}
	case ssa.Value:
		if holdsReferences(in.Type()) {
			a.addValue(f, in)
		}
	}
}

func constantOf(v ssa.Value) constant.Value {
	if c, ok := v.(*ssa.Const); ok {
		return c.Value
	}
	return nil
}

// arrayIndex returns the constant index of an element of an array. That of a slice says nothing, since a slice may
// start anywhere.
func arrayIndex(address ssa.Value) constant.Value {
	element, ok := address.(*ssa.IndexAddr)
	if !ok {
		return nil
	}
	if _, isArray := elemOf(element.X.Type()).Underlying().(*types.Array); !isArray {
		return nil
	}
	return constantOf(element.Index)
}

func fieldName(structure types.Type, i int) string {
	return structure.Underlying().(*types.Struct).Field(i).Name()
}

func (a *analysis) addValue(f *frame, value ssa.Value) {
	of := func(v ssa.Value) *node { return a.value(f, v) }
	n, t := of(value), value.Type()
	switch v := value.(type) {
	case *ssa.Alloc, *ssa.MakeSlice, *ssa.MakeMap, *ssa.MakeChan:
		a.point(n, n.part(pointee))
	case *ssa.FieldAddr:
		name := fieldName(elemOf(v.X.Type()), v.Field)
		a.each(of(v.X), func(target *node) { a.point(n, target.part(name)) })
	case *ssa.IndexAddr:
		a.each(of(v.X), func(target *node) { a.point(n, target.part(elements)) })
	case *ssa.Field:
		a.assign(n, of(v.X).part(fieldName(v.X.Type(), v.Field)), t)
	case *ssa.Index:
		a.assign(n, of(v.X).part(elements), t)
	case *ssa.Extract:
		a.assign(n, of(v.Tuple).part(index(v.Index)), t)
	case *ssa.Lookup:
		n, t = firstOf(n, t)
		a.load(n, of(v.X), elements, t)
	case *ssa.Next:
		collection := v.Iter.(*ssa.Range).X
		if shape, ok := collection.Type().Underlying().(*types.Map); ok {
			a.load(n.part(index(1)), of(collection), keys, shape.Key())
			a.load(n.part(index(2)), of(collection), elements, shape.Elem())
		}
	case *ssa.UnOp:
		n, t = firstOf(n, t)
		if v.Op == token.ARROW {
			a.load(n, of(v.X), elements, t)
		} else {
			a.load(n, of(v.X), "", t)
		}
	case *ssa.Select:
		a.addSelect(f, v)
	case *ssa.BinOp:
		a.point(n, a.unknown)
	case *ssa.Phi:
		for _, edge := range v.Edges {
			a.assign(n, of(edge), t)
		}
	case *ssa.Slice:
		a.include(n, of(v.X))
	case *ssa.SliceToArrayPointer:
		a.include(n, of(v.X))
	case *ssa.ChangeType:
		a.assign(n, of(v.X), t)
	case *ssa.ChangeInterface:
		a.include(n, of(v.X))
	case *ssa.Convert:
		a.addConversion(n, of(v.X), v)
	case *ssa.MakeInterface:
		box := &node{boxed: v.X.Type(), maker: v}
		a.boxes = append(a.boxes, box)
		a.assign(box.part(pointee), of(v.X), v.X.Type())
		a.point(n, box)
	case *ssa.TypeAssert:
		n, _ = firstOf(n, t)
		a.addAssertion(n, of(v.X), v.AssertedType)
	case *ssa.MakeClosure:
		closure := &node{function: v.Fn.(*ssa.Function), maker: v}
		for i, binding := range v.Bindings {
			a.assign(closure.part(index(i)), of(binding), binding.Type())
		}
		a.point(n, closure)
	}
}

// firstOf returns the value of an instruction that may also yield an "ok".
func firstOf(n *node, t types.Type) (*node, types.Type) {
	if tuple, ok := t.(*types.Tuple); ok {
		return n.part(index(0)), tuple.At(0).Type()
	}
	return n, t
}

func (a *analysis) addSelect(f *frame, v *ssa.Select) {
	received := 2 // after the index of the case, and an "ok"
	for _, state := range v.States {
		element := state.Chan.Type().Underlying().(*types.Chan).Elem()
		if state.Dir == types.SendOnly {
			a.store(a.value(f, state.Chan), elements, a.value(f, state.Send), element)
			continue
		}
		a.load(a.value(f, v).part(index(received)), a.value(f, state.Chan), elements, element)
		received++
	}
}

// addConversion takes an unsafe pointer for a pointer to any component that is, or starts with, the new type. That is
// how `(*Position)(query.Get(id))` finds its component.
func (a *analysis) addConversion(to, from *node, v *ssa.Convert) {
	if isString(v.Type()) && isString(v.X.Type()) {
		a.include(to, from)
		return
	}
	a.fromLibrary(to, v.Type())
	if pointer, ok := v.Type().Underlying().(*types.Pointer); ok && a.rootOf(pointer.Elem()) == nil {
		a.addCast(cast{to, pointer.Elem()})
	}
}

func (a *analysis) addAssertion(to, from *node, asserted types.Type) {
	wanted, toInterface := asserted.Underlying().(*types.Interface)
	a.each(from, func(box *node) {
		switch {
		case box.boxed == nil:
			a.fromLibrary(to, asserted)
		case toInterface && types.Implements(box.boxed, wanted):
			a.point(to, box)
		case types.Identical(box.boxed, asserted):
			a.assign(to, box.part(pointee), asserted)
		}
	})
}

func (a *analysis) addBuiltin(f *frame, call ssa.CallInstruction, name string) {
	args := call.Common().Args
	if len(args) == 0 {
		return
	}
	first := a.value(f, args[0])
	result := a.resultOf(f, call)
	switch name {
	case "append":
		a.include(result, first)
		a.point(result, result.part(pointee))
		a.copyElements(result, first, args[0].Type())
		a.copyElements(result, a.value(f, args[1]), args[1].Type())
		a.noteWrite(f, call, result, elements, nil)
	case "copy":
		a.copyElements(first, a.value(f, args[1]), args[1].Type())
		a.noteWrite(f, call, first, elements, nil)
	case "delete":
		a.noteWrite(f, call, first, elements, constantOf(args[1]))
	case "clear":
		a.noteWrite(f, call, first, elements, nil)
	case "ssa:wrapnilchk":
		a.include(result, first)
	case "Slice": // of package unsafe
		a.fromLibrary(result, call.Value().Type())
	}
}

func (a *analysis) copyElements(to, from *node, list types.Type) {
	if slice, ok := list.Underlying().(*types.Slice); ok {
		element := new(node)
		a.load(element, from, elements, slice.Elem())
		a.store(to, elements, element, slice.Elem())
	}
}
