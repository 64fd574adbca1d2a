package scheduler

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// relay runs the scheduler's systems on its behalf, as that has no hook between them.
//
// The scheduler reads its list one element at a time. So the relay takes the place of the next system
// just before that is read, and puts it back before it runs:
//
//	debugger  relay  B  C   ──▶   debugger  A  relay  C   ──▶   debugger  A  B  relay
//
// Wrapping the systems for good would be simpler, but RemoveSystem finds one by ==. This way no code
// of the user's ever sees the relay in the list.
type relay[W any, S System[W]] struct {
	session *Session[W, S]
	// owner is the session's system, and self the relay, as the list holds them.
	owner, self S
	list        func() []S

	at        int
	displaced S
	// names goes with named, which has every system so far, in the order of the list. Those before
	// next have had their turn in this tick.
	next  int
	named []S
	names []string
}

// runFirst moves the owner to the start of the list, and leaves the others in their order.
func (r *relay[W, S]) runFirst() {
	list := r.list()
	if at := slices.Index(list, r.owner); at >= 0 {
		copy(list[1:], list[:at])
		list[0] = r.owner
	}
}

// start is for the owner's turn. One that is not in the list has been called by hand, after the rest.
func (r *relay[W, S]) start() {
	if r.list == nil {
		return
	}
	list := r.list()
	if r.next, r.at = 0, slices.Index(list, r.owner); r.at < 0 {
		r.at = len(list)
	}
	r.pass()
}

// pass stands in for the next system, or ends the tick.
func (r *relay[W, S]) pass() {
	list := r.list()
	if r.at++; r.at >= len(list) {
		r.session.endTick()
		return
	}
	r.displaced, list[r.at] = list[r.at], r.self
}

// Update runs the system whose place the relay has.
func (r *relay[W, S]) Update(world W) {
	returned := false
	defer func() {
		if !returned {
			r.session.finishFiles()
		}
	}()
	if path := r.session.saveOnPanic; path != "" {
		defer r.session.Recorder.SaveOnPanic(path)
	}
	system := r.displaced
	r.list()[r.at] = system
	if name := r.nameOf(system); name != "" {
		r.session.Debugger.BeginSystem(name)
	}
	system.Update(world)
	r.pass()
	returned = true
}

// Initialize and Finalize are never called.
func (*relay[W, S]) Initialize(W) {}
func (*relay[W, S]) Finalize(W)   {}

// nameOf returns the name of a system's type, with a number if it is not the first of that. A system
// keeps its name when others are removed. Another debugger's has none.
func (r *relay[W, S]) nameOf(system S) string {
	if other, is := any(system).(*relay[W, S]); is {
		return r.nameOf(other.displaced)
	}
	t := reflect.TypeOf(system)
	if t == reflect.TypeOf(r.owner) {
		return ""
	}
	// A func or a struct may panic in ==, so those go by their order alone.
	ahead := slices.IndexFunc(r.named[r.next:], func(known S) bool {
		return reflect.TypeOf(known) == t && (t.Kind() != reflect.Pointer || known == system)
	})
	if r.next += ahead + 1; ahead < 0 {
		r.named, r.names = append(r.named, system), append(r.names, r.newName(t))
		r.next = len(r.named)
	}
	return r.names[r.next-1]
}

func (r *relay[W, S]) newName(t reflect.Type) string {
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
