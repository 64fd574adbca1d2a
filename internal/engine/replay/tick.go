package replay

import (
	"cmp"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/spec"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/parallel"
)

// Tick is one moment of a player. It is for one goroutine, and between Take and Release it is the
// world's [ecs.Storage].
type Tick struct {
	*world
	tape.Moment
	// World is that of the definitions.
	World *tape.World

	// Sparse says that passes read few entities, by their handles and on one goroutine. Only the
	// chunks that hold those are then rebuilt.
	Sparse bool

	player  *Player
	number  int64
	asStart bool
	view    *view // of the moment that it was made for, once that has been taken
}

// view is the numbers of a schema and of some guesses.
type view struct{ schema, guesses int }

// Tick returns the moment with a number.
func (p *Player) Tick(number int64) (*Tick, error) {
	moment, err := p.Tape.Moment(number)
	return &Tick{Moment: moment, World: p.Tape.Definitions().World, player: p, number: number}, err
}

// Declare comes before the first Take. All ticks of a player must be given the same options.
func (t *Tick) Declare(options Options) {
	t.player.mu.Lock()
	defer t.player.mu.Unlock()
	if t.player.options == nil {
		t.player.options = &options
	}
}

// Take returns the moment's snapshot, with its Basics. Call Release afterwards, even if it fails.
func (t *Tick) Take() (snapshot.Snapshot, error) {
	if t.world == nil {
		w, err := t.player.borrow(t.number)
		if err != nil {
			return snapshot.Snapshot{}, err
		}
		t.world = w
	}
	err := t.moveTo(t.number, t.StateBytes, t.view)
	if t.sparse = t.Sparse; err == nil && t.view == nil {
		t.view = &view{t.schemaNumber, t.guessNumber}
	}
	return t.snapshot, err
}

// Number returns that of the moment.
func (t *Tick) Number() int64 { return t.number }

// GoTo has later passes read another moment, which is not after the one that the tick was made for.
// They keep that one's types and guesses: so a name means the same throughout, even before its type
// was registered, and so does a UID.
func (t *Tick) GoTo(number int64) error {
	moment, err := t.player.Tape.Moment(number)
	if err == nil {
		t.Moment, t.number, t.asStart = moment, number, false
	}
	return err
}

// Reopen is GoTo for any moment, which is then read with its own types and guesses.
func (t *Tick) Reopen(number int64) error {
	t.view = nil
	return t.GoTo(number)
}

// AsStart has the end of a tick stand for the start of the next, until the next GoTo. It is then its
// own previous tick.
func (t *Tick) AsStart() { t.Partial, t.asStart = true, true }

// Previous returns the end of the tick before the moment, unless that is not recorded.
func (t *Tick) Previous() (number int64, ok bool) {
	if t.asStart {
		return t.number, true
	}
	number, before, ok := tape.TickBefore(t.player.Tape, t.number)
	for n := number + 1; ok && n <= t.number; n++ {
		m, err := t.player.Tape.Moment(n)
		ok = err == nil && !m.AfterGap && m.Run == before.Run
	}
	return number, ok
}

// Visit interrupts a pass to read an earlier moment under the same schema, and returns the pass's own
// snapshot anew. It does not call read if the types have changed in between.
func (t *Tick) Visit(number int64, read func(snapshot.Snapshot) error) (snapshot.Snapshot, error) {
	moment, err := t.player.Tape.Moment(number)
	if err == nil {
		err = t.loadState(number, moment.StateBytes, false)
	}
	if err == nil && t.extends(t.schemaNumber) {
		if err = t.listTables(number); err == nil {
			err = read(t.snapshot)
		}
	}
	if back := t.loadState(t.number, t.StateBytes, false); back != nil {
		t.fail(back)
	}
	return t.snapshot, cmp.Or(t.listTables(t.number), err)
}

// Schema is Take for the schema alone.
func (t *Tick) Schema() (*snapshot.Schema, error) {
	s, err := t.Take()
	return s.Schema, err
}

// Release ends a pass, if there is one, and returns why a column could not be read in it.
func (t *Tick) Release() error {
	w := t.world
	if w == nil {
		return nil
	}
	fault := w.fault.Swap(nil)
	t.world = nil
	if t.player.giveBack(w); fault != nil {
		return *fault
	}
	return nil
}

// Pool returns the workers for the pass.
func (t *Tick) Pool() *parallel.Pool { return t.pool }

// Reasons says why the guesses of the moment were made.
func (t *Tick) Reasons() spec.Reasons { return t.guesses.Reasons }

// Times returns those of the systems, in the last tick that had ended at the moment.
func (t *Tick) Times() []tape.SystemTime { return t.state.Times }

// Churn returns what the pool source said of a row at the moment.
func (t *Tick) Churn(key string) tape.Pool {
	if i := slices.Index(t.defined.Schemas[t.state.Schema].Pools, key); i >= 0 {
		return t.state.Pools[i]
	}
	return tape.Pool{}
}
