package compare

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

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
	case d.withinTolerance(a, b):
		d.excused++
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
			d.reportEdit(found.Edit, types.Join(path, found.Field), found.A, found.B)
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

// elements is like values, but one of the two may be missing, as an entry of a map may be.
func (d *differ) elements(a, b types.Value, path string) {
	switch {
	case d.full():
	case !a.Exists():
		d.report(path, absent, d.b.presentText(b))
	case !b.Exists():
		d.report(path, d.a.presentText(a), absent)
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
	areTexts := a.Type.Kind == reflect.String && b.Type.Kind == reflect.String
	isCut := strings.HasSuffix(textA, printable.Ellipsis) || strings.HasSuffix(textB, printable.Ellipsis)
	if areTexts && (isCut || textA == textB) {
		textA, textB = excerpts(a.Text(), b.Text())
	}
	if textA == textB {
		textA += d.a.detail(a)
		textB += d.b.detail(b)
	}
	if textA == textB {
		textA += d.a.hashSuffix(a)
		textB += d.b.hashSuffix(b)
	}
	d.report(path, textA, textB)
}

// excerpts quotes two texts from a little before the first byte in which they differ.
func excerpts(a, b string) (inA, inB string) {
	const lead = 16
	differsAt := 0
	for differsAt < min(len(a), len(b)) && a[differsAt] == b[differsAt] {
		differsAt++
	}
	start := max(0, differsAt-lead)
	for start > 0 && differsAt-start < lead+utf8.UTFMax && !utf8.RuneStart(a[start]) {
		start--
	}
	return excerpt(a, start), excerpt(b, start)
}

func excerpt(text string, start int) string {
	const shownBytes = 64
	end := min(start+shownBytes, len(text))
	for end < min(start+shownBytes+utf8.UTFMax, len(text)) && !utf8.RuneStart(text[end]) {
		end++
	}
	quoted := strconv.Quote(text[start:end])
	if end < len(text) {
		quoted += printable.Ellipsis
	}
	if start == 0 {
		return quoted
	}
	return fmt.Sprintf("%s%s (from byte %d)", printable.Ellipsis, quoted, start)
}

// links reports two links as one difference. It adds their handles if their targets have the same UID.
func (d *differ) links(a, b ecs.Handle, path string) {
	textA, textB := d.a.linkText(a), d.b.linkText(b)
	if textA == textB {
		textA += " (" + d.a.handleText(a) + ")"
		textB += " (" + d.b.handleText(b) + ")"
	}
	if textA == textB { // the targets are paired by names that differ only late
		textA += fmt.Sprintf(" (hash %#x)", d.a.hashLink(a))
		textB += fmt.Sprintf(" (hash %#x)", d.b.hashLink(b))
	}
	d.report(path, textA, textB)
}

// detail returns a suffix, if there is one, that tells apart values that print alike, such as two NaNs, or an int and a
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
	return ""
}

func (s *side) hashSuffix(v types.Value) string { return fmt.Sprintf(" (hash %#x)", s.hash(v)) }

func (s *side) text(v types.Value) string {
	s.printer.NamesHeld = true
	return s.printed(v)
}

func (s *side) printed(v types.Value) string {
	if v.Type.Role == types.Entity {
		return s.linkText(v.Handle())
	}
	s.printer.MarksDead = true
	s.printer.Allow(sortedEntries)
	return string(s.printer.Append(nil, v, textBytes))
}

// presentText prints a value that the other side lacks, so that it cannot be taken for a missing one.
func (s *side) presentText(v types.Value) string {
	text := s.text(v)
	if text == absent {
		return strconv.Quote(text)
	}
	return text
}

// keyText prints the key of a map as a search takes it.
func (s *side) keyText(key types.Value) string {
	switch held := unboxed(key).Type; {
	case key.Type.Kind == reflect.String:
		return strconv.Quote(key.Text())
	case key.Type.Role == types.Entity:
		return s.entityKeyText(key.Handle())
	case held.Unbounded: // it may lead to the whole world
		s.printer.NamesHeld = false
		return s.printed(key)
	}
	return string(types.AppendPrintedKey(nil, key))
}

func (s *side) entityKeyText(handle ecs.Handle) string {
	switch {
	case handle == 0:
		return "none"
	case !s.snapshot.Storage.Alive(handle) || s.lacksUID(handle):
		return s.handleText(handle)
	}
	return "#" + s.snapshot.UIDOf(handle).String()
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
