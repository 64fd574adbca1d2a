package debugcore

import (
	"reflect"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/field"
	"github.com/massdebug/massdebug/internal/schema"
)

// wholeValue is the one property of a fragment that is not a struct, and so has no fields.
const wholeValue = "Value"

// WatchableFragmentNames lists every component and resource that an [Overlay] can name, sorted.
func (d *Debugger) WatchableFragmentNames() []string {
	return look(d, func() []string { return slices.Sorted(slices.Values(d.world.Schema.Names())) })
}

// WatchablePropertyNames lists the fields of a fragment, or nothing if the name is unknown. A
// fragment that is not a struct has the one property "Value".
func (d *Debugger) WatchablePropertyNames(fragment string) []string {
	return look(d, func() []string {
		f, err := d.world.Schema.Lookup(fragment)
		switch {
		case err != nil:
			return nil
		case f.Type.Kind() != reflect.Struct:
			return append([]string{wholeValue}, field.Names(f.Type)...)
		default:
			return field.Names(f.Type)
		}
	})
}

// property resolves one of the names that WatchablePropertyNames lists, or any other path.
func property(f *schema.Fragment, name string) (schema.Field, error) {
	path, err := field.Resolve(f.Type, name)
	if err != nil && f.Type.Kind() != reflect.Struct && strings.EqualFold(strings.TrimSpace(name), wholeValue) {
		return f.Whole(), nil
	}
	return schema.Field{Fragment: f, Path: path}, err
}

// CategoryFragmentNames lists the fragments worth watching in a category: those declared for it,
// or else the components that its entities have. An unknown category has none.
func (d *Debugger) CategoryFragmentNames(category string) []string {
	return look(d, func() (names []string) {
		w := d.world
		index, err := findCategory(w, category)
		if err != nil {
			return nil
		}
		for _, f := range d.vocab.pickers[w.Categories[index]] {
			names = append(names, f.Name)
		}
		if names != nil {
			return names
		}
		var present ecs.Mask
		for i := range w.Runs {
			if mask := &w.Runs[i].Mask; w.Categories[index].Includes(mask) {
				for id := range mask.All() {
					present.Set(id)
				}
			}
		}
		for id := range present.All() {
			names = append(names, w.Schema.Components()[id].Name)
		}
		slices.Sort(names)
		return names
	})
}

// CategoryDisplayName returns a category's name for people, or "" if it is unknown.
func (d *Debugger) CategoryDisplayName(category string) string {
	return look(d, func() string {
		index, err := findCategory(d.world, category)
		for _, row := range d.vocab.rows {
			if err == nil && row.kind == categoryRow && row.index == index {
				return row.name
			}
		}
		return ""
	})
}
