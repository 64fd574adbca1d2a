// Package field reads values of types that are known only at run time. Names are resolved once,
// to offsets, so that reading costs no reflection and no allocation.
//
//   - To reach a field by name, call [Resolve]; to list the names, [Names].
//   - To read it as a number or a vector, call [AsNumber] or [AsVector].
//   - To print it, make a [Printer].
//   - To know what a walk through a value must leave alone, call [IsOpaque] and [IsGuarded].
//
// Every base pointer must point to a value of the type that the path was resolved on.
package field

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/massdebug/massdebug/internal/suggest"
)

const (
	// MaxPathBytes is the length of the longest path.
	MaxPathBytes = 1024
	// maxPointers ends the chase through a type such as `type P *P`.
	maxPointers = 8
)

// Path leads from a value to something inside it.
type Path struct {
	// Text is the path with each name as declared, or "" for the value itself.
	Text string
	// Type is the type at the end of the path.
	Type reflect.Type

	route  string // like Text, but with every embedded field spelt out
	hops   []hop
	offset uintptr // added after the last hop
}

// A hop leaves one block of memory for another, through a pointer or a slice.
type hop struct {
	offset uintptr // of the pointer or slice
	index  int     // the element that the slice must have, or -1 for a pointer
}

// Resolve finds a path such as "Waypoints[2].X" in a type. Names follow Go's rules for embedding
// and shadowing, then the same rules ignoring case. Pointers on the way are followed.
func Resolve(root reflect.Type, path string) (Path, error) {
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

// Offset returns the distance from the base, and whether that is all there is to the path.
func (p *Path) Offset() (uintptr, bool) { return p.offset, len(p.hops) == 0 }

// Route identifies the place that the path leads to, however it was spelt.
func (p *Path) Route() string { return p.route }

// Followed extends a path that ends at a pointer to what that points to.
func (p *Path) Followed() Path {
	to := *p
	for i := 0; i < maxPointers && to.Type.Kind() == reflect.Pointer; i++ {
		to.leave(-1)
	}
	return to
}

func (p *Path) leave(index int) {
	p.hops = append(slices.Clip(p.hops), hop{p.offset, index})
	p.offset, p.Type = 0, p.Type.Elem()
}

func (p *Path) member(name string) (Path, error) {
	to := p.Followed()
	if to.Type.Kind() != reflect.Struct {
		return Path{}, fmt.Errorf("%s has no field %q: it is of kind %s", p.subject(), name, to.Type.Kind())
	}
	found, ok := to.Type.FieldByName(name)
	if !ok {
		found, ok = to.Type.FieldByNameFunc(func(other string) bool { return strings.EqualFold(name, other) })
	}
	if !ok || name == "_" {
		return Path{}, p.noMember(to.Type, name)
	}
	for _, index := range found.Index {
		to = to.Followed()
		step := to.Type.Field(index)
		to.offset += step.Offset
		to.Type, to.route = step.Type, Join(to.route, step.Name)
	}
	to.Text = Join(to.Text, found.Name)
	return to, nil
}

func (p *Path) noMember(owner reflect.Type, name string) error {
	var rivals []string
	for f := range owner.Fields() {
		if strings.EqualFold(f.Name, name) && name != "_" {
			rivals = append(rivals, f.Name)
		} else if inner := pointee(f.Type); f.Anonymous && inner.Kind() == reflect.Struct {
			if g, ok := inner.FieldByNameFunc(func(other string) bool { return strings.EqualFold(name, other) }); ok {
				rivals = append(rivals, f.Name+"."+g.Name)
			}
		}
	}
	if len(rivals) > 1 {
		return fmt.Errorf("field %q of %s is ambiguous; write %s", name, p.subject(), suggest.Either(rivals))
	}
	names := Names(owner)
	hint := suggest.Hint(name, names)
	if hint == "" && len(names) > 0 && len(names) <= 8 {
		hint = "; try " + suggest.Either(names)
	}
	return fmt.Errorf("%s has no field %q%s", p.subject(), name, hint)
}

func (p *Path) element(text string) (Path, error) {
	to := p.Followed()
	index, err := strconv.ParseUint(text, 10, 31)
	switch kind := to.Type.Kind(); {
	case kind != reflect.Array && kind != reflect.Slice:
		return Path{}, fmt.Errorf("%s cannot be indexed: it is of kind %s, not an array or a slice", p.subject(), kind)
	case err != nil:
		return Path{}, fmt.Errorf("index %q of %s is not a whole number from 0 to 2147483647", text, p.subject())
	case kind == reflect.Slice:
		to.leave(int(index))
	case int(index) >= to.Type.Len():
		return Path{}, fmt.Errorf("index %d is past the end of %s, which has %d elements", index, p.subject(), to.Type.Len())
	default:
		to.Type = to.Type.Elem()
	}
	to.offset += uintptr(index) * to.Type.Size()
	suffix := "[" + strconv.Itoa(int(index)) + "]"
	to.Text += suffix
	to.route += suffix
	return to, nil
}

// subject names the end of the path in an error.
func (p *Path) subject() string {
	if p.Text == "" {
		return p.Type.String()
	}
	return p.Text + " (" + p.Type.String() + ")"
}

// Join puts two paths end to end. Either may be empty.
func Join(outer, inner string) string {
	if outer == "" || inner == "" || inner[0] == '[' {
		return outer + inner
	}
	return outer + "." + inner
}

func pointee(t reflect.Type) reflect.Type {
	for i := 0; i < maxPointers && t.Kind() == reflect.Pointer; i++ {
		t = t.Elem()
	}
	return t
}
