package compare

import (
	"bytes"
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
// descend. It goes in the order of the fields, but leaves unbounded references to [differ.followQueued].
func (d *differ) values(a, b types.Value, path string) {
	if !d.full() && !d.equal(a, b) {
		d.unequalValues(a, b, path)
	}
}

// unequalValues is values for two that are known to differ. In live worlds, two types that only share a
// name are compared as wholes.
func (d *differ) unequalValues(a, b types.Value, path string) {
	before := d.explanations()
	t := a.Type
	sameType := d.byName || t.Same(b.Type)
	ordinary := t.Role == types.Ordinary && b.Type.Role == types.Ordinary && t.Standard == types.NotStandard
	switch {
	case !sameType || !ordinary:
		// These are reported as wholes.
	case t.Kind == reflect.Struct:
		for i, m := range t.Members {
			if j := counterpart(t, i, b.Type); j >= 0 {
				d.member(a.Member(i), b.Member(j), path, m.Name)
			}
		}
	case t.Kind == reflect.Array:
		d.lists(a, b, path)
	case t.Elem != nil || t.Kind == reflect.Interface:
		d.references(a, b, path)
	}
	if d.explanations() == before { // no smaller part explains the difference
		d.leaf(a, b, path)
	}
}

// member is values for a member of two structs. It builds the path only if they differ.
func (d *differ) member(a, b types.Value, path, name string) {
	if !d.full() && !d.equal(a, b) {
		d.unequalValues(a, b, types.Join(path, name))
	}
}

// explanations counts the differences that were reported, or were excused.
func (d *differ) explanations() int { return len(d.list) + d.excused }

func (d *differ) equal(a, b types.Value) bool {
	l := d.layoutsOf(a.Type, b.Type)
	return d.a.hashAs(l[0], a) == d.b.hashAs(l[1], b)
}

func (d *differ) layoutsOf(a, b *types.Type) [2]*layout {
	return [2]*layout{d.a.layouts.against(a, b), d.b.layouts.against(b, a)}
}

// references compares what two unequal pointers, slices, maps or interfaces lead to, if both lead to the
// same kind of thing.
func (d *differ) references(a, b types.Value, path string) {
	switch a.Type.Kind {
	case reflect.Pointer:
		if a.IsNil() || b.IsNil() {
			return
		}
	case reflect.Interface:
		if a.IsNil() || b.IsNil() {
			return
		}
		inA, inB := d.a.held(a), d.b.held(b)
		if inA.Type.FullName() != inB.Type.FullName() {
			return
		}
		if inA.Type.Kind == reflect.Pointer { // the interface adds nothing to the path, so it is not a step
			d.values(inA, inB, path)
			return
		}
	}
	if !d.leaveToOwner(a, b, path) {
		d.follow(a, b, path)
	}
}

// follow compares what two references lead to, at once if that is bounded.
func (d *differ) follow(a, b types.Value, path string) {
	unbounded := a.Type.Unbounded
	if a.Type.Kind == reflect.Interface {
		unbounded = d.a.held(a).Type.Unbounded
	}
	if unbounded {
		d.excused++
		d.enqueue(a, b, path)
	} else {
		d.sharedTargets(a, b, path)
	}
}

// targetPair identifies the targets of two references.
type targetPair struct{ a, b types.Target }

// sharedDifferences is what was found for a targetPair. The Field of each difference starts at the targets.
type sharedDifferences struct {
	list    []Difference
	excused int
}

// sharedTargets compares the targets of two bounded references only once, and afterwards repeats the
// same differences under the new path.
func (d *differ) sharedTargets(a, b types.Value, path string) {
	const cheapBytes = 1024 // of plain data, which is compared again faster than it is looked up
	if a.Type.Elem != nil && a.Type.Kind != reflect.Map && a.Type.Elem.Solid && placeOf(a).size < cheapBytes {
		d.targets(a, b, path)
		return
	}
	pair := targetPair{a.Target(), b.Target()}
	known, isKnown := d.shared[pair]
	if isKnown {
		d.repeat(known, a.Type, path)
		return
	}
	first := len(d.list)
	excused := d.excused
	d.targets(a, b, path)
	known = sharedDifferences{list: slices.Clone(d.list[first:]), excused: d.excused - excused}
	for i := range known.list {
		known.list[i].Field = strings.TrimPrefix(d.paths[first+i][len(path):], ".")
	}
	d.shared[pair] = known
}

func (d *differ) repeat(known sharedDifferences, reference *types.Type, path string) {
	d.excused += known.excused
	if reference.Kind == reflect.Slice && MayShare(reference.Elem) && len(d.b.ownership) > 0 {
		d.excused++ // what its elements lead to is not the data of everyone who holds the list
		return
	}
	for _, found := range known.list {
		if !d.full() {
			d.report(types.Join(path, found.Field), found.A, found.B)
		}
	}
}

// targets compares what two references lead to.
func (d *differ) targets(a, b types.Value, path string) {
	switch a.Type.Kind {
	case reflect.Slice:
		d.lists(a, b, path)
	case reflect.Map:
		d.maps(a, b, path)
	case reflect.Interface:
		d.values(d.a.held(a), d.b.held(b), path)
	default:
		d.values(a.Elem(), b.Elem(), path)
	}
}

func (d *differ) lists(a, b types.Value, path string) {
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
		if !inA.Exists() || !inB.Exists() || !d.equal(inA, inB) {
			d.elements(inA, inB, path+"["+strconv.Itoa(i)+"]")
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

// elements is like values, but one of the two may be missing, as an element of a list or a map may be.
func (d *differ) elements(a, b types.Value, path string) {
	switch {
	case d.full():
	case !a.Exists():
		d.report(path, absent, d.b.text(b))
	case !b.Exists():
		d.report(path, d.a.text(a), absent)
	default:
		d.values(a, b, path)
	}
}

// leaf reports two values as one difference.
func (d *differ) leaf(a, b types.Value, path string) {
	if a.Type.Role == types.Entity && b.Type.Role == types.Entity {
		d.links(a.Handle(), b.Handle(), path)
		return
	}
	textA, textB := d.a.text(a), d.b.text(b)
	if textA == textB {
		textA += d.a.detail(a)
		textB += d.b.detail(b)
	}
	d.report(path, textA, textB)
}

// links reports two links as one difference. It adds their handles if their targets have the same UID.
func (d *differ) links(a, b ecs.Handle, path string) {
	textA, textB := d.a.linkText(a), d.b.linkText(b)
	if textA == textB {
		textA += " (" + d.a.handleText(a) + ")"
		textB += " (" + d.b.handleText(b) + ")"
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
	return s.hashSuffix(v)
}

func (s *side) hashSuffix(v types.Value) string { return fmt.Sprintf(" (hash %#x)", s.hash(v)) }

func (s *side) text(v types.Value) string {
	if v.Type.Role == types.Entity {
		return s.linkText(v.Handle())
	}
	s.printer.MarksDead = true
	s.printer.Allow(sortedEntries)
	return string(s.printer.Append(nil, v, textBytes))
}

func (s *side) keyText(key types.Value) string {
	key = unboxed(key)
	if key.Exists() && key.Type.Kind == reflect.String {
		return strconv.Quote(key.Text())
	}
	return s.text(key)
}

// unboxed returns what an interface holds, or else the value itself.
func unboxed(v types.Value) types.Value {
	if v.Type.Kind == reflect.Interface && !v.IsNil() {
		return v.Elem()
	}
	return v
}

func (s *side) linkText(handle ecs.Handle) string {
	if handle == 0 {
		return "none"
	}
	if !s.snapshot.Storage.Alive(handle) {
		return "dead"
	}
	label := "#" + s.snapshot.UIDOf(handle).String()
	if s.lacksUID(handle) {
		label = s.handleText(handle)
	}
	return strings.TrimSpace(label + " " + s.nameOf(handle))
}

// lacksUID reports whether a live entity has no UID although others have, so that its index must not pass for one.
func (s *side) lacksUID(handle ecs.Handle) bool {
	_, hasUID := s.snapshot.OwnUIDOf(handle)
	return !hasUID && s.marksIndices
}

func (s *side) handleText(handle ecs.Handle) string {
	return "entity " + string(types.AppendEntity(nil, s.snapshot.Storage, handle))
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
	if name.Type.Kind == reflect.String {
		return fmt.Sprintf("%.64q", name.Text())
	}
	return s.text(name)
}
