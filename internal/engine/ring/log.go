package ring

import (
	"encoding/binary"
	"slices"
	"sort"

	"github.com/massdebug/massdebug/internal/engine/tape"
)

// log holds the deltas in pages, oldest first. Nothing in a page is a pointer, so the garbage
// collector never looks inside one.
type log struct {
	pageBytes int
	pages     []page
	firstPage uint32 // the number of pages[0]
	spare     [][]byte
	bytes     int64
}

type page struct {
	data   []byte // its length is what is filled
	newest int64  // the last moment that has bytes in it
}

// extent is some bytes of the log.
type extent struct{ page, offset, length uint32 }

func (l *log) at(e extent) []byte { return l.pages[e.page-l.firstPage].data[e.offset:][:e.length] }

// cost returns the memory that taking so many bytes would add.
func (l *log) cost(size int) int64 {
	if l.lastPageHas(size) || size <= l.pageBytes && len(l.spare) > 0 {
		return 0
	}
	return int64(max(size, l.pageBytes))
}

func (l *log) lastPageHas(size int) bool {
	last := len(l.pages) - 1
	return last >= 0 && cap(l.pages[last].data)-len(l.pages[last].data) >= size
}

// take returns room for a moment's bytes.
func (l *log) take(size int, moment int64) extent {
	switch cost := l.cost(size); {
	case cost > 0:
		l.pages, l.bytes = append(l.pages, page{data: make([]byte, 0, cost)}), l.bytes+cost
	case !l.lastPageHas(size):
		last := len(l.spare) - 1
		l.pages = append(l.pages, page{data: l.spare[last]})
		l.spare = slices.Delete(l.spare, last, last+1)
	}
	last := &l.pages[len(l.pages)-1]
	offset := len(last.data)
	last.data, last.newest = last.data[:offset+size], moment
	return extent{l.firstPage + uint32(len(l.pages)-1), uint32(offset), uint32(size)}
}

// release frees the pages that hold nothing after a moment.
func (l *log) release(moment int64) {
	n := 0
	for ; n < len(l.pages) && l.pages[n].newest <= moment; n++ {
		l.recycle(l.pages[n])
	}
	l.pages, l.firstPage = slices.Delete(l.pages, 0, n), l.firstPage+uint32(n)
}

// truncate takes back all from an extent on, after which the newest bytes are a moment's.
func (l *log) truncate(from extent, moment int64) {
	keep := int(from.page-l.firstPage) + 1
	for _, p := range l.pages[keep:] {
		l.recycle(p)
	}
	l.pages = slices.Delete(l.pages, keep, len(l.pages))
	l.pages[keep-1] = page{l.pages[keep-1].data[:from.offset], moment}
}

func (l *log) recycle(p page) {
	if cap(p.data) == l.pageBytes {
		l.spare = append(l.spare, p.data[:0])
	} else {
		l.bytes -= int64(cap(p.data))
	}
}

func (l *log) dropSparePage() bool {
	n := len(l.spare)
	if n > 0 {
		l.spare, l.bytes = slices.Delete(l.spare, n-1, n), l.bytes-int64(l.pageBytes)
	}
	return n > 0
}

// filled counts the pages in use, but for what the last has left.
func (l *log) filled() int64 {
	filled := l.bytes - int64(len(l.spare))*int64(l.pageBytes)
	if last := len(l.pages) - 1; last >= 0 {
		filled -= int64(cap(l.pages[last].data) - len(l.pages[last].data))
	}
	return filled
}

// segments lists the stretches of patches that make up a delta, in ascending order. It is itself in
// the log: for each, its first place and its extent.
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
	return extent{order.Uint32(entry[8:]), order.Uint32(entry[12:]), order.Uint32(entry[16:])}
}

// from returns the first that may hold a place, or any later one.
func (s segments) from(place tape.ChunkID) int {
	return max(sort.Search(s.count(), func(i int) bool { return s.first(i) > place })-1, 0)
}
