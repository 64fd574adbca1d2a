package ring

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/parallel"
)

// ErrBehind says that a moment was skipped, since there is no room until a follower gets on.
var ErrBehind = errors.New("the disk is behind")

// TooLargeError says that one copy of the world does not fit.
type TooLargeError struct{ Need int64 }

func (e *TooLargeError) Error() string { return fmt.Sprintf("the world needs %d bytes", e.Need) }

// Source is the world's streams. Any worker may call it.
type Source interface {
	// Read returns as many bytes as scratch has, from a place on. It may return them in scratch.
	Read(worker int, place tape.ChunkID, scratch []byte) []byte
	// Changed says that what Read has just returned differs from the moment before.
	Changed(worker int, place tape.ChunkID, data []byte)
}

// Capture is a recording of one moment in progress.
type Capture struct {
	ring   *Ring
	number int64
	// skips says to give the moment up rather than wait. After that, so are all others until the
	// backlog is down to resumeAt.
	skips    bool
	resumeAt int64
	waited   time.Duration

	source  Source
	streams []*stream // in ascending order
	tasks   []task
	pending int // the first task of the current Read
	workers []scratch

	mu      sync.Mutex // of the workers, for the log and the rest of this
	starved bool
	logged  bool
	start   extent // of the first bytes that were logged
}

// Record adds a moment, which fill describes. If there is no room for it until a follower gets on,
// it waits or, with skips, returns ErrBehind. After an error or a panic nothing has been added.
func (r *Ring) Record(skips bool, fill func(*Capture) (tape.Moment, error)) (waited time.Duration, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	c := &r.capture
	switch {
	case r.closed:
		return 0, tape.ErrClosed
	case c.starved && skips && r.backlog() > c.resumeAt:
		return 0, ErrBehind
	}
	c.number, c.skips, c.waited, c.starved = c.number+1, skips, 0, false
	defer c.rollBack() // what is not committed

	moment, err := fill(c)
	if err == nil {
		err = c.commit(moment)
	}
	return c.waited, err
}

// Definitions returns the ring's, to be added to.
func (c *Capture) Definitions() *tape.Definitions { return &c.ring.defined }

// Size says that a stream has some bytes. One that is not sized has none.
func (c *Capture) Size(start tape.ChunkID, bytes int) {
	if bytes > 0 {
		s := c.ring.shadow.findOrAdd(start)
		s.size, s.sized = bytes, c.number
	}
}

// Spare returns what the limit leaves beside the shadow, for deltas and all that is not the ring's.
func (c *Capture) Spare() int64 {
	r := c.ring
	return r.limit - (r.bytes() - r.log.bytes - r.others)
}

// TooLarge returns the error for needing so many bytes, which are more than are Spare.
func (c *Capture) TooLarge(need int64) error { return &TooLargeError{c.ring.limit - c.Spare() + need} }

// Read compares the streams of some tracks with the shadow. A later call must have later tracks.
// Others is the memory outside the ring that counts against the limit.
func (c *Capture) Read(pool *parallel.Pool, first, last tape.Track, source Source, others int64) error {
	r, known := c.ring, len(c.streams)
	for _, streams := range r.shadow.tracks[first : last+1] {
		for _, s := range streams {
			if s == nil {
				continue
			}
			if c.streams = append(c.streams, s); s.sized != c.number {
				s.size = 0
			}
		}
	}
	for len(c.workers) < min(pool.Workers(), MaxWorkers) {
		c.workers = append(c.workers, newScratch())
	}
	if err := c.fitShadow(c.streams[known:], others); err != nil {
		return err
	}
	workers := min(c.plan(known), len(c.workers))
	for c.source = source; ; {
		if err := pool.Run((*compareJob)(c), len(c.tasks)-c.pending, workers); err != nil || !c.starved {
			return err
		}
		if err := c.waitForFollower(); err != nil {
			return err
		}
	}
}

// Changed reports whether what has been Read differs from the moment before, or has none before it.
func (c *Capture) Changed() bool { return c.logged || !c.hasDelta() }

// fitShadow gives some streams room for both their old and their new bytes.
func (c *Capture) fitShadow(streams []*stream, others int64) error {
	r := c.ring
	var growth, surplus, patches int64
	for _, s := range streams {
		change := roomFor(tape.Padded(s.size)) - s.room()
		growth, surplus = growth+max(change, 0), surplus+max(-change, 0)
		patches += int64(tape.PatchRoom(max(s.held, tape.Padded(s.size))))
	}
	c.tasks = slices.Grow(c.tasks, 1+int(patches/tape.ChunkBytes)) // now, so that they count
	if need := others + growth - surplus; need > c.Spare() {
		return c.TooLarge(need)
	}
	for r.others = others; !r.makeRoom(growth); {
		if r.forgetAll() { // so the old bytes are of no more use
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

// waitForFollower lets readers in meanwhile. They undo the tasks that are done.
func (c *Capture) waitForFollower() error {
	r := c.ring
	if c.starved = c.skips; c.skips {
		c.resumeAt = r.backlog() / 2
		return ErrBehind
	}
	start := time.Now()
	r.mu.Unlock()
	<-r.advanced
	r.mu.Lock()
	if c.waited += time.Since(start); r.closed {
		return tape.ErrClosed
	}
	return nil
}

// hasDelta reports whether there is a moment for the new one's delta to lead back to.
func (c *Capture) hasDelta() bool { return c.ring.first < c.ring.end }

// reserve takes room in the log. It reports false if it must wait; but if no delta is needed any
// longer, it reports true and takes nothing.
func (c *Capture) reserve(size int) (e extent, ok bool) {
	r := c.ring
	for c.hasDelta() && r.log.cost(size) > 0 && r.bytes()+r.log.cost(size) > r.limit {
		if !r.log.dropSparePage() && !r.forgetOldest() && !r.forgetAll() {
			return e, false
		}
	}
	if c.hasDelta() {
		if e = r.log.take(size, r.end); !c.logged {
			c.start, c.logged = e, true
		}
	}
	return e, true
}

func (c *Capture) commit(moment tape.Moment) error {
	r, count := c.ring, 0
	for i := range c.tasks {
		count += min(int(c.tasks[i].patches.length), 1)
	}
	var index extent
	for ok := false; !ok; {
		if ok = r.makeRoomForMoment(); ok {
			index, ok = c.reserve(count * segmentBytes)
		}
		if !ok {
			if err := c.waitForFollower(); err != nil {
				return err
			}
		}
	}
	held := heldMoment{Moment: moment}
	if c.hasDelta() {
		held.delta, count = r.log.at(index), 0
		for _, t := range c.tasks {
			if t.patches.length > 0 {
				held.delta.set(count, t.first, t.patches)
				count++
			}
		}
	}
	*r.moment(r.end), c.logged = held, false
	r.end++
	for _, s := range c.streams {
		r.shadow.trim(s, c.number)
	}
	r.makeRoom(0) // for the lists that have grown
	for _, f := range r.followers {
		signal(f.wake)
	}
	return nil
}

func (c *Capture) rollBack() {
	if r := c.ring; c.logged && c.hasDelta() {
		for _, t := range c.tasks {
			if t.patches.length > 0 {
				c.undo(r.log.at(t.patches))
			}
		}
		r.log.truncate(c.start, r.end-1)
	}
	clear(c.streams)
	c.streams, c.tasks, c.source, c.logged = c.streams[:0], c.tasks[:0], nil, false
}

func (c *Capture) undo(patches []byte) {
	for place, patch := range tape.Patches(patches) {
		tape.ApplyPatch(c.ring.kernels, c.ring.shadow.chunk(place), patch)
	}
}

func (c *Capture) bytes() int64 {
	const perTask = 40
	return int64(len(c.workers))*(tape.ChunkBytes+taskBytes) + perTask*int64(cap(c.tasks)) + 8*int64(cap(c.streams))
}
