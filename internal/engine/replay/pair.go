package replay

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/parallel"
)

// A Pair holds a recorded world twice: as it was before a moment, and at it. It is for a pass that goes through all
// moments and reads all that changed. It reads each delta once, and applies it to one world after the other, so a
// step costs only as much as its changes.
//
// A Pair is for one goroutine. Use it only inside [Pair.Read], since the recording may be damaged.
type Pair struct {
	Before, After Side
	// Delta leads from Before to After.
	Delta *tape.Delta

	earlier     *tape.Delta
	isConnected bool
	ahead       readAhead
	stepping    stepJob
}

// Side is one world of a [Pair].
type Side struct {
	head   *Playhead
	tables []tape.Table // scratch: those of the moment before
	spans  []tape.Span  // scratch
}

// NewPair returns a pair that reads with two playheads. Call Jump first, and Close in the end.
func NewPair(before, after *Playhead) *Pair {
	p := &Pair{Before: Side{head: before}, After: Side{head: after}, Delta: new(tape.Delta), earlier: new(tape.Delta)}
	p.ahead.init(after.Player.Tape)
	p.stepping.pair = p
	return p
}

// Moment returns the number of the world's moment.
func (s *Side) Moment() int64 { return s.head.Seq }

// Entities returns the entities of a table.
func (s *Side) Entities(table int) []ecs.Handle { return s.head.entities(table) }

// Snapshot returns the world. The pointer stays the same as the pair moves.
func (s *Side) Snapshot() *snapshot.Snapshot { return &s.head.snapshot }

// State lists the world's tables with their slots.
func (s *Side) State() *tape.State { return &s.head.state }

// Heap returns the bytes that the world's references point into.
func (s *Side) Heap() []byte { return s.head.heap() }

// IsConnected reports whether Delta leads from Before to After. It is empty otherwise.
func (p *Pair) IsConnected() bool { return p.isConnected }

// Kernels returns the kernels that the recording is read with.
func (p *Pair) Kernels() kernel.Set { return p.After.head.options.Kernels }

// Close gives the worlds back.
func (p *Pair) Close() {
	p.ahead.running.Wait()
	// Read has returned the failures.
	_ = p.Before.head.Release()
	_ = p.After.head.Release()
}

// Read calls a function that moves or reads the pair. A world that cannot be read panics, and Read returns that as an
// error. Afterwards the pair must jump.
func (p *Pair) Read(read func() error) (err error) {
	defer func() {
		panicked := recover()
		if panicked != nil && errorOf(panicked) == nil {
			panic(panicked)
		}
		err = cmp.Or(p.Before.takeFault(), p.After.takeFault(), errorOf(panicked), err)
	}()
	return read()
}

// takeFault returns the first failure to read a column, even if its panic was caught on the way.
func (s *Side) takeFault() error {
	if s.head.world == nil || s.head.fault.Load() == nil {
		return nil
	}
	return *s.head.fault.Swap(nil)
}

// Run runs a job on the workers of the pair. If a task panics with an error, as reading a damaged world does, so does Run.
func (p *Pair) Run(job parallel.Job, tasks int) {
	err := p.After.head.pool.Run(job, tasks, tasks)
	if err == nil {
		return
	}
	if panicked, ok := errors.AsType[*parallel.PanicError](err); ok {
		err = errorOf(panicked.Value)
		if err == nil {
			panic(fmt.Sprintf("%v\n\n%s", panicked.Value, panicked.Stack))
		}
	}
	panic(err)
}

// errorOf returns the error in the panic of a world that cannot be read. It returns nil for any other panic.
func errorOf(panicked any) error {
	err, _ := panicked.(error)
	if _, isBug := errors.AsType[runtime.Error](err); isBug {
		return nil
	}
	return err
}

// Jump moves the worlds to two moments, which may be the same.
func (p *Pair) Jump(before, after int64) error {
	p.Delta.Tracks = p.Delta.Tracks[:0]
	p.isConnected = false
	return cmp.Or(p.Before.jump(before), p.After.jump(after))
}

func (s *Side) jump(moment int64) error {
	s.head.Seq = moment
	_, err := s.head.Take()
	return err
}

// largeDeltaBytes is the size from which it pays to wake a second core for a delta.
const largeDeltaBytes = 64 << 10

// Step moves Before to the moment of After, and After to the next. If no delta leads there, it jumps.
func (p *Pair) Step() error {
	moment := p.After.head.Seq
	p.Delta, p.earlier = p.earlier, p.Delta
	err := p.ahead.take(&p.Delta, moment+1)
	if errors.Is(err, tape.ErrNoDelta) {
		return p.Jump(moment, moment+1)
	}
	if err != nil {
		return err
	}
	job := &p.stepping
	job.moment = moment
	isLarge := p.Delta.Bytes()+p.earlier.Bytes() >= largeDeltaBytes
	if isLarge {
		p.Run(job, 2)
		p.ahead.start(moment + 2)
	} else {
		job.Do(0, 1)
		job.Do(0, 0)
	}
	p.isConnected = true
	return cmp.Or(job.errors[:]...)
}

// stepJob moves the two worlds of a pair, each in a task of its own.
type stepJob struct {
	pair   *Pair
	moment int64 // that After leaves, and Before goes to
	errors [2]error
}

func (j *stepJob) Do(_, task int) {
	p := j.pair
	switch {
	case task == 0:
		j.errors[task] = p.After.step(p.Delta)
	case p.isConnected:
		j.errors[task] = p.Before.step(p.earlier)
	default:
		j.errors[task] = p.Before.jump(j.moment)
	}
}

// step moves the world to its next moment.
func (s *Side) step(delta *tape.Delta) error {
	t := s.head
	w := t.world
	from := t.Seq
	t.Seq++
	canLocate := w.locator.isDone(from) && w.tracks[tape.EntityTrack].isDone(from) && s.relocate(delta, false)
	w.locator.done.Store(0)
	if delta.Of(tape.StateTrack) == nil {
		w.moment = t.Seq
		w.carryTracks(from, delta, &layoutChange{})
		s.carryLocator(delta, canLocate)
		return nil
	}
	s.tables = append(s.tables[:0], w.state.Tables...)
	before := w.state
	w.delta = delta
	defer func() { w.delta = nil }()
	if _, err := t.Take(); err != nil {
		return err
	}
	before.Tables = s.tables
	change := changeBetween(&before, &w.state)
	w.carryTracks(from, delta, &change)
	s.carryLocator(delta, canLocate && !change.all)
	return nil
}

// carryLocator completes the locator for the world's new moment, if possible. Otherwise it is built when next needed.
func (s *Side) carryLocator(delta *tape.Delta, isPossible bool) {
	w := s.head.world
	if isPossible && s.relocate(delta, true) {
		w.locator.done.Store(w.moment + 1)
	}
}

// relocate takes the entities in the rows that a delta changes out of the locator, or puts them in. It reports false if
// one does not fit.
func (s *Side) relocate(delta *tape.Delta, isArrival bool) bool {
	w := s.head.world
	dense := w.locator.dense
	for id, patch := range tape.Patches(delta.Of(tape.EntityTrack)) {
		table, found := w.state.TableIn(id.Slot())
		if !found {
			continue
		}
		entities := w.entities(table)
		s.spans = tape.AppendSpans(s.spans[:0], id, patch)
		for _, span := range s.spans {
			for row := span.Start / tape.EntityBytes; row*tape.EntityBytes < span.End && row < len(entities); row++ {
				index, _ := w.Split(entities[row])
				if uint(index) >= uint(len(dense)) || isArrival && (dense[index].row > 0 || entities[row] == 0) {
					return false
				}
				dense[index] = location{}
				if isArrival {
					dense[index] = location{uint32(table), uint32(row + 1)}
				}
			}
		}
	}
	return true
}

// layoutChange says which tracks have other streams than at the moment before.
type layoutChange struct {
	all, rows, heap bool
	components      ecs.Mask
}

func changeBetween(before, after *tape.State) layoutChange {
	sameTable := func(a, b tape.Table) bool { return a.Slot == b.Slot && a.Mask == b.Mask }
	change := layoutChange{heap: before.HeapBytes != after.HeapBytes}
	change.all = before.Schema != after.Schema || before.Resources != after.Resources ||
		!slices.EqualFunc(before.Tables, after.Tables, sameTable)
	for i := 0; i < len(after.Tables) && !change.all; i++ {
		if table := &after.Tables[i]; table.Len != before.Tables[i].Len {
			change.rows = true
			for word := range table.Mask {
				change.components[word] |= table.Mask[word]
			}
		}
	}
	return change
}

func (c *layoutChange) affects(track tape.Track) bool {
	switch {
	case c.all:
		return true
	case track.IsComponent():
		return c.components.Has(track.ID())
	case track == tape.HeapTrack:
		return c.heap
	}
	return c.rows && (track == tape.EntityTrack || track == tape.PositionTrack)
}

// carryTracks brings the tracks that were rebuilt for the moment before to the world's moment.
func (w *world) carryTracks(from int64, delta *tape.Delta, change *layoutChange) {
	carry := func(number tape.Track) {
		t := &w.tracks[number]
		switch {
		case !t.isDone(from):
		case change.affects(number):
			w.rebuild(t, number)
		default:
			if err := tape.Apply(w.options.Kernels, t.windows, delta.Of(number)); err != nil {
				w.fail(err)
			}
			t.stateSum = w.stateSum
			t.done.Store(w.moment + 1)
		}
	}
	for _, number := range [...]tape.Track{tape.EntityTrack, tape.PositionTrack, tape.HeapTrack, tape.StateTrack} {
		carry(number)
	}
	for id := range w.schema.Components {
		carry(tape.ComponentTrack(ecs.ID(id)))
	}
	for id := range w.schema.Resources {
		carry(tape.ResourceTrack(ecs.ID(id)))
	}
}
