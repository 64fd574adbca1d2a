// Package replay makes snapshots of a recording's moments, so that the same passes can run on them as
// on a live world.
//
// A [Playhead] is little more than a moment's number. For each pass it borrows one of the [Player]'s few
// worlds, and moves that world to its moment. A world rebuilds a track only when a pass asks for one of
// the track's columns, starting from the moment that the track was last rebuilt for. So a step costs
// only the deltas of the columns that are read, and any number of ticks cost the memory of one or two
// worlds.
package replay

import (
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/spec"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/internal/engine/types"
	"github.com/massdebug/massdebug/parallel"
)

const (
	// maxIdle is the number of unused worlds that a player keeps. It is enough for a diff of two ticks.
	maxIdle = 2
	// idleLife is the longest that unused worlds keep their memory.
	idleLife = 30 * time.Second
)

// Player replays a tape. Any goroutine may use it.
type Player struct {
	Tape tape.Tape
	// Limit is the most bytes that one world may take.
	Limit int64
	// GoTypes returns additional Go types that typed layers may find in interfaces. It may be nil.
	GoTypes func() []reflect.Type
	// Constants names the values of types that had no String method. It may be nil.
	Constants types.ConstantsFunc

	mu      sync.Mutex
	options *Options
	idle    []*world
	expiry  *time.Timer
	used    bool // a world has been given back since expiry last fired
	closed  bool
}

// Options holds the declarations that are given when a recording is opened.
type Options struct {
	Spec    spec.Spec
	Code    snapshot.Code
	Workers int
	Kernels kernel.Set
}

// Declare sets the player's options, unless it has some. It must be called before the first pass.
func (p *Player) Declare(options Options) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.options == nil {
		p.options = &options
	}
}

// Options returns what was declared, or nil. The caller must not change it.
func (p *Player) Options() *Options {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.options
}

// Close frees the worlds. A pass in progress finishes normally, and its world is freed afterwards.
func (p *Player) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	if p.expiry != nil {
		p.expiry.Stop()
	}
	p.dropIdle()
}

// expire frees the idle worlds, unless one has been used since the last call.
func (p *Player) expire() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.used && !p.closed {
		p.used = false
		p.expiry.Reset(idleLife / 2)
		return
	}
	p.expiry = nil
	p.dropIdle()
}

// dropIdle needs the lock.
func (p *Player) dropIdle() {
	for _, w := range p.idle {
		w.pool.Close()
	}
	p.idle = nil
}

// borrow returns the idle world that is nearest to a playhead's moment, or a new world if none is idle.
//
// The world that the playhead had last counts as a little nearer. Each world has its own schema, so two playheads that
// traded worlds at each step would compile everything again each time.
func (p *Player) borrow(head *Playhead) (*world, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, tape.ErrClosed
	}
	if len(p.idle) == 0 {
		pool, err := parallel.New(p.options.Workers)
		return &world{player: p, options: p.options, pool: pool, moment: tape.NoMoment}, err
	}
	nearest := 0
	distance := func(i int) int64 {
		const headStart = 2
		w := p.idle[i]
		steps := max(w.moment-head.Seq, head.Seq-w.moment)
		if w.lastHead == head {
			return steps - headStart
		}
		return steps
	}
	for i := range p.idle {
		if distance(i) < distance(nearest) {
			nearest = i
		}
	}
	w := p.idle[nearest]
	p.idle = slices.Delete(p.idle, nearest, nearest+1)
	return w, nil
}

// giveBack keeps a borrowed world for reuse, or frees it if the player is closed or has enough.
func (p *Player) giveBack(w *world) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed || len(p.idle) == maxIdle {
		w.pool.Close()
		return
	}
	p.used = true
	if p.expiry == nil {
		p.expiry = time.AfterFunc(idleLife/2, p.expire)
	}
	p.idle = append(p.idle, w)
}
