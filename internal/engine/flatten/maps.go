package flatten

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/types"
)

// mapScratch is the scratch memory for sorting a map's entries.
type mapScratch struct {
	data    []byte // the recorded entries, unsorted
	entries []mapEntry
}

type mapEntry struct {
	prefix uint64 // the first 8 bytes of the entry, which starts with its key
	offset int    // in mapScratch.data
}

// mapBytes returns the size of a map's recorded form.
func mapBytes(v types.Value) int64 {
	_, entryBytes := v.Type.EntryLayout()
	return types.MapCountBytes + entryBytes*int64(v.Len())
}

// copyMap writes a map's recorded form to dst, with the entries sorted by their recorded keys. Go iterates
// over a map in a new order each time, so without sorting the whole map would be part of every delta.
func (w *Worker) copyMap(dst []byte, v types.Value, p *Plan) {
	valueOffset, entryBytes := v.Type.EntryLayout()
	size := int(entryBytes)
	order.PutUint64(dst, uint64(v.Len()))
	dst = dst[types.MapCountBytes:]
	if len(dst) == 0 {
		return
	}
	s := &w.mapScratch
	s.data = slices.Grow(s.data[:0], len(dst))[:len(dst)]
	clear(s.data)
	s.entries = s.entries[:0]
	for key, value := range v.Entries() {
		offset := len(s.entries) * size
		w.copyValues(s.data[offset:][:key.Type.Size], key.Column(), p.key)
		w.copyValues(s.data[offset+int(valueOffset):][:value.Type.Size], value.Column(), p.elem)
		s.entries = append(s.entries, mapEntry{prefix: order.Uint64(s.data[offset:]), offset: offset})
	}
	slices.SortFunc(s.entries, func(a, b mapEntry) int {
		if a.prefix != b.prefix {
			return cmp.Compare(a.prefix, b.prefix)
		}
		return bytes.Compare(s.data[a.offset:][:size], s.data[b.offset:][:size])
	})
	for i, entry := range s.entries {
		copy(dst[i*size:], s.data[entry.offset:][:size])
	}
	const perEntry = 16
	w.flattener.heap.scratchBytes = int64(cap(s.data) + perEntry*cap(s.entries))
}
