package pages

// This file decides which regions are tracked.

import (
	"cmp"
	"slices"
	"sort"
)

// maxRegions limits the regions, since each can add two to the mappings of the process, of which Linux allows 65,530.
const maxRegions = 2048

// wishList holds the spans that Watch has been called for, in whole pages.
type wishList []span

// add joins a small span to the one before if they touch, since the rows of a grid are often allocated one after
// another. Large spans stay apart, because different systems write them.
func (l *wishList) add(s span) {
	isSmall := s.bytes() < MinBytes
	s.start &^= pageBytes - 1
	s.end = (s.end + pageBytes - 1) &^ (pageBytes - 1)
	if len(*l) > 0 {
		last := &(*l)[len(*l)-1]
		if isSmall && last.start <= s.start && s.start <= last.end {
			last.end = max(last.end, s.end)
			return
		}
		if last.bytes() < MinBytes {
			*last = s
			return
		}
	}
	*l = append(*l, s)
}

// tidy sorts the list, drops what is too small, and joins the spans that overlap.
func (l *wishList) tidy() {
	slices.SortFunc(*l, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	kept := (*l)[:0]
	for _, s := range *l {
		last := len(kept) - 1
		switch {
		case s.bytes() < MinBytes:
		case last >= 0 && s.start < kept[last].end:
			kept[last].end = max(kept[last].end, s.end)
		default:
			kept = append(kept, s)
		}
	}
	*l = kept
}

// overlap returns how many bytes of a span a tidy list has.
func (l wishList) overlap(s span) uintptr {
	var bytes uintptr
	first := sort.Search(len(l), func(i int) bool { return l[i].end > s.start })
	for _, wish := range l[first:] {
		if wish.start >= s.end {
			break
		}
		bytes += min(wish.end, s.end) - max(wish.start, s.start)
	}
	return bytes
}

// followWishes drops the regions that are mostly unwanted, and tracks what has been wanted at two moments in a row.
func (t *Tracker) followWishes() {
	t.wanted.tidy()
	t.regions = slices.DeleteFunc(t.regions, func(r *region) bool {
		if r.state != lost && t.wanted.overlap(r.span) >= r.bytes()/2 {
			return false
		}
		if r.state != refused {
			t.system.unregister(r.span)
		}
		t.spareRegions = append(t.spareRegions, r)
		return true
	})
	for _, wish := range t.wanted {
		t.cover(wish)
	}
	t.lastWanted = append(t.lastWanted[:0], t.wanted...)

	var watched uintptr
	for _, r := range t.regions {
		if r.state != refused {
			watched += r.bytes()
		}
	}
	t.watchedBytes.Store(int64(watched))
}

// cover tracks the large gaps that the regions leave in a span.
func (t *Tracker) cover(wish span) {
	for start := wish.start; start < wish.end && !t.closed; {
		at := t.firstEndingAfter(start)
		if at < len(t.regions) && t.regions[at].start <= start {
			start = t.regions[at].end
			continue
		}
		gap := span{start, wish.end}
		if at < len(t.regions) {
			gap.end = min(gap.end, t.regions[at].start)
		}
		if t.lastWanted.overlap(gap) >= MinBytes {
			t.track(at, gap, start > wish.start)
		}
		start = gap.end
	}
}

// track makes a span the region with the given index. If it continues the block of the region before, as when a column
// has gained rows, that region grows instead.
func (t *Tracker) track(at int, s span, continues bool) {
	if len(t.regions) == maxRegions {
		return
	}
	if t.system == nil {
		system, err := t.open()
		if err != nil {
			t.closed = true
			return
		}
		t.system = system
	}
	state := open
	if err := t.system.register(s); err != nil {
		state = refused
	}
	if continues && state == open && t.regions[at-1].state < refused {
		t.regions[at-1].grow(s.end) // the next scan finds the new pages written, and protects them
		return
	}
	r := t.newRegion()
	r.start = s.start
	r.state = state
	r.grow(s.end)
	t.regions = slices.Insert(t.regions, at, r)
}

func (t *Tracker) newRegion() *region {
	last := len(t.spareRegions) - 1
	if last < 0 {
		return &region{}
	}
	r := t.spareRegions[last]
	t.spareRegions = t.spareRegions[:last]
	r.written = r.written[:0]
	r.habits = r.habits[:0]
	return r
}

func (t *Tracker) firstEndingAfter(address uintptr) int {
	return sort.Search(len(t.regions), func(i int) bool { return t.regions[i].end > address })
}

// regionAt returns the region that holds an address, or nil.
func (t *Tracker) regionAt(address uintptr) *region {
	holds := func(i int) bool {
		return i < len(t.regions) && t.regions[i].start <= address && address < t.regions[i].end
	}
	if !holds(t.latest) {
		t.latest = t.firstEndingAfter(address)
	}
	if !holds(t.latest) {
		return nil
	}
	return t.regions[t.latest]
}
