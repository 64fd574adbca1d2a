package replay

import (
	"cmp"
	"errors"
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// A Pair holds a recorded world twice: as it was before a moment, and at it. It is for a pass that goes through all
// moments and reads all that changed. It reads each delta once, and applies it to one world after the other, so a
// step costs only as much as its changes.
//
// A Pair is for one goroutine. Reading a snapshot may panic if the recording is damaged; Close then returns why.
type Pair struct {
	Before, After Side
	// Delta leads from Before to After.
	Delta *tape.Delta

	earlier *tape.Delta
}

// Side is one world of a [Pair].
type Side struct {
	head   *Playhead
	tables []tape.Table // scratch: those of the moment before
}

// NewPair returns a pair that reads with two playheads. Call Jump first, and Close in the end.
func NewPair(before, after *Playhead) *Pair {
	return &Pair{Before: Side{head: before}, After: Side{head: after}, Delta: new(tape.Delta), earlier: new(tape.Delta)}
}

// Snapshot returns the world. The pointer stays the same as the pair moves.
func (s *Side) Snapshot() *snapshot.Snapshot { return &s.head.snapshot }

// State lists the world's tables with their slots.
func (s *Side) State() *tape.State { return &s.head.state }

// Heap returns the bytes that the world's references point into.
func (s *Side) Heap() []byte { return s.head.heap() }

// Close gives the worlds back. It returns the first failure to read a column.
func (p *Pair) Close() error { return cmp.Or(p.Before.head.Release(), p.After.head.Release()) }

// Jump moves both worlds to a moment.
func (p *Pair) Jump(moment int64) error {
	p.Delta.Tracks = nil
	return cmp.Or(p.Before.jump(moment), p.After.jump(moment))
}

func (s *Side) jump(moment int64) error {
	s.head.Seq = moment
	_, err := s.head.Take()
	return err
}

// Step moves Before to the moment of After, and After to the next. If no delta leads there, it jumps, and
// reports false.
func (p *Pair) Step() (bool, error) {
	moment := p.After.head.Seq
	p.Delta, p.earlier = p.earlier, p.Delta
	err := p.Delta.Read(p.After.head.Player.Tape, moment+1)
	if errors.Is(err, tape.ErrNoDelta) {
		return false, p.Jump(moment + 1)
	}
	if err == nil && p.Before.head.Seq != moment {
		err = p.Before.step(p.earlier)
	}
	if err != nil {
		return false, err
	}
	return true, p.After.step(p.Delta)
}

// step moves the world to its next moment.
func (s *Side) step(delta *tape.Delta) error {
	t := s.head
	w := t.world
	from := t.Seq
	t.Seq++
	if delta.Of(tape.StateTrack) == nil {
		w.moment = t.Seq
		w.carryTracks(from, delta, &layoutChange{})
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
	w.carryTracks(from, delta, changeBetween(&before, &w.state))
	return nil
}

// layoutChange says which tracks have other streams than at the moment before.
type layoutChange struct {
	all, rows, heap bool
	components      ecs.Mask
}

func changeBetween(before, after *tape.State) *layoutChange {
	sameTable := func(a, b tape.Table) bool { return a.Slot == b.Slot && a.Mask == b.Mask }
	change := &layoutChange{heap: before.HeapBytes != after.HeapBytes}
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
	if w.locator.isDone(from) && !change.affects(tape.EntityTrack) && delta.Of(tape.EntityTrack) == nil {
		w.locator.done.Store(w.moment + 1)
	}
}
