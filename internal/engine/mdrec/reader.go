package mdrec

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// Reader reads a file as a [tape.Tape]. It trusts nothing in the file.
type Reader struct {
	damage  error
	file    io.ReaderAt
	size    int64
	kernels kernel.Set
	buffers sync.Pool

	defined tape.Definitions
	moments momentList
	keys    []int64 // the numbers of the moments that have a whole key
	breaks  []int64 // the numbers of the moments that have no delta

	spreadKeys []spreadKey
}

// NewReader reads a file's index. If the index is missing or damaged, it scans the records instead.
func NewReader(file io.ReaderAt, size int64, kernels kernel.Set) (*Reader, error) {
	r := &Reader{file: file, size: size, kernels: kernels}
	if err := r.checkFileHeader(); err != nil {
		return nil, err
	}
	if !r.readIndex() {
		r = &Reader{file: file, size: size, kernels: kernels}
		r.damage = r.scan()
	}
	if r.moments.count() == 0 {
		return nil, cmp.Or(r.damage, errors.New("no tick was recorded in it; Tick records one"))
	}
	if errors.Is(r.damage, errCutShort) && r.moments.last().Panic {
		r.damage = nil // a panic that ends the process leaves no time for the index, and nothing is missing
	}
	if err := r.defined.Check(); err != nil {
		return nil, fmt.Errorf("%w: %w", tape.ErrDamaged, err)
	}
	return r, nil
}

const gzipMagic = "\x1f\x8b"

func (r *Reader) checkFileHeader() error {
	var header [fileHeaderBytes]byte
	n, err := r.file.ReadAt(header[:], 0)
	magicBytes := min(n, len(magic))
	version := order.Uint32(header[8:])
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case n == 0:
		return errors.New("the file is empty")
	case string(header[:len(gzipMagic)]) == gzipMagic:
		return errors.New("it is compressed with gzip; unpack it first, as with gunzip")
	case string(header[:magicBytes]) != magic[:magicBytes]:
		return errors.New("it does not start as a massdebug recording does")
	case n < len(header) || checksum(header[:12]) != order.Uint32(header[12:]):
		return damaged(0, "the header is cut short, or fails its checksum")
	case version != Version:
		return fmt.Errorf("it has format version %d, and this massdebug reads only %d; use a later release",
			version, Version)
	}
	return nil
}

// recordHeader is a header that has passed its own checksum. The length and checksum are the payload's.
type recordHeader struct{ kind, length, checksum uint32 }

func (r *Reader) parseHeader(data []byte, offset int64) (recordHeader, error) {
	h := recordHeader{
		kind:     order.Uint32(data),
		length:   order.Uint32(data[4:]),
		checksum: order.Uint32(data[8:]),
	}
	switch {
	case headerChecksum(data, offset) != order.Uint32(data[12:]):
		return h, damaged(offset, "a record's header fails its checksum")
	case h.length > maxRecordBytes:
		return h, damaged(offset, "a record is over the limit of 16 MiB")
	case int64(h.length) > r.size-offset-recordHeaderBytes:
		return h, errCutShort
	}
	return h, nil
}

var errCutShort = errors.New("the file is cut short, or is still being written")

// readRecord checks the record at an offset, and returns its payload. It reuses dst if that has room.
// pages may be nil.
func (r *Reader) readRecord(pages *filePages, dst []byte, kind uint32, offset int64) ([]byte, error) {
	if offset < fileHeaderBytes || offset > r.size-recordHeaderBytes {
		return nil, damaged(offset, "there is no such place in the file")
	}
	dst = slices.Grow(dst[:0], recordHeaderBytes)[:recordHeaderBytes]
	if err := pages.readAt(r.file, r.size, dst, offset); err != nil {
		return nil, err
	}
	h, err := r.parseHeader(dst, offset)
	if err != nil {
		return nil, err
	}
	dst = slices.Grow(dst[:0], int(h.length))[:h.length]
	if err := pages.readAt(r.file, r.size, dst, offset+recordHeaderBytes); err != nil {
		return nil, err
	}
	if h.kind != kind || checksum(dst) != h.checksum {
		return nil, damaged(offset, "a record fails its checksum")
	}
	return dst, nil
}

// Span implements [tape.Tape].
func (r *Reader) Span() (first, end int64) { return 0, r.moments.count() }

// Moment implements [tape.Tape].
func (r *Reader) Moment(n int64) (tape.Moment, error) {
	if err := r.checkMoment(n); err != nil {
		return tape.Moment{}, err
	}
	return r.moments.at(n).Moment, nil
}

func (r *Reader) checkMoment(n int64) error {
	if n < 0 || n >= r.moments.count() {
		return fmt.Errorf("the file has no moment %d", n)
	}
	return nil
}

// Definitions implements [tape.Tape].
func (r *Reader) Definitions() tape.Definitions { return r.defined }
