// Package mdrec writes and reads recording files. docs/reference/recording-format.md defines the format.
//
// A file is a header followed by records, each with its own checksums. Nothing is ever rewritten:
//
//	definitions │ block block moment │ block moment │ … │ index │ … │ index │ end
//
// A block holds compressed patches. A moment's record comes after its blocks and lists them, so a
// moment is either complete in the file or absent. The blocks hold the delta from the previous moment,
// and now and then a key: the delta from an all-zero world, like a keyframe in video. The index is only
// a shortcut, which saves reading the header of every record.
//
// Readers refuse a later version, so keep the version if you can. To store a new constant, such as a kind of type,
// store the nearest old one, with a new JSON member beside it.
package mdrec

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"

	"github.com/massdebug/massdebug/internal/base/outfile"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// Version is the version of the file format.
const Version = 1

// magic starts every file.
const magic = outfile.RecordingMagic

// The sizes of the fixed parts.
const (
	fileHeaderBytes   = 16 // the magic, the version, a checksum
	recordHeaderBytes = 16 // the kind, the payload's length and checksum, the header's checksum
	momentBytes       = 24
	blockEntryBytes   = 20
	indexEntryBytes   = 8 + momentBytes
)

// The maximum sizes of a record's payload, and of a block's uncompressed patches.
const (
	maxRecordBytes = 16 << 20
	maxBlockBytes  = 512 << 10
)

// maxObjects limits the JSON objects in all definitions together, since a mere "{}" can take 200 bytes
// once it is decoded.
const maxObjects = 1 << 19

// countObjects adds the JSON objects in text to count, and fails if the total is over the limit.
func countObjects(count *int, text []byte) error {
	inString := false
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '\\':
			i++
		case text[i] == '"':
			inString = !inString
		case text[i] == '{' && !inString:
			*count++
		}
	}
	if *count > maxObjects {
		return fmt.Errorf("the definitions are over the limit of %d objects", maxObjects)
	}
	return nil
}

// definitions is the payload of a definitions record.
type definitions struct {
	tape.Definitions
	SpreadKeys []spreadKey `json:"spread_keys,omitempty"`
}

// The kinds of record.
const (
	definitionsRecord = 'D'
	blockRecord       = 'B'
	momentRecord      = 'M'
	partBlockRecord   = 'b' // a block of a part of a spread key
	partRecord        = 'P'
	indexRecord       = 'I'
	endRecord         = 'E'
)

// The flags of an entry.
const (
	hasDelta = 1 << iota
	hasKey
	afterGap
	isPartial
	isDefinitions // the entry stands for a definitions record, not a moment
	isStart
	isRepeated
	isPanic
	afterReset
	isClosing
)

// flagsOf returns the flags that stand for the fields of a moment.
func flagsOf(m tape.Moment) uint32 {
	flagIf := func(set bool, flag uint32) uint32 {
		if set {
			return flag
		}
		return 0
	}
	return flagIf(m.Partial, isPartial) | flagIf(m.Start, isStart) | flagIf(m.Repeated, isRepeated) |
		flagIf(m.Panic, isPanic) | flagIf(m.AfterGap, afterGap) | flagIf(m.AfterReset, afterReset) |
		flagIf(m.Closing, isClosing)
}

var (
	order      = binary.LittleEndian
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

func checksum(data []byte) uint32 { return crc32.Checksum(data, castagnoli) }

// headerChecksum returns the checksum of a record's header. It mixes in the record's offset, so that a
// misplaced record fails the check.
func headerChecksum(header []byte, offset int64) uint32 {
	return checksum(header[:recordHeaderBytes-4]) ^ uint32(offset)
}

// entry is an index entry. It describes a moment record or a definitions record.
type entry struct {
	tape.Moment
	offset int64
	flags  uint32
}

// appendMoment appends a moment's header, which is the same in the moment's record and in the index.
func (e *entry) appendMoment(dst []byte) []byte {
	dst = order.AppendUint64(dst, uint64(e.Tick))
	dst = order.AppendUint32(dst, e.Run)
	dst = order.AppendUint32(dst, uint32(e.System))
	dst = order.AppendUint32(dst, e.StateBytes)
	return order.AppendUint32(dst, e.flags)
}

// parseMoment is the inverse of appendMoment. offset is the position of the record in the file.
func parseMoment(data []byte, offset int64) entry {
	e := entry{offset: offset}
	e.Tick = int64(order.Uint64(data))
	e.Run = order.Uint32(data[8:])
	e.System = tape.System(order.Uint32(data[12:]))
	e.StateBytes = order.Uint32(data[16:])
	e.setFlags(order.Uint32(data[20:]))
	return e
}

// setFlags also sets the fields of the moment that the flags stand for.
func (e *entry) setFlags(flags uint32) {
	e.flags = flags
	e.Partial = flags&isPartial != 0
	e.Start = flags&isStart != 0
	e.Repeated = flags&isRepeated != 0
	e.Closing = flags&isClosing != 0
	e.Panic = flags&isPanic != 0
	e.AfterGap = flags&afterGap != 0
	e.AfterReset = flags&afterReset != 0
}

// block describes one of the block records that a moment or a part of a key lists.
type block struct {
	kind        uint32
	first, last tape.ChunkID
	length      uint32 // of the whole record
	offset      int64
}

// fileBytes returns the space that the block takes in the file. That is at least a record's header,
// even if a damaged file gives a smaller length.
func (b *block) fileBytes() int64 { return max(int64(b.length), recordHeaderBytes) }

func damaged(offset int64, what string) error {
	return fmt.Errorf("%w at byte %d: %s", tape.ErrDamaged, offset, what)
}
