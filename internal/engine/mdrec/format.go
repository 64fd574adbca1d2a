// Package mdrec writes and reads the file of a recording. docs/recording-format.md defines it.
//
// After a header, the file is records, each with its checksums. Nothing is ever rewritten:
//
//	definitions │ block block moment │ block moment │ … │ index │ … │ index │ end
//
// A block is some compressed patches. A moment's record comes after its blocks and lists them, so a
// moment is in the file whole or not at all. Its blocks hold the delta from the moment before, and
// now and then a key: the delta from nothing. The index only saves reading the records' headers.
package mdrec

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"

	"github.com/massdebug/massdebug/internal/engine/tape"
)

// Version is that of the format.
const Version = 1

// magic shows a file that was taken for text on its way, as that of PNG does.
const magic = "\x89MDREC\r\n"

// The sizes of the fixed parts.
const (
	fileHeaderBytes   = 16 // the magic, the version, a checksum
	recordHeaderBytes = 16 // the kind, the payload's length and checksum, a checksum
	momentBytes       = 24
	blockEntryBytes   = 20
	indexEntryBytes   = 8 + momentBytes
)

// The limits on a payload, and on a block's patches.
const (
	maxRecordBytes = 16 << 20
	maxBlockBytes  = 512 << 10
)

// maxObjects bounds the JSON objects of all definitions. Decoded, "{}" can take 200 bytes.
const maxObjects = 1 << 19

// countObjects adds those of some definitions to a count. It takes any opening brace for one.
func countObjects(count *int, text []byte) error {
	if *count += bytes.Count(text, []byte("{")); *count > maxObjects {
		return fmt.Errorf("the definitions are over the limit of %d objects", maxObjects)
	}
	return nil
}

// The kinds of record.
const (
	definitionsRecord = 'D'
	blockRecord       = 'B'
	momentRecord      = 'M'
	indexRecord       = 'I'
	endRecord         = 'E'
)

// The flags of an entry.
const (
	hasDelta = 1 << iota
	hasKey
	afterGap
	isPartial
	isDefinitions // and no moment
)

var (
	order      = binary.LittleEndian
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

func checksum(data []byte) uint32 { return crc32.Checksum(data, castagnoli) }

// headerChecksum includes where the record is, so that one in the wrong place fails it.
func headerChecksum(header []byte, offset int64) uint32 {
	return checksum(header[:recordHeaderBytes-4]) ^ uint32(offset)
}

// entry is a record of a moment or of definitions, as the index has it.
type entry struct {
	tape.Moment
	offset int64
	flags  uint32
}

func (e *entry) appendMoment(dst []byte) []byte {
	dst = order.AppendUint32(order.AppendUint64(dst, uint64(e.Tick)), e.Run)
	dst = order.AppendUint32(order.AppendUint32(dst, uint32(e.System)), e.StateBytes)
	return order.AppendUint32(dst, e.flags)
}

func parseMoment(data []byte, offset int64) entry {
	flags := order.Uint32(data[20:])
	moment := tape.Moment{
		Tick: int64(order.Uint64(data)), Run: order.Uint32(data[8:]), System: tape.System(order.Uint32(data[12:])),
		StateBytes: order.Uint32(data[16:]), AfterGap: flags&afterGap != 0, Partial: flags&isPartial != 0,
	}
	return entry{moment, offset, flags}
}

// block is a block's record, as its moment lists it.
type block struct {
	first, last tape.ChunkID
	length      uint32 // of the whole record
	offset      int64
}

func damaged(offset int64, what string) error {
	return fmt.Errorf("%w at byte %d: %s", tape.ErrDamaged, offset, what)
}
