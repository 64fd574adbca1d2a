package compare

import (
	"slices"
	"sort"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/radix"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// An entityList has a world's entities and their hashes, sorted by key. It takes 32 bytes for each entity.
// The key is the UID's sort key or, under IgnoreIndex, the hash of the entity's identity.
//
// The entities are numbered through the tables in order. They are passed around as the elements that
// [radix.Sort] sorts, from which [radix.Row] extracts the number.
type entityList struct {
	snapshot     *snapshot.Snapshot
	rules        *Rules
	marksIndices bool     // see [valueHasher]
	tableStarts  []int    // the number of each table's first entity
	keys, hashes []uint64 // by entity number
	order        []uint64 // the entities that are yet to be compared, sorted by key
	spare        []uint64 // scratch for sorting
}

func listEntities(s *snapshot.Snapshot, driver *scan.Driver, hasher *Hasher) (*entityList, error) {
	l := &entityList{
		snapshot:     s,
		rules:        &hasher.rules,
		marksIndices: hasher.workers[0].marksIndices && !hasher.rules.IgnoreIndex,
		tableStarts:  tableStartsOf(s),
		keys:         make([]uint64, s.Entities),
		hashes:       make([]uint64, s.Entities),
		order:        make([]uint64, s.Entities),
		spare:        make([]uint64, s.Entities),
	}
	for i := range l.order {
		l.order[i] = noEntity // remains for the entities that the rules skip
	}
	hasher.listing = l
	defer func() { hasher.listing = nil }()
	if err := hasher.hashEntities(s, driver); err != nil {
		return nil, err
	}
	l.order = slices.DeleteFunc(l.order, func(entity uint64) bool { return entity == noEntity })
	return l, new(radix.Sorter).Sort(driver.Pool, l.order, l.spare[:len(l.order)], l.keys)
}

func tableStartsOf(s *snapshot.Snapshot) []int {
	starts := make([]int, len(s.Tables))
	for i := 1; i < len(starts); i++ {
		starts[i] = starts[i-1] + s.Tables[i-1].Len
	}
	return starts
}

// record stores the keys and hashes of a block's entities.
func (l *entityList) record(b *scan.Block, hashes []uint64) {
	first := l.tableStarts[b.Table] + b.Start
	uids := b.Snapshot.UIDs(b.Table)
	copy(l.hashes[first:], hashes)
	ids := l.rules.identitiesIn(b.Snapshot, b.Table)
	for i := range b.Rows.All() {
		l.order[first+i] = uint64(first + i)
		if l.rules.IgnoreIndex {
			l.keys[first+i] = ids.hash(b.Start + i)
		} else {
			l.keys[first+i] = uids.Key(b.Start + i)
		}
		if l.isMarked(uids, b.Start+i) { // so that it is never equal to an entity that has the key as its UID
			l.hashes[first+i] += golden
		}
	}
}

// isMarked reports whether a row has only an index, and must be kept apart from the entities with a UID.
func (l *entityList) isMarked(uids snapshot.UIDs, row int) bool {
	if !l.marksIndices {
		return false
	}
	_, hasUID := uids.Own(row)
	return !hasUID
}

func (l *entityList) isEntityMarked(entity uint64) bool {
	table, row := l.locate(entity)
	return l.isMarked(l.snapshot.UIDs(table), row)
}

// lowest returns the lowest key that is left. It returns the key as a UID, because the raw keys of two
// worlds cannot be compared if only one of them has signed UIDs.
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

// take removes and returns the entities at the front of the list that have the given key.
func (l *entityList) take(uid drawq.UID) []uint64 {
	all := l.order
	for {
		next, ok := l.lowest()
		if !ok || next != uid {
			return all[:len(all)-len(l.order)]
		}
		l.order = l.order[1:]
	}
}

func (l *entityList) hashOf(entity uint64) uint64 { return l.hashes[radix.Row(entity)] }

func (l *entityList) locate(entity uint64) (table, row int) {
	table, exact := slices.BinarySearch(l.tableStarts, radix.Row(entity))
	if !exact {
		table--
	}
	return table, radix.Row(entity) - l.tableStarts[table]
}

func (l *entityList) uidOf(entity uint64) drawq.UID {
	table, row := l.locate(entity)
	return l.snapshot.UIDs(table).At(row)
}

// handleOf returns an entity's handle, or 0 for noEntity.
func (l *entityList) handleOf(entity uint64) ecs.Handle {
	if entity == noEntity {
		return 0
	}
	return l.snapshot.Storage.Entity(l.locate(entity))
}

// noOwnUID is the bit that sortByHash sets in the key of an entity that is marked as having no UID.
const noOwnUID = 1 << 32

// sortByHash sorts entities that take returned, by hash and then by entity index. Their keys are no longer
// needed, so it overwrites each with the entity's index.
func (l *entityList) sortByHash(entities []uint64) {
	for _, entity := range entities {
		table, row := l.locate(entity)
		key := uint64(l.snapshot.Index(table, row))
		if l.isMarked(l.snapshot.UIDs(table), row) {
			key |= noOwnUID
		}
		l.keys[radix.Row(entity)] = key
	}
	radix.Sort(entities, l.spare, l.hashes, l.keys)
}

// sortByIndex sorts entities by index, and splits them into the unmarked and the marked ones.
// It relies on the keys that sortByHash has written.
func (l *entityList) sortByIndex(entities []uint64) (unmarked, marked []uint64) {
	radix.Sort(entities, l.spare, l.keys)
	at := sort.Search(len(entities), func(i int) bool { return l.keys[radix.Row(entities[i])] >= noOwnUID })
	return entities[:at], entities[at:]
}

// withoutEquals drops the entities that have an equal on the other side. When several entities share a
// UID, equality is the only evidence of which corresponds to which.
func withoutEquals(inA *entityList, a []uint64, inB *entityList, b []uint64) (restA, restB []uint64) {
	inA.sortByHash(a)
	inB.sortByHash(b)
	restA, restB = a[:0], b[:0]
	for len(a) > 0 && len(b) > 0 {
		hashA, hashB := inA.hashOf(a[0]), inB.hashOf(b[0])
		switch {
		case hashA < hashB:
			restA = append(restA, a[0])
			a = a[1:]
		case hashA > hashB:
			restB = append(restB, b[0])
			b = b[1:]
		default:
			a, b = a[1:], b[1:]
		}
	}
	return append(restA, a...), append(restB, b...)
}
