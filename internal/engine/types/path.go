package types

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/massdebug/massdebug/internal/base/suggest"
)

// MaxPathBytes is the length of the longest path.
const MaxPathBytes = 1024

// Path leads from a value to something inside it. Its names are resolved once, to offsets. It may
// lead where a walk would not go: the user has asked for that field.
type Path struct {
	// Text is the path with each name as declared, or "" for the value itself.
	Text string
	// Type is the type at the end of the path.
	Type *Type

	steps  []int // a field's number, an element's index, or -1 through a pointer
	hops   []hop
	offset uintptr // added after the last hop
}

// A hop leaves one block of memory for another, through a pointer or a slice.
type hop struct {
	via    *Type   // the pointer or slice
	offset uintptr // of that
	index  int     // the element that the slice must have, or -1 for a pointer
}

// Resolve finds a path such as "Waypoints[2].X" in a type. Names follow Go's rules for embedding
// and shadowing, then the same rules ignoring case. Pointers on the way are followed.
func Resolve(root *Type, path string) (Path, error) {
	if len(path) > MaxPathBytes {
		return Path{}, fmt.Errorf("a field path of %d bytes is over the limit of %d", len(path), MaxPathBytes)
	}
	p := Path{Type: root}
	rest := strings.TrimSpace(path)
	for first := true; rest != ""; first = false {
		var err error
		switch {
		case rest[0] == '[':
			index, after, closed := strings.Cut(rest[1:], "]")
			if !closed {
				return Path{}, fmt.Errorf("field path %q lacks a closing ]", path)
			}
			p, err = p.element(strings.TrimSpace(index))
			rest = after
		case first || rest[0] == '.':
			if !first {
				rest = rest[1:]
			}
			end := strings.IndexAny(rest, ".[")
			if end < 0 {
				end = len(rest)
			}
			name := strings.TrimSpace(rest[:end])
			if name == "" {
				return Path{}, fmt.Errorf("field path %q has an empty name", path)
			}
			p, err = p.member(name)
			rest = rest[end:]
		default:
			err = fmt.Errorf("field path %q needs a dot before %q", path, rest)
		}
		if err != nil {
			return Path{}, err
		}
		rest = strings.TrimSpace(rest)
	}
	return p, nil
}

// Offset returns the distance from the start of the value, if the path is Direct.
func (p *Path) Offset() uintptr { return p.offset }

// Direct reports whether no pointer or slice is in the way.
func (p *Path) Direct() bool { return len(p.hops) == 0 }

// Equal reports whether two paths in one type lead to the same place, however they were spelt.
func (p *Path) Equal(other *Path) bool { return slices.Equal(p.steps, other.steps) }

// Followed extends a path that ends at a pointer to what that points to.
func (p Path) Followed() Path {
	for i := 0; i < maxPointers && p.Type.Kind == reflect.Pointer; i++ {
		p.addHop(-1)
		p.addStep(-1, 0, p.Type.Elem)
	}
	return p
}

func (p *Path) addHop(index int) {
	p.hops, p.offset = append(slices.Clip(p.hops), hop{p.Type, p.offset, index}), 0
}

func (p *Path) addStep(step int, offset uintptr, to *Type) {
	p.steps, p.offset, p.Type = append(slices.Clip(p.steps), step), p.offset+offset, to
}

// Readable fails for a path to what is not there to be read, even if it is named.
func (p *Path) Readable() error {
	switch t := p.Type; {
	case t.Reason == Closed:
		return fmt.Errorf("%s was closed by WithClosed", p.subject())
	case t.Reason == NotRecorded:
		return fmt.Errorf("%s was not among the components that were recorded", p.subject())
	case t.Role == LeftOut && t.recorded != nil:
		return fmt.Errorf("%s was left out of the recording as <%s>; see WithOpen", p.subject(), t.Reason)
	}
	return nil
}

func (p *Path) member(name string) (Path, error) {
	to := p.Followed()
	if err := to.Readable(); err != nil {
		return Path{}, err
	}
	if to.Type.Kind != reflect.Struct {
		return Path{}, fmt.Errorf("%s has no field %q: it is of kind %s", p.subject(), name, to.Type.Kind)
	}
	all := selectableFields(to.Type)
	found := shallowest(all, func(other string) bool { return other == name })
	if len(found) != 1 {
		found = shallowest(all, func(other string) bool { return strings.EqualFold(other, name) })
	}
	if len(found) != 1 {
		return Path{}, p.noMember(name, found)
	}
	for _, i := range found[0].index {
		to = to.Followed()
		to.addStep(i, to.Type.Fields[i].Offset, to.Type.Fields[i].Type)
	}
	to.Text = Join(to.Text, found[0].Name)
	return to, nil
}

func (p *Path) noMember(name string, rivals []selectable) error {
	if len(rivals) > 0 {
		var paths []string
		for _, f := range rivals {
			paths = append(paths, f.path)
		}
		return fmt.Errorf("field %q of %s is ambiguous; write %s", name, p.subject(), suggest.Either(paths))
	}
	names := Names(p.Type)
	hint := suggest.Hint(name, names)
	if hint == "" && len(names) > 0 && len(names) <= 8 {
		hint = "; try " + suggest.Either(names)
	}
	return fmt.Errorf("%s has no field %q%s", p.subject(), name, hint)
}

func (p *Path) element(text string) (Path, error) {
	to := p.Followed()
	parsed, err := strconv.ParseUint(text, 10, 31)
	index := int(parsed)
	switch kind := to.Type.Kind; {
	case to.Readable() != nil:
		return Path{}, to.Readable()
	case kind != reflect.Array && kind != reflect.Slice:
		return Path{}, fmt.Errorf("%s cannot be indexed: it is of kind %s, not an array or a slice", p.subject(), kind)
	case err != nil:
		return Path{}, fmt.Errorf("index %q of %s is not a whole number from 0 to 2147483647", text, p.subject())
	case kind == reflect.Slice:
		to.addHop(index)
	case index >= to.Type.Len:
		return Path{}, fmt.Errorf("index %d is past the end of %s, which has %d elements", index, p.subject(), to.Type.Len)
	}
	to.addStep(index, uintptr(index)*to.Type.Elem.Size, to.Type.element(index))
	to.Text += "[" + strconv.Itoa(index) + "]"
	return to, nil
}

// subject names the end of the path in an error.
func (p *Path) subject() string {
	if p.Text == "" {
		return p.Type.Text
	}
	return p.Text + " (" + p.Type.Text + ")"
}

// Join puts two paths end to end. Either may be empty.
func Join(outer, inner string) string {
	if outer == "" || inner == "" || inner[0] == '[' {
		return outer + inner
	}
	return outer + "." + inner
}
