package replay

import (
	"cmp"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/spec"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/parallel"
)

// Position is a moment of a tape, with the labels that a timeline has given it.
type Position struct {
	// Seq is the moment's number on the tape.
	Seq int64
	// Run and Step count from 1. Step is the moment's place within its tick.
	Run  int
	Tick int64
	Step int
	// Within means that more moments of the same tick follow, or may.
	Within bool
	// Previous is the Seq of the last moment of the previous tick, or [tape.NoMoment] if there is none.
	Previous int64
}

// Names chooses what the names in a question mean at a moment.
type Names struct {
	// Schema is the index of the schema to read with. A later one knows the types that the world had yet
	// to register. UID is the index of the guesses whose UID labels the entities. Each may be [Own].
	Schema, UID int
}

// Own stands for the schema or the UID that a moment was recorded with.
const Own = -1

// view selects the schema, the guesses and the UID that a moment is read with, by their indices in the
// definitions.
//
// base is the same as schema, unless that stores one of the moment's types in another way. It is then the moment's own
// schema, and schema supplies only the types that were registered later.
type view struct{ schema, base, guesses, uid int }

// Playhead reads one moment of a player's tape after another, on one goroutine. Between Take and Release, it
// is also the [ecs.Storage] of the world at that moment.
type Playhead struct {
	*world
	Player *Player
	// Position and Names may be changed between passes.
	Position
	Names Names
	// Sparse promises that passes read only a few entities, by handle and on one goroutine. Only the
	// chunks that hold those entities are then rebuilt.
	Sparse bool
	// TicksUpTo returns the last moments of up to count consecutive ticks that end with a moment, the oldest first.
	TicksUpTo func(last int64, count int) []int64

	// header is that of the moment headerSeq. It lets the tracks that are loaded answer after a recorder has
	// forgotten the moment.
	header    tape.Moment
	headerSeq int64
	hasHeader bool
}

// Take returns the moment's snapshot, including its Basics. Call Release afterwards, even if Take fails.
func (t *Playhead) Take() (snapshot.Snapshot, error) {
	if !t.hasHeader || t.headerSeq != t.Seq {
		header, err := t.Player.Tape.Moment(t.Seq)
		if err != nil {
			return snapshot.Snapshot{}, err
		}
		t.header = header
		t.headerSeq = t.Seq
		t.hasHeader = true
	}
	if t.world == nil {
		w, err := t.Player.borrow(t)
		if err != nil {
			return snapshot.Snapshot{}, err
		}
		w.lastHead = t
		t.world = w
	}
	err := t.moveTo(t.Seq, t.header.StateBytes, t.Names)
	t.sparse = t.Sparse
	return t.snapshot, err
}

// Visit interrupts a pass to call read on an earlier moment, under the pass's schema. It does not call
// read if the types have changed in between, other than by additions. It returns a fresh snapshot of the
// pass's own moment, which the pass must use from then on.
func (t *Playhead) Visit(number int64, read func(snapshot.Snapshot) error) (snapshot.Snapshot, error) {
	readErr := t.readEarlier(number, read)
	if err := t.loadState(t.Seq, t.header.StateBytes, false); err != nil {
		t.fail(err)
	}
	listErr := t.listTables(t.Seq)
	return t.snapshot, cmp.Or(listErr, readErr)
}

// readEarlier is the first half of Visit. It does not move the world back.
func (t *Playhead) readEarlier(number int64, read func(snapshot.Snapshot) error) error {
	moment, err := t.Player.Tape.Moment(number)
	if err != nil {
		return err
	}
	if err := t.loadState(number, moment.StateBytes, false); err != nil {
		return err
	}
	if !t.canReadWith(&t.stored) {
		return nil
	}
	if err := t.listTables(number); err != nil {
		return err
	}
	return read(t.snapshot)
}

// Schema is like Take, but returns only the schema.
func (t *Playhead) Schema() (*snapshot.Schema, error) {
	s, err := t.Take()
	return s.Schema, err
}

// Release ends the current pass, if any. It returns the error if the pass failed to read a column.
func (t *Playhead) Release() error {
	w := t.world
	if w == nil {
		return nil
	}
	fault := w.fault.Swap(nil)
	t.world = nil
	t.Player.giveBack(w)
	if fault != nil {
		return *fault
	}
	return nil
}

// Pool returns the workers for the current pass.
func (t *Playhead) Pool() *parallel.Pool { return t.pool }

// Reasons returns the reasons for the moment's guesses.
func (t *Playhead) Reasons() spec.Reasons { return t.guesses.Reasons }

// Times returns how long each system ran in the last tick that was complete at this moment.
func (t *Playhead) Times() []tape.SystemTime { return t.state.Times }

// Churn returns what the pool source reported for a row at this moment.
func (t *Playhead) Churn(key string) tape.PoolChurn {
	if i := slices.Index(t.defined.Schemas[t.state.Schema].Pools, key); i >= 0 {
		return t.state.Pools[i]
	}
	return tape.PoolChurn{}
}
