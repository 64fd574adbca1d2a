package mdrec

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

const (
	// WriterBytes is roughly the memory that a Writer takes, not counting what it needs for each table.
	WriterBytes = 4 << 20

	// A block ends once it has fullBlockBytes of patches. It also ends where the track changes, if it
	// has at least minBlockBytes. So a reader unpacks little that it does not need, and a small world
	// fits in one block.
	fullBlockBytes = 256 << 10
	minBlockBytes  = 16 << 10

	// A key is due once the deltas since the last key take keySpacing times as many bytes as that key.
	// Fewer keys would make the file smaller, and more keys would make seeking quicker.
	keySpacing = 6
	// Each delta counts as at least 1/maxDeltasPerKeySize of a key, since even a tiny delta costs a read.
	maxDeltasPerKeySize = 1024
	// The tape rebuilds a key by applying deltas back from its newest moment. So a writer that is far
	// behind writes fewer keys: it applies at most maxKeyWork deltas for each delta that it writes.
	// Otherwise a save would take quadratic time.
	maxKeyWork = 8

	// maxPendingEntries limits the index entries that wait in memory.
	maxPendingEntries = 4096
	// maxMarksPerRecord keeps the stacks of many panics from making one record too long.
	maxMarksPerRecord = 64
)

// Writer appends moments to a file. After an error, all of its methods return that error.
type Writer struct {
	// SpreadsKeys keeps any one moment from taking much longer to write than the others; see spread.go.
	SpreadsKeys bool

	out     *bufio.Writer
	offset  int64
	err     error
	kernels kernel.Set

	defined tape.Definitions // the definitions written so far
	objects int              // the number of JSON objects in them

	moments       int64 // written so far
	lastKey       int64 // the source's number for the last moment that has a key, or the start of one
	bytesSinceKey int64 // the size of the deltas since that moment
	keyBytes      int64 // the size of the last complete key, or 0 before the first
	keyWorldBytes int64 // the size of the world that it covers
	key           keyBuffers
	spread        spreadProgress

	index     []byte // the payload of the next index record
	lastIndex int64  // the offset of the last index record

	patches     []byte       // the contents of the next block
	first, last tape.ChunkID // of those patches
	blocks      []byte       // the list of blocks of the current moment, or part of a key
	blockKind   uint32       // their kind of record
	payload     []byte       // a buffer for a block record or a moment record
}

// NewWriter starts a file.
func NewWriter(out io.Writer, kernels kernel.Set) *Writer {
	w := &Writer{out: bufio.NewWriterSize(out, 64<<10), kernels: kernels}
	w.index = make([]byte, 0, (maxPendingEntries+1)*indexEntryBytes)
	header := order.AppendUint32([]byte(magic), Version)
	header = order.AppendUint32(header, checksum(header))
	w.write(header)
	return w
}

// Size returns the bytes written so far, including those that are still buffered.
func (w *Writer) Size() int64 { return w.offset }

// WorldBytes returns the size of the world in the last complete key.
func (w *Writer) WorldBytes() int64 { return w.keyWorldBytes }

// fail records err, unless the writer has failed already. A nil error changes nothing.
func (w *Writer) fail(err error) { w.err = cmp.Or(w.err, err) }

func (w *Writer) write(data []byte) {
	if w.err == nil {
		_, w.err = w.out.Write(data)
		w.offset += int64(len(data))
	}
}

// writeRecord appends a record, and returns its offset.
func (w *Writer) writeRecord(kind uint32, payload []byte) int64 {
	if len(payload) > maxRecordBytes {
		w.fail(fmt.Errorf("a record of %d bytes is over the limit of %d", len(payload), maxRecordBytes))
	}
	offset := w.offset
	header := order.AppendUint32(w.out.AvailableBuffer(), kind)
	header = order.AppendUint32(header, uint32(len(payload)))
	header = order.AppendUint32(header, checksum(payload))
	header = order.AppendUint32(header, headerChecksum(header, offset))
	w.write(header)
	w.write(payload)
	return offset
}

// WriteMoment appends the moment with the given number, which source must hold until the call returns.
// If delta is nil, the moment is written as a key alone. An empty delta that is not nil means that
// nothing has changed.
func (w *Writer) WriteMoment(source tape.Tape, number int64, delta [][]byte) error {
	moment, err := source.Moment(number)
	w.fail(err)
	w.writeDefinitions(source.Definitions())
	if w.err != nil {
		return w.err
	}
	e := entry{Moment: moment, flags: flagsOf(moment)}

	w.startBlocks(blockRecord)
	if delta != nil && w.keyBytes > 0 {
		start := w.offset
		for _, patches := range delta {
			w.addPatches(patches)
		}
		w.endBlock()
		e.flags |= hasDelta
		w.bytesSinceKey += max(w.offset-start, w.keyBytes/maxDeltasPerKeySize, 1)
	}
	deltaBlocks := len(w.blocks) / blockEntryBytes

	keyIsDue := !w.spread.active && w.keyIsDue(source, number)
	switch {
	case e.flags&hasDelta == 0 || keyIsDue && !w.maySpread():
		w.writeWholeKey(source, number)
		e.flags |= hasKey
	case keyIsDue:
		w.spread = spreadProgress{active: true, parts: w.spread.parts[:0]}
		w.lastKey = number
		w.bytesSinceKey = 0
	}

	w.payload = e.appendMoment(w.payload[:0])
	w.payload = order.AppendUint32(w.payload, uint32(deltaBlocks))
	w.payload = append(w.payload, w.blocks...)
	e.offset = w.writeRecord(momentRecord, w.payload)
	w.addToIndex(e)
	w.moments++
	if w.spread.active {
		w.writeKeyPart(source, number)
	}
	return w.err
}

func (w *Writer) writeWholeKey(source tape.Tape, number int64) {
	start := w.offset
	w.keyWorldBytes, _ = w.writeKey(source, number, 0, math.MaxInt64)
	w.endBlock()
	w.lastKey = number
	w.keyBytes = max(w.offset-start, 1)
	w.bytesSinceKey = 0
	w.spread.active = false
}

func (w *Writer) keyIsDue(source tape.Tape, number int64) bool {
	_, end := source.Span()
	affordable := end-number <= maxKeyWork*(number-w.lastKey)
	return w.bytesSinceKey >= keySpacing*w.keyBytes && affordable
}

// writeDefinitions writes the definitions that the file does not have yet.
func (w *Writer) writeDefinitions(defined tape.Definitions) {
	added, grown := defined.Since(w.defined)
	if !grown {
		return
	}
	w.defined = defined
	firstMarks := min(len(added.Marks), maxMarksPerRecord)
	laterMarks := added.Marks[firstMarks:]
	added.Marks = added.Marks[:firstMarks]
	w.writeJSON(definitions{Definitions: added})
	for marks := range slices.Chunk(laterMarks, maxMarksPerRecord) {
		w.writeJSON(definitions{Definitions: tape.Definitions{Marks: marks}})
	}
}

func (w *Writer) writeJSON(added definitions) {
	text, err := json.Marshal(added)
	w.fail(err)
	w.fail(countObjects(&w.objects, text))
	offset := w.writeRecord(definitionsRecord, text)
	w.addToIndex(entry{offset: offset, flags: isDefinitions})
}

// startBlocks begins a list of blocks.
func (w *Writer) startBlocks(kind uint32) {
	w.blocks = w.blocks[:0]
	w.blockKind = kind
}

// addPatches adds patches to the current block, and starts new blocks as needed.
func (w *Writer) addPatches(patches []byte) {
	for id, patch := range tape.Patches(patches) {
		newTrack := id.Track() != w.last.Track()
		if len(w.patches) >= fullBlockBytes || (newTrack && len(w.patches) >= minBlockBytes) {
			w.endBlock()
		}
		if len(w.patches) == 0 {
			w.first = id
		}
		w.last = id
		w.patches = append(w.patches, patch...)
	}
}

// endBlock writes the pending patches as a block, and adds the block to the moment's list.
func (w *Writer) endBlock() {
	if len(w.patches) > 0 && w.err == nil {
		w.payload, w.err = compress(w.payload, w.patches)
		w.writeRecord(w.blockKind, w.payload)
		w.blocks = order.AppendUint64(w.blocks, uint64(w.first))
		w.blocks = order.AppendUint64(w.blocks, uint64(w.last))
		w.blocks = order.AppendUint32(w.blocks, uint32(recordHeaderBytes+len(w.payload)))
	}
	w.patches = w.patches[:0]
}

func (w *Writer) addToIndex(e entry) {
	if len(w.index) == 0 {
		w.index = order.AppendUint64(w.index, uint64(w.lastIndex))
	}
	w.index = order.AppendUint64(w.index, uint64(e.offset))
	w.index = e.appendMoment(w.index)
	if len(w.index) > maxPendingEntries*indexEntryBytes {
		w.endIndex()
	}
}

// endIndex writes the pending index entries as a record.
func (w *Writer) endIndex() {
	if len(w.index) > 0 {
		w.lastIndex = w.writeRecord(indexRecord, w.index)
		w.index = w.index[:0]
	}
}

// Flush writes any new definitions, and then passes all buffered bytes to the file.
func (w *Writer) Flush(defined tape.Definitions) error {
	w.writeDefinitions(defined)
	if w.err == nil {
		w.err = w.out.Flush()
	}
	return w.err
}

// Finish writes any new definitions, the last index and the end record, and then flushes.
func (w *Writer) Finish(defined tape.Definitions) error {
	w.writeDefinitions(defined)
	w.endIndex()
	w.writeRecord(endRecord, order.AppendUint64(nil, uint64(w.lastIndex)))
	return w.Flush(defined)
}
