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
	// With names the components that a member must have, and Without those that it must lack.
	With, Without []string
	// Active is the condition that holds for entities in use, and fails for pooled entities. By
	// default all entities are active.
	Active Condition
	// Hosted is the path of an integer or bool field that counts the objects that an entity holds.
	// Its sum over the active entities is the row's HostedObjects.
	Hosted string
	// Fragments names the fragments that the overlay picker offers for this category. The default is
	// the components that the members have.
	Fragments []string
	// Note is shown in the row.
	Note string
	// Aliases are other keys for the category, accepted wherever its key is. Results always use Key.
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
	// HeldBy is the key of the category whose entities hold the objects. That category's
	// HostedObjects becomes this row's Active count.
	HeldBy string
}

// PoolStats is what a pool did in the last tick.
type PoolStats struct {
	// FromPool counts the spawns that reused an object, and Fresh the spawns that built a new one.
	FromPool, Fresh int
	// Idle counts the objects waiting in an [ObjectPool]. The debugger counts pooled entities itself.
	Idle int
}

// PoolSource returns the pool stats for the row with the given key, or false if that row has no pool.
// [Debugger.CollectStats] calls it on the caller's goroutine.
type PoolSource func(key string) (PoolStats, bool)

// WithCategories declares categories. Rows appear in the order in which they are declared.
//
// If you declare no categories, there is one named "All" and one for each component type. If you
// declare any, "All" exists only if a state or a layer refers to it.
func WithCategories(categories ...Category) Option {
	return option(func(c *config) {
		for _, category := range categories {
			c.addRow(category.Active, spec.Row{
				Kind:        spec.CategoryRow,
				Key:         category.Key,
				DisplayName: category.DisplayName,
				Note:        category.Note,
				Hosted:      category.Hosted,
				Aliases:     slices.Clone(category.Aliases),
				With:        slices.Clone(category.With),
				Without:     slices.Clone(category.Without),
				Picker:      slices.Clone(category.Fragments),
			})
		}
	})
}

// WithStates declares state rows. [TagStates], [EnumStates] and [FlagStates] each build a whole set
// of states in one call.
func WithStates(states ...State) Option {
	return option(func(c *config) {
		for _, state := range states {
			c.addRow(state.When, spec.Row{
				Kind:        spec.StateRow,
				Key:         state.Key,
				DisplayName: state.DisplayName,
				Category:    state.Category,
			})
		}
	})
}

// WithObjectPool declares a row for pooled objects that are not entities.
func WithObjectPool(pool ObjectPool) Option {
	return option(func(c *config) {
		c.addRow(Condition{}, spec.Row{
			Kind:        spec.ObjectPoolRow,
			Key:         pool.Key,
			DisplayName: pool.DisplayName,
			Category:    pool.HeldBy,
		})
	})
}

// addRow declares a row. A condition from EnumStates also declares its enum names, once for each field.
func (c *config) addRow(condition Condition, row spec.Row) {
	row.Condition = condition.spec
	c.spec.Rows = append(c.spec.Rows, row)

	path := row.Condition.Path
	alreadyNamed := slices.ContainsFunc(c.spec.Enums, func(e spec.Enum) bool { return e.Implied && e.Path == path })
	if condition.enumNames != nil && !alreadyNamed {
		enum := spec.Enum{Path: path, Names: slices.Clone(condition.enumNames), Implied: true}
		c.spec.Enums = append(c.spec.Enums, enum)
	}
}

// WithPoolSource supplies the FromPool and Fresh columns.
func WithPoolSource(source PoolSource) Option { return option(func(c *config) { c.pools = source }) }

// WithDisplayNames replaces the display names of rows, for example to translate them. The map goes
// from a row's key to its new name.
func WithDisplayNames(names map[string]string) Option {
	return option(func(c *config) {
		if c.spec.DisplayNames == nil {
			c.spec.DisplayNames = map[string]string{}
		}
		maps.Copy(c.spec.DisplayNames, names)
	})
}

// TagStates returns a state for each of the given components, which counts the entities that have
// the component. A state's key is category.tag.
func TagStates(category string, tags ...string) []State {
	return statesOf(category, tags, func(i int) Condition { return Has(tags[i]) })
}

// EnumStates returns a state for each value 0, 1, 2 and so on of an integer field. A state's key is
// category.name, and an empty name skips a value. The names also label the field's values, as if
// they were given to [WithEnum]. On a string field, each state counts the entities whose text is its name.
func EnumStates(category, path string, names ...string) []State {
	return statesOf(category, names, func(i int) Condition {
		c := Is(path, i)
		c.enumNames = names
		return c
	})
}

// FlagStates returns a state for each bit of an integer field, lowest first. A state's key is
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
			states = append(states, State{
				Key:         category + "." + name,
				DisplayName: name,
				Category:    category,
				When:        when(i),
			})
		}
	}
	return states
}
