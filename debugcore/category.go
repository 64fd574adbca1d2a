package debugcore

import (
	"maps"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/spec"
)

// Category is a kind of entity. It has a row in the stats table, and a budget in each frame.
type Category struct {
	// Key identifies the category in code; DisplayName, which defaults to it, is for people.
	Key, DisplayName string
	// With and Without name the components that members have and lack.
	With, Without []string
	// Active tells entities in use from pooled ones. By default all are active.
	Active Condition
	// Hosted is the path of an integer or bool field that counts the objects that an entity holds.
	// Its sum over the active entities is the row's HostedObjects.
	Hosted string
	// Fragments is what an overlay's picker offers. By default it is what the members have.
	Fragments []string
	// Note is shown in the row.
	Note string
	// Aliases are accepted wherever a category is asked for by its key. Results have the Key.
	Aliases []string
}

// State is a row that counts the active entities of a category that meet a condition.
type State struct {
	// Key identifies the row in code; DisplayName, which defaults to it, is for people.
	Key, DisplayName string
	// Category is the key of a category. Empty means "All".
	Category string
	When     Condition
}

// ObjectPool is a row for objects that are not entities. It is shown only with a [PoolSource].
type ObjectPool struct {
	// Key identifies the row in code; DisplayName, which defaults to it, is for people.
	Key, DisplayName string
	// HeldBy is the key of the category whose HostedObjects are the row's Active.
	HeldBy string
}

// PoolStats is what a pool did in the last tick.
type PoolStats struct {
	// FromPool and Fresh count the spawns that reused an object, and those that built one.
	FromPool, Fresh int
	// Idle counts the objects waiting in an [ObjectPool]. Pooled entities are counted by the debugger.
	Idle int
}

// PoolSource returns the stats of the pool behind the row with a key, or false if there is none.
// [Debugger.CollectStats] calls it on the goroutine that called that.
type PoolSource func(key string) (PoolStats, bool)

// WithCategories declares categories. Rows appear in the order in which they are declared.
//
// A world that declares none has "All", and one for each component type. A world that does has
// "All" only if a state or layer asks for it.
func WithCategories(categories ...Category) Option {
	return option(func(c *config) {
		for _, category := range categories {
			c.addRow(category.Active, spec.Row{
				Kind: spec.CategoryRow, Key: category.Key, DisplayName: category.DisplayName, Note: category.Note, Hosted: category.Hosted,
				Aliases: slices.Clone(category.Aliases), With: slices.Clone(category.With), Without: slices.Clone(category.Without), Picker: slices.Clone(category.Fragments),
			})
		}
	})
}

// WithStates declares state rows. [TagStates], [EnumStates] and [FlagStates] make a set in a line.
func WithStates(states ...State) Option {
	return option(func(c *config) {
		for _, state := range states {
			c.addRow(state.When, spec.Row{Kind: spec.StateRow, Key: state.Key, DisplayName: state.DisplayName, Category: state.Category})
		}
	})
}

// WithObjectPool declares a row for pooled objects that are not entities.
func WithObjectPool(pool ObjectPool) Option {
	return option(func(c *config) {
		c.addRow(Condition{}, spec.Row{Kind: spec.ObjectPoolRow, Key: pool.Key, DisplayName: pool.DisplayName, Category: pool.HeldBy})
	})
}

func (c *config) addRow(condition Condition, row spec.Row) {
	row.Condition = condition.spec
	c.spec.Rows = append(c.spec.Rows, row)
	named := slices.ContainsFunc(c.spec.Enums, func(e spec.Enum) bool { return e.Implied && e.Path == row.Condition.Path })
	if condition.enumNames != nil && !named {
		c.spec.Enums = append(c.spec.Enums, spec.Enum{Path: row.Condition.Path, Names: slices.Clone(condition.enumNames), Implied: true})
	}
}

// WithPoolSource supplies the FromPool and Fresh columns.
func WithPoolSource(source PoolSource) Option { return option(func(c *config) { c.pools = source }) }

// WithDisplayNames replaces the display names of rows, by key, as for another language.
func WithDisplayNames(names map[string]string) Option {
	return option(func(c *config) {
		if c.spec.DisplayNames == nil {
			c.spec.DisplayNames = map[string]string{}
		}
		maps.Copy(c.spec.DisplayNames, names)
	})
}

// TagStates returns a state for each of some components. Its key is category.tag.
func TagStates(category string, tags ...string) []State {
	return statesOf(category, tags, func(i int) Condition { return Has(tags[i]) })
}

// EnumStates returns a state for each value 0, 1, 2 and so on of an integer field. Its key is
// category.name, and an empty name skips a value. The names also stand in for [WithEnum].
func EnumStates(category, path string, names ...string) []State {
	return statesOf(category, names, func(i int) Condition {
		c := Is(path, i)
		c.enumNames = names
		return c
	})
}

// FlagStates returns a state for each bit of an integer field, lowest first. Its key is
// category.name, and an empty name skips a bit.
func FlagStates(category, path string, names ...string) []State {
	return statesOf(category, names, func(i int) Condition { return Flag(path, 1<<i) })
}

func statesOf(category string, names []string, when func(i int) Condition) []State {
	if category == "" {
		category = spec.All
	}
	var states []State
	for i, name := range names {
		if name != "" {
			states = append(states, State{Key: category + "." + name, DisplayName: name, Category: category, When: when(i)})
		}
	}
	return states
}
