package compare

import (
	"slices"
	"sort"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/radix"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// An entityList has a world's entities in order of their keys, with their hashes, in 32 bytes for
// each. A key is that of the UID, or under IgnoreIndex the hash of the identity. The entities are
// numbered through the tables in order, and travel as elements of [radix.Sort].
type entityList struct {
	snapshot     *snapshot.Snapshot
	rules        *Rules
	firsts       []int // the number of each table's first entity
	keys, hashes []uint64
	order        []uint64 // of those yet to be compared
	spare        []uint64
}

func listEntities(s *snapshot.Snapshot, driver *scan.Driver, hasher *Hasher) (*entityList, error) {
	column := func() []uint64 { return make([]uint64, s.Entities) }
	l, first := &entityList{snapshot: s, rules: &hasher.rules, keys: column(), hashes: column(), order: column(), spare: column()}, 0
	for _, table := range s.Tables {
		l.firsts, first = append(l.firsts, first), first+table.Len
	}
	for i := range l.order {
		l.order[i] = none // unless it is recorded
	}
	hasher.listing = l
	defer func() { hasher.listing = nil }()
	if err := hasher.run(s, driver); err != nil {
		return nil, err
	}
	l.order = slices.DeleteFunc(l.order, func(entity uint64) bool { return entity == none })
	return l, new(radix.Sorter).Sort(driver.Pool, l.order, l.spare[:len(l.order)], l.keys)
}

func (l *entityList) record(b *scan.Block, hashes []uint64) {
	first, uids := l.firsts[b.Table]+b.Start, b.Snapshot.UIDs(b.Table)
	copy(l.hashes[first:], hashes)
	ids := l.rules.identitiesIn(b.Snapshot, b.Table)
	for i := range b.Rows.All() {
		if l.order[first+i] = uint64(first + i); l.rules.IgnoreIndex {
			l.keys[first+i] = ids.hash(b.Start + i)
		} else {
			l.keys[first+i] = uids.Key(b.Start + i)
		}
	}
}

// lowest returns the lowest key that is left, as a UID: those of two worlds may differ in sign.
func (l *entityList) lowest() (drawq.UID, bool) {
	if len(l.order) == 0 {
		return drawq.UID{}, false
	}
	key := l.keys[radix.Row(l.order[0])]
	if l.rules.IgnoreIndex {
		return drawq.UintUID(key), true
	}
	return l.snapshot.UIDOfKey(key), true
}

// take removes the entities with a key, if it is the lowest.
func (l *entityList) take(uid drawq.UID) []uint64 {
	all := l.order
	for next, ok := l.lowest(); ok && next == uid; next, ok = l.lowest() {
		l.order = l.order[1:]
	}
	return all[:len(all)-len(l.order)]
}

func (l *entityList) hashOf(entity uint64) uint64 { return l.hashes[radix.Row(entity)] }

func (l *entityList) locate(entity uint64) (table, row int) {
	table, exact := slices.BinarySearch(l.firsts, radix.Row(entity))
	if !exact {
		table--
	}
	return table, radix.Row(entity) - l.firsts[table]
}

func (l *entityList) uidOf(entity uint64) drawq.UID {
	table, row := l.locate(entity)
	return l.snapshot.UIDs(table).At(row)
}

// handleOf returns 0 for none.
func (l *entityList) handleOf(entity uint64) ecs.Handle {
	if entity == none {
		return 0
	}
	return l.snapshot.Storage.Entity(l.locate(entity))
}

// noOwnUID is set in the key of a taken entity whose UID is only its index.
const noOwnUID = 1 << 32

// sortByHash sorts taken entities by hash, and then by index. Their UIDs are no longer needed, so
// their keys become their indices.
func (l *entityList) sortByHash(entities []uint64) {
	for _, entity := range entities {
		table, row := l.locate(entity)
		l.keys[radix.Row(entity)] = uint64(l.snapshot.Index(table, row)) | noOwnUID*kernel.OneIf(!l.snapshot.UIDs(table).Column.Present())
	}
	radix.Sort(entities, l.spare, l.hashes, l.keys)
}

// sortByIndex follows sortByHash, and splits the entities by whether they have a UID of their own.
func (l *entityList) sortByIndex(entities []uint64) (own, others []uint64) {
	radix.Sort(entities, l.spare, l.keys)
	at := sort.Search(len(entities), func(i int) bool { return l.keys[radix.Row(entities[i])] >= noOwnUID })
	return entities[:at], entities[at:]
}

// withoutEquals drops the entities that have an equal on the other side. Among those that share a
// UID, that is the only evidence of who is who.
func withoutEquals(inA *entityList, a []uint64, inB *entityList, b []uint64) (restA, restB []uint64) {
	inA.sortByHash(a)
	inB.sortByHash(b)
	restA, restB = a[:0], b[:0]
	for len(a) > 0 && len(b) > 0 {
		switch hashA, hashB := inA.hashOf(a[0]), inB.hashOf(b[0]); {
		case hashA < hashB:
			restA, a = append(restA, a[0]), a[1:]
		case hashA > hashB:
			restB, b = append(restB, b[0]), b[1:]
		default:
			a, b = a[1:], b[1:]
		}
	}
	return append(restA, a...), append(restB, b...)
}
