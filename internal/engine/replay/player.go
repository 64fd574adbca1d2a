// Package replay makes snapshots of a recording's moments, for the same passes as a live world.
//
// A [Tick] is only a moment's number. For each pass it borrows one of the [Player]'s few worlds, and
// moves that to its moment. A world rebuilds a track only when a pass asks for one of its columns,
// and from whatever moment it last had it at. So a step costs the deltas of the columns that are
// read, and any number of ticks cost the memory of one or two worlds.
package replay

import (
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/spec"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/parallel"
)

const (
	// maxIdle is enough for a diff of two ticks.
	maxIdle = 2
	// idleLife is how long unused worlds keep their memory.
	idleLife = 30 * time.Second
)

// Player replays a tape. Any goroutine may use it.
type Player struct {
	Tape tape.Tape
	// Limit is the most bytes that one world may take.
	Limit int64
	// GoTypes, unless it is nil, returns more types that typed layers may find in interfaces.
	GoTypes func() []reflect.Type

	mu      sync.Mutex
	options *Options
	idle    []*world
	expiry  *time.Timer
	closed  bool
}

// Options is what is declared where a recording is opened.
type Options struct {
	Spec    spec.Spec
	Code    snapshot.Code
	Workers int
}

// Close frees the worlds. A pass in progress finishes by itself.
func (p *Player) Close() {
	p.mu.Lock()
	p.closed = true
	if p.expiry != nil {
		p.expiry.Stop()
	}
	p.mu.Unlock()
	p.dropIdle()
}

func (p *Player) dropIdle() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, w := range p.idle {
		w.pool.Close()
	}
	p.idle = nil
}

// borrow returns the idle world that is nearest to a moment, or a new one.
func (p *Player) borrow(moment int64) (*world, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, tape.ErrClosed
	}
	if len(p.idle) == 0 {
		pool, err := parallel.New(p.options.Workers)
		return &world{player: p, options: p.options, pool: pool, moment: tape.Nowhen}, err
	}
	nearest := 0
	distance := func(i int) int64 { return max(p.idle[i].moment-moment, moment-p.idle[i].moment) }
	for i := range p.idle {
		if distance(i) < distance(nearest) {
			nearest = i
		}
	}
	w := p.idle[nearest]
	p.idle = slices.Delete(p.idle, nearest, nearest+1)
	return w, nil
}

func (p *Player) giveBack(w *world) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.closed || len(p.idle) == maxIdle:
		w.pool.Close()
		return
	case p.expiry == nil:
		p.expiry = time.AfterFunc(idleLife, p.dropIdle)
	default:
		p.expiry.Reset(idleLife)
	}
	p.idle = append(p.idle, w)
}

// Tick is one moment of a player. It is for one goroutine, and between Take and Release it is the
// world's [ecs.Storage].
type Tick struct {
	*world
	tape.Moment
	// World is that of the definitions.
	World *tape.World

	player *Player
	number int64
}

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
	err := t.moveTo(t.number, t.StateBytes)
	return t.snapshot, err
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

// Churn returns what the pool source said of a row at the moment.
func (t *Tick) Churn(key string) tape.Pool {
	if i := slices.Index(t.defined.Schemas[t.state.Schema].Pools, key); i >= 0 {
		return t.state.Pools[i]
	}
	return tape.Pool{}
}
