package mdrec

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

const (
	// WriterBytes is about the memory that a Writer takes, beside what it needs for each table.
	WriterBytes = 4 << 20

	// A block ends once it has blockBytes of patches, or leastBlock if the next is of another track.
	// So a reader unpacks little that it does not need, and a small world is one block.
	blockBytes, leastBlock = 256 << 10, 16 << 10
	// A key is due once the deltas since the last take keyEvery times as much as that did. Fewer
	// keys would make a smaller file, and more would be quicker to seek in.
	keyEvery = 6
	// A delta counts as at least this part of a key, since each one on the way costs a read.
	leastDelta = 1024
	// A key is rebuilt through the deltas from the tape's newest moment. So far behind that, keys are
	// fewer: at most so many deltas are applied for each one written, or a save would take quadratic time.
	keyWork = 8
	// indexEvery bounds the entries that wait in memory.
	indexEvery = 4096
)

// Writer appends moments to a file. After an error, all of its methods return that.
type Writer struct {
	out     *bufio.Writer
	offset  int64
	err     error
	kernels kernel.Set

	defined            tape.Definitions // that are written
	objects            int              // in them
	keyBytes, sinceKey int64
	lastKey            int64  // the moment's number
	index              []byte // the entries since the last index record, which is at lastIndex
	lastIndex          int64

	patches, packed []byte // of the next block
	first, last     tape.ChunkID
	blocks          []byte // the entries of the moment's

	keys keyMaker
}

// NewWriter starts a file.
func NewWriter(out io.Writer, kernels kernel.Set) *Writer {
	w := &Writer{out: bufio.NewWriterSize(out, 64<<10), kernels: kernels}
	header := order.AppendUint32([]byte(magic), Version)
	w.write(order.AppendUint32(header, checksum(header)))
	return w
}

// Size returns the bytes that have been written, or are about to be.
func (w *Writer) Size() int64 { return w.offset }

func (w *Writer) write(data []byte) {
	if w.err == nil {
		_, w.err = w.out.Write(data)
		w.offset += int64(len(data))
	}
}

func (w *Writer) record(kind uint32, payload []byte) (offset int64) {
	if len(payload) > maxRecordBytes {
		w.err = cmp.Or(w.err, fmt.Errorf("a record of %d bytes is over the limit of %d", len(payload), maxRecordBytes))
	}
	header := order.AppendUint32(order.AppendUint32(w.out.AvailableBuffer(), kind), uint32(len(payload)))
	header = order.AppendUint32(header, checksum(payload))
	offset = w.offset
	w.write(order.AppendUint32(header, headerChecksum(header, offset)))
	w.write(payload)
	return offset
}

// WriteMoment appends the moment with a number, which the tape must keep until then. Unless there is
// a delta, which may be empty but not nil, it is written as a key alone.
func (w *Writer) WriteMoment(from tape.Tape, number int64, delta [][]byte) error {
	moment, err := from.Moment(number)
	w.err = cmp.Or(w.err, err)
	if w.define(from.Definitions()); w.err != nil {
		return w.err
	}
	e, start := entry{Moment: moment}, w.offset
	if moment.AfterGap {
		e.flags |= afterGap
	}
	if moment.Partial {
		e.flags |= isPartial
	}
	w.blocks = w.blocks[:0]
	if delta != nil && w.keyBytes > 0 {
		for _, patches := range delta {
			w.addPatches(patches)
		}
		w.endBlock()
		e.flags, w.sinceKey = e.flags|hasDelta, w.sinceKey+max(w.offset-start, w.keyBytes/leastDelta, 1)
	}
	deltaBlocks := len(w.blocks) / blockEntryBytes
	if start = w.offset; e.flags&hasDelta == 0 || w.keyIsDue(from, number) {
		w.err = cmp.Or(w.err, w.writeKey(from, number, moment))
		w.endBlock()
		e.flags, w.keyBytes, w.sinceKey, w.lastKey = e.flags|hasKey, max(w.offset-start, 1), 0, number
	}
	w.packed = append(order.AppendUint32(e.appendMoment(w.packed[:0]), uint32(deltaBlocks)), w.blocks...)
	e.offset = w.record(momentRecord, w.packed)
	w.addToIndex(e)
	return w.err
}

func (w *Writer) keyIsDue(from tape.Tape, number int64) bool {
	_, end := from.Span()
	return w.sinceKey >= keyEvery*w.keyBytes && end-number <= keyWork*(number-w.lastKey)
}

// define writes the definitions that are new.
func (w *Writer) define(defined tape.Definitions) {
	if added, grown := defined.Since(w.defined); grown {
		text, err := json.Marshal(added)
		w.defined, w.err = defined, cmp.Or(w.err, err, countObjects(&w.objects, text))
		w.addToIndex(entry{offset: w.record(definitionsRecord, text), flags: isDefinitions})
	}
}

func (w *Writer) addPatches(patches []byte) {
	for place, patch := range tape.Patches(patches) {
		if len(w.patches) >= blockBytes || len(w.patches) >= leastBlock && place.Track() != w.last.Track() {
			w.endBlock()
		}
		if len(w.patches) == 0 {
			w.first = place
		}
		w.patches, w.last = append(w.patches, patch...), place
	}
}

func (w *Writer) endBlock() {
	if len(w.patches) > 0 && w.err == nil {
		w.packed, w.err = compress(w.packed, w.patches)
		w.record(blockRecord, w.packed)
		w.blocks = order.AppendUint64(order.AppendUint64(w.blocks, uint64(w.first)), uint64(w.last))
		w.blocks = order.AppendUint32(w.blocks, uint32(recordHeaderBytes+len(w.packed)))
	}
	w.patches = w.patches[:0]
}

func (w *Writer) addToIndex(e entry) {
	if len(w.index) == 0 {
		w.index = order.AppendUint64(w.index, uint64(w.lastIndex))
	}
	if w.index = e.appendMoment(order.AppendUint64(w.index, uint64(e.offset))); len(w.index) > indexEvery*indexEntryBytes {
		w.endIndex()
	}
}

func (w *Writer) endIndex() {
	if len(w.index) > 0 {
		w.lastIndex, w.index = w.record(indexRecord, w.index), w.index[:0]
	}
}

// Flush hands the file all that has been written, with the definitions as they are now.
func (w *Writer) Flush(defined tape.Definitions) error {
	if w.define(defined); w.err == nil {
		w.err = w.out.Flush()
	}
	return w.err
}

// Finish is Flush, and ends the file.
func (w *Writer) Finish(defined tape.Definitions) error {
	w.define(defined)
	w.endIndex()
	w.record(endRecord, order.AppendUint64(nil, uint64(w.lastIndex)))
	return w.Flush(defined)
}
