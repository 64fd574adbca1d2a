package flatten

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/types"
)

// mapEntries is the scratch memory for sorting a map.
type mapEntries struct {
	data  []byte
	order []mapEntry
}

type mapEntry struct {
	head uint64 // the first bytes of the key
	at   int
}

// mapBytes returns the size of a map's object.
func mapBytes(v types.Value) int64 {
	_, entry := v.Type.EntryLayout()
	return types.MapCountBytes + entry*int64(v.Len())
}

// copyMap sorts the entries by their recorded keys. Go gives them in a new order each time, which
// would make all of a map part of every delta.
func (w *Worker) copyMap(dst []byte, v types.Value, p *Plan) {
	valueAt, entryBytes := v.Type.EntryLayout()
	size, e := int(entryBytes), &w.entries
	order.PutUint64(dst, uint64(v.Len()))
	if dst = dst[types.MapCountBytes:]; len(dst) == 0 {
		return
	}
	e.data, e.order = slices.Grow(e.data[:0], len(dst))[:len(dst)], e.order[:0]
	clear(e.data)
	for key, value := range v.Entries() {
		at := len(e.order) * size
		w.copyOut(e.data[at:][:key.Type.Size], key.Column(), p.key)
		w.copyOut(e.data[at+int(valueAt):][:value.Type.Size], value.Column(), p.elem)
		e.order = append(e.order, mapEntry{order.Uint64(e.data[at:]), at})
	}
	slices.SortFunc(e.order, func(a, b mapEntry) int {
		if a.head != b.head {
			return cmp.Compare(a.head, b.head)
		}
		return bytes.Compare(e.data[a.at:][:size], e.data[b.at:][:size])
	})
	for i, entry := range e.order {
		copy(dst[i*size:], e.data[entry.at:][:size])
	}
	w.flattener.heap.scratchBytes = int64(cap(e.data) + 16*cap(e.order))
}
