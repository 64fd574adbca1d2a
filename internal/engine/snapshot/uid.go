package snapshot

import (
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
)

// UIDs reads the UID of each row of one table: the entity's UID field, or else its index. Passes work
// with a UID's key, which is a number that sorts as the UID does.
type UIDs struct {
	Column ecs.Column // of the UID's component; not Present if the table uses entity indices

	snapshot *Snapshot
	table    int
}

// UIDs returns the UIDs of a table.
func (s *Snapshot) UIDs(table int) UIDs {
	u := UIDs{snapshot: s, table: table}
	if s.UID != nil {
		u.Column = s.Column(table, s.UID.Component)
	}
	return u
}

// At returns a row's UID.
func (u UIDs) At(row int) drawq.UID { return u.snapshot.UIDOfKey(u.Key(row)) }

// Key returns the key of a row's UID.
func (u UIDs) Key(row int) uint64 {
	s := u.snapshot
	if u.Column.Present() {
		if bits, ok := s.UID.Bits(u.Column, row); ok {
			return s.UID.Format.IntegerKey(bits)
		}
	}
	return s.KeyOfIndex(s.Index(u.table, row))
}

// Own returns a row's UID, or false if the entity has only its index.
func (u UIDs) Own(row int) (drawq.UID, bool) {
	if !u.Column.Present() {
		return drawq.UID{}, false
	}
	return u.snapshot.uidIn(u.Column, row)
}

// OwnUIDOf is [UIDs.Own] for a live entity.
func (s *Snapshot) OwnUIDOf(entity ecs.Handle) (drawq.UID, bool) {
	if s.UID == nil {
		return drawq.UID{}, false
	}
	return s.uidIn(s.Get(entity, s.UID.Component), 0)
}

func (s *Snapshot) uidIn(column ecs.Column, row int) (drawq.UID, bool) {
	key, ok := s.UID.Key(column, row)
	if !ok {
		return drawq.UID{}, false
	}
	return s.UIDOfKey(key), true
}

// UIDOf returns the UID of a live entity, or else its index.
func (s *Snapshot) UIDOf(entity ecs.Handle) drawq.UID {
	if uid, ok := s.OwnUIDOf(entity); ok {
		return uid
	}
	index, _ := s.Storage.Split(entity)
	return drawq.UintUID(uint64(index))
}

// UIDOfKey returns the UID that a key stands for.
func (s *Snapshot) UIDOfKey(key uint64) drawq.UID {
	if zero := s.zeroKey(); zero != 0 {
		return drawq.IntUID(int64(key ^ zero))
	}
	return drawq.UintUID(key)
}

// KeyOfUID returns a UID's key, or false if no entity of this world could have it.
func (s *Snapshot) KeyOfUID(uid drawq.UID) (uint64, bool) {
	if zero := s.zeroKey(); zero != 0 {
		n, ok := uid.Int64()
		return uint64(n) ^ zero, ok
	}
	return uid.Uint64()
}

// KeyOfIndex returns the key of an entity whose index serves as its UID.
func (s *Snapshot) KeyOfIndex(index uint32) uint64 { return uint64(index) ^ s.zeroKey() }

func (s *Snapshot) zeroKey() uint64 {
	if s.UID == nil {
		return 0
	}
	return s.UID.Format.ZeroKey()
}
