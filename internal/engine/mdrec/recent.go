package mdrec

// This file keeps what a reader has read lately. In a small world a tick takes a few hundred bytes, and each track is
// restored by a call of its own. Reading the same records again, each with its system calls, would take most of the time.

import (
	"io"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/tape"
)

const (
	// filePageBytes is how much of the file is read for a record that is smaller.
	filePageBytes = 16 << 10
	// recentDeltas is enough for the moments of a tick with many systems.
	recentDeltas = 128
	// maxRecentBytes limits the patches that are kept of one delta.
	maxRecentBytes = 16 << 10
)

// filePages caches some aligned parts of a file.
type filePages [4]filePage

type filePage struct {
	offset int64
	data   []byte
}

// readAt fills dst from a file of the given size. If pages is nil, it reads nothing else.
func (pages *filePages) readAt(file io.ReaderAt, size int64, dst []byte, offset int64) error {
	for pages != nil && len(dst) > 0 && len(dst) < filePageBytes/2 {
		page := &pages[offset/filePageBytes%int64(len(pages))]
		start := offset &^ (filePageBytes - 1)
		if page.offset != start || len(page.data) == 0 {
			page.read(file, start, int(min(filePageBytes, size-start)))
		}
		if offset-start >= int64(len(page.data)) {
			break // the read below tells why
		}
		n := copy(dst, page.data[offset-start:])
		dst = dst[n:]
		offset += int64(n)
	}
	if len(dst) == 0 {
		return nil
	}
	if n, err := file.ReadAt(dst, offset); n < len(dst) {
		return err
	}
	return nil
}

// read keeps as many bytes as it can get.
func (p *filePage) read(file io.ReaderAt, offset int64, size int) {
	p.offset = offset
	p.data = slices.Grow(p.data[:0], size)[:size]
	n, _ := file.ReadAt(p.data, offset)
	p.data = p.data[:n]
}

// recentDelta is the list of the blocks of a moment's delta.
type recentDelta struct {
	moment int64
	valid  bool
	blocks []block
	// patches is the contents of the only block, if that is small and has been read. Otherwise it is empty.
	patches []byte
}

// deltaOf returns a moment's delta, which is valid until the next call with the same buffers.
func (r *Reader) deltaOf(b *buffers, moment int64) (*recentDelta, error) {
	recent := &b.recent[moment%recentDeltas]
	if recent.valid && recent.moment == moment {
		return recent, nil
	}
	blocks, _, err := r.blocksOf(b, moment)
	if err != nil {
		return nil, err
	}
	recent.moment = moment
	recent.valid = true
	recent.blocks = append(recent.blocks[:0], blocks...)
	recent.patches = recent.patches[:0]
	return recent, nil
}

// isSmall reports whether the delta is one block, which takes little room in the file.
func (d *recentDelta) isSmall() bool {
	return len(d.blocks) == 1 && d.blocks[0].length <= maxRecentBytes
}

// applySmall applies a delta that isSmall, and keeps its patches for the next call.
func (r *Reader) applySmall(b *buffers, windows []tape.Window, delta *recentDelta) error {
	only := &delta.blocks[0]
	if windows[0].Start > only.last || windows[len(windows)-1].End() <= only.first {
		return nil
	}
	if len(delta.patches) > 0 {
		return tape.Apply(r.kernels, windows, delta.patches)
	}
	patches, err := r.readBlock(b, *only)
	if err != nil {
		return err
	}
	if len(patches) <= maxRecentBytes {
		delta.patches = append(delta.patches, patches...)
	}
	return tape.Apply(r.kernels, windows, patches)
}
