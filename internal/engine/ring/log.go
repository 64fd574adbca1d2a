package ring

import (
	"encoding/binary"
	"slices"
	"sort"

	"github.com/massdebug/massdebug/internal/engine/tape"
)

// log holds the deltas in pages, oldest first. Pages contain no pointers, so the garbage collector
// never scans them.
type log struct {
	pageBytes int
	pages     []page
	firstPage uint32 // the page number of pages[0]
	spare     [][]byte
	bytes     int64
}

type page struct {
	data   []byte // the length is the filled part, and the capacity is the page's size
	newest int64  // the last moment that has bytes in the page
}

// extent is a range of bytes in the log.
type extent struct{ page, offset, length uint32 }

func (l *log) at(e extent) []byte { return l.pages[e.page-l.firstPage].data[e.offset:][:e.length] }

// cost returns how much memory take would allocate for size bytes.
func (l *log) cost(size int) int64 {
	fitsSparePage := size <= l.pageBytes && len(l.spare) > 0
	if fitsSparePage || l.fitsLastPage(size) {
		return 0
	}
	return int64(max(size, l.pageBytes))
}

func (l *log) fitsLastPage(size int) bool {
	last := len(l.pages) - 1
	return last >= 0 && cap(l.pages[last].data)-len(l.pages[last].data) >= size
}

// take reserves size bytes for a moment at the end of the log.
func (l *log) take(size int, moment int64) extent {
	switch cost := l.cost(size); {
	case cost > 0:
		l.pages = append(l.pages, page{data: make([]byte, 0, cost)})
		l.bytes += cost
	case !l.fitsLastPage(size):
		last := len(l.spare) - 1
		l.pages = append(l.pages, page{data: l.spare[last]})
		l.spare = slices.Delete(l.spare, last, last+1)
	}
	last := &l.pages[len(l.pages)-1]
	offset := len(last.data)
	last.data = last.data[:offset+size]
	last.newest = moment
	return extent{
		page:   l.firstPage + uint32(len(l.pages)-1),
		offset: uint32(offset),
		length: uint32(size),
	}
}

// release frees the pages that hold no bytes of any later moment than the given one.
func (l *log) release(moment int64) {
	n := 0
	for n < len(l.pages) && l.pages[n].newest <= moment {
		l.recycle(l.pages[n])
		n++
	}
	l.pages = slices.Delete(l.pages, 0, n)
	l.firstPage += uint32(n)
}

// truncate discards everything from the start of an extent on. newest is the last moment that is left.
func (l *log) truncate(from extent, newest int64) {
	keep := int(from.page-l.firstPage) + 1
	for _, p := range l.pages[keep:] {
		l.recycle(p)
	}
	l.pages = slices.Delete(l.pages, keep, len(l.pages))
	last := &l.pages[keep-1]
	last.data = last.data[:from.offset]
	last.newest = newest
}

// recycle keeps a page of the standard size for reuse, and frees a larger one.
func (l *log) recycle(p page) {
	if cap(p.data) == l.pageBytes {
		l.spare = append(l.spare, p.data[:0])
	} else {
		l.bytes -= int64(cap(p.data))
	}
}

// dropSparePage frees one spare page, and reports whether there was one.
func (l *log) dropSparePage() bool {
	n := len(l.spare)
	if n == 0 {
		return false
	}
	l.spare = slices.Delete(l.spare, n-1, n)
	l.bytes -= int64(l.pageBytes)
	return true
}

// filled returns the size of the pages in use, less the free space in the last page.
func (l *log) filled() int64 {
	filled := l.bytes - int64(len(l.spare))*int64(l.pageBytes)
	if last := len(l.pages) - 1; last >= 0 {
		filled -= int64(cap(l.pages[last].data) - len(l.pages[last].data))
	}
	return filled
}

// segments lists the parts of a delta, in ascending order. A segment is the patches of one task, and
// its entry has the task's first chunk ID and the extent of the patches. The list is stored in the log too.
type segments []byte

const segmentBytes = 20

var order = binary.LittleEndian

func (s segments) count() int { return len(s) / segmentBytes }

func (s segments) set(i int, first tape.ChunkID, e extent) {
	entry := s[i*segmentBytes:]
	order.PutUint64(entry, uint64(first))
	order.PutUint32(entry[8:], e.page)
	order.PutUint32(entry[12:], e.offset)
	order.PutUint32(entry[16:], e.length)
}

func (s segments) first(i int) tape.ChunkID { return tape.ChunkID(order.Uint64(s[i*segmentBytes:])) }

func (s segments) extent(i int) extent {
	entry := s[i*segmentBytes:]
	return extent{
		page:   order.Uint32(entry[8:]),
		offset: order.Uint32(entry[12:]),
		length: order.Uint32(entry[16:]),
	}
}

// search returns the index of the first segment that may have a patch for the given chunk or a later one.
func (s segments) search(id tape.ChunkID) int {
	after := sort.Search(s.count(), func(i int) bool { return s.first(i) > id })
	return max(after-1, 0)
}
