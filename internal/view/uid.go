package view

import (
	"math"
	"unsafe"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/kernel"
)

// UIDs is the UID of each row of a table: its UID field, or else its entity index.
type UIDs struct {
	world  *World
	table  int
	Column ecs.Column // of the component; not Present if the table goes by index
}

// UIDs returns the UIDs of a table.
func (w *World) UIDs(table int) UIDs {
	u := UIDs{world: w, table: table}
	if w.UID != nil {
		u.Column = w.Column(table, w.UID.Field.Fragment)
	}
	return u
}

// At returns a row's UID.
func (u UIDs) At(row int) drawq.UID { return u.world.UIDOfKey(u.Key(row)) }

// Key returns a row's UID as a number that sorts as the UID does.
func (u UIDs) Key(row int) uint64 {
	if u.Column.Present() {
		if key, ok := u.world.UID.Key(u.Column.At(row)); ok {
			return key
		}
	}
	return u.world.KeyOfIndex(u.world.Index(u.table, row))
}

// PrefetchHead starts to load the first of the UIDs from row start to row end.
func (u UIDs) PrefetchHead(start, end int) {
	u.world.Kernels.PrefetchHead(u.Column.At(start), uintptr(end-start)*u.Column.Stride)
}

// Keys is Key for up to a block of ascending rows.
func (u UIDs) Keys(worker int, rows []uint32, dst []uint64) {
	switch o := u.world.UID; {
	case !u.Column.Present():
		for i, index := range u.world.IndicesAt(worker, u.table, rows) {
			dst[i] = u.world.KeyOfIndex(index)
		}
	case o.direct:
		values := ecs.Column{Base: o.at(u.Column.Base), Stride: u.Column.Stride}
		for i, row := range rows {
			dst[i] = o.keyOf(kernel.Load(values.At(int(row)), o.Number.Size))
		}
	default:
		for i, row := range rows {
			dst[i] = u.Key(int(row))
		}
	}
}

// Match sets out to the rows, among the n from start on, whose key lies from lo to hi.
func (u UIDs) Match(worker, start, n int, lo, hi uint64, out *Bits) {
	w := u.world
	switch {
	case lo == 0 && hi == math.MaxUint64:
		out.Fill(n)
	case !u.Column.Present():
		lo, hi = max(lo, w.KeyOfIndex(0)), min(hi, w.KeyOfIndex(math.MaxUint32))
		if lo > hi {
			out.Fill(0)
			return
		}
		indices := w.Indices(worker, u.table, start, n)
		w.Kernels.Match(unsafe.Pointer(&indices[0]), 4, 4, n, kernel.Between(lo, hi), out)
	case w.UID.direct:
		w.UID.Candidates(w.Kernels, u.Column, start, n, lo, hi, out)
	default:
		out.Fill(n)
		for i := range n {
			if key := u.Key(start + i); key < lo || key > hi {
				out.Remove(i)
			}
		}
	}
}

// UIDOf returns the UID of a live entity.
func (w *World) UIDOf(entity ecs.Handle) drawq.UID {
	if w.UID != nil {
		if key, ok := w.UID.Key(w.Get(entity, w.UID.Field.Fragment)); ok {
			return w.UIDOfKey(key)
		}
	}
	index, _ := w.Storage.Split(entity)
	return drawq.UintUID(uint64(index))
}

// UIDOfKey returns the UID that a key stands for.
func (w *World) UIDOfKey(key uint64) drawq.UID {
	if w.uidBias() != 0 {
		return drawq.IntUID(int64(key ^ topBit))
	}
	return drawq.UintUID(key)
}

// KeyOfUID returns a UID's key, or false if no entity of this world could have it.
func (w *World) KeyOfUID(uid drawq.UID) (uint64, bool) {
	if w.uidBias() != 0 {
		n, ok := uid.Int64()
		return uint64(n) ^ topBit, ok
	}
	return uid.Uint64()
}

// KeyOfIndex returns the key of an entity that goes by its index.
func (w *World) KeyOfIndex(index uint32) uint64 { return uint64(index) ^ w.uidBias() }

func (w *World) uidBias() uint64 {
	if w.UID == nil {
		return 0
	}
	return w.UID.bias
}
