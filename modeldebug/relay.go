package modeldebug

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/mlange-42/arche-model/model"
	"github.com/mlange-42/arche/ecs"
)

// relay runs the model's systems on its behalf, as the model has no hook between them.
//
// The model reads its list one element at a time. So the relay takes the place of the next system
// just before that is read, and puts it back before it runs:
//
//	debugger  relay  B  C   ──▶   debugger  A  relay  C   ──▶   debugger  A  B  relay
//
// Wrapping the systems for good would be simpler, but RemoveSystem finds one by ==. This way no code
// of the user's ever sees the relay in the list.
type relay struct {
	owner   *System
	systems *model.Systems

	at        int
	displaced model.System
	// names goes with named, which has every system so far. The one at next is likely to run next.
	next  int
	named []model.System
	names []string
}

// runFirst moves the owner to the start of the list, and leaves the others in their order.
func (r *relay) runFirst() {
	list := r.systems.Systems()
	if at := slices.Index(list, model.System(r.owner)); at >= 0 {
		copy(list[1:], list[:at])
		list[0] = r.owner
	}
}

// start is for the owner's turn. One that is not in the list has been called by hand, after the rest.
func (r *relay) start() {
	if r.systems == nil {
		return
	}
	list := r.systems.Systems()
	if r.at = slices.Index(list, model.System(r.owner)); r.at < 0 {
		r.at = len(list)
	}
	r.pass()
}

// pass stands in for the next system, or ends the tick.
func (r *relay) pass() {
	list := r.systems.Systems()
	if r.at++; r.at >= len(list) {
		r.owner.endTick()
		return
	}
	r.displaced, list[r.at] = list[r.at], r
}

// Update runs the system whose place the relay has.
func (r *relay) Update(world *ecs.World) {
	if path := r.owner.SaveOnPanic; path != "" {
		defer r.owner.recorder.SaveOnPanic(path)
	}
	system := r.displaced
	r.systems.Systems()[r.at], r.displaced = system, nil
	if name := r.nameOf(system); name != "" {
		r.owner.debugger.BeginSystem(name)
	}
	system.Update(world)
	r.pass()
}

// Initialize and Finalize are never called.
func (*relay) Initialize(*ecs.World) {}
func (*relay) Finalize(*ecs.World)   {}

// nameOf returns the name of a system's type, with a number if it is not the first of that. A system
// keeps its name when others are removed. Another debugger's has none.
func (r *relay) nameOf(system model.System) string {
	switch other := system.(type) {
	case *relay:
		return r.nameOf(other.displaced)
	case *System:
		return ""
	}
	t := reflect.TypeOf(system)
	isIt := func(known model.System) bool {
		return reflect.TypeOf(known) == t && (t.Kind() != reflect.Pointer || known == system)
	}
	if r.next >= len(r.named) || !isIt(r.named[r.next]) {
		if r.next = slices.IndexFunc(r.named, isIt); r.next < 0 {
			r.next, r.named, r.names = len(r.named), append(r.named, system), append(r.names, r.newName(t))
		}
	}
	r.next++
	return r.names[r.next-1]
}

func (r *relay) newName(t reflect.Type) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	base, _, _ := strings.Cut(cmp.Or(t.Name(), "System"), "[")
	name := base
	for n := 2; slices.Contains(r.names, name); n++ {
		name = fmt.Sprint(base, " ", n)
	}
	return name
}
