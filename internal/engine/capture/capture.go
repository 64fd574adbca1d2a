// Package capture records a snapshot into a ring: it says what the world's streams are, and hands
// over their bytes.
//
// A plain column is compared with the shadow where it lies. Any other is flattened a chunk at a time,
// in the worker's cache. The heap comes after the columns, which lead into it:
//
//	tables ──▶ entities, columns, resources ──▶ heap ──▶ state
package capture

import (
	"errors"
	"reflect"
	"sync/atomic"
	"time"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/flatten"
	"github.com/massdebug/massdebug/internal/engine/ring"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/spec"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/parallel"
)

// Config is what is recorded, and where.
type Config struct {
	Ring *ring.Ring
	// World is completed from the first snapshot.
	World tape.World
	// Only and Except name components and resources.
	Only, Except []string
	// Pools returns a row's churn. It is nil without a pool source.
	Pools func(key string) tape.Pool
	// Skips is as in [ring.Ring.Record], and Reserved is the memory that others need of its limit.
	Skips    bool
	Reserved int64
}

// Capturer records one world, on the goroutine that owns it.
type Capturer struct {
	Config

	flattener *flatten.Flattener
	layout    layout
	known     spec.Known // the types that Only and Except refer to
	guesses   map[spec.Guesses]int
	goTypes   *atomic.Pointer[[]reflect.Type]
	slots     slots
	workers   []worker
	systems   []string

	// The moment in progress.
	snapshot *snapshot.Snapshot
	state    tape.State
	heap     []byte
	encoded  []byte // the state
}

// New returns a capturer that has tried a snapshot. So a world that cannot be recorded is refused at
// once, and the first tick finds the shadow's memory ready.
func New(config Config, s *snapshot.Snapshot, guesses *spec.Guesses, pool *parallel.Pool) (*Capturer, error) {
	workers := min(pool.Workers(), ring.MaxWorkers)
	c := &Capturer{Config: config, flattener: flatten.New(workers), known: s.Known(), guesses: map[spec.Guesses]int{}, workers: make([]worker, workers)}
	c.goTypes = new(atomic.Pointer[[]reflect.Type])
	if err := c.describeWorld(s); err != nil {
		return nil, err
	}
	if _, err := c.Capture(s, guesses, pool, tape.Moment{}, never); !errors.Is(err, ErrNotKept) {
		return nil, err
	}
	return c, nil
}

// Keep says when a moment is added.
type Keep int

// The values of Keep.
const (
	Always Keep = iota
	IfChanged
	never
)

// ErrNotKept says that a moment was read, and is not worth keeping.
var ErrNotKept = errors.New("the moment is not kept")

// SetSystems gives the names of all systems so far, and the times of a tick that has ended.
func (c *Capturer) SetSystems(names []string, times []tape.SystemTime) {
	c.systems, c.state.Times = names, append(c.state.Times[:0], times...)
}

// GoTypes returns a function, for any goroutine, that lists the types that have been recorded. It
// keeps nothing else of the capturer alive.
func (c *Capturer) GoTypes() func() []reflect.Type {
	latest := c.goTypes
	return func() []reflect.Type { return *latest.Load() }
}

// Capture adds a moment, and returns how long it had to wait for room.
func (c *Capturer) Capture(s *snapshot.Snapshot, guesses *spec.Guesses, pool *parallel.Pool, moment tape.Moment, keep Keep) (time.Duration, error) {
	if err := c.fitLayout(s); err != nil {
		return 0, err
	}
	c.snapshot, c.state.Pools = s, c.state.Pools[:0]
	defer func() { c.snapshot = nil }()
	for _, key := range c.layout.Pools {
		c.state.Pools = append(c.state.Pools, c.Pools(key))
	}
	return c.Ring.Record(c.Skips, func(to *ring.Capture) (tape.Moment, error) {
		err := c.read(to, guesses, pool)
		if moment.StateBytes = uint32(len(c.encoded)); err == nil && (keep == never || keep == IfChanged && !to.Changed()) {
			err = ErrNotKept
		}
		return moment, err
	})
}

func (c *Capturer) read(to *ring.Capture, guesses *spec.Guesses, pool *parallel.Pool) error {
	if err := c.listTables(); err != nil {
		return err
	}
	c.sizeStreams(to)
	spare := to.Spare() - c.Reserved
	c.flattener.Begin(spare)
	defer c.flattener.End()
	if err := to.Read(pool, 0, tape.HeapTrack-1, c, c.bytes()); err != nil {
		return err
	}
	var fits bool
	if c.heap, fits = c.flattener.Finish(); !fits {
		return to.TooLarge(c.bytes() + c.flattener.Bytes()) // the shadow would have it too
	}
	if err := c.define(to.Definitions(), guesses); err != nil {
		return err
	}
	c.state.HeapBytes = len(c.heap)
	c.encoded = c.state.Append(c.encoded[:0])
	to.Size(tape.StartOf(tape.HeapTrack, 0), len(c.heap))
	to.Size(tape.StartOf(tape.StateTrack, 0), len(c.encoded))
	return to.Read(pool, tape.HeapTrack, tape.StateTrack, c, c.bytes())
}

// bytes returns about how much memory counts against the limit, outside the ring.
func (c *Capturer) bytes() int64 {
	const perTable, perGuess = 48, 2048
	return c.Reserved + c.flattener.Bytes() + c.slots.bytes() + int64(len(c.workers))*workerBytes +
		perTable*int64(cap(c.state.Tables)) + int64(cap(c.encoded)) + perGuess*int64(len(c.guesses))
}

func (c *Capturer) listTables() error {
	s, state := c.snapshot, &c.state
	state.Tables, state.Targets, state.Resources = state.Tables[:0], state.Targets[:0], ecs.Mask{}
	c.slots.begin()
	for i := range s.Tables {
		table := &s.Tables[i]
		if tape.Common(&table.Mask, &c.layout.Relations) > 0 {
			for id := range table.Mask.All() {
				if c.layout.Relations.Has(id) {
					state.Targets = append(state.Targets, s.Storage.Target(i, id))
				}
			}
		}
		state.Tables = append(state.Tables, tape.Table{Table: *table, Slot: c.slots.of(i, s.TableKey(i))})
	}
	for _, resource := range s.Resources {
		if s.Resource(resource).Present() {
			state.Resources.Set(resource.ID)
		}
	}
	return c.slots.end()
}

func (c *Capturer) sizeStreams(to *ring.Capture) {
	for i := range c.state.Tables {
		t := &c.state.Tables[i]
		to.Size(tape.StartOf(tape.EntityTrack, t.Slot), t.Len*tape.EntityBytes)
		if tape.Common(&t.Mask, &c.layout.Positioned) > 0 {
			to.Size(tape.StartOf(tape.PositionTrack, t.Slot), t.Len*tape.PositionBytes)
		}
		for id := range t.Mask.All() {
			to.Size(tape.StartOf(tape.ComponentTrack(id), t.Slot), t.Len*int(c.layout.components[id].Type.StoredSize()))
		}
	}
	for id := range c.state.Resources.All() {
		to.Size(tape.StartOf(tape.ResourceTrack(id), 0), int(c.layout.resources[id].Type.StoredSize()))
	}
}
