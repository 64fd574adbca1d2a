package mdrec

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
)

// readIndex follows the chain of index records back from the end of the file, and returns their entries
// in file order. It reports false unless every index record is intact.
func (r *Reader) readIndex() ([]entry, bool) {
	// The end record and each index record start with the offset of the previous index record.
	const linkBytes = 8
	limit := r.size - recordHeaderBytes - linkBytes // the next record to read must end by this offset
	payload, err := r.readRecord(nil, endRecord, limit)
	if err != nil || len(payload) != linkBytes {
		return nil, false
	}
	var entries []entry
	offset := int64(order.Uint64(payload))
	for offset != 0 {
		payload, err = r.readRecord(payload, indexRecord, offset)
		end := offset + recordHeaderBytes + int64(len(payload))
		if err != nil || len(payload)%indexEntryBytes != linkBytes || end > limit {
			return nil, false
		}
		for at := len(payload) - indexEntryBytes; at > 0; at -= indexEntryBytes {
			recordOffset := int64(order.Uint64(payload[at:]))
			entries = append(entries, parseMoment(payload[at+8:], recordOffset))
		}
		limit = offset
		offset = int64(order.Uint64(payload))
	}
	slices.Reverse(entries)
	return entries, true
}

// scan rebuilds the index by reading the records from the start of the file, skipping the contents of
// blocks. At the first error, it returns the entries so far with that error.
func (r *Reader) scan() ([]entry, error) {
	var entries []entry
	in := bufio.NewReader(nil)
	position := int64(-1) // the file offset of in, or -1 before the first read
	offset := int64(fileHeaderBytes)
	ended := false
	for {
		if skip := offset - position; position < 0 || skip > int64(in.Buffered()) {
			in.Reset(io.NewSectionReader(r.file, offset, r.size-offset))
		} else {
			_, _ = in.Discard(int(skip)) // cannot fail, since the bytes are buffered
		}
		position = offset
		header, err := in.Peek(recordHeaderBytes)
		switch {
		case bytes.HasPrefix(header, []byte(magic)):
			return entries, fmt.Errorf("another recording follows at byte %d, as after cat, and is not read", offset)
		case ended && len(header) == 0:
			return entries, nil
		case ended:
			return entries, fmt.Errorf("more bytes follow its end at byte %d, and are not read", offset)
		case errors.Is(err, io.EOF):
			return entries, errCutShort
		case err != nil:
			return entries, err
		}
		h, err := r.parseHeader(header, offset)
		if err != nil {
			return entries, err
		}
		switch h.kind {
		case endRecord:
			ended = true
		case definitionsRecord:
			entries = append(entries, entry{offset: offset, flags: isDefinitions})
		case momentRecord:
			payload, err := r.readRecord(nil, momentRecord, offset)
			if err != nil {
				return entries, err
			}
			if len(payload) < momentBytes {
				return entries, damaged(offset, "a tick's record is too short")
			}
			entries = append(entries, parseMoment(payload, offset))
		}
		offset += recordHeaderBytes + int64(h.length)
	}
}
