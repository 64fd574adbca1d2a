package compare

import (
	"slices"

	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// A worklist holds the unequal pairs of unbounded references that a diff has met. They are compared
// breadth first, so that each difference gets its shortest path. Each pair of targets is compared once in
// a diff.
type worklist struct {
	queue []queuedPair // those of the current component
	// current is the pair that is being compared, or nil while the component itself is.
	current *step
	// seen has the slices and interfaces that were queued, and seenPlaces the pointers and maps.
	seen       map[targetPair]bool
	seenPlaces map[placePair]bool
}

type queuedPair struct {
	a, b types.Value
	step *step
}

// A step is the path from one queued pair to the next.
type step struct {
	path   string
	parent *step
	count  int   // of the steps up to this one
	head   *step // the last step that is shown before the gap, if a path through this one is shortened
}

// shownSteps is how many steps are shown at each end of a path that is shortened.
const shownSteps = 12

// enqueue adds two unequal references to the worklist, unless the diff has met their targets before. It
// is the only way in which a diff gets to unbounded data.
func (l *worklist) enqueue(a, b types.Value, path string) {
	if !l.markSeen(a, b) {
		return
	}
	next := &step{path: path, parent: l.current, count: 1}
	if l.current != nil {
		next.count += l.current.count
		next.head = l.current.head
	}
	if next.count == shownSteps {
		next.head = next
	}
	l.queue = append(l.queue, queuedPair{a, b, next})
}

// markSeen reports whether two references lead to a pair of targets that is new. A pointer goes by its address, so that
// a way back to some data does not bring back the fields that were excluded from it.
func (l *worklist) markSeen(a, b types.Value) (isNew bool) {
	if hasOwner(a) && hasOwner(b) {
		pair := placePair{placeOf(a), placeOf(b)}
		isNew = !l.seenPlaces[pair]
		l.seenPlaces[pair] = true
		return isNew
	}
	pair := targetPair{a.Target(), b.Target()}
	isNew = !l.seen[pair]
	l.seen[pair] = true
	return isNew
}

// followQueued compares the pairs on the worklist, and those that they lead to.
func (d *differ) followQueued() {
	for len(d.queue) > 0 && !d.full() {
		next := d.queue[0]
		d.queue = d.queue[1:]
		d.current = next.step
		before := d.explanations()
		d.targets(next.a, next.b, "")
		if d.explanations() == before {
			d.leaf(next.a, next.b, "")
		}
	}
	d.queue = nil
	d.current = nil
}

// fullPath returns the path from the component, given the path from the current pair. It leaves out the
// middle of a very long one.
func (l *worklist) fullPath(path string) string {
	last := l.current
	if last == nil {
		return path
	}
	if last.count <= 3*shownSteps {
		return types.Join(last.text(last.count), path)
	}
	gap := gapStart + human.Count(last.count-2*shownSteps) + " more)"
	start := types.Join(last.head.text(shownSteps), gap)
	return types.Join(types.Join(start, last.text(shownSteps)), path)
}

// text joins the paths of the last n steps, up to this one.
func (s *step) text(n int) string {
	var paths []string
	for ; len(paths) < n; s = s.parent {
		paths = append(paths, s.path)
	}
	text := ""
	for _, path := range slices.Backward(paths) {
		text = types.Join(text, path)
	}
	return text
}
