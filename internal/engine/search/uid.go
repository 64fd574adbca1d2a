package search

import (
	"fmt"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// FindUID is [Finder.Find] for the entities whose own UID is the given one. Unlike a frame, it never takes
// an index for a UID, unless the world has no UID field.
func (f *Finder) FindUID(s *snapshot.Snapshot, driver *scan.Driver, uid drawq.UID, limit int) (int, []Hit, error) {
	return f.Find(s, driver, &uidFilter{uid: uid, byIndex: s.UID == nil}, limit)
}

// FindLabel is like [Finder.FindUID]. If no entity has the UID, it finds the entity that frames label with
// that number, because it has no UID and that is its index.
func (f *Finder) FindLabel(s *snapshot.Snapshot, driver *scan.Driver, uid drawq.UID, limit int) (int, []Hit, error) {
	matched, hits, err := f.FindUID(s, driver, uid, limit)
	if err != nil || matched > 0 || s.UID == nil {
		return matched, hits, err
	}
	return f.Find(s, driver, &uidFilter{uid: uid, byIndex: true}, limit)
}

// TakenAsIndex says that a UID which no entity has was taken for an index, as [Finder.FindLabel] does. The user may have
// meant an entity that has gone, or has not got its UID yet.
func TakenAsIndex(ref snapshot.EntityRef) omit.Omission {
	text := fmt.Sprintf("while no entity has the UID %s, %s means the entity with that index", ref.UID, ref)
	return omit.Omission{Kind: omit.UnseenName, Text: text}
}

// uidFilter passes the entities with a UID of their own, or with byIndex those that have only an index.
type uidFilter struct {
	uid     drawq.UID
	byIndex bool
}

// Narrow implements [scan.Filter].
func (f *uidFilter) Narrow(b *scan.Block) { f.narrowRows(b, &b.Rows) }

func (f *uidFilter) narrowRows(b *scan.Block, rows *kernel.Bits) {
	uids := b.Snapshot.UIDs(b.Table)
	key, possible := b.Snapshot.KeyOfUID(f.uid)
	if !possible || !f.byIndex && !uids.Column.Present() {
		rows.Fill(0)
		return
	}
	var labelled, passed kernel.Bits
	b.MatchUIDs(uids, key, key, &labelled)
	for row := range labelled.All() {
		if _, hasOwn := uids.Own(b.Start + row); hasOwn != f.byIndex {
			passed.Add(row)
		}
	}
	rows.And(&passed)
}
