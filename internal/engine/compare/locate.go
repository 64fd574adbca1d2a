package compare

import (
	"bytes"
	"reflect"
	"strconv"
	"strings"

	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// This file follows the path of a [Watched] in a value.

// locate follows a path from its component's value, and sets s.via. The result does not exist if the path leads
// nowhere.
func (s *side) locate(v types.Value, f Watched) types.Value {
	s.via = types.Value{}
	for rest := withDot(f.inner()); rest != "" && v.Exists(); {
		var step string
		var wantsKey bool
		step, rest = cutStep(rest)
		rest, wantsKey = strings.CutPrefix(rest, "."+keyStep)
		v = s.startOfStep(v, step)
		switch {
		case !v.Exists() || asserts(step, v.Type):
		case v.Type.Kind == reflect.Map && wantsKey:
			v, _ = s.lookUp(v, step, f)
		case v.Type.Kind == reflect.Map:
			_, v = s.lookUp(v, step, f)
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

// startOfStep returns the value that a step starts from, as [concreteTypes] does for types.
func (s *side) startOfStep(v types.Value, step string) types.Value {
	v = s.indirect(v)
	for i := 0; i < types.MaxDepth && v.Exists() && !asserts(step, v.Type); i++ {
		inner, ok := embeddedContainer(v.Type, step)
		if !ok {
			break
		}
		v = s.indirect(inner.At(v.Column(), 0))
	}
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

// lookUp returns copies of the key that a step of a path means, and of its value. They do not exist if the map has
// no such key.
func (s *side) lookUp(m types.Value, step string, f Watched) (key, value types.Value) {
	text, isKey := keyIn(step)
	if !isKey {
		return key, value
	}
	switch t := m.Type.Key; {
	case t.Kind == reflect.String:
		wanted, _ := strconv.Unquote(text)
		return firstEntry(m, func(key types.Value) bool { return key.Text() == wanted })
	case t.Role == types.Entity:
		return firstEntry(m, s.entityMatcher(text))
	}

	meanings := f.keys[writtenKey{text, m.Type.Key.Text}]
	if len(meanings) == 1 && meanings[0].Form == types.ByValue {
		return firstEntry(m, func(key types.Value) bool { return key.Bits() == meanings[0].Bits })
	}
	key, value = s.onlyEntry(m, f, func(key types.Value) bool { return s.keyText(key) == text })
	for _, meaning := range meanings {
		if !key.Exists() {
			key, value = s.onlyEntry(m, f, textMatcher(meaning))
		}
	}
	return key, value
}

// firstEntry returns copies of the first key that matches, and of its value.
func firstEntry(m types.Value, matches func(key types.Value) bool) (_, _ types.Value) {
	for key, value := range m.Entries() {
		if matches(key) {
			return key.Clone(), value.Clone()
		}
	}
	return types.Value{}, types.Value{}
}

// onlyEntry is like firstEntry, for a test that several keys may pass. As in a search, it then finds none.
func (s *side) onlyEntry(m types.Value, f Watched, matches func(key types.Value) bool) (foundKey, foundValue types.Value) {
	for key, value := range m.Entries() {
		if !matches(key) {
			continue
		}
		if foundKey.Exists() {
			s.notes.Addf(omit.UnknownValue, "a key in %s fits several keys of the map; name the map instead", f)
			return types.Value{}, types.Value{}
		}
		foundKey, foundValue = key.Clone(), value.Clone()
	}
	return foundKey, foundValue
}

// textMatcher returns the test for a key in a form that is text.
func textMatcher(wanted types.MapKey) func(key types.Value) bool {
	var text []byte
	return func(key types.Value) bool {
		text = wanted.Form.Append(text[:0], key)
		return bytes.Equal(text, wanted.Text)
	}
}

// entityMatcher returns the test for a key that is the entity with some name.
func (s *side) entityMatcher(name string) func(key types.Value) bool {
	ref, err := snapshot.ParseRef(name)
	return func(key types.Value) bool {
		handle := key.Handle()
		switch {
		case handle == 0 || err != nil:
			return handle == 0 && snapshot.IsNilName(name)
		case ref.HasHandle:
			index, generation := s.snapshot.Storage.Split(handle)
			return index == ref.Index && generation == ref.Generation
		}
		return s.snapshot.Storage.Alive(handle) && !s.lacksUID(handle) && s.snapshot.UIDOf(handle) == ref.UID
	}
}
