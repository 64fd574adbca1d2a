package replay

import (
	"fmt"
	"hash/crc32"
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

// world is a recorded world at one moment. It holds only the tracks that passes have asked for.
type world struct {
	player  *Player
	options *Options
	pool    *parallel.Pool
	resolved
	lastHead *Playhead // the last to borrow the world

	moment   int64
	state    tape.State
	stateSum uint32 // the checksum of the state's layout
	// layouts counts how often the state's layout has changed, and listed is that count when the snapshot was built.
	layouts, listed int64
	snapshot        snapshot.Snapshot
	// firstTarget holds the index of each table's first entry in state.Targets.
	firstTarget []int32

	tracks  [tape.Tracks]track
	locator locator
	sparse  bool // see Playhead.Sparse
	peeker  peeker
	delta   *tape.Delta           // set while a Pair steps: the one that leads to the next moment
	bytes   atomic.Int64          // the memory of all tracks
	fault   atomic.Pointer[error] // the first error in the current pass; see fail
}

// oncePerMoment guards a job that must be redone for each moment. The first worker to need it does it.
type oncePerMoment struct {
	mu   sync.Mutex
	done atomic.Int64 // the moment that the job was last done for, plus 1
}

func (o *oncePerMoment) isDone(moment int64) bool { return o.done.Load() == moment+1 }

// do runs the job unless it is done for this moment. The job is given the moment that it last ran for.
// That is NoMoment the first time, and after the job has panicked.
func (o *oncePerMoment) do(moment int64, job func(last int64)) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.isDone(moment) {
		return
	}
	last := o.done.Swap(0) - 1
	job(last)
	o.done.Store(moment + 1)
}

// track holds the rebuilt streams of one [tape.Track].
type track struct {
	oncePerMoment
	stateSum uint32           // of the state that the windows were sized for
	layout   int64            // the world's count of layouts at that time, or 0 if they were never sized
	windows  []tape.Window    // one for each stream
	bytes    int64            // the memory of the windows
	spare    []tape.Window    // an unused list, which restore swaps with windows
	byTable  []unsafe.Pointer // the start of each table's stream
	streams  []tape.Stream    // scratch
}

// fail aborts the pass with a panic, since an ecs.Storage cannot return an error. If a layer is running,
// the panic is caught and blamed on the layer. So fail also saves the error for Release to return.
func (w *world) fail(err error) {
	w.fault.CompareAndSwap(nil, &err)
	panic(err)
}

// moveTo moves the world to a moment, which it reads with the given names.
func (w *world) moveTo(moment int64, stateBytes uint32, names Names) error {
	moved := moment != w.moment
	if moved {
		if err := w.loadState(moment, stateBytes, true); err != nil {
			return err
		}
	}
	// A search may use an enum's name that a recorder has met only after this moment.
	lacksEnumNames := !moved && len(w.player.Tape.Definitions().EnumNames) > len(w.defined.EnumNames)
	if lacksEnumNames || names.Schema >= len(w.defined.Schemas) || names.UID >= len(w.defined.Guesses) {
		if err := w.loadDefinitions(); err != nil {
			return err
		}
	}
	if err := w.resolve(w.viewWith(names)); err != nil {
		w.moment = tape.NoMoment
		return err
	}
	if moved {
		return w.listTables(moment)
	}
	w.snapshot.Schema = w.schema
	w.snapshot.Basics = w.basics
	return nil
}

// viewWith returns the view of the current state that has the given names, as far as those fit the state.
func (w *world) viewWith(names Names) view {
	v := view{schema: w.state.Schema, guesses: w.state.Guesses, uid: w.state.Guesses}
	if names.UID != Own {
		v.uid = names.UID
	}
	schema := names.Schema
	uid := w.defined.Guesses[v.uid].UID
	if schema == Own && uid.Found && int(uid.Component) >= len(w.defined.Schemas[v.schema].Components) {
		schema = len(w.defined.Schemas) - 1 // the UID's component was registered later
	}
	if schema != Own && schema > v.schema {
		v.schema = schema
	}
	v.base = v.schema
	if v.schema != w.state.Schema && !w.canReadWith(&w.defined.Schemas[v.schema]) {
		v.base = w.state.Schema
	}
	return v
}

// loadState decodes a moment's state. It leaves the world at NoMoment until listTables is called.
func (w *world) loadState(moment int64, stateBytes uint32, reloadDefinitions bool) error {
	w.moment = tape.NoMoment
	w.converter.Reset()
	state := &w.tracks[tape.StateTrack]
	state.do(moment, func(last int64) {
		stream := tape.Stream{Start: tape.StartOf(tape.StateTrack, 0), Bytes: max(int64(stateBytes), 1)}
		if len(state.windows) == 1 && len(state.windows[0].Data) == tape.Padded(int(stream.Bytes)) {
			w.restoreBytes(state, last, moment)
			return
		}
		w.restore(state, []tape.Stream{stream}, last, moment)
	})
	if reloadDefinitions {
		if err := w.loadDefinitions(); err != nil {
			return err
		}
	}
	encoded := state.windows[0].Data[:stateBytes]
	isNewLayout := !w.state.HasLayoutOf(encoded)
	err := w.state.Decode(encoded, &w.defined)
	if isNewLayout {
		w.layouts++
		w.stateSum = crc32.ChecksumIEEE(w.state.Layout())
	}
	return err
}

// canReadWith reports whether a schema can stand in for the state's own schema.
func (w *world) canReadWith(schema *tape.Schema) bool {
	return schema.Extends(&w.defined.Schemas[w.state.Schema])
}

// listTables builds the snapshot from the decoded state, which completes the move to a moment.
func (w *world) listTables(moment int64) error {
	s := &w.snapshot
	if w.listed != w.layouts {
		w.copyTables()
	}
	s.Schema = w.schema
	s.Basics = w.basics
	s.Storage = w
	// A pass takes memory for each entity, even if it reads no column.
	if need := int64(s.Entities) * tape.EntityBytes; need > w.player.Limit {
		return w.tooLarge(need)
	}
	if !w.tracks[tape.EntityTrack].isDone(moment) {
		w.locator.done.Store(0) // a damaged file may give other entities when it comes back to a moment
	}
	w.moment = moment
	return nil
}

func (w *world) copyTables() {
	s := &w.snapshot
	relations := &w.defined.Schemas[w.state.Schema].Relations
	s.Tables = s.Tables[:0]
	w.firstTarget = append(w.firstTarget[:0], 0)
	for i := range w.state.Tables {
		table := &w.state.Tables[i].Table
		s.Tables = append(s.Tables, *table)
		targets := int32(tape.CountCommon(&table.Mask, relations))
		w.firstTarget = append(w.firstTarget, w.firstTarget[i]+targets)
	}
	s.FindTableRuns()
	w.listed = w.layouts
}

func (w *world) tooLarge(need int64) error {
	return fmt.Errorf("the tick needs at least %s of memory, and there are %s",
		human.Bytes(need), human.Bytes(w.player.Limit))
}

var errTwoStates = fmt.Errorf("%w: its keys and its deltas disagree about a tick's tables", tape.ErrDamaged)

// track returns a track as of the world's moment, and rebuilds it if necessary.
func (w *world) track(number tape.Track) *track {
	t := &w.tracks[number]
	if !t.isDone(w.moment) {
		w.rebuild(t, number)
	}
	if t.stateSum != w.stateSum {
		w.fail(errTwoStates)
	}
	return t
}

func (w *world) rebuild(t *track, number tape.Track) {
	t.do(w.moment, func(last int64) {
		if t.layout == w.layouts {
			w.restoreBytes(t, last, w.moment)
			return
		}
		t.layout = 0 // in case restore fails halfway
		t.streams = w.appendStreams(t.streams[:0], number)
		w.restore(t, t.streams, last, w.moment)
		t.stateSum = w.stateSum
		entries := len(w.state.Tables) + 1 // a resource uses entry 0, even if there are no tables
		t.byTable = slices.Grow(t.byTable[:0], entries)[:entries]
		for i := range t.byTable {
			t.byTable[i] = unsafe.Pointer(&w.moment) // a type of size 0 has no stream, but needs an address
		}
		for i, stream := range t.streams {
			t.byTable[stream.Table] = kernel.ColumnOf(t.windows[i].Data).Base
		}
		t.layout = w.layouts
	})
}

// appendStreams is a function of its own so that its loop allocates nothing.
func (w *world) appendStreams(dst []tape.Stream, number tape.Track) []tape.Stream {
	for stream := range w.state.Streams(number, &w.defined) {
		dst = append(dst, stream)
	}
	return dst
}

// restore moves a track from one moment to another. It gives the track a window for each stream of the
// new moment, reusing the old window of the same stream, and then restores the windows' bytes.
func (w *world) restore(t *track, streams []tape.Stream, from, to int64) {
	const maxStreamBytes = math.MaxInt64 >> 26 // keeps the sum over all streams from overflowing
	var wanted int64
	for _, stream := range streams {
		wanted += min(stream.Bytes, maxStreamBytes) + kernel.GroupBytes
	}
	if need := w.bytes.Load() - t.bytes + wanted; need > min(w.player.Limit, math.MaxInt/2) {
		w.fail(w.tooLarge(need))
	}

	old := t.windows
	t.windows = t.spare[:0]
	t.spare = old
	for _, stream := range streams {
		for len(old) > 0 && old[0].Start < stream.Start {
			old = old[1:]
		}
		var data []byte
		if len(old) > 0 && old[0].Start == stream.Start {
			data = old[0].Data
		}
		data = resize(data, tape.Padded(int(stream.Bytes)))
		t.windows = append(t.windows, tape.Window{Start: stream.Start, Data: data})
	}
	clear(t.spare)
	newBytes := memoryOf(t.windows)
	w.bytes.Add(newBytes - t.bytes)
	t.bytes = newBytes
	w.restoreBytes(t, from, to)
}

// memoryOf returns the bytes that some windows count for against the player's limit.
func memoryOf(windows []tape.Window) int64 {
	var bytes int64
	for _, window := range windows {
		bytes += int64(len(window.Data)) + kernel.GroupBytes
	}
	return bytes
}

// resize changes the length of data. It pads with zeros, since a stream is zero past its end. The result
// always has spare capacity, so that a pointer to the end of a column does not point into another object.
func resize(data []byte, size int) []byte {
	if size >= cap(data) || size < cap(data)/4 {
		resized := make([]byte, size, size+size/16+1)
		copy(resized, data)
		return resized
	}
	if size > len(data) {
		clear(data[len(data):size])
	}
	return data[:size]
}

// restoreBytes restores the bytes of a track whose windows have the right sizes.
func (w *world) restoreBytes(t *track, from, to int64) {
	if err := w.restoreWindows(t.windows, int(t.bytes), from, to); err != nil {
		w.fail(err)
	}
}

// restoreWindows restores the windows, which hold about the given number of bytes. It starts its own
// goroutines, since the pool is busy with the pass that asked for the track.
func (w *world) restoreWindows(windows []tape.Window, bytes int, from, to int64) error {
	const minChunksPerBatch = 16
	if len(windows) == 0 {
		return nil
	}
	if w.delta != nil && from == to-1 && from != tape.NoMoment {
		return tape.Apply(w.options.Kernels, windows, w.delta.Of(windows[0].Start.Track()))
	}
	if bytes <= minChunksPerBatch*tape.ChunkBytes {
		return w.player.Tape.Restore(windows, from, to)
	}
	chunksPerWorker := bytes / w.pool.Workers() / tape.ChunkBytes
	batchBytes := max(chunksPerWorker+2, minChunksPerBatch) * tape.ChunkBytes
	if batchBytes >= bytes {
		return w.player.Tape.Restore(windows, from, to)
	}
	var running sync.WaitGroup
	var failure atomic.Pointer[error]
	for batch := range tape.Batches(windows, batchBytes) {
		batch = slices.Clone(batch)
		running.Go(func() {
			if err := w.player.Tape.Restore(batch, from, to); err != nil {
				failure.Store(&err)
			}
		})
	}
	running.Wait()
	if err := failure.Load(); err != nil {
		return *err
	}
	return nil
}

// heap returns the bytes that the moment's references point into.
func (w *world) heap() []byte {
	if t := w.track(tape.HeapTrack); len(t.windows) > 0 {
		return t.windows[0].Data
	}
	return nil
}
