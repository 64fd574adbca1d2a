package compare

// This file parses the paths that a history is asked for. Unlike a [types.Path], such a path may lead through a map
// or an interface, so it is followed step by step in each snapshot; see locate.go.

import (
	"cmp"
	"fmt"
	"go/token"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/base/suggest"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// The steps of a path that are not fields.
const (
	targetStep = "(target)"
	keyStep    = "(key)"
	// gapStart begins the step that stands for the middle of a very long path.
	gapStart = "(" + printable.Ellipsis
)

// Watched is a field whose changes are wanted.
type Watched struct {
	// Field is the start of the path, as far as the types alone decide where it leads. It may come from any schema of
	// the world.
	snapshot.Field
	// Rest is what follows. It starts with a dot or a bracket, unless it is empty.
	Rest string

	// keys has the keys that each key in Rest may mean, with the best first.
	keys map[writtenKey][]types.MapKey
}

// writtenKey is the text between the brackets of a step, and the type of keys that it was parsed as.
type writtenKey struct{ text, keyType string }

// A KeyParser returns the keys of a map that a text may mean, with the best first. Package search has the parser, and
// cannot be imported here.
type KeyParser func(schema *snapshot.Schema, m *types.Type, text string) ([]types.MapKey, error)

// String returns the whole path.
func (w Watched) String() string { return w.Field.String() + w.Rest }

// inner returns the path without the component.
func (w Watched) inner() string { return strings.TrimPrefix(w.Text+w.Rest, ".") }

// Watch resolves a path, with its component in front. The path may be spelt as in a [Difference] or as in a search,
// but its keys and indices must be constants, and it cannot lead through a link.
func Watch(schema *snapshot.Schema, path string, parseKey KeyParser) (Watched, error) {
	path = strings.TrimSpace(path)
	f, failure := schema.Field(path)
	end := len(path)
	for err := failure; err != nil; {
		end = strings.LastIndexAny(path[:min(end, types.MaxPathBytes)], ".[")
		if end <= 0 {
			return Watched{}, failure
		}
		f, err = schema.Field(path[:end])
	}
	w := Watched{Field: f, Rest: path[end:], keys: map[writtenKey][]types.MapKey{}}
	if w.inner() == targetStep && f.Component.Relation {
		return w, nil
	}
	if err := f.Readable(); err != nil {
		return Watched{}, err
	}
	checker := pathChecker{schema: schema, parseKey: parseKey, keys: w.keys}
	if err := checker.check([]*types.Type{f.Type}, w.Rest); err != nil {
		if leadsThroughLink(schema, f, w.Rest) {
			return Watched{}, fmt.Errorf("%s is a link, and a history follows only one entity; ask for that of its target", f)
		}
		kind := f.Unwrapped().Type.Kind
		if failure != nil && kind != reflect.Map && kind != reflect.Interface {
			return Watched{}, failure
		}
		return Watched{}, fmt.Errorf("%s: %w", f, err)
	}
	return w, nil
}

// leadsThroughLink reports whether f is a link or a relation, and the rest of a path starts with a component.
func leadsThroughLink(schema *snapshot.Schema, f snapshot.Field, rest string) bool {
	isLink := f.Unwrapped().Type.Role == types.Entity || f.Text == "" && f.Component.Relation
	if !isLink || rest == "" {
		return false
	}
	step, _ := cutStep(rest)
	return len(schema.AllNamed(step)) > 0
}

func withDot(path string) string {
	if path == "" || path[0] == '[' {
		return path
	}
	return "." + path
}

// cutStep splits the first step off a path that starts with a dot or a bracket. The step has its brackets, but no dot.
func cutStep(path string) (step, rest string) {
	if end := strings.IndexByte(path, ')'); end > 0 && strings.HasPrefix(path, ".(") { // as in .(sim.Haul)
		return path[1 : end+1], path[end+1:]
	}
	if path[0] != '[' {
		end := strings.IndexAny(path[1:], ".[")
		if end < 0 {
			return path[1:], ""
		}
		return path[1:][:end], path[1:][end:]
	}
	depth := 0
	for i := 0; i < len(path); i++ {
		switch path[i] {
		case '"', '`':
			if literal, err := strconv.QuotedPrefix(path[i:]); err == nil {
				i += len(literal) - 1
			}
		case '[':
			depth++
		case ']':
			depth--
		}
		if depth == 0 {
			return path[:i+1], path[i+1:]
		}
	}
	return path, ""
}

// HasGap reports whether the path lacks its middle, so that it cannot be followed.
func (w Watched) HasGap() bool {
	for rest := w.Rest; rest != ""; {
		var step string
		step, rest = cutStep(rest)
		if strings.HasPrefix(step, gapStart) {
			return true
		}
	}
	return false
}

// A pathChecker checks a path against the types that it leads through, and parses its keys.
type pathChecker struct {
	schema   *snapshot.Schema
	parseKey KeyParser
	keys     map[writtenKey][]types.MapKey
}

// check returns an error unless a path can be followed in one of some types. An interface may hold any type of
// its recording.
func (c *pathChecker) check(candidates []*types.Type, rest string) error {
	if rest == "" || strings.HasPrefix(rest, "."+gapStart) {
		return nil
	}
	if rest[0] != '.' && rest[0] != '[' {
		return fmt.Errorf("the path needs a dot before %.80q", rest)
	}
	step, rest := cutStep(rest)
	rest, wantsKey := strings.CutPrefix(rest, "."+keyStep)
	possible, held := concreteTypes(candidates, step)
	if held && len(possible) == 0 {
		return nil // only a recording knows its types
	}

	var next []*types.Type
	var failure error
	for _, t := range possible {
		if held && asserts(step, t) {
			next = append(next, t)
			continue
		}
		to, err := c.typeAfter(t, step, wantsKey)
		if err != nil {
			failure = err
		} else {
			next = append(next, to)
		}
	}
	if len(next) > 0 {
		return c.check(next, rest)
	}
	if held {
		var names []string
		for _, t := range possible {
			for _, m := range t.Members {
				names = append(names, m.Name)
			}
		}
		return fmt.Errorf("no type that the interface may hold has %.80q%s", step, suggest.Hint(step, names))
	}
	return failure
}

// concreteTypes returns the types that a step may start from. It looks through pointers, interfaces and the structs
// that only embed a container. held reports that it has met an interface.
func concreteTypes(candidates []*types.Type, step string) (concrete []*types.Type, held bool) {
	for _, t := range candidates {
		t = (types.Path{Type: t}).Followed().Type
		if inner, ok := embeddedContainer(t, step); ok {
			t = inner.Type
		}
		if t.Kind == reflect.Interface {
			return t.RecordedWith(), true
		}
		concrete = append(concrete, t)
	}
	return concrete, false
}

// embeddedContainer returns the path to the list, map or interface that is all that a struct holds. A path may leave
// its name out, unless the next step is a field of the struct itself.
func embeddedContainer(t *types.Type, step string) (types.Path, bool) {
	inner := types.Path{Type: t}.Unwrapped()
	if t.Kind != reflect.Struct || !inner.Type.IsContainer() {
		return inner, false
	}
	_, err := types.Resolve(t, step)
	return inner, err != nil
}

// asserts reports whether a step is a type assertion, such as "(Haul)", for the type t.
func asserts(step string, t *types.Type) bool {
	name, opens := strings.CutPrefix(step, "(")
	name, closes := strings.CutSuffix(strings.TrimLeft(name, "* "), ")")
	return opens && closes && name != "" && (name == t.Text || name == t.Name)
}

// typeAfter returns the type that one step leads to.
func (c *pathChecker) typeAfter(t *types.Type, step string, wantsKey bool) (*types.Type, error) {
	if t.Kind != reflect.Map {
		if wantsKey || step == "" {
			return nil, fmt.Errorf("%.80q is no key of a map, and no field of %s", step, t)
		}
		path, err := types.Resolve(t, step)
		if err != nil {
			return nil, err
		}
		return path.Type, path.Readable()
	}
	key, isKey := keyIn(step)
	if !isKey {
		return nil, fmt.Errorf("%s is a map, so write a key in brackets in place of %.80q", t, step)
	}
	if err := c.checkKey(t, key); err != nil {
		return nil, err
	}
	if wantsKey {
		return t.Key, nil
	}
	return t.Elem, nil
}

// checkKey returns an error unless a text can be a key of a map. It stores the keys that the text may mean.
func (c *pathChecker) checkKey(m *types.Type, text string) error {
	switch {
	case m.Key.Kind == reflect.String:
		if _, err := strconv.Unquote(text); err != nil {
			return fmt.Errorf("the keys of %s are text, so write [%.80q]", m, text)
		}
		return nil
	case m.Key.Role == types.Entity:
		if _, err := snapshot.ParseRef(text); err != nil && !snapshot.IsNilName(text) {
			return fmt.Errorf("the keys of %s are entities, such as #42 or 7.0, and %.80s is not", m, text)
		}
		return nil
	}
	keys, err := c.parseKey(c.schema, m, text)
	c.keys[writtenKey{text, m.Key.Text}] = keys
	if mayBeAsPrinted(m.Key, text) {
		return nil
	}
	return err
}

// mayBeAsPrinted reports whether a text that does not parse may still be a key as a diff prints it. Such a key is cut
// short, leads to other data, or has a name that is not an identifier.
func mayBeAsPrinted(key *types.Type, text string) bool {
	isCut := strings.Contains(text, printable.Ellipsis)
	return isCut || MayShare(key) || key.Role == types.LeftOut || hasOddName(key, text)
}

// hasOddName reports whether a text contains a name that is not an identifier, of an enum in a recorded type.
func hasOddName(t *types.Type, text string) bool {
	switch {
	case t.Kind == reflect.Array:
		return hasOddName(t.Elem, text)
	case t.Enum == nil || t.GoType() != nil:
		return slices.ContainsFunc(t.Members, func(m types.Field) bool { return hasOddName(m.Type, text) })
	}
	return slices.ContainsFunc(t.Enum.RecordedValues(), func(value uint64) bool {
		name, fault := t.Enum.Name(value)
		name = cmp.Or(name, fault)
		return name != "" && !token.IsIdentifier(name) && strings.Contains(text, name)
	})
}

// keyIn returns what is between the brackets of a step.
func keyIn(step string) (string, bool) {
	inside, opens := strings.CutPrefix(step, "[")
	inside, closes := strings.CutSuffix(inside, "]")
	return strings.TrimSpace(inside), opens && closes
}
