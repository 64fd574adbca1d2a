package source

import (
	"cmp"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// frame is a function as it is called from some places. A helper has a frame for each, so that what one caller passes
// to it is not taken for what another does.
type frame struct {
	frameKey
	values  map[ssa.Value]*node
	results node
	callees map[ssa.Instruction][]edge
	callers []edge
	// boundaries has the calls that end a system.
	boundaries map[ssa.Instruction]bool
}

type frameKey struct {
	function *ssa.Function
	// site is the latest call in the user's source that leads here, and outer is the one before it.
	site, outer ssa.Instruction
	// inner is the call in a library, for a function that is called by one.
	inner ssa.Instruction
	// maker made the closure, or put the receiver into an interface.
	maker ssa.Instruction
}

// edge is a call from one frame to another.
type edge struct {
	caller, callee *frame
	at             ssa.Instruction
	// via is the function value or the interface's content that was called.
	via *node
}

// invocation is a call whose function is known.
type invocation struct {
	caller   *frame
	at       ssa.Instruction
	function *ssa.Function
	via      *node
	// args starts with the receiver.
	args   []*node
	result *node
}

func (a *analysis) frameFor(key frameKey) *frame {
	if a.frames[key] != nil {
		return a.frames[key]
	}
	f := &frame{frameKey: key, values: map[ssa.Value]*node{}, callees: map[ssa.Instruction][]edge{}}
	a.frames[key] = f
	a.called[key.function] = true
	for _, block := range key.function.Blocks {
		for _, instruction := range block.Instrs {
			a.addInstruction(f, instruction)
		}
	}
	a.addRows(f)
	return f
}

// start adds a function of which no call is known.
func (a *analysis) start(function *ssa.Function) {
	f := a.frameFor(frameKey{function: function})
	for _, parameter := range function.Params {
		a.fromLibrary(a.value(f, parameter), parameter.Type())
	}
}

func (a *analysis) resultOf(f *frame, call ssa.CallInstruction) *node {
	if call.Value() == nil {
		return new(node) // go or defer
	}
	return a.value(f, call.Value())
}

func (a *analysis) addCall(f *frame, call ssa.CallInstruction) {
	common := call.Common()
	if builtin, ok := common.Value.(*ssa.Builtin); ok {
		a.addBuiltin(f, call, builtin.Name())
		return
	}
	var args []*node
	for _, arg := range common.Args {
		args = append(args, a.value(f, arg))
	}
	a.each(a.value(f, common.Value), func(via *node) {
		in := invocation{caller: f, at: call, function: via.function, via: via, args: args, result: a.resultOf(f, call)}
		if common.IsInvoke() {
			in.function = a.methodOf(via, common.Method)
			in.args = append([]*node{via.part(pointee)}, args...)
		}
		if in.function != nil {
			a.invoke(in)
			return
		}
		a.fromLibrary(in.result, resultType(common.Signature()))
		if common.IsInvoke() {
			a.callBackAll(in, common.Signature(), args)
		}
	})
}

// methodOf returns a method of the value in an interface, or nil if that value is not known.
func (a *analysis) methodOf(box *node, method *types.Func) *ssa.Function {
	if box.boxed == nil {
		return nil
	}
	selection := a.ssa.MethodSets.MethodSet(box.boxed).Lookup(method.Pkg(), method.Name())
	if selection == nil {
		return nil
	}
	return a.ssa.MethodValue(selection)
}

func resultType(signature *types.Signature) types.Type {
	if results := signature.Results(); results.Len() == 1 {
		return results.At(0).Type()
	}
	return signature.Results()
}

func (a *analysis) invoke(in invocation) {
	if len(in.function.Blocks) == 0 {
		a.callLibrary(in)
		return
	}
	key := frameKey{function: in.function, site: in.at, outer: in.caller.site, maker: in.via.maker}
	switch {
	case in.function.Synthetic == "package initializer":
		key = frameKey{function: in.function}
	case !a.isOwn(in.caller.function) && in.caller.site != nil:
		key.site = in.caller.site
		key.outer = in.caller.outer
		if isSmall(in.function) {
			key.inner = in.at
		}
	}
	if !a.isOwn(in.function) && !isSmall(in.function) {
		key.outer = nil
	}
	callee := a.frameFor(key)
	call := edge{caller: in.caller, callee: callee, at: in.at, via: in.via}
	in.caller.callees[in.at] = append(in.caller.callees[in.at], call)
	callee.callers = append(callee.callers, call)

	for i, parameter := range in.function.Params {
		a.assign(a.value(callee, parameter), in.args[i], parameter.Type())
	}
	for i, variable := range in.function.FreeVars {
		a.assign(a.value(callee, variable), in.via.part(index(i)), variable.Type())
	}
	results := &callee.results
	if in.function.Signature.Results().Len() == 1 {
		results = results.part(index(0))
	}
	t := resultType(in.function.Signature)
	a.assign(in.result, results, t)
	if in.via.boxed != nil && types.Identical(t, types.Typ[types.String]) {
		a.rows = append(a.rows, row{name: results, members: []*node{{targets: []*node{in.via}}}})
	}
}

// isSmall reports whether a library's function is cheap enough to have a frame for each call, as a vector's Set is.
func isSmall(function *ssa.Function) bool { return len(function.Blocks) <= 3 }

// parameterTypes starts with the receiver's.
func parameterTypes(signature *types.Signature) []types.Type {
	var list []types.Type
	if signature.Recv() != nil {
		list = append(list, signature.Recv().Type())
	}
	for parameter := range signature.Params().Variables() {
		list = append(list, parameter.Type())
	}
	return list
}

// callLibrary handles a function whose code is not followed. It is taken to call the functions and the methods that it
// is given, and to write to whatever its arguments point to.
func (a *analysis) callLibrary(in invocation) {
	function := cmp.Or(in.function.Origin(), in.function)
	if function.Object() == nil || function.Object().Pkg() == nil {
		return
	}
	pkg := function.Object().Pkg().Path()
	name := function.Name()
	signature := in.function.Signature
	a.callBackAll(in, signature, in.args[count(signature.Recv() != nil):])
	if isECS(pkg) {
		a.callECS(in, name)
		return
	}
	if isDebugger(pkg) {
		a.callDebugger(in, name)
	}
	a.fromLibrary(in.result, resultType(signature))
	if onlyReads(pkg, name) {
		return
	}
	for i, t := range parameterTypes(signature) {
		a.eachHeld(in.args[i], t, func(reference *node, t types.Type) {
			switch t.Underlying().(type) {
			case *types.Pointer:
				a.noteWrite(in.caller, in.at, reference, "", nil)
			case *types.Slice, *types.Map:
				a.noteWrite(in.caller, in.at, reference, elements, nil)
			}
		})
	}
}

// eachHeld visits a value or, if it is an interface, each value that it can hold.
func (a *analysis) eachHeld(n *node, t types.Type, visit func(*node, types.Type)) {
	if !types.IsInterface(t) {
		visit(n, t)
		return
	}
	a.each(n, func(box *node) {
		if box.boxed != nil {
			visit(box.part(pointee), box.boxed)
		}
	})
}

// callBackAll has a library call the functions among its arguments, and the methods of the interfaces among them.
func (a *analysis) callBackAll(in invocation, signature *types.Signature, args []*node) {
	for i, arg := range args {
		switch shape := signature.Params().At(i).Type().Underlying().(type) {
		case *types.Signature:
			a.each(arg, func(closure *node) { a.callBack(in, closure.function, closure) })
		case *types.Interface:
			a.each(arg, func(box *node) {
				for _, method := range a.methodsCalledThrough(shape, box) {
					a.callBack(in, method, box)
				}
			})
		}
	}
}

// methodsCalledThrough lists an interface's methods. A scheduler also asks a system for its other ones.
func (a *analysis) methodsCalledThrough(shape *types.Interface, box *node) []*ssa.Function {
	var methods []*ssa.Function
	for method := range shape.Methods() {
		methods = append(methods, a.methodOf(box, method))
		if method.Pkg() != nil && isScheduler(method.Pkg().Path()) {
			for _, name := range slices.Concat(tickMethods, otherMethods) {
				methods = append(methods, a.methodOf(box, types.NewFunc(0, nil, name, nil)))
			}
			break
		}
	}
	return methods
}

func (a *analysis) callBack(from invocation, function *ssa.Function, via *node) {
	if function == nil || len(function.Blocks) == 0 {
		return
	}
	in := invocation{caller: from.caller, at: from.at, function: function, via: via, result: new(node)}
	for i, parameter := range function.Params {
		arg := new(node)
		if i == 0 && via.boxed != nil {
			arg = via.part(pointee)
		} else {
			a.fromLibrary(arg, parameter.Type())
		}
		in.args = append(in.args, arg)
	}
	a.invoke(in)
}
