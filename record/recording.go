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

// ErrNoTick is wrapped by the error for a tick or a run that a recording does not have.
var ErrNoTick = errors.New("not in the recording")

// Recording gives access to recorded ticks, in a file or in a [Recorder]'s memory. Any goroutine may
// call its methods.
//
// A new run begins wherever the tick numbers start again, for example after a reset. Ticks and At refer
// to the latest run. Use [Recording.Run] for the others.
type Recording struct {
	player  *replay.Player // nil if there is no world
	options []debugcore.Option
	run     int64 // counting from 0, or latestRun
	scope

	file   *os.File // nil for a recorder's memory
	damage error
}

const latestRun = -1

// Open opens a file that a recorder has written, in any process and on any architecture. It reads only
// the index, and reads a tick's columns later, when they are needed. If the file is truncated or damaged,
// the recording has the complete ticks before the damage; see [Info.Damage].
//
// The file stores the debugger's declarations, so no options are needed. Options can supply the typed
// layers, which are Go code and cannot be stored. They can also add declarations, or replace stored
// declarations of the same name.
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
	err = errors.Join(err, checkByteOrder())
	if err != nil {
		file.Close()
		return nil, err
	}
	// One world may use half of the available memory: two ticks may be in use at once, and a pass needs
	// memory of its own.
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
// WithProgress share the file, so closing any of them closes them all. Close may be called again.
//
// On a recorder's Recording it does nothing. Use [Recorder.Close] to stop a recorder.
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

// Run returns a view of the recording in which Ticks and At refer to the given run. Runs count from 1.
func (r *Recording) Run(run int) (*Recording, error) {
	other := *r
	other.run = int64(run) - 1
	if run >= 1 {
		if _, _, ok := other.tickRange(); ok {
			return &other, nil
		}
	}
	runs := r.Info().Runs
	if len(runs) == 0 {
		return nil, r.emptyError()
	}
	return nil, fmt.Errorf("run %d is %w, which has runs %d to %d",
		run, ErrNoTick, runs[0].Run, runs[len(runs)-1].Run)
}

// Ticks returns the first and the last tick. For a recorder these are the ticks that are in memory, so
// they advance as it records. If there are no ticks, last is less than first.
func (r *Recording) Ticks() (first, last int64) {
	oldest, newest, ok := r.tickRange()
	if !ok {
		return 0, -1
	}
	return oldest.Tick, newest.Tick
}

// At returns a debugger on the world at the end of a tick, which gives the same answers as the live
// debugger did. Any goroutine may use it, but only one at a time. It is cheap to make, and need not be
// closed.
//
// All ticks of a recording share the memory for one or two worlds, into which columns are rebuilt as
// they are read. Moving to a nearby tick is therefore faster than moving to a distant one. Once a
// recorder has forgotten the tick, calls that need more of its data return an error.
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

// TickAtOrBefore returns the last recorded tick that is not after the given tick, or false if there is
// none. A recording can lack ticks because it keeps only every nth, has gaps, or comes from a clock that
// jumps.
func (r *Recording) TickAtOrBefore(tick int64) (int64, bool) {
	oldest, newest, ok := r.tickRange()
	switch {
	case !ok || tick < oldest.Tick:
		return 0, false
	case tick >= newest.Tick:
		return newest.Tick, true
	}
	next, _ := r.firstTickFrom(int64(newest.Run), tick+1)
	found, ok := r.lastTickBefore(next.number)
	return found.Tick, ok
}

// TickAtOrAfter returns the first recorded tick that is not before the given tick, or false if there is
// none.
func (r *Recording) TickAtOrAfter(tick int64) (int64, bool) {
	_, newest, ok := r.tickRange()
	if !ok || tick > newest.Tick {
		return 0, false
	}
	found, ok := r.firstTickFrom(int64(newest.Run), tick)
	return found.Tick, ok
}

// SystemsIn lists, in order, the systems of a tick after which the world was recorded; see
// [Options.EachSystem]. A name is empty if it is not known. If the recording ends in a panic, pass the
// tick after the last to get the systems that finished before the panic.
func (r *Recording) SystemsIn(tick int64) (systems []string) {
	for m := range r.moments(tick, tick) {
		systems = append(systems, m.system)
	}
	return systems
}

// AfterSystem is like [Recording.At], for the world after one system of a tick. The system is given by
// its index in [Recording.SystemsIn], and not by name, because a system may run more than once.
func (r *Recording) AfterSystem(tick int64, index int) (*debugcore.Debugger, error) {
	moments := slices.Collect(r.moments(tick, tick))
	if len(moments) == 0 {
		return r.At(tick) // At explains why the tick is missing
	}
	if index < 0 || index >= len(moments) {
		return nil, fmt.Errorf("that system of tick %d is %w, which has %s there",
			tick, ErrNoTick, plural(len(moments), "system", "systems"))
	}
	d, err := r.atMoment(moments[index].number)
	if err != nil {
		return nil, fmt.Errorf("tick %d: %w", tick, err)
	}
	// On the tape, a moment within a tick carries the number of the previous tick.
	loop.Of(d).Replay().Tick = tick
	return d, nil
}

// atMoment is like At, for any moment on the tape, including those between two systems.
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
