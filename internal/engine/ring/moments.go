package ring

import (
	"slices"

	"github.com/massdebug/massdebug/internal/engine/tape"
)

const (
	momentsPerPage = 128
	// momentPageBytes is the memory that is counted for a page. Half of it is for the timeline, which the first
	// question about the past builds.
	momentPageBytes = 96 * momentsPerPage
	// minMomentPages are never freed, so a ring that holds one moment always has room for the next.
	minMomentPages = 2
)

// heldMoment has no pointers, so the garbage collector never scans a page of them.
type heldMoment struct {
	tape.Moment
	delta extent // of the segments that lead from the previous moment
}

type momentPage [momentsPerPage]heldMoment

// momentList holds the moments in pages, so that it grows and shrinks without being copied.
type momentList struct {
	pages     []*momentPage
	firstPage int64 // the page number of pages[0]
	spare     []*momentPage
}

func (l *momentList) at(n int64) *heldMoment {
	return &l.pages[n/momentsPerPage-l.firstPage][n%momentsPerPage]
}

// extraBytes returns the memory of the pages beyond the minimum.
func (l *momentList) extraBytes() int64 {
	return momentPageBytes * int64(max(len(l.pages)+len(l.spare)-minMomentPages, 0))
}

func (l *momentList) hasPageFor(n int64) bool {
	return n/momentsPerPage-l.firstPage < int64(len(l.pages))
}

// cost returns how much extraBytes would grow if n were the next moment.
func (l *momentList) cost(n int64) int64 {
	if l.hasPageFor(n) || len(l.spare) > 0 || len(l.pages) < minMomentPages {
		return 0
	}
	return momentPageBytes
}

// grow makes sure that there is an entry for n, which is the next moment.
func (l *momentList) grow(n int64) {
	if l.hasPageFor(n) {
		return
	}
	if len(l.spare) == 0 {
		l.spare = slices.Grow(l.spare, len(l.pages)+1) // so that release never allocates
		l.spare = append(l.spare, new(momentPage))
	}
	last := len(l.spare) - 1
	l.pages = append(l.pages, l.spare[last])
	l.spare = slices.Delete(l.spare, last, last+1)
}

// release frees the pages before that of the first moment. It keeps some for reuse, because the log forgets many
// small moments at once.
func (l *momentList) release(first int64) {
	freed := int(first/momentsPerPage - l.firstPage)
	if freed == 0 {
		return
	}
	l.spare = append(l.spare, l.pages[:freed]...)
	l.pages = slices.Delete(l.pages, 0, freed)
	l.firstPage += int64(freed)
	if keep := 1 + len(l.pages)/4; len(l.spare) > keep {
		l.spare = slices.Delete(l.spare, keep, len(l.spare))
	}
}
