package mdrec

import (
	"math/bits"

	"github.com/massdebug/massdebug/internal/engine/tape"
)

// momentList holds the index entries of a file's moments, in about 6 bytes each. A long run has many millions of them.
//
// Neighbouring entries are much alike. So a page stores each of their numbers as its distance from the least in the
// page, in as few bytes as the greatest distance needs. Any entry can still be read without the others.
type momentList struct {
	pages []momentPage
	open  []entry // the entries after the last full page
}

const pageEntries = 256

// The numbers of an entry.
const (
	offsetField = iota
	tickField
	runField
	systemField
	stateBytesField
	flagsField
	entryFields
)

// entryNumbers is an entry as a row of numbers.
type entryNumbers [entryFields]uint64

type momentPage struct {
	least entryNumbers
	// starts has the offset of each number in a row of data, and then the length of a row.
	starts [entryFields + 1]uint8
	data   []byte
}

func (e *entry) numbers() entryNumbers {
	return entryNumbers{
		offsetField:     uint64(e.offset),
		tickField:       uint64(e.Tick),
		runField:        uint64(e.Run),
		systemField:     uint64(e.System),
		stateBytesField: uint64(e.StateBytes),
		flagsField:      uint64(e.flags),
	}
}

func (l *momentList) count() int64 { return int64(len(l.pages))*pageEntries + int64(len(l.open)) }

func (l *momentList) add(e entry) {
	if len(l.open) == pageEntries {
		l.pages = append(l.pages, newMomentPage(l.open))
		l.open = l.open[:0]
	}
	l.open = append(l.open, e)
}

// last returns the newest entry. The list must not be empty.
func (l *momentList) last() *entry { return &l.open[len(l.open)-1] }

func newMomentPage(entries []entry) momentPage {
	page := momentPage{least: entries[0].numbers()}
	greatest := page.least
	for i := range entries {
		for field, number := range entries[i].numbers() {
			page.least[field] = min(page.least[field], number)
			greatest[field] = max(greatest[field], number)
		}
	}
	for field := range greatest {
		width := (bits.Len64(greatest[field]-page.least[field]) + 7) / 8
		page.starts[field+1] = page.starts[field] + uint8(width)
	}
	// Each number is written and read as 8 bytes, so the last needs room after it.
	rowBytes := int(page.starts[entryFields])
	page.data = make([]byte, len(entries)*rowBytes+8)
	for i := range entries {
		row := page.data[i*rowBytes:]
		for field, number := range entries[i].numbers() {
			order.PutUint64(row[page.starts[field]:], number-page.least[field])
		}
	}
	return page
}

func (p *momentPage) number(row, field int) uint64 {
	rowBytes := int(p.starts[entryFields])
	start := p.starts[field]
	width := p.starts[field+1] - start
	distance := order.Uint64(p.data[row*rowBytes+int(start):]) & (1<<(8*width) - 1)
	return p.least[field] + distance
}

// at returns the entry of a moment that the list has.
func (l *momentList) at(n int64) entry {
	page := int(n / pageEntries)
	row := int(n % pageEntries)
	if page == len(l.pages) {
		return l.open[row]
	}
	p := &l.pages[page]
	e := entry{offset: int64(p.number(row, offsetField))}
	e.Tick = int64(p.number(row, tickField))
	e.Run = uint32(p.number(row, runField))
	e.System = tape.System(p.number(row, systemField))
	e.StateBytes = uint32(p.number(row, stateBytesField))
	e.setFlags(uint32(p.number(row, flagsField)))
	return e
}

// offsetOf is a quicker way to the offset of an entry.
func (l *momentList) offsetOf(n int64) int64 {
	page := int(n / pageEntries)
	row := int(n % pageEntries)
	if page == len(l.pages) {
		return l.open[row].offset
	}
	return int64(l.pages[page].number(row, offsetField))
}
