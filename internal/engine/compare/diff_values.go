package compare

import (
	"bytes"
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// The limits on printing one value.
const (
	textBytes     = 256
	sortedEntries = 1 << 15 // how many map entries the printer may sort
)

// values reports the smallest parts of two values that differ, using their hashes to decide where to
// descend. In live worlds, two types that only share a name are compared as wholes.
func (d *differ) values(a, b types.Value, path string, depth int) {
	if d.full() || d.equal(a, b, depth) {
		return
	}
	before := len(d.list)
	t := a.Type
	sameType := d.byName || t.Same(b.Type)
	ordinary := t.Role == types.Ordinary && b.Type.Role == types.Ordinary && t.Standard == types.NotStandard
	switch {
	case !sameType || !ordinary:
		// These are reported as wholes.
	case t.Kind == reflect.Struct:
		for i, m := range t.Members {
			if j := counterpart(t, i, b.Type); j >= 0 {
				d.values(a.Member(i), b.Member(j), types.Join(path, m.Name), depth)
			}
		}
	case t.Kind == reflect.Array:
		d.lists(a, b, path, depth)
	case depth < types.MaxDepth && (t.Elem != nil || t.Kind == reflect.Interface):
		d.references(a, b, path, depth)
	}
	if len(d.list) == before { // no smaller part explains the difference
		d.leaf(a, b, path)
	}
}

func (d *differ) equal(a, b types.Value, depth int) bool {
	l := d.layoutsOf(a.Type, b.Type)
	return d.a.hashAs(l[0], a, depth) == d.b.hashAs(l[1], b, depth)
}

func (d *differ) layoutsOf(a, b *types.Type) [2]*layout {
	return [2]*layout{d.a.layouts.against(a, b), d.b.layouts.against(b, a)}
}

// sharedPair identifies the targets of two references that were compared, and at what depth.
type sharedPair struct {
	a, b  types.Target
	depth int
}

// sharedDifferences locates the differences that were found for a sharedPair. They are
// differ.list[first:end], and each of their fields starts with path.
type sharedDifferences struct {
	first, end int
	path       string
}

// references compares what two pointers, slices, maps or interfaces lead to. It compares each pair of
// targets only once, and afterwards repeats the same differences under the new path.
func (d *differ) references(a, b types.Value, path string, depth int) {
	pair := sharedPair{a: a.Target(), b: b.Target(), depth: depth}
	if known, ok := d.shared[pair]; ok {
		for i := known.first; i < known.end && !d.full(); i++ {
			inside := strings.TrimPrefix(d.list[i].Field[len(known.path):], ".")
			d.report(types.Join(path, inside), d.list[i].A, d.list[i].B)
		}
		return
	}
	first := len(d.list)
	switch a.Type.Kind {
	case reflect.Slice:
		d.lists(a, b, path, depth+1)
	case reflect.Map:
		d.maps(a, b, path, depth+1)
	default:
		inA, inB := a.Elem(), b.Elem()
		bothExist := inA.Exists() && inB.Exists()
		if bothExist && (a.Type.Kind == reflect.Pointer || inA.Type.FullName() == inB.Type.FullName()) {
			d.values(inA, inB, path, depth+1)
		}
	}
	d.shared[pair] = sharedDifferences{first: first, end: len(d.list), path: path}
}

func (d *differ) lists(a, b types.Value, path string, depth int) {
	lengthA, lengthB := a.Len(), b.Len()
	shorter := min(lengthA, lengthB)
	longer := max(lengthA, lengthB)
	elemLayout := d.layoutsOf(a.Type.Elem, b.Type.Elem)[0]
	bytewise := elemLayout.solid && a.Type.Elem.Size == b.Type.Elem.Size
	for i := 0; i < longer && !d.full(); i++ {
		if bytewise && i < shorter {
			i = nextUnequal(a, b, i)
			if i == longer {
				return
			}
		}
		var inA, inB types.Value
		if i < lengthA {
			inA = a.Index(i)
		}
		if i < lengthB {
			inB = b.Index(i)
		}
		if !inA.Exists() || !inB.Exists() || !d.equal(inA, inB, depth) {
			d.elements(inA, inB, path+"["+strconv.Itoa(i)+"]", depth)
		}
	}
}

// nextUnequal returns the first index from i on at which the bytes of two lists differ, or else the length
// of the shorter list.
func nextUnequal(a, b types.Value, i int) int {
	length := min(a.Len(), b.Len())
	size := int(a.Type.Elem.Size)
	if size == 0 {
		return length
	}
	inA, inB := a.Contents(), b.Contents()
	for _, step := range [...]int{1024, 1} {
		for i+step <= length && bytes.Equal(inA[i*size:][:step*size], inB[i*size:][:step*size]) {
			i += step
		}
	}
	return i
}

// maps compares two maps. It finds the keys that differ by hashes alone, and then copies and prints only
// those entries.
func (d *differ) maps(a, b types.Value, path string, depth int) {
	sides := [2]*side{&d.a, &d.b}
	values := [2]types.Value{a, b}
	keys := d.layoutsOf(a.Type.Key, b.Type.Key)
	elems := d.layoutsOf(a.Type.Elem, b.Type.Elem)

	// balance goes by the key's hash. A adds the hash of its value and B subtracts its own, so a key with
	// the same value on both sides ends at 0.
	balance := make(map[uint64]uint64, a.Len())
	for i, s := range sides {
		for key, value := range values[i].Entries() {
			term := scramble(s.hashAs(elems[i], value, depth)) | 1 // never 0
			if s == &d.b {
				term = -term
			}
			balance[s.hashAs(keys[i], key, depth)] += term
		}
	}
	first := d.firstKeys(sides, values, keys, balance, depth)

	pairs := map[uint64][2]types.Value{}
	for _, key := range first {
		pairs[key.hash] = [2]types.Value{}
	}
	for i, s := range sides {
		for key, value := range values[i].Entries() {
			hash := s.hashAs(keys[i], key, depth)
			if pair, wanted := pairs[hash]; wanted {
				pair[i] = value.Clone()
				pairs[hash] = pair
			}
		}
	}
	for _, key := range first {
		pair := pairs[key.hash]
		d.elements(pair[0], pair[1], path+"["+key.text+"]", depth)
	}
}

type mapKey struct {
	text string
	hash uint64
}

// firstKeys returns the keys whose balance is not 0, ordered by their text. It returns only as many as
// can still be reported, and it zeroes the balances.
func (d *differ) firstKeys(
	sides [2]*side, values [2]types.Value, layouts [2]*layout, balance map[uint64]uint64, depth int,
) []mapKey {
	room := min(d.limit-len(d.list), len(balance)) + 1
	order := func(x, y mapKey) int { return cmp.Or(cmp.Compare(x.text, y.text), cmp.Compare(x.hash, y.hash)) }
	var keys []mapKey
	trimmed := false // once true, a key that sorts after keys[room-1] cannot be among the first
	for i, s := range sides {
		for key := range values[i].Entries() {
			hash := s.hashAs(layouts[i], key, depth)
			if balance[hash] == 0 {
				continue
			}
			balance[hash] = 0 // so that the other side does not add the key again
			next := mapKey{text: s.keyText(key), hash: hash}
			if !trimmed || order(next, keys[room-1]) < 0 {
				keys = append(keys, next)
			}
			if len(keys) == 2*room {
				slices.SortFunc(keys, order)
				keys = keys[:room]
				trimmed = true
			}
		}
	}
	slices.SortFunc(keys, order)
	return keys[:min(len(keys), room)]
}

// elements is like values, but one of the two may be missing, as an element of a list or a map may be.
func (d *differ) elements(a, b types.Value, path string, depth int) {
	switch {
	case d.full():
	case !a.Exists():
		d.report(path, absent, d.b.text(b))
	case !b.Exists():
		d.report(path, d.a.text(a), absent)
	default:
		d.values(a, b, path, depth)
	}
}

// leaf reports two values as one difference.
func (d *differ) leaf(a, b types.Value, path string) {
	textA, textB := d.a.text(a), d.b.text(b)
	if textA == textB {
		textA += d.a.detail(a)
		textB += d.b.detail(b)
	}
	d.report(path, textA, textB)
}

// detail returns a suffix that tells apart values that print alike, such as two NaNs, or an int and a
// uint in interfaces.
func (s *side) detail(v types.Value) string {
	switch {
	case v.Type.IsScalar() && v.Type.Size <= kernel.WordBytes:
		return fmt.Sprintf(" (bits %#x)", v.Bits())
	case v.Type.Kind == reflect.Interface && v.IsNil():
		return " (" + types.Nil + ")"
	case v.Type.Kind == reflect.Interface:
		return printable.Clean(" (" + v.Elem().Type.Text + ")")
	}
	return fmt.Sprintf(" (hash %#x)", s.hash(v, 0))
}

func (s *side) text(v types.Value) string {
	if v.Type.Role == types.Entity {
		return s.linkText(v.Handle())
	}
	s.printer.Allow(sortedEntries)
	return string(s.printer.Append(nil, v, textBytes))
}

func (s *side) keyText(key types.Value) string {
	if key.Type.Kind == reflect.String {
		return fmt.Sprintf("%.64q", key.Text())
	}
	return s.text(key)
}

func (s *side) linkText(handle ecs.Handle) string {
	if handle == 0 {
		return "none"
	}
	if !s.snapshot.Storage.Alive(handle) {
		return "dead"
	}
	return strings.TrimSpace("#" + s.snapshot.UIDOf(handle).String() + " " + s.nameOf(handle))
}

// nameOf returns the value that a live entity is paired by, or "".
func (s *side) nameOf(entity ecs.Handle) string {
	if s.rules.PairBy == nil {
		return ""
	}
	id := s.rules.identityOf(s.snapshot, entity)
	name := id.name(0)
	if !name.Exists() {
		return ""
	}
	return s.keyText(name)
}
