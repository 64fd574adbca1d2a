// Package capture records a snapshot into a ring. It tells the ring which streams the world has, and
// supplies their bytes.
//
// A column of plain values is compared with the shadow in place. Any other column is flattened one chunk
// at a time, in a buffer that stays in the worker's cache. Flattening the columns is what finds the
// heap's objects, so the heap is read after them:
//
//	tables ──▶ entities, columns, resources ──▶ heap ──▶ state
//
// Of a large column, only the pages that have been written are read, if the system can say which those are.
package capture

import (
	"errors"
	"reflect"
	"sync/atomic"
	"time"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/flatten"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/pages"
	"github.com/massdebug/massdebug/internal/engine/ring"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/spec"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/parallel"
)

// Config says what to record, and where.
type Config struct {
	Ring    *ring.Ring
	Kernels kernel.Set
	// World describes the recording. New fills in the fields that follow from the first snapshot.
	World     tape.World
	Selection *Selection
	// Tracker may be nil. Meter gets the cost of each type.
	Tracker *pages.Tracker
	Meter   *Meter
	// Pools returns a row's churn. It is nil if there is no pool source.
	Pools func(key string) tape.PoolChurn
	// Skips is the maySkip argument of [ring.Ring.Record].
	Skips bool
	// Reserved is the part of the ring's limit that is set aside for others, such as the file writer.
	Reserved int64
}

// Capturer records one world. It must be used on the goroutine that owns the world.
type Capturer struct {
	Config

	flattener  *flatten.Flattener
	layout     layout
	guessIndex map[spec.Guesses]int // into the Guesses of the definitions
	goTypes    *atomic.Pointer[[]reflect.Type]
	slots      slots
	blocks     blocks
	workers    []worker
	systems    []string
	origins    []tape.Origin
	// leadsToHeap is set for a track that led to much of the heap at the last moment. Until that has been measured, it is
	// set for every track that is not plain.
	leadsToHeap [tape.Tracks]bool
	// distrusts means that the tracker has missed a write, and that the caller has been told.
	distrusts bool

	// The moment in progress.
	snapshot     *snapshot.Snapshot
	state        tape.State
	heap         []byte
	encodedState []byte
	changed      atomic.Bool
	// trackBytes has the size of each track's streams.
	trackBytes [tape.Tracks]int64
}

// New returns a capturer for the world of a snapshot.
func New(config Config, s *snapshot.Snapshot, pool *parallel.Pool) (*Capturer, error) {
	workers := min(pool.Workers(), ring.MaxWorkers)
	c := &Capturer{
		Config:     config,
		flattener:  flatten.New(workers, config.Kernels, config.Tracker),
		blocks:     blocks{byStart: map[tape.ChunkID]*block{}},
		guessIndex: map[spec.Guesses]int{},
		goTypes:    new(atomic.Pointer[[]reflect.Type]),
		workers:    make([]worker, workers),
	}
	if err := c.describeWorld(s); err != nil {
		return nil, err
	}
	return c, nil
}

// Keep says when a captured moment is added to the ring.
type Keep int

// The values of Keep.
const (
	Always Keep = iota
	// IfChanged passes over changes to a scheduler's own resource, whose clocks run even in a pause.
	IfChanged
)

// ErrNotKept reports that a moment was read but not added, because of the [Keep] argument.
var ErrNotKept = errors.New("the moment is not kept")

// ErrMissedWrite reports that memory has changed although the tracker said otherwise, so earlier moments may lack
// changes. This moment was not added. From now on everything is compared.
var ErrMissedWrite = errors.New("memory has changed without a write that the system could see, as when a device writes to it")

// SetSystems sets the names and origins of all systems so far, and their times in the tick that has just ended.
func (c *Capturer) SetSystems(names []string, origins []tape.Origin, times []tape.SystemTime) {
	c.systems = names
	c.origins = origins
	c.state.Times = append(c.state.Times[:0], times...)
}

// GoTypes returns a function that lists the Go types recorded so far. Any goroutine may call that
// function, and it does not keep the rest of the capturer alive.
func (c *Capturer) GoTypes() func() []reflect.Type {
	latest := c.goTypes
	return func() []reflect.Type { return *latest.Load() }
}

// Capture adds a moment, and returns how long it had to wait for room. next is the system that runs after it.
func (c *Capturer) Capture(
	s *snapshot.Snapshot, guesses *spec.Guesses, pool *parallel.Pool, moment tape.Moment, keep Keep, next tape.System,
) (time.Duration, error) {
	c.updateLayout(s)
	c.snapshot = s
	defer func() { c.snapshot = nil }()
	c.state.Pools = c.state.Pools[:0]
	for _, key := range c.layout.Pools {
		c.state.Pools = append(c.state.Pools, c.Pools(key))
	}
	if keep == Always { // otherwise, moving the heap's objects would count as a change
		c.flattener.Compact()
	}
	c.Tracker.Collect(int(next))
	mayHaveHoles := c.flattener.HasHeap()
	waited, err := c.recordSettled(guesses, pool, moment, keep)
	if mayHaveHoles && isTooLarge(err) {
		// The heap has been dropped. A new one has no room for what the world had earlier, so it may fit.
		var more time.Duration
		more, err = c.recordSettled(guesses, pool, moment, keep)
		waited += more
	}
	return waited, err
}

func isTooLarge(err error) bool {
	_, tooLarge := errors.AsType[*ring.TooLargeError](err)
	return tooLarge
}

// recordSettled records the snapshot, and reads it a second time if the first leaves the heap unsettled.
func (c *Capturer) recordSettled(
	guesses *spec.Guesses, pool *parallel.Pool, moment tape.Moment, keep Keep,
) (time.Duration, error) {
	waited, err := c.record(guesses, pool, moment, keep, true)
	if err == errUnsettled { //nolint:errorlint // it is never wrapped, and errors.Is may allocate
		var more time.Duration
		more, err = c.record(guesses, pool, moment, keep, false)
		waited += more
	}
	return waited, err
}

// errUnsettled asks for a moment to be read again; see [flatten.Flattener.IsUnsettled].
var errUnsettled = errors.New("the heap is unsettled")

// record reads the snapshot, and adds it to the ring.
func (c *Capturer) record(
	guesses *spec.Guesses, pool *parallel.Pool, moment tape.Moment, keep Keep, mayRepeat bool,
) (time.Duration, error) {
	isKept := false
	defer func() { c.blocks.endCapture(isKept) }()
	waited, err := c.Ring.Record(c.Skips, func(dst *ring.Capture) (tape.Moment, error) {
		c.changed.Store(false)
		err := c.readWorld(dst, guesses, pool)
		switch {
		case isTooLarge(err):
			c.heap = nil
			c.flattener.DropHeap()
		case err != nil:
		case c.Tracker.Missed() && !c.distrusts:
			c.distrusts = true
			c.Tracker.Close()
			err = ErrMissedWrite
		case mayRepeat && c.flattener.IsUnsettled():
			err = errUnsettled
		case keep == IfChanged && !c.changed.Load() && dst.HasPrevious():
			err = ErrNotKept
		}
		moment.StateBytes = uint32(len(c.encodedState))
		return moment, err
	})
	isKept = err == nil
	if isKept {
		c.Tracker.Reset()
		c.flattener.Keep()
		c.publishSizes()
	}
	return waited, err
}

// readWorld passes all streams of the snapshot to the ring.
func (c *Capturer) readWorld(dst *ring.Capture, guesses *spec.Guesses, pool *parallel.Pool) error {
	if err := c.listTables(); err != nil {
		return err
	}
	c.sizeStreams(dst)
	c.flattener.Begin(dst.Spare() - c.Reserved)
	defer c.flattener.End()
	if err := dst.Read(pool, 0, tape.HeapTrack-1, c, c.bytes()); err != nil {
		return err
	}
	c.reportAudits()

	var fits bool
	c.heap, fits = c.flattener.Finish()
	if !fits {
		// The heap counts twice, since the shadow would need a copy of it too.
		return dst.TooLarge(c.bytes() + c.flattener.HeapGrowth())
	}
	if err := c.updateDefinitions(dst.Definitions(), guesses); err != nil {
		return err
	}
	c.state.HeapBytes = len(c.heap)
	c.state.HeapNumber = c.flattener.HeapNumber()
	c.encodedState = c.state.Append(c.encodedState[:0])
	dst.SetSize(tape.StartOf(tape.HeapTrack, 0), len(c.heap))
	dst.SetSize(tape.StartOf(tape.StateTrack, 0), len(c.encodedState))
	return dst.Read(pool, tape.HeapTrack, tape.StateTrack, c, c.bytes())
}

// bytes estimates the memory outside the ring that counts against the ring's limit.
func (c *Capturer) bytes() int64 {
	const (
		perTable = 48
		perGuess = 2048
	)
	workers := workerBytes * int64(len(c.workers))
	state := perTable*int64(cap(c.state.Tables)) + int64(cap(c.encodedState))
	guesses := perGuess * int64(len(c.guessIndex))
	return c.Reserved + c.flattener.Bytes() + c.slots.bytes() + c.blocks.bytes() + workers + state + guesses
}

// listTables fills in the state's tables, relation targets and resources.
func (c *Capturer) listTables() error {
	s := c.snapshot
	state := &c.state
	state.Tables = state.Tables[:0]
	state.Targets = state.Targets[:0]
	state.Resources = ecs.Mask{}
	c.slots.begin()
	for i := range s.Tables {
		table := &s.Tables[i]
		if tape.CountCommon(&table.Mask, &c.layout.Relations) > 0 {
			for id := range table.Mask.All() {
				if c.layout.Relations.Has(id) {
					state.Targets = append(state.Targets, s.Storage.Target(i, id))
				}
			}
		}
		slot := c.slots.assign(i, s.TableKey(i))
		state.Tables = append(state.Tables, tape.Table{Table: *table, Slot: slot})
	}
	for _, resource := range s.Resources {
		if s.Resource(resource).Present() {
			state.Resources.Set(resource.ID)
		}
	}
	return c.slots.end()
}
