package mdrec

import (
	"bufio"
	"errors"
	"io"
	"slices"
)

// readIndex follows the index records back from the file's end. It fails unless all are whole.
func (r *Reader) readIndex() (entries []entry, ok bool) {
	limit := r.size - recordHeaderBytes - 8
	payload, err := r.read(nil, endRecord, limit)
	if err != nil || len(payload) != 8 {
		return nil, false
	}
	for offset := int64(order.Uint64(payload)); offset != 0; limit, offset = offset, int64(order.Uint64(payload)) {
		payload, err = r.read(payload, indexRecord, offset)
		if err != nil || len(payload)%indexEntryBytes != 8 || offset+recordHeaderBytes+int64(len(payload)) > limit {
			return nil, false
		}
		for at := len(payload) - indexEntryBytes; at > 0; at -= indexEntryBytes {
			entries = append(entries, parseMoment(payload[at+8:], int64(order.Uint64(payload[at:]))))
		}
	}
	slices.Reverse(entries)
	return entries, true
}

// scan makes the index anew, from the start of the file up to its first fault. It skips the blocks.
func (r *Reader) scan() (entries []entry, err error) {
	in, at := bufio.NewReader(nil), int64(-1) // where in is
	for offset := int64(fileHeaderBytes); ; {
		if skip := offset - at; at < 0 || skip > int64(in.Buffered()) {
			in.Reset(io.NewSectionReader(r.file, offset, r.size-offset))
		} else {
			_, _ = in.Discard(int(skip)) // which are buffered
		}
		at = offset
		header, err := in.Peek(recordHeaderBytes)
		if errors.Is(err, io.EOF) {
			return entries, errCutShort
		} else if err != nil {
			return entries, err
		}
		h, err := r.parseHeader(header, offset)
		if err != nil || h.kind == endRecord {
			return entries, err
		}
		switch h.kind {
		case definitionsRecord:
			entries = append(entries, entry{offset: offset, flags: isDefinitions})
		case momentRecord:
			payload, err := r.read(nil, momentRecord, offset)
			if err == nil && len(payload) < momentBytes {
				err = damaged(offset, "a tick's record is too short")
			}
			if err != nil {
				return entries, err
			}
			entries = append(entries, parseMoment(payload, offset))
		}
		offset += recordHeaderBytes + int64(h.length)
	}
}
