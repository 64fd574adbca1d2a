package debugcore

import (
	"slices"

	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// WatchableFragmentNames lists every component and resource that an [Overlay] can name, sorted.
func (d *Debugger) WatchableFragmentNames() []string {
	return readSchema(d, func(schema *snapshot.Schema) []string {
		return slices.Sorted(slices.Values(schema.Names()))
	})
}

// WatchablePropertyNames lists the fields of a fragment, or nothing if the name is unknown. A
// fragment that is not a struct has the one property "Value".
func (d *Debugger) WatchablePropertyNames(fragment string) []string {
	return readSchema(d, func(schema *snapshot.Schema) []string {
		if c, err := schema.Lookup(fragment); err == nil {
			return c.Properties()
		}
		return nil
	})
}

// CategoryFragmentNames lists the fragments worth watching in a category. These are its declared
// [Category.Fragments], or else the components that its entities have. An unknown category has none.
func (d *Debugger) CategoryFragmentNames(category string) []string {
	names, _ := read(d, loop.Stats, func(s *snapshot.Snapshot) ([]string, error) {
		if c := s.CategoryNamed(category); c != nil {
			return inspect.Watchable(s, c), nil
		}
		return nil, nil
	})
	return names
}

// CategoryDisplayName returns a category's display name, or "" if the category is unknown.
func (d *Debugger) CategoryDisplayName(category string) string {
	return readSchema(d, func(schema *snapshot.Schema) string {
		if c := schema.CategoryNamed(category); c != nil {
			return c.DisplayName
		}
		return ""
	})
}
