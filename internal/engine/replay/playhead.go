package replay

import (
	"cmp"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/spec"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/parallel"
)

// Playhead is one moment of a player's tape, for use by one goroutine. Between Take and Release, it is also
// the [ecs.Storage] of the world at that moment.
type Playhead struct {
	*world
	tape.Moment
	// World is the World of the tape's definitions.
	World *tape.World

	// Sparse promises that passes read only a few entities, by handle and on one goroutine. Only the
	// chunks that hold those entities are then rebuilt.
	Sparse bool

	player  *Player
	number  int64
	asStart bool
	view    *view // set by the first Take, and kept until Reopen
}

// view selects the schema and the guesses that a moment is read with, by their indices in the definitions.
type view struct{ schema, guesses int }

// Tick returns the moment with the given number.
func (p *Player) Tick(number int64) (*Playhead, error) {
	moment, err := p.Tape.Moment(number)
	return &Playhead{Moment: moment, World: p.Tape.Definitions().World, player: p, number: number}, err
}

// Declare sets the player's options, and must be called before the first Take. All ticks of a player
// must be given the same options.
func (t *Playhead) Declare(options Options) {
	t.player.mu.Lock()
	defer t.player.mu.Unlock()
	if t.player.options == nil {
		t.player.options = &options
	}
}

// Take returns the moment's snapshot, including its Basics. Call Release afterwards, even if Take fails.
func (t *Playhead) Take() (snapshot.Snapshot, error) {
	if t.world == nil {
		w, err := t.player.borrow(t.number)
		if err != nil {
			return snapshot.Snapshot{}, err
		}
		t.world = w
	}
	err := t.moveTo(t.number, t.StateBytes, t.view)
	t.sparse = t.Sparse
	if err == nil && t.view == nil {
		t.view = new(t.resolvedView)
	}
	return t.snapshot, err
}

// Number returns the moment's number.
func (t *Playhead) Number() int64 { return t.number }

// GoTo makes later passes read another moment, which must not be after the moment that the tick was made
// for. The passes keep the types and guesses of that original moment. So a UID means the same at every
// moment, and so does a name, even before its type was registered.
func (t *Playhead) GoTo(number int64) error {
	moment, err := t.player.Tape.Moment(number)
	if err != nil {
		return err
	}
	t.Moment = moment
	t.number = number
	t.asStart = false
	return nil
}

// Reopen is like GoTo, but accepts any moment, and reads it with that moment's own types and guesses.
func (t *Playhead) Reopen(number int64) error {
	t.view = nil
	return t.GoTo(number)
}

// AsStart treats the moment, which is the end of a tick, as the start of the next tick. The moment is
// then its own previous tick. This lasts until the next GoTo.
func (t *Playhead) AsStart() {
	t.Partial = true
	t.asStart = true
}

// Previous returns the number of the moment that ended the previous tick. It reports false if that tick
// was not recorded, or if a gap or the start of a run lies in between.
func (t *Playhead) Previous() (int64, bool) {
	if t.asStart {
		return t.number, true
	}
	number, before, ok := tape.TickBefore(t.player.Tape, t.number)
	if !ok {
		return number, false
	}
	for n := number + 1; n <= t.number; n++ {
		m, err := t.player.Tape.Moment(n)
		if err != nil || m.AfterGap || m.Run != before.Run {
			return number, false
		}
	}
	return number, true
}

// Visit interrupts a pass to call read on an earlier moment, under the pass's schema. It does not call
// read if the types have changed in between, other than by additions. It returns a fresh snapshot of the
// pass's own moment, which the pass must use from then on.
func (t *Playhead) Visit(number int64, read func(snapshot.Snapshot) error) (snapshot.Snapshot, error) {
	readErr := t.readEarlier(number, read)
	if err := t.loadState(t.number, t.StateBytes, false); err != nil {
		t.fail(err)
	}
	listErr := t.listTables(t.number)
	return t.snapshot, cmp.Or(listErr, readErr)
}

// readEarlier is the first half of Visit. It does not move the world back.
func (t *Playhead) readEarlier(number int64, read func(snapshot.Snapshot) error) error {
	moment, err := t.player.Tape.Moment(number)
	if err != nil {
		return err
	}
	if err := t.loadState(number, moment.StateBytes, false); err != nil {
		return err
	}
	if !t.canReadWith(t.resolvedView.schema) {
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
	t.player.giveBack(w)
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
