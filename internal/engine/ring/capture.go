package ring

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/massdebug/massdebug/internal/engine/pages"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/parallel"
)

// ErrBehind reports that a moment was skipped, because there is no room until a follower advances.
var ErrBehind = errors.New("the disk was behind")

// TooLargeError reports that even one copy of the world does not fit within the limit.
type TooLargeError struct{ Need int64 }

func (e *TooLargeError) Error() string { return fmt.Sprintf("the world needs %d bytes", e.Need) }

// Source supplies the bytes of the world's streams. Any worker may call Read and Changed.
type Source interface {
	// Stale returns the parts of a chunk that may differ from recorded, which is the chunk at the previous moment.
	// A chunk with none is not read. Stale is called in ascending order, before any Read, and only for chunks that
	// are as long as they were.
	Stale(id tape.ChunkID, recorded []byte) pages.Parts
	// Read returns len(scratch) bytes from the start of a chunk. It may use scratch for the result. For a chunk that
	// Stale was asked about, it may return nil if it finds that recorded is still right.
	Read(worker int, id tape.ChunkID, scratch, recorded []byte) []byte
	// Changed is called when the size bytes that Read has just returned differ from the previous moment. patch says
	// where. It is nil if the chunk's length may have changed, since a patch does not show new bytes that are zero.
	Changed(worker int, id tape.ChunkID, size int, patch []byte)
	// IsSerial reports that workers could only take turns to read a track. One worker then reads all such tracks, in order.
	IsSerial(track tape.Track) bool
}

// Capture is the state of the moment that is being recorded. A ring reuses one for all its moments.
type Capture struct {
	ring   *Ring
	number int64 // counts the captures, including those that added no moment
	// maySkip makes the capture give up its moment instead of waiting for a follower. Later moments
	// are then skipped too, until the backlog is down to resumeAt.
	maySkip  bool
	resumeAt int64
	waited   time.Duration

	source    Source
	streams   []*stream // in ascending order
	chunks    []staleChunk
	tasks     []task
	firstTask int // the index of the current Read's first task
	workers   []scratch

	mu       sync.Mutex // guards the ring's log and the fields below while workers run
	starved  bool       // the capture ran out of room
	logged   bool       // the log holds bytes that are not committed
	logStart extent     // the first of those bytes
}

// Record adds a moment, which fill describes. If there is no room until a follower advances, Record
// waits, or returns ErrBehind if maySkip is set. It returns how long it waited. After an error or a
// panic, nothing has been added.
func (r *Ring) Record(maySkip bool, fill func(*Capture) (tape.Moment, error)) (time.Duration, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return 0, tape.ErrClosed
	}
	c := &r.capture
	if c.starved && maySkip && r.backlog() > c.resumeAt {
		return 0, ErrBehind
	}
	c.number++
	c.maySkip = maySkip
	c.waited = 0
	c.starved = false
	defer c.rollBack()

	moment, err := fill(c)
	if err != nil {
		return c.waited, err
	}
	err = c.commit(moment)
	return c.waited, err
}

// Definitions returns the ring's definitions, so that the caller can add to them.
func (c *Capture) Definitions() *tape.Definitions { return &c.ring.defined }

// SetSize sets a stream's length for this moment. A stream whose size is not set is empty.
func (c *Capture) SetSize(start tape.ChunkID, bytes int) {
	if bytes > 0 {
		s := c.ring.shadow.findOrAdd(start)
		s.size = bytes
		s.sizedIn = c.number
	}
}

// Spare returns the part of the limit that the shadow and the bookkeeping leave free. The deltas and
// the memory outside the ring must share it.
func (c *Capture) Spare() int64 {
	r := c.ring
	return r.limit - r.fixedBytes()
}

// TooLarge returns the error for a capture that needs more bytes than are Spare.
func (c *Capture) TooLarge(need int64) error {
	return &TooLargeError{Need: c.ring.limit - c.Spare() + need}
}

// Read compares the streams of the tracks from first to last with the shadow. Each further call must
// read later tracks. externalBytes is the memory outside the ring that counts against the limit.
func (c *Capture) Read(pool *parallel.Pool, first, last tape.Track, source Source, externalBytes int64) error {
	firstStream := len(c.streams)
	for _, streams := range c.ring.shadow.tracks[first : last+1] {
		for _, s := range streams {
			if s == nil {
				continue
			}
			if s.sizedIn != c.number {
				s.size = 0
			}
			c.streams = append(c.streams, s)
		}
	}
	for len(c.workers) < min(pool.Workers(), MaxWorkers) {
		c.workers = append(c.workers, newScratch())
	}
	if err := c.fitShadow(c.streams[firstStream:], externalBytes); err != nil {
		return err
	}
	c.source = source
	usefulWorkers := c.planTasks(c.streams[firstStream:])
	workers := min(usefulWorkers, len(c.workers))
	for {
		if err := pool.Run((*compareJob)(c), 1+len(c.tasks)-c.firstTask, workers); err != nil {
			return err
		}
		if !c.starved {
			return nil
		}
		if err := c.waitForFollower(); err != nil {
			return err
		}
	}
}

// HasPrevious reports whether the ring holds a moment before this one.
func (c *Capture) HasPrevious() bool { return c.needsDelta() }

// fitShadow grows the shadow's streams, so that each has room for both its old and its new length.
func (c *Capture) fitShadow(streams []*stream, externalBytes int64) error {
	r := c.ring
	var growth, surplus, patchBytes int64
	chunks := 0
	for _, s := range streams {
		padded := tape.Padded(s.size)
		change := roomFor(padded) - s.room()
		growth += max(change, 0)
		surplus += max(-change, 0)
		patchBytes += int64(tape.MaxPatchBytes(max(s.held, padded)))
		chunks += (max(s.held, padded) + tape.ChunkBytes - 1) / tape.ChunkBytes
	}
	// Grow the lists now, so that their memory counts against the limit below.
	c.chunks = slices.Grow(c.chunks, chunks)
	c.tasks = slices.Grow(c.tasks, 1+int(patchBytes/tape.ChunkBytes))
	if need := externalBytes + growth - surplus; need > c.Spare() {
		return c.TooLarge(need)
	}
	r.externalBytes = externalBytes
	for !r.makeRoom(growth) {
		if r.forgetAll() {
			// No delta will be made, so the old bytes are useless. Free the oversized streams.
			for _, s := range streams {
				if s.room() > roomFor(tape.Padded(s.size)) {
					r.shadow.keep(s, 0)
				}
			}
			r.makeRoom(r.limit)
			break
		}
		if err := c.waitForFollower(); err != nil {
			return err
		}
	}
	for _, s := range streams {
		r.shadow.resize(s, max(s.held, tape.Padded(s.size)))
	}
	return nil
}

// waitForFollower waits until a follower advances, or returns ErrBehind if the capture may skip. The
// ring is unlocked during the wait. Readers then find a partly updated shadow, so they undo the
// finished tasks in their own copy; see copyShadow.
func (c *Capture) waitForFollower() error {
	r := c.ring
	if c.maySkip {
		c.starved = true
		c.resumeAt = r.backlog() / 2
		return ErrBehind
	}
	c.starved = false
	start := time.Now()
	r.mu.Unlock()
	<-r.advanced
	r.mu.Lock()
	c.waited += time.Since(start)
	if r.closed {
		return tape.ErrClosed
	}
	return nil
}

// needsDelta reports whether the ring holds a moment for the new moment's delta to lead back to.
func (c *Capture) needsDelta() bool { return c.ring.first < c.ring.end }

// reserve takes size bytes of the log, and reports false if the capture must wait for them. If the
// ring has forgotten all its moments, no delta is needed: reserve then returns an empty extent and true.
func (c *Capture) reserve(size int) (extent, bool) {
	r := c.ring
	for c.needsDelta() {
		cost := r.log.cost(size)
		if cost == 0 || r.bytes()+cost <= r.limit {
			break
		}
		if !r.log.dropSparePage() && !r.forgetOldest() && !r.forgetAll() {
			return extent{}, false
		}
	}
	if !c.needsDelta() {
		return extent{}, true
	}
	e := r.log.take(size, r.end)
	if !c.logged {
		c.logStart = e
		c.logged = true
	}
	return e, true
}

// reserveSegments makes room for the new moment and for its list of segments, waiting if it must.
func (c *Capture) reserveSegments() (extent, error) {
	count := 0
	for i := range c.tasks {
		if c.tasks[i].patches.length > 0 {
			count++
		}
	}
	for {
		if c.ring.makeRoomForMoment() {
			if list, ok := c.reserve(count * segmentBytes); ok {
				return list, nil
			}
		}
		if err := c.waitForFollower(); err != nil {
			return extent{}, err
		}
	}
}

// commit adds the captured moment to the ring, and wakes the followers.
func (c *Capture) commit(moment tape.Moment) error {
	r := c.ring
	list, err := c.reserveSegments()
	if err != nil {
		return err
	}
	held := heldMoment{Moment: moment}
	if c.needsDelta() {
		held.delta = list
		delta := segments(r.log.at(list))
		segment := 0
		for _, t := range c.tasks {
			if t.patches.length > 0 {
				delta.set(segment, t.first, t.patches)
				segment++
			}
		}
	}
	*r.moments.at(r.end) = held
	r.end++
	c.logged = false
	for _, s := range c.streams {
		r.shadow.trim(s, c.number)
	}
	r.makeRoom(0) // the lists of tasks and streams may have grown
	r.wakeFollowers()
	return nil
}

// rollBack undoes any uncommitted changes to the shadow and the log, and resets the capture.
func (c *Capture) rollBack() {
	r := c.ring
	if c.logged && c.needsDelta() {
		for _, t := range c.tasks {
			if t.patches.length > 0 {
				c.undo(r.log.at(t.patches))
			}
		}
		r.log.truncate(c.logStart, r.end-1)
	}
	clear(c.streams)
	c.streams = c.streams[:0]
	clear(c.chunks)
	c.chunks = c.chunks[:0]
	c.tasks = c.tasks[:0]
	c.source = nil
	c.logged = false
}

// undo reverts the shadow's chunks by applying their patches a second time.
func (c *Capture) undo(patches []byte) {
	for id, patch := range tape.Patches(patches) {
		tape.ApplyPatch(c.ring.kernels, c.ring.shadow.chunk(id), patch)
	}
}

func (c *Capture) bytes() int64 {
	const (
		perWorker = tape.ChunkBytes + taskBytes
		perTask   = 40
		perStream = 8
		perChunk  = 16
	)
	lists := perTask*cap(c.tasks) + perStream*cap(c.streams) + perChunk*cap(c.chunks)
	return perWorker*int64(len(c.workers)) + int64(lists)
}
