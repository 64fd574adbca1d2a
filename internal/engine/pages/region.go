package pages

import (
	"math/bits"
	"os"

	"github.com/massdebug/massdebug/internal/engine/kernel"
)

var (
	pageBytes = uintptr(os.Getpagesize())
	pageShift = bits.TrailingZeros(uint(pageBytes))
)

// region is a run of pages that is tracked as one, usually a column or a large slice.
type region struct {
	span
	state      regionState
	written    []uint64 // a bit for each page that has been written since the last Reset
	anyWritten bool
	habits     []habit // by the number of the system
}

type regionState uint8

const (
	// open means that writes pass without a fault, so all pages count as written.
	open regionState = iota
	protected
	// refused is memory that cannot be tracked. Its region is kept so that nobody tries again.
	refused
	// lost is memory that the host has unmapped. Its region is dropped at the next Reset.
	lost
)

// grow moves the region's end. The new pages have been registered, and are not protected yet.
func (r *region) grow(end uintptr) {
	r.end = end
	for uintptr(len(r.written))*64 < r.bytes()>>pageShift {
		r.written = append(r.written, 0)
	}
}

// collect notes the pages that one system has written, and prepares the region for the next.
func (r *region) collect(system writeLog, writer, next int) {
	if r.state >= refused {
		r.markAll()
		return
	}
	leavesOpen := r.habitOf(next).takeOpenRun()
	switch {
	case r.state == open && leavesOpen:
		r.markAll()
		return
	case r.state == open:
		r.scan(system, true)
		r.markAll()
	default:
		writtenBytes := r.scan(system, !leavesOpen)
		r.habitOf(writer).learn(writtenBytes, r.span, writer == next)
	}
	if r.state == lost {
		return
	}
	if !leavesOpen {
		r.state = protected
		return
	}
	r.state = open
	if err := system.unprotect(r.span); err != nil {
		r.state = lost
	}
}

// scan marks the pages that the system says were written, and returns their size.
func (r *region) scan(system writeLog, protect bool) (bytes uintptr) {
	written, err := system.scan(r.span, protect)
	if err != nil {
		r.state = lost
		r.markAll()
		return 0
	}
	for _, run := range written {
		bytes += run.bytes()
		r.anyWritten = true
		for page := r.pageOf(run.start); page < r.pageOf(run.end); page++ {
			r.written[page/64] |= 1 << (page % 64)
		}
	}
	return bytes
}

func (r *region) markAll() {
	r.anyWritten = true
	for i := range r.written {
		r.written[i] = ^uint64(0)
	}
}

func (r *region) clear() {
	if r.anyWritten {
		clear(r.written)
		r.anyWritten = false
	}
}

func (r *region) pageOf(address uintptr) uintptr { return (address - r.start) >> pageShift }

// isWritten is for a span that starts in the region or after it, and is no longer than a page.
func (r *region) isWritten(s span) bool {
	if s.end > r.end {
		return true
	}
	first := r.pageOf(s.start)
	last := r.pageOf(s.end - 1)
	return (r.written[first/64]>>(first%64)|r.written[last/64]>>(last%64))&1 != 0
}

func (r *region) habitOf(system int) *habit {
	for len(r.habits) <= system {
		r.habits = append(r.habits, habit{})
	}
	return &r.habits[system]
}

// habit says whether a system usually writes much of a region. While the region is open, nobody sees what the system
// writes. So it is protected again now and then, at intervals that grow for as long as the habit holds.
type habit struct {
	streak   uint8 // grows with each run that is seen to write much
	openRuns uint8 // for how many more runs the region is left open
}

const maxStreak = 7

func (h *habit) takeOpenRun() bool {
	if h.openRuns == 0 {
		return false
	}
	h.openRuns--
	return true
}

// learn takes what one run of a system has written. runsAgain means that no other system runs before the next moment,
// as when only the ends of ticks are recorded.
func (h *habit) learn(writtenBytes uintptr, whole span, runsAgain bool) {
	// A fault and a comparison take four or five times as long as opening a page and comparing it.
	much := whole.bytes() / 6
	growth := uint8(1)
	if runsAgain { // the region would stay open, which costs no system call
		much /= 2
		growth = 3
	}
	if writtenBytes < much {
		h.streak /= 2
		return
	}
	h.streak = min(h.streak+growth, maxStreak)
	runs := uint8(1) << h.streak
	// The address varies the interval, or all of a system's regions would fault in the same tick.
	scatter := uint8(uint64(whole.start) * kernel.Golden >> 56)
	h.openRuns = runs - 1 + scatter%runs
}
