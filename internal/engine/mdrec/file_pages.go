package mdrec

import (
	"io"
	"slices"
)

// filePageBytes is how much of the file is read for a record that is smaller.
const filePageBytes = 16 << 10

// filePages caches some aligned parts of a file. In a small world a tick takes a few hundred bytes, and a system call
// for each record would take most of the time.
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
