package scheduler

import "slices"

// relay lets a session run each of the scheduler's systems itself, because the scheduler has no hook between systems.
//
// The scheduler reads a list of systems one element at a time. The relay replaces the next system with a stand-in just
// before the scheduler reads that element, and puts the system back before it is run:
//
//	debugger  stand-in  B  C   ──▶   debugger  A  stand-in  C   ──▶   debugger  A  B  stand-in
//
// Wrapping the systems permanently would be simpler, but RemoveSystem finds a system with ==. This way
// the user's code never sees the stand-in in the list.
type relay[S comparable] struct {
	// owner is the debugger's system.
	owner, standIn S
	list           func() []S // nil until the session has a scheduler
	roster         roster

	// pass is the list that the scheduler is going through. The scheduler keeps to it, even if a system's Initialize
	// adds another system and so moves the list.
	pass      []S
	at        int // the stand-in's index in pass
	displaced S   // the system that belongs at that index
	placed    bool
}

// ownerIndex returns the owner's place in the list, or -1 if the user calls the owner by hand.
func (r *relay[S]) ownerIndex() int {
	if r.list == nil {
		return -1
	}
	return slices.Index(r.list(), r.owner)
}

// runFirst moves the owner to the start of the list, and keeps the other systems in order. It returns the number of
// systems that the owner has passed.
func (r *relay[S]) runFirst() int {
	at := r.ownerIndex()
	if at <= 0 {
		return 0
	}
	list := r.list()
	copy(list[1:], list[:at])
	list[0] = r.owner
	return at
}

// start begins a pass when the scheduler calls the owner. It reports whether another system follows.
func (r *relay[S]) start() bool {
	r.withdraw()
	r.at = r.ownerIndex()
	if r.at < 0 {
		return false
	}
	r.pass = r.list()
	r.roster.rewind()
	for _, earlier := range r.pass[:r.at] {
		r.roster.nameOf(earlier)
	}
	return r.advance()
}

// advance puts the stand-in in place of the next system, and reports whether there is one.
func (r *relay[S]) advance() bool {
	r.at++
	if r.at >= len(r.pass) {
		return false
	}
	r.displaced = r.pass[r.at]
	r.pass[r.at] = r.standIn
	r.placed = true
	return true
}

// take puts the displaced system back, and returns it with its name.
func (r *relay[S]) take() (S, string) {
	r.pass[r.at] = r.displaced
	r.placed = false
	return r.displaced, r.roster.nameOf(r.displaced)
}

// withdraw puts back a system that the scheduler never came to. That happens if a system before the owner has added
// systems in its Initialize, since the scheduler is then going through an older list than the relay was given.
func (r *relay[S]) withdraw() {
	if !r.placed {
		return
	}
	r.placed = false
	list := r.list()
	if at := slices.Index(list, r.standIn); at >= 0 {
		list[at] = behind(r.displaced).(S)
	}
}

// nameAll names the systems in the order of the list.
func (r *relay[S]) nameAll() {
	r.roster.rewind()
	for _, system := range r.list() {
		r.roster.nameOf(system)
	}
}

// behind returns the system that an element of a list stands for. With two debuggers, one may displace the other's
// stand-in.
func behind(element any) any {
	if standIn, ok := element.(interface{ standsFor() any }); ok {
		return behind(standIn.standsFor())
	}
	return element
}
