package record

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/sysmem"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/mdrec"
	"github.com/massdebug/massdebug/internal/engine/replay"
)

// ErrNoTick is the cause of an error about a tick or a run that a recording does not have.
var ErrNoTick = errors.New("not in the recording")

// Recording is the ticks of a file, or of a [Recorder]'s memory. Any goroutine may call its methods.
//
// Where the tick numbers start again, as after a reset, a new run begins. Ticks and At refer to the
// latest run, and [Recording.Run] gives the others.
type Recording struct {
	player  *replay.Player // nil if there is no world
	options []debugcore.Option
	run     int64 // from 0, or latestRun
	scope

	file   *os.File // nil for memory
	damage error
}

const latestRun = -1

// Open opens a file that a recorder has written, in any process and on any architecture. It reads
// only the index, and a tick's columns when they are needed. A file that is cut short or damaged
// opens with the whole ticks before that; see [Info.Damage].
//
// The file has its declarations, so it needs no options. They can give it the typed layers, which
// are Go code, and can add to the declarations or replace those of the same name.
func Open(path string, options ...debugcore.Option) (*Recording, error) {
	r, err := open(path, options)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open %q: %w", path, err)
	}
	return r, nil
}

func open(path string, options []debugcore.Option) (*Recording, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	reader, err := mdrec.NewReader(file, info.Size(), kernel.Best())
	if err = errors.Join(err, checkByteOrder()); err != nil {
		file.Close()
		return nil, err
	}
	// Two ticks may be in use at once, and a pass takes memory of its own.
	player := &replay.Player{Tape: reader, Limit: sysmem.Available().Bytes / 2}
	return &Recording{player: player, options: options, run: latestRun, file: file, damage: reader.Damage}, nil
}

func checkByteOrder() error {
	if binary.NativeEndian.Uint16([]byte{1, 0}) != 1 {
		return errors.New("recordings need a little-endian CPU")
	}
	return nil
}

// Close closes the file, after which its ticks can no longer be read. The results of Run, Between and
// WithProgress share the file, so closing any one closes all. It may be called again.
//
// On the Recording of a recorder it does nothing: only [Recorder.Close] stops that.
func (r *Recording) Close() error {
	if r == nil || r.file == nil {
		return nil
	}
	r.player.Close()
	if err := r.file.Close(); !errors.Is(err, os.ErrClosed) {
		return err
	}
	return nil
}

// Run returns the same recording, with Ticks and At referring to one run. The first is 1.
func (r *Recording) Run(run int) (*Recording, error) {
	other := *r
	if other.run = int64(run) - 1; run >= 1 {
		if _, _, ok := other.ends(); ok {
			return &other, nil
		}
	}
	runs := r.Info().Runs
	if len(runs) == 0 {
		return nil, r.empty()
	}
	return nil, fmt.Errorf("run %d is %w, which has runs %d to %d", run, ErrNoTick, runs[0].Run, runs[len(runs)-1].Run)
}

// Ticks returns the first and the last tick. For a recorder they say how far back its memory
// reaches, and move as it records. Without any tick, last is less than first.
func (r *Recording) Ticks() (first, last int64) {
	oldest, newest, ok := r.ends()
	if !ok {
		return 0, -1
	}
	return oldest.Tick, newest.Tick
}

// At returns a debugger on the end of a tick. It answers as the live one did, for any one goroutine
// at a time. It is cheap to make, and need not be closed.
//
// All ticks of a recording share the memory of a world or two, which is filled only with the
// columns that are read. So it is quickest to go from one tick to a near one. Once a recorder has
// forgotten the tick, calls that need more of it return an error.
func (r *Recording) At(tick int64) (*debugcore.Debugger, error) {
	found, err := r.find(tick)
	if err != nil {
		return nil, err
	}
	d, err := r.atMoment(found.number)
	if err != nil {
		return nil, fmt.Errorf("tick %d: %w", tick, err)
	}
	return d, nil
}

// TickAtOrBefore returns the last recorded tick that is not after a tick, or false if there is none.
// A recording may lack some ticks: it may keep every nth, have gaps, or come from a clock that jumps.
func (r *Recording) TickAtOrBefore(tick int64) (int64, bool) {
	oldest, newest, ok := r.ends()
	switch {
	case !ok || tick < oldest.Tick:
		return 0, false
	case tick >= newest.Tick:
		return newest.Tick, true
	}
	next, _ := r.firstFrom(int64(newest.Run), tick+1)
	found, ok := r.lastBefore(next.number)
	return found.Tick, ok
}

// TickAtOrAfter returns the first recorded tick that is not before a tick, or false if there is none.
func (r *Recording) TickAtOrAfter(tick int64) (int64, bool) {
	_, newest, ok := r.ends()
	if !ok || tick > newest.Tick {
		return 0, false
	}
	found, ok := r.firstFrom(int64(newest.Run), tick)
	return found.Tick, ok
}

// SystemsIn names the systems of a tick after which the world was recorded, in order; see
// [Options.EachSystem]. A name is empty if it is not known. After a panic, the tick after the last has
// those that finished.
func (r *Recording) SystemsIn(tick int64) (systems []string) {
	for m := range r.moments(tick, tick) {
		systems = append(systems, m.system)
	}
	return systems
}

// AfterSystem is [Recording.At] for the world after one system of a tick. The index is into
// [Recording.SystemsIn], since a system may run more than once.
func (r *Recording) AfterSystem(tick int64, index int) (*debugcore.Debugger, error) {
	moments := slices.Collect(r.moments(tick, tick))
	if len(moments) == 0 {
		return r.At(tick) // for its error
	}
	if index < 0 || index >= len(moments) {
		return nil, fmt.Errorf("that system of tick %d is %w, which has %s there", tick, ErrNoTick, counted(len(moments), "system", "systems"))
	}
	d, err := r.atMoment(moments[index].number)
	if err != nil {
		return nil, fmt.Errorf("tick %d: %w", tick, err)
	}
	loop.Of(d).Replay().Tick = tick // a moment within a tick has the number of the one before
	return d, nil
}

// atMoment is At for any moment, even one between two systems.
func (r *Recording) atMoment(number int64) (*debugcore.Debugger, error) {
	past, err := r.player.Tick(number)
	if err != nil {
		return nil, err
	}
	d, err := debugcore.AttachStorage(past, r.options...)
	if err != nil {
		return nil, err
	}
	loop.Of(d).SetHistory(r)
	return d, nil
}
