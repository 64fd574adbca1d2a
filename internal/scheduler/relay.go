package scheduler

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// relay runs each of the scheduler's systems itself, because the scheduler has no hook between systems.
//
// The scheduler reads its list of systems one element at a time. The relay replaces the next system just
// before the scheduler reads that element, and puts the system back before running it:
//
//	debugger  relay  B  C   ──▶   debugger  A  relay  C   ──▶   debugger  A  B  relay
//
// Wrapping the systems permanently would be simpler, but RemoveSystem finds a system with ==. This way
// the user's code never sees the relay in the list.
type relay[W any, S System[W]] struct {
	session *Session[W, S]
	// owner is the debugger's system, and self is this relay, both as elements of the list.
	owner, self S
	list        func() []S

	at        int // the relay's index in the list
	displaced S   // the system that belongs at that index

	// named holds every system seen so far, in list order, and names holds their names. The systems
	// before index next have already run in this tick.
	named []S
	names []string
	next  int
}

// runFirst moves the owner to the start of the list, and keeps the other systems in order.
func (r *relay[W, S]) runFirst() {
	list := r.list()
	if at := slices.Index(list, r.owner); at >= 0 {
		copy(list[1:], list[:at])
		list[0] = r.owner
	}
}

// start begins a tick, when the scheduler runs the owner. If the owner is not in the list, the user has
// called it by hand after the other systems, and the tick ends at once.
func (r *relay[W, S]) start() {
	if r.list == nil {
		return
	}
	list := r.list()
	r.next = 0
	r.at = slices.Index(list, r.owner)
	if r.at < 0 {
		r.at = len(list)
	}
	r.advance()
}

// advance puts the relay in place of the next system, or ends the tick if there is none.
func (r *relay[W, S]) advance() {
	list := r.list()
	r.at++
	if r.at >= len(list) {
		r.session.endTick()
		return
	}
	r.displaced = list[r.at]
	list[r.at] = r.self
}

// Update runs the system that the relay has displaced, and then advances to the next.
func (r *relay[W, S]) Update(world W) {
	returned := false
	defer r.session.saveIfPanicking(&returned)
	system := r.displaced
	r.list()[r.at] = system
	if name := r.nameOf(system); name != "" {
		r.session.Debugger.BeginSystem(name)
	}
	system.Update(world)
	r.advance()
	returned = true
}

// Initialize and Finalize are never called.
func (*relay[W, S]) Initialize(W) {}
func (*relay[W, S]) Finalize(W)   {}

// nameOf returns the name of a system's type, followed by a number if an earlier system has that name. A
// system keeps its name when other systems are removed. For another debugger's system it returns "".
func (r *relay[W, S]) nameOf(system S) string {
	if other, ok := any(system).(*relay[W, S]); ok {
		return r.nameOf(other.displaced)
	}
	t := reflect.TypeOf(system)
	if t == reflect.TypeOf(r.owner) {
		return ""
	}
	// Only pointers are compared, since == may panic on a func or a struct. Other systems are matched by
	// type and order alone.
	offset := slices.IndexFunc(r.named[r.next:], func(known S) bool {
		return reflect.TypeOf(known) == t && (t.Kind() != reflect.Pointer || known == system)
	})
	if offset >= 0 {
		r.next += offset + 1
	} else {
		r.named = append(r.named, system)
		r.names = append(r.names, r.newName(t))
		r.next = len(r.named)
	}
	return r.names[r.next-1]
}

// newName returns a name for a system of type t that no other system has yet.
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
