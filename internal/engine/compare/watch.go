package compare

// This file reads the paths that a diff prints, and follows them in a value. Unlike a [types.Path], such a path may
// lead through a map or an interface, so it is followed step by step in each snapshot.

import (
	"fmt"
	"reflect"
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
}

// String returns the whole path.
func (w Watched) String() string { return w.Field.String() + w.Rest }

// inner returns the path without the component.
func (w Watched) inner() string { return strings.TrimPrefix(w.Text+w.Rest, ".") }

// Watch resolves any path that a [Difference] may have, with its component in front.
func Watch(schema *snapshot.Schema, path string) (Watched, error) {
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
	w := Watched{Field: f, Rest: path[end:]}
	if w.inner() == targetStep && f.Component.Relation {
		return w, nil
	}
	if err := f.Readable(); err != nil {
		return Watched{}, err
	}
	if err := checkSteps([]*types.Type{f.Type}, w.Rest); err != nil {
		kind := f.Followed().Type.Kind
		if failure != nil && kind != reflect.Map && kind != reflect.Interface {
			return Watched{}, failure
		}
		return Watched{}, fmt.Errorf("%s: %w", f, err)
	}
	return w, nil
}

func withDot(path string) string {
	if path == "" || path[0] == '[' {
		return path
	}
	return "." + path
}

// cutStep splits the first step off a path that starts with a dot or a bracket. The step has its brackets, but no dot.
func cutStep(path string) (step, rest string) {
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

// checkSteps returns an error unless a path can be followed in one of some types. An interface may hold any type of
// its recording.
func checkSteps(candidates []*types.Type, rest string) error {
	if rest == "" || strings.HasPrefix(rest, "."+gapStart) {
		return nil
	}
	if rest[0] != '.' && rest[0] != '[' {
		return fmt.Errorf("the path needs a dot before %.80q", rest)
	}
	step, rest := cutStep(rest)
	rest, wantsKey := strings.CutPrefix(rest, "."+keyStep)
	var next []*types.Type
	var failure error
	possible, held := concreteTypes(candidates)
	if held && len(possible) == 0 {
		return nil // only a recording knows its types
	}
	for _, t := range possible {
		to, err := typeAfter(t, step, wantsKey)
		if err != nil {
			failure = err
		} else {
			next = append(next, to)
		}
	}
	if len(next) > 0 {
		return checkSteps(next, rest)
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

// concreteTypes looks through pointers and interfaces. held reports that it has met an interface.
func concreteTypes(candidates []*types.Type) (concrete []*types.Type, held bool) {
	for _, t := range candidates {
		t = (types.Path{Type: t}).Followed().Type
		if t.Kind == reflect.Interface {
			return t.RecordedWith(), true
		}
		concrete = append(concrete, t)
	}
	return concrete, false
}

// typeAfter returns the type that one step leads to.
func typeAfter(t *types.Type, step string, wantsKey bool) (*types.Type, error) {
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
	_, notText := strconv.Unquote(key)
	_, notNumber := strconv.ParseFloat(key, 64)
	isNumber := t.Key.IsFloat() || (t.Key.IsInteger() && t.Key.Role == types.Ordinary && t.Key.Enum == nil)
	switch {
	case !isKey:
		return nil, fmt.Errorf("%s is a map, so write a key in brackets in place of %.80q", t, step)
	case t.Key.Kind == reflect.String && notText != nil:
		return nil, fmt.Errorf("the keys of %s are text, so write [%.80q]", t, key)
	case isNumber && notNumber != nil:
		return nil, fmt.Errorf("the keys of %s are numbers, and %.80s is not", t, key)
	case wantsKey:
		return t.Key, nil
	}
	return t.Elem, nil
}

// keyIn returns what is between the brackets of a step.
func keyIn(step string) (string, bool) {
	inside, opens := strings.CutPrefix(step, "[")
	inside, closes := strings.CutSuffix(inside, "]")
	return strings.TrimSpace(inside), opens && closes
}

// locate follows a path in a value, and sets s.via. The result does not exist if the path leads nowhere.
func (s *side) locate(v types.Value, path string) types.Value {
	s.via = types.Value{}
	for rest := withDot(path); rest != "" && v.Exists(); {
		var step string
		var wantsKey bool
		step, rest = cutStep(rest)
		rest, wantsKey = strings.CutPrefix(rest, "."+keyStep)
		v = s.indirect(v)
		switch {
		case !v.Exists():
		case v.Type.Kind == reflect.Map:
			v = s.lookUp(v, step, wantsKey)
		default:
			inside, err := types.Resolve(v.Type, step)
			if err != nil {
				return types.Value{}
			}
			v = inside.At(v.Column(), 0)
		}
	}
	s.indirect(v)
	return v
}

// indirect follows pointers and interfaces, and keeps the last pointer or map in s.via.
func (s *side) indirect(v types.Value) types.Value {
	for i := 0; i < types.MaxDepth && v.Exists(); i++ {
		switch v.Type.Kind {
		case reflect.Map:
			s.via = v
			return v
		case reflect.Pointer:
			s.via = v
		case reflect.Interface:
		default:
			return v
		}
		v = v.Elem()
	}
	return types.Value{}
}

// lookUp returns the value of the entry whose key prints as a step, or the key itself.
func (s *side) lookUp(m types.Value, step string, wantsKey bool) types.Value {
	wanted, isKey := keyIn(step)
	if !isKey {
		return types.Value{}
	}
	text, _ := strconv.Unquote(wanted)
	number, notNumber := strconv.ParseInt(wanted, 10, 64)
	for key, value := range m.Entries() {
		var matches bool
		switch t := key.Type; {
		case t.Kind == reflect.String:
			matches = key.Text() == text
		case t.IsInteger() && t.Role != types.Entity && notNumber == nil:
			matches = t.Format().Widen(key.Bits()) == uint64(number)
		default:
			matches = s.keyText(key) == wanted
		}
		if matches && wantsKey {
			return key.Clone()
		}
		if matches {
			return value.Clone()
		}
	}
	return types.Value{}
}
