package scheduler

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/debugcore"
)

// roster names the systems of one of the scheduler's lists. It must be asked about them in the order of that list.
type roster struct {
	// debuggerType is the type of the debugger's system.
	debuggerType reflect.Type
	// other is the roster of the scheduler's other list, since a UI system can be in both.
	other *roster

	// systems holds every system seen so far, and names holds their names. The systems before index next have
	// already run in this pass.
	systems []any
	names   []string
	next    int

	// The first so many systems have been declared to the debugger told.
	declared int
	told     *debugcore.Debugger
}

func (r *roster) declareTo(d *debugcore.Debugger) {
	if d != r.told {
		r.told = d
		r.declared = 0
	}
	for ; r.declared < len(r.systems); r.declared++ {
		d.DeclareSystem(r.names[r.declared], r.systems[r.declared])
	}
}

func (r *roster) rewind() { r.next = 0 }

// nameOf returns the name of a system's type, followed by a number if an earlier system has that name. A
// system keeps its name when other systems are removed. For a debugger's system it returns "".
func (r *roster) nameOf(system any) string {
	system = behind(system)
	if reflect.TypeOf(system) == r.debuggerType {
		return ""
	}
	offset := slices.IndexFunc(r.systems[r.next:], func(known any) bool { return isSame(known, system) })
	if offset >= 0 {
		r.next += offset + 1
		return r.names[r.next-1]
	}
	name := r.newName(system)
	r.systems = append(r.systems, system)
	r.names = append(r.names, name)
	r.next = len(r.systems)
	return name
}

// isSame compares only pointers, since == may panic on a func or a struct. It matches other systems by type alone.
func isSame(a, b any) bool {
	t := reflect.TypeOf(a)
	return t == reflect.TypeOf(b) && (t.Kind() != reflect.Pointer || a == b)
}

// newName returns the name that a system has in the other list, or else one that no system has yet.
func (r *roster) newName(system any) string {
	for i, name := range r.other.names {
		if isSame(r.other.systems[i], system) && !slices.Contains(r.names, name) {
			return name
		}
	}
	t := reflect.TypeOf(system)
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	base, _, _ := strings.Cut(cmp.Or(t.Name(), "System"), "[")
	name := base
	for n := 2; slices.Contains(r.names, name) || slices.Contains(r.other.names, name); n++ {
		name = fmt.Sprint(base, " ", n)
	}
	return name
}
