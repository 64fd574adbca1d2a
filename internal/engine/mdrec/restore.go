package mdrec

import (
	"cmp"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/tape"
)

// route is a way to reach a moment: start at another moment, and apply the deltas in between.
type route struct {
	from    keyPlace
	cost    int64 // measured in deltas applied
	readKey bool  // start by reading the key of from; otherwise the windows already hold that moment
}

// nearby is the number of deltas that no route through a key can beat by much.
const nearby = 2

// Restore implements [tape.Tape]. It restores together the chunks that have the same keys.
func (r *Reader) Restore(windows []tape.Window, from, to int64) error {
	if err := r.checkMoment(to); err != nil {
		return err
	}
	if len(windows) == 0 {
		return nil
	}
	b := r.borrowBuffers()
	defer r.buffers.Put(b)
	if from != tape.NoMoment && max(from-to, to-from) <= nearby && r.connected(min(from, to), max(from, to)) {
		if r.applyDeltas(b, windows, from, to) == nil {
			return nil
		}
		from = tape.NoMoment // a key may lead around the damage
	}
	for start := windows[0].Start; len(windows) > 0; {
		near := r.keysNear(start, to)
		b.windows = tape.Clip(b.windows[:0], windows, start, near.end)
		err := r.takeRoute(b, b.windows, r.routes(near, from, to), to)
		clear(b.windows)
		if err != nil {
			return err
		}
		windows = tape.SkipBefore(windows, near.end)
		if len(windows) > 0 {
			start = max(near.end, windows[0].Start)
		}
	}
	return nil
}

// takeRoute takes the first route, and tries the others if that one is damaged. If all fail, it returns the first error.
func (r *Reader) takeRoute(b *buffers, windows []tape.Window, routes []route, to int64) error {
	var firstErr error
	for _, way := range routes {
		err := r.follow(b, windows, way, to)
		if err == nil {
			return nil
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return firstErr
}

// routes lists the routes to moment to, cheapest first. A route starts at the previous key, at the
// next key, or at moment from, which the windows hold.
func (r *Reader) routes(near nearbyKeys, from, to int64) []route {
	// The writer spaces keys by their size, so the distance between two keys tells what one costs.
	previous, next := near.previous.moment, near.next.moment
	keyCost := 1 + (next-previous)/keySpacing
	routes := []route{{from: near.previous, cost: keyCost + to - previous, readKey: true}}
	if next < r.moments.count() && r.connected(to, next) {
		routes = append(routes, route{from: near.next, cost: keyCost + next - to, readKey: true})
	}
	slices.SortFunc(routes, func(a, b route) int { return cmp.Compare(a.cost, b.cost) })

	// The route from the windows' own moment can only come first, since any other overwrites them.
	cost := max(from-to, to-from)
	if from != tape.NoMoment && cost <= routes[0].cost && r.connected(min(from, to), max(from, to)) {
		routes = slices.Insert(routes, 0, route{from: keyPlace{moment: from}, cost: cost})
	}
	return routes
}

// connected reports whether an unbroken chain of deltas leads from one moment to a later one.
func (r *Reader) connected(earlier, later int64) bool {
	next, _ := slices.BinarySearch(r.breaks, earlier+1)
	return next == len(r.breaks) || r.breaks[next] > later
}

// buffers is the scratch memory for one call of Restore or AppendDelta.
type buffers struct {
	record, patches []byte
	blocks          []block
	windows         []tape.Window
	pages           filePages
	recent          [recentDeltas]recentDelta
}

// borrowBuffers returns buffers that the caller puts back in r.buffers.
func (r *Reader) borrowBuffers() *buffers {
	if b, ok := r.buffers.Get().(*buffers); ok {
		return b
	}
	return new(buffers)
}

// follow brings the windows to moment to along a route.
func (r *Reader) follow(b *buffers, windows []tape.Window, way route, to int64) error {
	if way.readKey {
		for _, w := range windows {
			clear(w.Data)
		}
		key, err := r.keyBlocks(b, way.from)
		if err != nil {
			return err
		}
		if err := r.applyBlocks(b, windows, key); err != nil {
			return err
		}
	}
	return r.applyDeltas(b, windows, way.from.moment, to)
}

// applyDeltas applies the deltas between two moments.
func (r *Reader) applyDeltas(b *buffers, windows []tape.Window, from, to int64) error {
	for n := min(from, to) + 1; n <= max(from, to); n++ {
		delta, err := r.deltaOf(b, n)
		if err != nil {
			return err
		}
		if delta.isSmall() {
			err = r.applySmall(b, windows, delta)
		} else {
			err = r.applyBlocks(b, windows, delta.blocks)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// applyBlocks reads and applies the blocks that overlap the windows, and skips the others.
func (r *Reader) applyBlocks(b *buffers, windows []tape.Window, blocks []block) error {
	for _, next := range blocks {
		windows = tape.SkipBefore(windows, next.first)
		if len(windows) == 0 {
			break
		}
		if windows[0].Start > next.last {
			continue
		}
		patches, err := r.readBlock(b, next)
		if err != nil {
			return err
		}
		if err := tape.Apply(r.kernels, windows, patches); err != nil {
			return err
		}
	}
	return nil
}

// readBlock returns a block's patches, which are valid until the next call with the same buffers.
func (r *Reader) readBlock(b *buffers, from block) ([]byte, error) {
	var err error
	b.record, err = r.readRecord(&b.pages, b.record, from.kind, from.offset)
	if err != nil {
		return nil, err
	}
	patches, ok := decompress(b.patches, b.record)
	if !ok {
		return nil, damaged(from.offset, "a block cannot be unpacked")
	}
	b.patches = patches
	return patches, nil
}

// blocksOf reads a moment's record, and returns the blocks of its delta and of its key. The results
// are valid until the next call with the same buffers.
func (r *Reader) blocksOf(b *buffers, moment int64) (delta, key []block, err error) {
	e := r.moments.at(moment)
	b.record, err = r.readRecord(&b.pages, b.record, momentRecord, e.offset)
	if err != nil {
		return nil, nil, err
	}
	const listOffset = momentBytes + 4 // the list follows the header and the count of the delta's blocks
	listBytes := len(b.record) - listOffset
	if listBytes < 0 || listBytes%blockEntryBytes != 0 || parseMoment(b.record, e.offset) != e {
		return nil, nil, damaged(e.offset, "a tick's record is not the one in the index")
	}

	start := b.listBlocks(blockRecord, b.record[listOffset:], e.offset)
	deltaBlocks := int64(order.Uint32(b.record[momentBytes:]))
	overlapsPrevious := moment > 0 && start <= r.moments.offsetOf(moment-1)
	if deltaBlocks > int64(len(b.blocks)) || overlapsPrevious {
		return nil, nil, damaged(e.offset, "a tick lists blocks that are not its own")
	}
	return b.blocks[:deltaBlocks], b.blocks[deltaBlocks:], nil
}

// listBlocks parses a list into b.blocks, and returns the offset of the first block. The blocks stand right before the
// record that lists them, so their lengths give their offsets.
func (b *buffers) listBlocks(kind uint32, list []byte, recordOffset int64) (start int64) {
	b.blocks = b.blocks[:0]
	start = recordOffset
	for data := range slices.Chunk(list, blockEntryBytes) {
		next := block{
			kind:   kind,
			first:  tape.ChunkID(order.Uint64(data)),
			last:   tape.ChunkID(order.Uint64(data[8:])),
			length: order.Uint32(data[16:]),
		}
		b.blocks = append(b.blocks, next)
		start -= next.fileBytes()
	}
	offset := start
	for i := range b.blocks {
		b.blocks[i].offset = offset
		offset += b.blocks[i].fileBytes()
	}
	return start
}
