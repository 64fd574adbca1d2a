package mdrec

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
)

// The end record and each index record start with the offset of the previous index record.
const linkBytes = 8

// indexRecords follows the chain of index records back from the end of the file, and returns their offsets in file
// order. It reports false if the chain is broken. It does not check the payloads.
func (r *Reader) indexRecords() ([]int64, bool) {
	limit := r.size - recordHeaderBytes - linkBytes // the next record to read must end by this offset
	payload, err := r.readRecord(nil, nil, endRecord, limit)
	if err != nil || len(payload) != linkBytes {
		return nil, false
	}
	var offsets []int64
	start := make([]byte, recordHeaderBytes+linkBytes)
	for offset := int64(order.Uint64(payload)); offset != 0; offset = int64(order.Uint64(start[recordHeaderBytes:])) {
		if offset < fileHeaderBytes || offset >= limit {
			return nil, false
		}
		if _, err := r.file.ReadAt(start, offset); err != nil {
			return nil, false
		}
		h, err := r.parseHeader(start, offset)
		if err != nil || h.length%indexEntryBytes != linkBytes || offset+recordHeaderBytes+int64(h.length) > limit {
			return nil, false
		}
		offsets = append(offsets, offset)
		limit = offset
	}
	slices.Reverse(offsets)
	return offsets, true
}

// readIndex adds the entries of the index. It reports false unless every index record is intact.
func (r *Reader) readIndex() bool {
	offsets, ok := r.indexRecords()
	adder := entryAdder{Reader: r}
	var payload []byte
	for _, offset := range offsets {
		var err error
		payload, err = r.readRecord(nil, payload, indexRecord, offset)
		if err != nil || len(payload)%indexEntryBytes != linkBytes {
			return false
		}
		for at := linkBytes; at < len(payload) && r.damage == nil; at += indexEntryBytes {
			recordOffset := int64(order.Uint64(payload[at:]))
			r.damage = adder.add(parseMoment(payload[at+8:], recordOffset))
		}
	}
	return ok
}

// scan rebuilds the index by reading the records from the start of the file, skipping the contents of
// blocks. It stops at the first error, and keeps the entries so far.
func (r *Reader) scan() error {
	adder := entryAdder{Reader: r}
	pages := new(filePages)
	buffer := make([]byte, recordHeaderBytes)
	var payload []byte
	ended := false
	for offset := int64(fileHeaderBytes); ; {
		header := buffer[:min(recordHeaderBytes, r.size-offset)]
		err := pages.readAt(r.file, r.size, header, offset)
		switch {
		case err != nil && !errors.Is(err, io.EOF):
			return err
		case err == nil && bytes.HasPrefix(header, []byte(magic)):
			return fmt.Errorf("another recording follows at byte %d, as after cat, and is not read", offset)
		case ended && len(header) == 0:
			return nil
		case ended:
			return fmt.Errorf("more bytes follow its end at byte %d, and are not read", offset)
		case err != nil || len(header) < recordHeaderBytes:
			return errCutShort
		}
		h, err := r.parseHeader(header, offset)
		if err != nil {
			return err
		}
		switch h.kind {
		case endRecord:
			ended = true
		case definitionsRecord:
			err = adder.add(entry{offset: offset, flags: isDefinitions})
		case momentRecord:
			payload, err = r.readRecord(pages, payload, momentRecord, offset)
			if err != nil {
				return err
			}
			if len(payload) < momentBytes {
				return damaged(offset, "a tick's record is too short")
			}
			err = adder.add(parseMoment(payload, offset))
		}
		if err != nil {
			return err
		}
		offset += recordHeaderBytes + int64(h.length)
	}
}

// entryAdder gives a reader the moments and definitions that some entries describe, in file order.
type entryAdder struct {
	*Reader
	end     int64 // the next record cannot start before this offset
	objects int   // in the definitions so far
}

func (a *entryAdder) add(e entry) error {
	if e.offset < max(a.end, fileHeaderBytes) {
		return damaged(e.offset, "records overlap")
	}
	a.end = e.offset + recordHeaderBytes
	if e.flags&isDefinitions == 0 {
		return a.addMoment(e)
	}
	text, err := a.readRecord(nil, nil, definitionsRecord, e.offset)
	if err != nil {
		return err
	}
	if err := countObjects(&a.objects, text); err != nil {
		return err
	}
	var added definitions
	if err := json.Unmarshal(text, &added); err != nil {
		return damaged(e.offset, fmt.Sprintf("%.200q", err))
	}
	a.defined.Add(added.Definitions)
	for _, key := range added.SpreadKeys {
		if !a.addSpreadKey(key) {
			return damaged(e.offset, "the parts of a key are out of order")
		}
	}
	a.end += int64(len(text))
	return nil
}

func (a *entryAdder) addMoment(e entry) error {
	number := a.moments.count()
	restorable := e.flags&hasKey != 0 || (e.flags&hasDelta != 0 && number > 0)
	inOrder := number == 0 || e.Follows(a.moments.last().Moment)
	if !restorable || !inOrder {
		return damaged(e.offset, "a tick does not follow from the one before")
	}
	a.moments.add(e)
	if e.flags&hasKey != 0 {
		a.keys = append(a.keys, number)
	}
	if e.flags&hasDelta == 0 {
		a.breaks = append(a.breaks, number)
	}
	return nil
}
