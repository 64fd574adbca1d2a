// Package pages asks the operating system which pages of the world have been written, so that a recorder need not
// compare the others with its copy. Where the system cannot say, every page counts as written.
//
// For each moment:
//
//	Collect ──▶ Watch and Written, for each block ──▶ Reset, if the moment is kept
//
// A watched page is write-protected. The first write to it faults, and the kernel notes that and lets the write go on,
// with no signal and no thread of ours. A fault costs more than comparing the page, so a region that the next system
// usually writes is left open, and counts as written. A wrong guess there costs time, and never a change.
//
// A device can write to memory without a fault. So a rolling share of the clean pages is compared anyway, and
// tracking ends for good if one differs.
package pages

import (
	"bytes"
	"sync"
	"sync/atomic"

	"github.com/massdebug/massdebug/internal/engine/kernel"
)

const (
	// MinBytes is the size from which a system call is cheaper than a comparison.
	MinBytes = 64 << 10

	// auditPeriod is the number of moments in which every clean page is compared once.
	auditPeriod = 512
)

// Tracker tracks the writes to one world. Only Close and Bytes may be called while another method runs.
// A nil Tracker says that everything has been written.
type Tracker struct {
	// mu guards system and closed.
	mu     sync.Mutex
	system writeLog // nil until there is something to watch
	closed bool
	open   func() (writeLog, error)

	regions      []*region // in ascending order, and disjoint
	latest       int       // the index of the region that was last looked up
	wanted       wishList
	lastWanted   wishList
	spareRegions []*region
	watchedBytes atomic.Int64

	writer    int // the system that has run since the last Collect
	moments   uintptr
	auditsAll bool
	missed    bool
}

// writeLog is the operating system's side of tracking. Its spans are whole pages.
type writeLog interface {
	// register starts tracking a span, whose pages count as written. It fails for memory that others can change.
	register(s span) error
	unregister(s span)
	// scan returns the runs of pages that may have changed since they were protected, which are valid until the next call.
	// If protect is set, it protects them again.
	scan(s span, protect bool) ([]span, error)
	// unprotect lets writes to a span pass without a fault. Its pages then count as written.
	unprotect(s span) error
	close()
}

// New returns a tracker. It makes no system call until a large block has stayed in place for two moments.
func New() *Tracker { return &Tracker{open: openWriteLog} }

// Collect finds the pages that have been written since the last call. next is the number of the system that runs
// after this moment, from 0 to about a thousand.
func (t *Tracker) Collect(next int) {
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		t.regions = nil
	}
	// The regions take turns. On two cores, the kernel took twice the time to do two at once.
	for _, r := range t.regions {
		r.collect(t.system, t.writer, next)
	}
	t.writer = next
	t.moments++
	t.wanted = t.wanted[:0]
}

// Watch asks for a block to be tracked from the next Reset on. It must be called at every moment. The tracker keeps
// only the address, and never reads through it.
func (t *Tracker) Watch(block []byte) {
	if t != nil {
		t.wanted.add(spanOf(block))
	}
}

// Written returns the parts of a piece of memory that may have changed since the last Reset. kept is the caller's
// copy from that time, for the audit.
func (t *Tracker) Written(piece, kept []byte) Parts {
	if t == nil || t.missed {
		return AllParts
	}
	s := spanOf(piece)
	written := t.writtenParts(s)
	if !t.isAudited(s) || written == AllParts {
		return written
	}
	if !equalOutside(written, piece, kept) {
		t.collectAgain(s)
		t.missed = !equalOutside(t.writtenParts(s), piece, kept)
	}
	return AllParts
}

// IsClean is Written for a caller that keeps a piece in another form. If isAudited is set, the caller must check a
// clean piece itself, and call FoundChanged if it differs.
func (t *Tracker) IsClean(piece []byte) (isClean, isAudited bool) {
	if t == nil || t.missed {
		return false, false
	}
	s := spanOf(piece)
	return t.writtenParts(s) == 0, t.isAudited(s)
}

// FoundChanged says that a piece has changed, although IsClean said otherwise.
func (t *Tracker) FoundChanged(piece []byte) {
	s := spanOf(piece)
	t.collectAgain(s)
	t.missed = t.missed || t.writtenParts(s) == 0
}

func (t *Tracker) isAudited(s span) bool {
	return t.auditsAll || (s.start/PieceBytes+t.moments)%auditPeriod == 0
}

func (t *Tracker) writtenParts(s span) Parts {
	r := t.regionAt(s.start)
	if r == nil {
		return AllParts
	}
	if s.end <= r.end && !r.anyWritten {
		return 0
	}
	var written Parts
	for part := Parts(1); s.start < s.end; part <<= 1 {
		if r.isWritten(span{s.start, min(s.start+PartBytes, s.end)}) {
			written |= part
		}
		s.start += PartBytes
	}
	return written
}

// equalOutside reports whether two versions of a piece are equal in all but some parts.
func equalOutside(parts Parts, a, b []byte) bool {
	for start := 0; start < len(a); start += PartBytes {
		end := min(start+PartBytes, len(a))
		if parts&PartsOf(start, end) == 0 && !bytes.Equal(a[start:end], b[start:end]) {
			return false
		}
	}
	return true
}

// collectAgain scans the region of a span, since another goroutine of the host may have written there after Collect.
func (t *Tracker) collectAgain(s span) {
	t.mu.Lock()
	defer t.mu.Unlock()
	r := t.regionAt(s.start)
	if t.closed {
		r.markAll()
	} else {
		r.scan(t.system, false)
	}
}

// AuditAll makes Written compare every clean page until the next Reset.
func (t *Tracker) AuditAll() {
	if t != nil {
		t.auditsAll = true
	}
}

// Missed reports that a page has changed although the system called it clean. The earlier answers of Written may
// then have been wrong too. From now on it says that everything has been written.
func (t *Tracker) Missed() bool { return t != nil && t.missed }

// Reset says that the caller's copies are up to date. It also starts and stops tracking, as Watch has asked.
func (t *Tracker) Reset() {
	if t == nil {
		return
	}
	t.auditsAll = false
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, r := range t.regions {
		r.clear()
	}
	if !t.closed {
		t.followWishes()
	}
}

// Bytes returns how much memory is being tracked.
func (t *Tracker) Bytes() int64 {
	if t == nil {
		return 0
	}
	return t.watchedBytes.Load()
}

// Close ends tracking, and lifts the protection of all pages. It may be called again.
func (t *Tracker) Close() {
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.system != nil && !t.closed {
		t.system.close()
	}
	t.closed = true
	t.watchedBytes.Store(0)
}

// span is a range of addresses. End is exclusive.
type span struct{ start, end uintptr }

func spanOf(data []byte) span {
	start := uintptr(kernel.ColumnOf(data).Base)
	return span{start, start + uintptr(len(data))}
}

func (s span) bytes() uintptr { return s.end - s.start }
