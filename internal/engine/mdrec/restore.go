package mdrec

import (
	"cmp"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/tape"
)

// route is a way to a moment: from another, whose key is read first unless the windows have it.
type route struct {
	from, cost int64
	key        bool
}

// Restore implements [tape.Tape]. It takes the cheapest route, and another if that one is damaged.
func (r *Reader) Restore(windows []tape.Window, from, to int64) (err error) {
	if _, err := r.Moment(to); err != nil || len(windows) == 0 {
		return err
	}
	b, _ := r.buffers.Get().(*buffers)
	if b == nil {
		b = &buffers{patches: make([]byte, 0, maxBlockBytes)}
	}
	defer r.buffers.Put(b)
	for _, way := range r.routes(from, to) {
		failure := r.follow(b, windows, way, to)
		if failure == nil {
			return nil
		}
		err = cmp.Or(err, failure)
	}
	return err
}

func (r *Reader) routes(from, to int64) []route {
	next, exact := slices.BinarySearch(r.keys, to)
	if exact {
		next++
	}
	previous, end := r.keys[next-1], int64(len(r.moments))
	if next < len(r.keys) {
		end = r.keys[next]
	}
	keyCost := 1 + (end-previous)/keyEvery // in deltas, by the writer's rule
	routes := []route{{previous, keyCost + to - previous, true}}
	if next < len(r.keys) && r.connected(to, end) {
		routes = append(routes, route{end, keyCost + end - to, true})
	}
	slices.SortFunc(routes, func(a, b route) int { return cmp.Compare(a.cost, b.cost) })
	// Once another route has been tried, the windows no longer have their moment.
	if cost := max(from-to, to-from); from != tape.NoMoment && cost <= routes[0].cost && r.connected(min(from, to), max(from, to)) {
		routes = slices.Insert(routes, 0, route{from, cost, false})
	}
	return routes
}

// connected reports whether deltas lead from a moment to a later one.
func (r *Reader) connected(earlier, later int64) bool {
	next, _ := slices.BinarySearch(r.breaks, earlier+1)
	return next == len(r.breaks) || r.breaks[next] > later
}

type buffers struct {
	record, patches []byte
	blocks          []block
}

func (r *Reader) follow(b *buffers, windows []tape.Window, way route, to int64) (err error) {
	if way.key {
		for _, w := range windows {
			clear(w.Data)
		}
		err = r.apply(b, windows, way.from, true)
	}
	for n := min(way.from, to) + 1; n <= max(way.from, to) && err == nil; n++ {
		err = r.apply(b, windows, n, false)
	}
	return err
}

// apply applies those blocks of a moment's key or delta that reach into the windows.
func (r *Reader) apply(b *buffers, windows []tape.Window, moment int64, key bool) error {
	blocks, err := r.blocksOf(b, moment, key)
	if err != nil {
		return err
	}
	for _, next := range blocks {
		if windows = tape.From(windows, next.first); len(windows) == 0 {
			break
		}
		if windows[0].Start > next.last {
			continue
		}
		if b.record, err = r.read(b.record, blockRecord, next.offset); err != nil {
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

func (r *Reader) blocksOf(b *buffers, moment int64, key bool) (_ []block, err error) {
	e := &r.moments[moment]
	if b.record, err = r.read(b.record, momentRecord, e.offset); err != nil {
		return nil, err
	}
	const fixed = momentBytes + 4
	if len(b.record) < fixed || (len(b.record)-fixed)%blockEntryBytes != 0 || parseMoment(b.record, e.offset) != *e {
		return nil, damaged(e.offset, "a tick's record is not the one in the index")
	}
	b.blocks = b.blocks[:0]
	start := e.offset
	for entry := range slices.Chunk(b.record[fixed:], blockEntryBytes) {
		next := block{first: tape.ChunkID(order.Uint64(entry)), last: tape.ChunkID(order.Uint64(entry[8:])), length: order.Uint32(entry[16:])}
		b.blocks, start = append(b.blocks, next), start-max(int64(next.length), recordHeaderBytes)
	}
	deltas := int64(order.Uint32(b.record[momentBytes:]))
	if deltas > int64(len(b.blocks)) || moment > 0 && start <= r.moments[moment-1].offset {
		return nil, damaged(e.offset, "a tick lists blocks that are not its own")
	}
	for i := range b.blocks {
		b.blocks[i].offset, start = start, start+max(int64(b.blocks[i].length), recordHeaderBytes)
	}
	if key {
		return b.blocks[deltas:], nil
	}
	return b.blocks[:deltas], nil
}
