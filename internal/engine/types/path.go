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

// Path leads from a value to something inside it. Its names are resolved once, to offsets. A path may
// lead to a field that walks leave out, since the user has asked for that field by name.
type Path struct {
	// Text is the path with each name as declared, or "" for the value itself.
	Text string
	// Type is the type at the end of the path.
	Type *Type

	steps  []int // each is a field's index, an element's index, or -1 to follow a pointer
	hops   []hop
	offset uintptr // added after the last hop
}

// A hop leaves one block of memory for another, through a pointer or a slice.
type hop struct {
	via    *Type   // the pointer or slice
	offset uintptr // of the pointer or slice, in the block that the hop leaves
	index  int     // the element that the slice must have, or -1 for a pointer
}

// Resolve finds a path such as "Waypoints[2].X" in a type. Names follow Go's rules for embedding
// and shadowing, then the same rules ignoring case. Pointers on the way are followed.
func Resolve(root *Type, path string) (Path, error) { return Path{Type: root}.Extend(path) }

// Extend is like [Resolve], but starts at the end of p.
func (p Path) Extend(path string) (Path, error) {
	if len(path) > MaxPathBytes {
		return Path{}, fmt.Errorf("a field path of %d bytes is over the limit of %d", len(path), MaxPathBytes)
	}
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

// Direct reports whether the path crosses no pointer or slice.
func (p *Path) Direct() bool { return len(p.hops) == 0 }

// Equal reports whether two paths in one type lead to the same place, however they were spelt.
func (p *Path) Equal(other *Path) bool { return slices.Equal(p.steps, other.steps) }

// Followed extends a path that ends at a pointer to the value that is pointed to. It returns any other
// path unchanged.
func (p Path) Followed() Path {
	for i := 0; i < maxPointers && p.Type.Kind == reflect.Pointer; i++ {
		p.addHop(-1)
		p.addStep(-1, 0, p.Type.Elem)
	}
	return p
}

// addHop and addStep clip their slices before appending, since copies of a Path share them.
func (p *Path) addHop(index int) {
	p.hops = append(slices.Clip(p.hops), hop{via: p.Type, offset: p.offset, index: index})
	p.offset = 0
}

func (p *Path) addStep(step int, offset uintptr, to *Type) {
	p.steps = append(slices.Clip(p.steps), step)
	p.offset += offset
	p.Type = to
	if to.Reason == Shared && to.recorded == nil {
		p.Type = to.Actual // the path names the map
	}
}

// Readable returns an error if the path ends at data that cannot be read even by name, because it is
// closed or was not recorded.
func (p *Path) Readable() error {
	switch t := p.Type; {
	case t.Reason == Closed:
		return fmt.Errorf("%s was closed by WithClosed", p.describe())
	case t.Reason == NotRecorded:
		return fmt.Errorf("%s was not among the components that were recorded", p.describe())
	case t.Role == LeftOut && t.recorded != nil:
		return fmt.Errorf("%s was left out of the recording as <%s>; see WithOpen", p.describe(), t.Reason)
	}
	return nil
}

func (p *Path) member(name string) (Path, error) {
	to := p.Followed()
	if err := to.Readable(); err != nil {
		return Path{}, err
	}
	if to.Type.Kind != reflect.Struct {
		return Path{}, fmt.Errorf("%s has no field %q: it is of kind %s", p.describe(), name, to.Type.Kind)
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
		field := to.Type.Fields[i]
		to.addStep(i, field.Offset, field.Type)
	}
	to.Text = Join(to.Text, found[0].Name)
	return to, nil
}

// noMember returns the error for a name that matches no field, or several rivals.
func (p *Path) noMember(name string, rivals []selectable) error {
	if len(rivals) > 0 {
		var paths []string
		for _, f := range rivals {
			paths = append(paths, f.path)
		}
		return fmt.Errorf("field %q of %s is ambiguous; write %s", name, p.describe(), suggest.Either(paths))
	}
	names := Names(p.Type)
	hint := suggest.Hint(name, names)
	if hint == "" && len(names) > 0 && len(names) <= 8 {
		hint = "; try " + suggest.Either(names)
	}
	return fmt.Errorf("%s has no field %q%s", p.describe(), name, hint)
}

func (p *Path) element(text string) (Path, error) {
	to := p.Followed()
	if err := to.Readable(); err != nil {
		return Path{}, err
	}
	kind := to.Type.Kind
	if kind != reflect.Array && kind != reflect.Slice {
		return Path{}, fmt.Errorf("%s cannot be indexed: it is of kind %s, not an array or a slice", p.describe(), kind)
	}
	parsed, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return Path{}, fmt.Errorf("index %q of %s is not a whole number from 0 to 2147483647", text, p.describe())
	}
	index := int(parsed)
	if kind == reflect.Slice {
		to.addHop(index)
	} else if index >= to.Type.Len {
		return Path{}, fmt.Errorf("index %d is past the end of %s, which has %d elements",
			index, p.describe(), to.Type.Len)
	}
	to.addStep(index, uintptr(index)*to.Type.Elem.Size, to.Type.element(index))
	to.Text += "[" + strconv.Itoa(index) + "]"
	return to, nil
}

// describe returns the path and its type, for an error message.
func (p *Path) describe() string {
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
