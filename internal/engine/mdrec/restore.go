package mdrec

import (
	"cmp"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/tape"
)

// route is a way to reach a moment: start at another moment, and apply the deltas in between.
type route struct {
	from    int64
	cost    int64 // measured in deltas applied
	readKey bool  // start by reading the key of from; otherwise the windows already hold that moment
}

// Restore implements [tape.Tape]. It takes the cheapest route, and tries the others if that one is
// damaged. If all routes fail, it returns the first error.
func (r *Reader) Restore(windows []tape.Window, from, to int64) error {
	if _, err := r.Moment(to); err != nil {
		return err
	}
	if len(windows) == 0 {
		return nil
	}
	b, _ := r.buffers.Get().(*buffers)
	if b == nil {
		b = &buffers{patches: make([]byte, 0, maxBlockBytes)}
	}
	defer r.buffers.Put(b)
	var firstErr error
	for _, way := range r.routes(from, to) {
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
func (r *Reader) routes(from, to int64) []route {
	next, exact := slices.BinarySearch(r.keys, to)
	if exact {
		next++
	}
	hasNextKey := next < len(r.keys)
	previousKey := r.keys[next-1]
	nextKey := int64(len(r.moments))
	if hasNextKey {
		nextKey = r.keys[next]
	}
	// The writer spaces keys by their size, so the distance between two keys tells what one costs.
	keyCost := 1 + (nextKey-previousKey)/keySpacing
	routes := []route{{from: previousKey, cost: keyCost + to - previousKey, readKey: true}}
	if hasNextKey && r.connected(to, nextKey) {
		routes = append(routes, route{from: nextKey, cost: keyCost + nextKey - to, readKey: true})
	}
	slices.SortFunc(routes, func(a, b route) int { return cmp.Compare(a.cost, b.cost) })

	// The route from the windows' own moment can only come first, since any other overwrites them.
	cost := max(from-to, to-from)
	if from != tape.NoMoment && cost <= routes[0].cost && r.connected(min(from, to), max(from, to)) {
		routes = slices.Insert(routes, 0, route{from: from, cost: cost})
	}
	return routes
}

// connected reports whether an unbroken chain of deltas leads from one moment to a later one.
func (r *Reader) connected(earlier, later int64) bool {
	next, _ := slices.BinarySearch(r.breaks, earlier+1)
	return next == len(r.breaks) || r.breaks[next] > later
}

// buffers is the scratch memory for one call of Restore.
type buffers struct {
	record, patches []byte
	blocks          []block
}

// follow brings the windows to moment to along a route.
func (r *Reader) follow(b *buffers, windows []tape.Window, way route, to int64) error {
	if way.readKey {
		for _, w := range windows {
			clear(w.Data)
		}
		_, key, err := r.blocksOf(b, way.from)
		if err != nil {
			return err
		}
		if err := r.applyBlocks(b, windows, key); err != nil {
			return err
		}
	}
	for n := min(way.from, to) + 1; n <= max(way.from, to); n++ {
		delta, _, err := r.blocksOf(b, n)
		if err != nil {
			return err
		}
		if err := r.applyBlocks(b, windows, delta); err != nil {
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
		var err error
		b.record, err = r.readRecord(b.record, blockRecord, next.offset)
		if err != nil {
			return err
		}
		patches, ok := decompress(b.patches, b.record)
		if !ok {
			return damaged(next.offset, "a block cannot be unpacked")
		}
		if err := tape.Apply(r.kernels, windows, patches); err != nil {
			return err
		}
	}
	return nil
}

// blocksOf reads a moment's record, and returns the blocks of its delta and of its key. The results
// are valid until the next call with the same buffers.
func (r *Reader) blocksOf(b *buffers, moment int64) (delta, key []block, err error) {
	e := &r.moments[moment]
	b.record, err = r.readRecord(b.record, momentRecord, e.offset)
	if err != nil {
		return nil, nil, err
	}
	const listOffset = momentBytes + 4 // the list follows the header and the count of the delta's blocks
	listBytes := len(b.record) - listOffset
	if listBytes < 0 || listBytes%blockEntryBytes != 0 || parseMoment(b.record, e.offset) != *e {
		return nil, nil, damaged(e.offset, "a tick's record is not the one in the index")
	}

	// The blocks stand right before the moment's record, so their lengths give their offsets.
	b.blocks = b.blocks[:0]
	offset := e.offset
	for data := range slices.Chunk(b.record[listOffset:], blockEntryBytes) {
		next := block{
			first:  tape.ChunkID(order.Uint64(data)),
			last:   tape.ChunkID(order.Uint64(data[8:])),
			length: order.Uint32(data[16:]),
		}
		b.blocks = append(b.blocks, next)
		offset -= next.fileBytes()
	}
	deltaBlocks := int64(order.Uint32(b.record[momentBytes:]))
	overlapsPrevious := moment > 0 && offset <= r.moments[moment-1].offset
	if deltaBlocks > int64(len(b.blocks)) || overlapsPrevious {
		return nil, nil, damaged(e.offset, "a tick lists blocks that are not its own")
	}
	for i := range b.blocks {
		b.blocks[i].offset = offset
		offset += b.blocks[i].fileBytes()
	}
	return b.blocks[:deltaBlocks], b.blocks[deltaBlocks:], nil
}
