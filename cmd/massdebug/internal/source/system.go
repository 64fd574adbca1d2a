package source

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/massdebug/massdebug/debugcore"
)

// This file finds the instructions that a system runs: all that can follow its BeginSystem before the next one or the
// end of the tick, or else the methods of its type.

// The methods of a scheduler's systems.
var (
	tickMethods  = []string{"Update"}
	otherMethods = []string{"Initialize", "InitializeUI", "UpdateUI", "PostUpdateUI", "Finalize", "FinalizeUI"}
)

// begin is a call of BeginSystem or BeginBetweenTicks.
type begin struct {
	frame *frame
	at    ssa.Instruction
	name  *node
}

// row is a name, and the values that are kept with it: the other fields of a struct, the value in a map, or the
// receiver of a method that returns the name. In a loop over a table, it says which function goes with which name.
type row struct {
	name    *node
	members []*node
}

func isSystem(name string) bool { return name != "" && name != debugcore.OutsideSystems }

func (a *analysis) callDebugger(in invocation, name string) {
	begins := name == "BeginSystem" || name == "BeginBetweenTicks"
	if !begins && name != "Tick" || in.function.Signature.Recv() == nil {
		return
	}
	if in.caller.boundaries == nil {
		in.caller.boundaries = map[ssa.Instruction]bool{}
	}
	in.caller.boundaries[in.at] = true
	if begins {
		a.begins = append(a.begins, begin{frame: in.caller, at: in.at, name: in.args[1]})
	}
}

func (a *analysis) addRows(f *frame) {
	fields := map[ssa.Value][]ssa.Value{} // by the struct's address
	for _, block := range f.function.Blocks {
		for _, instruction := range block.Instrs {
			switch in := instruction.(type) {
			case *ssa.MapUpdate:
				if isString(in.Key.Type()) {
					a.rows = append(a.rows, row{name: a.value(f, in.Key), members: []*node{a.value(f, in.Value)}})
				}
			case *ssa.Store:
				if field, ok := in.Addr.(*ssa.FieldAddr); ok {
					fields[field.X] = append(fields[field.X], in.Val)
				}
			}
		}
	}
	for _, values := range fields {
		var members []*node
		for _, v := range values {
			members = append(members, a.value(f, v))
		}
		for i, v := range values {
			if isString(v.Type()) {
				a.rows = append(a.rows, row{name: members[i], members: members})
			}
		}
	}
}

// region is the instructions that a system can run.
type region struct {
	reached map[place]bool
	// returns says, for each frame that has been entered, whether it can return before the system ends.
	returns map[*frame]bool
	resumed map[place]bool
	// members has the functions and the values that the program keeps with the system's name.
	members map[*node]bool
	jobs    map[ssa.Instruction][]*frame
	// inTable says that the system's BeginSystem has other names too. shared says that no row was found for it.
	inTable, shared bool
}

type place struct {
	frame *frame
	at    ssa.Instruction
}

type regionKey struct {
	system       string
	betweenTicks bool
}

func (a *analysis) newRegion() *region {
	return &region{
		reached: map[place]bool{},
		returns: map[*frame]bool{},
		resumed: map[place]bool{},
		members: map[*node]bool{},
		jobs:    a.jobs,
	}
}

// findJobs finds the closures that a pool of goroutines may run. No call leads to them from the system that makes them.
func (a *analysis) findJobs() map[ssa.Instruction][]*frame {
	jobs := map[ssa.Instruction][]*frame{}
	seen := map[*frame]bool{}
	var visit func(*frame)
	visit = func(f *frame) {
		if seen[f] || f.boundaries != nil { // a goroutine that begins systems is the loop, and no worker
			return
		}
		seen[f] = true
		if _, isClosure := f.maker.(*ssa.MakeClosure); isClosure {
			jobs[f.maker] = append(jobs[f.maker], f)
		}
		for _, edges := range f.callees {
			for _, e := range edges {
				visit(e.callee)
			}
		}
	}
	for _, f := range a.frames {
		for _, e := range f.callers {
			if _, isGo := e.at.(*ssa.Go); isGo {
				visit(f)
			}
		}
	}
	return jobs
}

func (r *region) filter(effects []effect) []effect {
	return slices.DeleteFunc(slices.Clone(effects), func(e effect) bool { return !r.reached[place{e.frame, e.at}] })
}

// regionsOf returns where a system may have been, the likeliest first. It is empty if the system is not found.
func (a *analysis) regionsOf(system string, betweenTicks bool) []*region {
	if !isSystem(system) {
		return nil
	}
	key := regionKey{system, betweenTicks}
	if _, known := a.regions[key]; !known {
		a.regions[key] = a.findRegions(system, betweenTicks)
	}
	return a.regions[key]
}

func (a *analysis) findRegions(system string, betweenTicks bool) []*region {
	origin := a.program.Systems[system]
	if origin.Type.Name == "" {
		if begins := a.beginsOf(system, origin); len(begins) > 0 {
			return []*region{a.regionAfter(begins, system)}
		}
	}
	methods := [][]string{tickMethods, otherMethods}
	if betweenTicks {
		slices.Reverse(methods)
	}
	var regions []*region
	for _, names := range methods {
		if r := a.regionOfMethods(system, origin, names); len(r.reached) > 0 {
			regions = append(regions, r)
		}
	}
	return regions
}

// beginsOf returns the calls that can begin a system. For a name that is computed, those are the ones at the recorded
// line or, if none was recorded, all whose name is computed.
func (a *analysis) beginsOf(system string, origin Origin) []begin {
	var named, computed []begin
	for _, b := range a.begins {
		switch {
		case slices.Contains(b.name.targets, a.strings[system]):
			named = append(named, b)
		case origin.File != "" && a.isAt(b, origin), origin.File == "" && slices.Contains(b.name.targets, a.unknown):
			computed = append(computed, b)
		}
	}
	if len(named) > 0 {
		return named
	}
	return computed
}

func (a *analysis) isAt(b begin, origin Origin) bool {
	position := a.files.Position(statementPos(b.frame, b.at))
	return filepath.Base(position.Filename) == origin.File && position.Line == origin.Line
}

func (a *analysis) regionAfter(begins []begin, system string) *region {
	r := a.newRegion()
	for _, row := range a.rows {
		if len(row.name.targets) == 1 && row.name.targets[0] == a.strings[system] {
			r.addMembers(row.members)
		}
	}
	if len(r.members) == 0 {
		a.addNamesakes(r, system)
	}
	for _, b := range begins {
		r.inTable = len(b.name.targets) != 1 || b.name.targets[0] == a.unknown
		r.resume(b.frame, b.at)
	}
	return r
}

// addMembers adds the functions and the interfaces' values in some nodes and in their fields.
func (r *region) addMembers(nodes []*node) {
	for _, n := range nodes {
		for _, target := range n.targets {
			if target.function != nil || target.boxed != nil {
				r.members[target] = true
			}
		}
		for name, part := range n.parts {
			if name != pointee {
				r.addMembers([]*node{part})
			}
		}
	}
}

// addNamesakes is for a name that reflection has made, such as "*main.Move": it adds the values of that type.
func (a *analysis) addNamesakes(r *region, system string) {
	name := system[strings.LastIndexAny(system, ".*")+1:]
	for _, box := range a.boxes {
		if nameOf(elemOf(box.boxed)) == name {
			r.members[box] = true
		}
	}
}

// numbered matches what a scheduler adds to the name of a second system of one type.
var numbered = regexp.MustCompile(` \d+$`)

func (a *analysis) regionOfMethods(system string, origin Origin, methods []string) *region {
	r := a.newRegion()
	found := map[string]bool{}
	for _, f := range a.frames {
		receiver := f.function.Signature.Recv()
		name, _, _ := strings.Cut(f.function.Name(), "[")
		if receiver == nil || !slices.Contains(methods, name) {
			continue
		}
		t := elemOf(receiver.Type())
		matches := nameOf(t) == numbered.ReplaceAllString(system, "")
		if matches && origin.Type.Name != "" {
			matches = keyOf(t) == a.keyOfName(origin.Type)
		}
		if matches {
			found[keyOf(t)] = true
			r.enter(f)
		}
	}
	r.shared = r.shared || len(found) > 1
	return r
}

// enter follows a frame from its start, and reports whether it can return before the system ends.
func (r *region) enter(f *frame) bool {
	if _, entered := r.returns[f]; !entered {
		r.returns[f] = true // for a recursive call
		r.returns[f] = r.follow(f, f.function.Blocks[0], 0, map[*ssa.BasicBlock]bool{})
	}
	return r.returns[f]
}

// resume follows a frame from the instruction after a call, and then the frame's callers if it can return.
func (r *region) resume(f *frame, call ssa.Instruction) {
	if r.resumed[place{f, call}] {
		return
	}
	r.resumed[place{f, call}] = true
	next := slices.Index(call.Block().Instrs, call) + 1
	if !r.follow(f, call.Block(), next, map[*ssa.BasicBlock]bool{}) {
		return
	}
	for _, e := range f.callers {
		r.resume(e.caller, e.at)
	}
}

// follow marks what can run from one instruction of a block on, and reports whether that includes a return.
func (r *region) follow(f *frame, block *ssa.BasicBlock, from int, seen map[*ssa.BasicBlock]bool) (returns bool) {
	for _, instruction := range block.Instrs[from:] {
		_, runsNow := instruction.(*ssa.Call)
		if f.boundaries[instruction] && runsNow {
			return false
		}
		r.reached[place{f, instruction}] = true
		if _, ok := instruction.(*ssa.Return); ok {
			return true
		}
		for _, job := range r.jobs[instruction] {
			r.enter(job)
		}
		callees := r.choose(f.callees[instruction])
		goesOn := len(callees) == 0 || !runsNow
		for _, e := range callees {
			// A hook that does nothing by default has been set to BeginSystem in a run that was recorded.
			isDefaultHook := isEmpty(e.callee.function) && endsSystem(f, instruction)
			goesOn = r.enter(e.callee) && !isDefaultHook || goesOn
		}
		if !goesOn {
			return false
		}
	}
	if slices.ContainsFunc(block.Succs, func(next *ssa.BasicBlock) bool { return isGuardedBoundary(f, block, next) }) {
		return false
	}
	for _, next := range block.Succs {
		if !seen[next] {
			seen[next] = true
			returns = r.follow(f, next, 0, seen) || returns
		}
	}
	return returns
}

// choose keeps, of the functions that one call can reach, those in the system's row of a table.
func (r *region) choose(callees []edge) []edge {
	isOthers := func(e edge) bool { return !r.members[e.via] }
	own := slices.DeleteFunc(slices.Clone(callees), isOthers)
	if len(own) > 0 {
		r.inTable = false
		return own
	}
	if r.inTable && slices.ContainsFunc(callees, func(e edge) bool { return e.via != callees[0].via }) {
		r.shared = len(r.members) == 0
	}
	return callees
}

func isEmpty(function *ssa.Function) bool { return len(function.Blocks[0].Instrs) == 1 }

// endsSystem reports whether an instruction calls BeginSystem or Tick, directly or through a method value or
// another small wrapper.
func endsSystem(f *frame, instruction ssa.Instruction) bool {
	isWrapper := func(e edge) bool { return len(e.callee.function.Blocks) == 1 && e.callee.boundaries != nil }
	return f.boundaries[instruction] || slices.ContainsFunc(f.callees[instruction], isWrapper)
}

// isGuardedBoundary reports whether a branch is like `if debugger != nil { debugger.BeginSystem("Move") }`. In a run
// that was recorded, such a branch is always taken.
func isGuardedBoundary(f *frame, from, branch *ssa.BasicBlock) bool {
	if len(from.Succs) != 2 {
		return false
	}
	hasBoundary := false
	for _, instruction := range branch.Instrs {
		switch instruction.(type) {
		case *ssa.FieldAddr, *ssa.UnOp, *ssa.Field, *ssa.Jump, *ssa.Return:
		default:
			if !endsSystem(f, instruction) {
				return false
			}
			hasBoundary = true
		}
	}
	return hasBoundary
}
