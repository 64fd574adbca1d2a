package compare

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/types"
)

// mapEntry is a copy of an entry that the other map lacks, or has with another value.
type mapEntry struct {
	key, value types.Value
	keyText    string
	// keyHash is 0 for an unbounded key. Its hash changes with anything that it leads to, which may be the
	// whole world, so such keys are paired by their text alone.
	keyHash uint64
	hash    uint64
}

// compareKeys orders entries by key. Entries for which it returns 0 are paired.
func compareKeys(x, y mapEntry) int {
	return cmp.Or(cmp.Compare(x.keyText, y.keyText), cmp.Compare(x.keyHash, y.keyHash))
}

func compareEntries(x, y mapEntry) int { return cmp.Or(compareKeys(x, y), cmp.Compare(x.hash, y.hash)) }

// maps compares two maps. It finds the entries that differ by hashes alone, and then copies and prints only
// those.
func (d *differ) maps(a, b types.Value, path string) {
	keys := d.layoutsOf(a.Type.Key, b.Type.Key)
	elems := d.layoutsOf(a.Type.Elem, b.Type.Elem)

	// unmatched counts the entries of A by their hash. Each entry of B takes an equal one, if there is any.
	unmatched := make(map[uint64]int, a.Len())
	for key, value := range a.Entries() {
		unmatched[hashEntry(d.a.hashAs(keys[0], key), d.a.hashAs(elems[0], value))]++
	}
	take := func(hash uint64) bool {
		if unmatched[hash] == 0 {
			return false
		}
		unmatched[hash]--
		return true
	}
	room := max(a.Len(), b.Len())
	if d.reportsEachEntry(a.Type) {
		room = min(room, d.limit-len(d.list))
	}
	inB := d.b.firstEntries(b, keys[1], elems[1], room+1, func(hash uint64) bool { return !take(hash) })
	inA := d.a.firstEntries(a, keys[0], elems[0], room+1, take)

	for len(inA)+len(inB) > 0 && !d.full() {
		switch {
		case len(inB) == 0 || (len(inA) > 0 && compareKeys(inA[0], inB[0]) < 0):
			d.elements(inA[0].value, types.Value{}, inA[0].pathIn(path))
			inA = inA[1:]
		case len(inA) == 0 || compareKeys(inA[0], inB[0]) > 0:
			d.elements(types.Value{}, inB[0].value, inB[0].pathIn(path))
			inB = inB[1:]
		default:
			entryPath := inA[0].pathIn(path)
			d.values(inA[0].value, inB[0].value, entryPath)
			d.member(inA[0].key, inB[0].key, entryPath, keyStep)
			inA = inA[1:]
			inB = inB[1:]
		}
	}
}

// reportsEachEntry reports whether every unequal entry of a map adds a difference at once. If not, the first few
// entries may all be within the tolerance, or be left to another owner, and hide a later one that differs.
func (d *differ) reportsEachEntry(m *types.Type) bool {
	mayBeClose := d.tolerance > 0 && m.Elem.HasFloats()
	return !mayBeClose && d.wanted == "" && !MayShare(m.Key) && !MayShare(m.Elem)
}

func (e *mapEntry) pathIn(mapPath string) string { return mapPath + "[" + e.keyText + "]" }

// firstEntries returns, in order, the first count entries of a map whose hashes are wanted. It calls wanted
// once for each entry.
func (s *side) firstEntries(m types.Value, keys, elems *layout, count int, wanted func(hash uint64) bool) []mapEntry {
	var entries []mapEntry
	trimmed := false // once true, an entry that sorts after entries[count-1] cannot be among the first
	for key, value := range m.Entries() {
		next := mapEntry{keyHash: s.hashAs(keys, key)}
		next.hash = hashEntry(next.keyHash, s.hashAs(elems, value))
		if !wanted(next.hash) {
			continue
		}
		next.keyText = s.keyText(key)
		if s.isUnbounded(keys, key) {
			next.keyHash = 0
		}
		if trimmed && compareEntries(next, entries[count-1]) >= 0 {
			continue
		}
		next.key = key.Clone()
		next.value = value.Clone()
		entries = append(entries, next)
		if len(entries) == 2*count {
			slices.SortFunc(entries, compareEntries)
			entries = entries[:count]
			trimmed = true
		}
	}
	slices.SortFunc(entries, compareEntries)
	return entries[:min(len(entries), count)]
}

// isUnbounded reports whether a value's layout is unbounded or, for an interface, that of what it holds.
func (s *side) isUnbounded(l *layout, v types.Value) bool {
	if v.Type.Kind == reflect.Interface && l.unbounded {
		return !v.IsNil() && s.layouts.ofHeld(v.Elem().Type).unbounded
	}
	return l.unbounded
}
