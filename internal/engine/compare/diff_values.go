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

// The bounds on printing one value.
const (
	textBytes     = 256
	sortedEntries = 1 << 15
)

// values goes down to the smallest parts that differ, guided by their hashes. In live worlds,
// types that share only their name are compared as wholes.
func (d *differ) values(a, b types.Value, path string, depth int) {
	if d.full() || d.equal(a, b, depth) {
		return
	}
	before := len(d.list)
	switch t := a.Type; {
	case !d.byName && !t.Same(b.Type) || t.Role != types.Ordinary || b.Type.Role != types.Ordinary:
	case t.Standard != types.NotStandard:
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
	if len(d.list) == before {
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

// sharedPair is what two references lead to.
type sharedPair struct {
	a, b  types.Target
	depth int
}

// sharedDifferences is a stretch of the list, and the path that its fields start with.
type sharedDifferences struct {
	first, end int
	path       string
}

// references compares what two pointers, slices, maps or interfaces lead to, once for each pair.
func (d *differ) references(a, b types.Value, path string, depth int) {
	pair := sharedPair{a.Target(), b.Target(), depth}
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
		if inA.Exists() && inB.Exists() && (a.Type.Kind == reflect.Pointer || inA.Type.FullName() == inB.Type.FullName()) {
			d.values(inA, inB, path, depth+1)
		}
	}
	d.shared[pair] = sharedDifferences{first, len(d.list), path}
}

func (d *differ) lists(a, b types.Value, path string, depth int) {
	lengthA, lengthB := a.Len(), b.Len()
	solid := d.layoutsOf(a.Type.Elem, b.Type.Elem)[0].solid && a.Type.Elem.Size == b.Type.Elem.Size
	for i := 0; i < max(lengthA, lengthB) && !d.full(); i++ {
		if solid && i < min(lengthA, lengthB) {
			if i = nextUnequal(a, b, i); i == max(lengthA, lengthB) {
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

// nextUnequal skips the elements from i on whose bytes are the same in both lists.
func nextUnequal(a, b types.Value, i int) int {
	length, size := min(a.Len(), b.Len()), int(a.Type.Elem.Size)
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

// maps finds the keys that differ by hashes alone, and then copies and prints only those.
func (d *differ) maps(a, b types.Value, path string, depth int) {
	sides, values := [2]*side{&d.a, &d.b}, [2]types.Value{a, b}
	keys, elems := d.layoutsOf(a.Type.Key, b.Type.Key), d.layoutsOf(a.Type.Elem, b.Type.Elem)
	balance := make(map[uint64]uint64, a.Len()) // by the key's hash; 0 where both sides have the same value
	for i, s := range sides {
		for key, value := range values[i].Entries() {
			term := scramble(s.hashAs(elems[i], value, depth)) | 1
			balance[s.hashAs(keys[i], key, depth)] += [2]uint64{term, -term}[i]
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
		d.elements(pairs[key.hash][0], pairs[key.hash][1], path+"["+key.text+"]", depth)
	}
}

type mapKey struct {
	text string
	hash uint64
}

// firstKeys returns, in order of their text, as many of the keys that differ as can be reported.
func (d *differ) firstKeys(sides [2]*side, values [2]types.Value, layouts [2]*layout, balance map[uint64]uint64, depth int) (keys []mapKey) {
	room, full := min(d.limit-len(d.list), len(balance))+1, false
	order := func(x, y mapKey) int { return cmp.Or(cmp.Compare(x.text, y.text), cmp.Compare(x.hash, y.hash)) }
	for i, s := range sides {
		for key := range values[i].Entries() {
			hash := s.hashAs(layouts[i], key, depth)
			if balance[hash] == 0 {
				continue
			}
			balance[hash] = 0
			if next := (mapKey{s.keyText(key), hash}); !full || order(next, keys[room-1]) < 0 {
				keys = append(keys, next)
			}
			if len(keys) == 2*room {
				slices.SortFunc(keys, order)
				keys, full = keys[:room], true
			}
		}
	}
	slices.SortFunc(keys, order)
	return keys[:min(len(keys), room)]
}

// elements is values for the elements of a list or a map, one of which may not be there.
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

func (d *differ) leaf(a, b types.Value, path string) {
	textA, textB := d.a.text(a), d.b.text(b)
	if textA == textB {
		textA, textB = textA+d.a.detail(a), textB+d.b.detail(b)
	}
	d.report(path, textA, textB)
}

// detail tells apart values that print alike, such as two NaNs, or an int and a uint in interfaces.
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
	switch world := s.snapshot; {
	case handle == 0:
		return "none"
	case !world.Storage.Alive(handle):
		return "dead"
	default:
		return strings.TrimSpace("#" + world.UIDOf(handle).String() + " " + s.nameOf(handle))
	}
}

// nameOf returns the value that a live entity is paired by, or "".
func (s *side) nameOf(entity ecs.Handle) string {
	if s.rules.PairBy != nil {
		if id := s.rules.identityOf(s.snapshot, entity); id.name(0).Exists() {
			return s.keyText(id.name(0))
		}
	}
	return ""
}
