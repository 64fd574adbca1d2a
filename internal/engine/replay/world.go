package replay

import (
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/parallel"
)

// world is a recorded world at one moment, with as many of its tracks as have been asked for.
type world struct {
	player  *Player
	options *Options
	pool    *parallel.Pool
	resolved

	moment   int64
	state    tape.State
	snapshot snapshot.Snapshot
	// firstTarget has, for each table, where its targets start among the state's.
	firstTarget []int32

	tracks  [tape.Tracks]track
	locator locator
	sparse  bool // as in the Tick
	peeker  peeker
	bytes   atomic.Int64
	fault   atomic.Pointer[error]
}

// once is a job that is done for each moment, by the first worker to need it.
type once struct {
	mu   sync.Mutex
	done atomic.Int64 // the moment that it was last done for, plus 1
}

func (o *once) isDone(moment int64) bool { return o.done.Load() == moment+1 }

// do gives the job the moment that it was last done for. If the job panics, that is Nowhen.
func (o *once) do(moment int64, job func(last int64)) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.isDone(moment) {
		job(o.done.Swap(0) - 1)
		o.done.Store(moment + 1)
	}
}

type track struct {
	once
	windows, spare []tape.Window
	byTable        []unsafe.Pointer
}

// fail ends the pass, which has no way to be told of an error. A layer's panic would be taken for
// the layer's, so Release has the last word.
func (w *world) fail(err error) {
	w.fault.CompareAndSwap(nil, &err)
	panic(err)
}

// moveTo reads a moment through a view, if there is one that suits it, or else through its own.
func (w *world) moveTo(moment int64, stateBytes uint32, through *view) error {
	moved := moment != w.moment
	if moved {
		if err := w.loadState(moment, stateBytes, true); err != nil {
			return err
		}
	}
	if through != nil && (through.schema >= len(w.defined.Schemas) || through.guesses >= len(w.defined.Guesses)) {
		if err := w.loadTypes(); err != nil {
			return err
		}
	}
	if through == nil || !w.extends(through.schema) {
		through = &view{w.state.Schema, w.state.Guesses}
	}
	if err := w.resolve(*through); err != nil || moved {
		if w.moment = tape.NoMoment; err != nil {
			return err
		}
		return w.listTables(moment)
	}
	w.snapshot.Schema, w.snapshot.Basics = w.schema, w.basics
	return nil
}

// loadState leaves the world at no moment, until listTables.
func (w *world) loadState(moment int64, stateBytes uint32, withTypes bool) error {
	w.moment = tape.NoMoment
	w.converter.Reset()
	state := &w.tracks[tape.StateTrack]
	state.do(moment, func(last int64) {
		w.restore(state, slices.Values([]tape.Stream{{Start: tape.StartOf(tape.StateTrack, 0), Bytes: max(int64(stateBytes), 1)}}), last, moment)
	})
	if withTypes {
		if err := w.loadTypes(); err != nil {
			return err
		}
	}
	return w.state.Decode(state.windows[0].Data[:stateBytes], &w.defined)
}

// extends reports whether a schema can stand for the state's own.
func (w *world) extends(schema int) bool {
	return schema == w.state.Schema || w.defined.Schemas[schema].Extends(&w.defined.Schemas[w.state.Schema])
}

func (w *world) listTables(moment int64) error {
	s, relations := &w.snapshot, &w.defined.Schemas[w.state.Schema].Relations
	s.Tables, w.firstTarget = s.Tables[:0], append(w.firstTarget[:0], 0)
	for i := range w.state.Tables {
		table := &w.state.Tables[i].Table
		s.Tables, w.firstTarget = append(s.Tables, *table), append(w.firstTarget, w.firstTarget[i]+int32(tape.Common(&table.Mask, relations)))
	}
	s.Schema, s.Basics, s.Storage = w.schema, w.basics, w
	s.FindRuns()
	// Passes take memory for each entity, even where they read no column.
	if need := int64(s.Entities) * tape.EntityBytes; need > w.player.Limit {
		return w.tooLarge(need)
	}
	w.moment = moment
	return nil
}

func (w *world) tooLarge(need int64) error {
	return fmt.Errorf("the tick needs at least %s of memory, and there are %s", human.Bytes(need), human.Bytes(w.player.Limit))
}

// track returns one as of the world's moment.
func (w *world) track(number tape.Track) *track {
	t := &w.tracks[number]
	if !t.isDone(w.moment) {
		w.load(t, number)
	}
	return t
}

func (w *world) load(t *track, number tape.Track) {
	t.do(w.moment, func(last int64) {
		streams := w.state.Streams(number, &w.defined)
		w.restore(t, streams, last, w.moment)
		t.byTable = slices.Grow(t.byTable[:0], len(w.state.Tables)+1)[:len(w.state.Tables)+1]
		for i := range t.byTable {
			t.byTable[i] = unsafe.Pointer(&w.moment) // for a type without bytes
		}
		i := 0
		for stream := range streams {
			t.byTable[stream.Table] = kernel.ColumnOf(t.windows[i].Data).Base
			i++
		}
	})
}

// restore gives a track the streams that it has at one moment, and their bytes.
func (w *world) restore(t *track, streams func(func(tape.Stream) bool), from, to int64) {
	var total, held int64
	for stream := range streams {
		total += min(stream.Bytes, math.MaxInt64>>26) + kernel.GroupBytes
	}
	for _, window := range t.windows {
		held += int64(len(window.Data)) + kernel.GroupBytes
	}
	if need := w.bytes.Load() - held + total; need > min(w.player.Limit, math.MaxInt/2) {
		w.fail(w.tooLarge(need))
	}

	old := t.windows
	t.windows, t.spare, total = t.spare[:0], old, 0
	for stream := range streams {
		for len(old) > 0 && old[0].Start < stream.Start {
			old = old[1:]
		}
		var data []byte
		if len(old) > 0 && old[0].Start == stream.Start {
			data = old[0].Data
		}
		data = resize(data, tape.Padded(int(stream.Bytes)))
		t.windows, total = append(t.windows, tape.Window{Start: stream.Start, Data: data}), total+int64(len(data))+kernel.GroupBytes
	}
	clear(t.spare)
	w.bytes.Add(total - held)
	if err := w.restoreInParts(t.windows, int(total), from, to); err != nil {
		w.fail(err)
	}
}

// resize adds zeros, as a stream is zero past its end. There is always room after the last byte, so
// that the end of a column is no pointer into other memory.
func resize(data []byte, size int) []byte {
	if size >= cap(data) || size < cap(data)/4 {
		return append(make([]byte, 0, size+size/16+1), data[:min(len(data), size)]...)[:size]
	}
	if size > len(data) {
		clear(data[len(data):size])
	}
	return data[:size]
}

// restoreInParts has goroutines of its own, since the pool is in the middle of a pass.
func (w *world) restoreInParts(windows []tape.Window, bytes int, from, to int64) error {
	const leastPart = 16 * tape.ChunkBytes
	if len(windows) == 0 {
		return nil
	}
	part := max(bytes/w.pool.Workers()/tape.ChunkBytes*tape.ChunkBytes+2*tape.ChunkBytes, leastPart)
	if part >= bytes {
		return w.player.Tape.Restore(windows, from, to)
	}
	var running sync.WaitGroup
	var failure atomic.Pointer[error]
	for batch := range tape.Batches(windows, part) {
		batch = slices.Clone(batch)
		running.Go(func() {
			if err := w.player.Tape.Restore(batch, from, to); err != nil {
				failure.Store(&err)
			}
		})
	}
	if running.Wait(); failure.Load() != nil {
		return *failure.Load()
	}
	return nil
}

func (w *world) heap() []byte {
	if t := w.track(tape.HeapTrack); len(t.windows) > 0 {
		return t.windows[0].Data
	}
	return nil
}
