package snapshot

import (
	"fmt"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/base/suggest"
)

// Category is the entities that have some components and lack others.
type Category struct {
	Key, DisplayName string
	Aliases          []string
	// Index is its place among the schema's Categories.
	Index         int
	With, Without []*Component
	// Active tells the entities in use from the pooled ones.
	Active *Condition
	// Hosted is the number of objects that an entity holds; nil if they hold none by nature.
	Hosted *Number
	// Picker is the components that were declared worth watching.
	Picker []*Component
}

// State is the active entities of a category that meet a condition.
type State struct {
	Key      string
	Category *Category
	When     *Condition
}

// Includes reports whether entities with these components belong to the category.
func (c *Category) Includes(mask *ecs.Mask) bool {
	return c.admits(func(component *Component) bool { return component.In(mask) })
}

func (c *Category) admits(has func(*Component) bool) bool {
	for _, component := range c.With {
		if !has(component) {
			return false
		}
	}
	for _, component := range c.Without {
		if has(component) {
			return false
		}
	}
	return true
}

// CategoryNamed finds a category by its exact key, or else by a key or an alias, ignoring letter case
// and surrounding spaces. It returns nil if there is none.
func (s *Schema) CategoryNamed(name string) (found *Category) {
	for _, c := range s.Categories {
		if c.Key == name {
			return c
		}
		if found == nil && c.answersTo(strings.TrimSpace(name)) {
			found = c
		}
	}
	return found
}

func (c *Category) answersTo(name string) bool {
	return strings.EqualFold(c.Key, name) || slices.ContainsFunc(c.Aliases, func(alias string) bool { return strings.EqualFold(alias, name) })
}

// FindCategory is CategoryNamed with an error that suggests other keys.
func (s *Schema) FindCategory(name string) (*Category, error) {
	if c := s.CategoryNamed(name); c != nil {
		return c, nil
	}
	return nil, fmt.Errorf("there is no category %q%s", name, suggest.Hint(name, s.CategoryKeys()))
}

// CategoryKeys lists the key of each category.
func (s *Schema) CategoryKeys() []string {
	keys := make([]string, len(s.Categories))
	for i, c := range s.Categories {
		keys[i] = c.Key
	}
	return keys
}

// Total returns the number of entities in a category.
func (s *Snapshot) Total(c *Category) (entities int) {
	for i := range s.Runs {
		if c.Includes(&s.Runs[i].Mask) {
			entities += s.Runs[i].Rows
		}
	}
	return entities
}

// Pooled reports whether a live entity fails the activity test of a category that it is in.
func (s *Snapshot) Pooled(entity ecs.Handle) bool {
	has := func(c *Component) bool { return s.Get(entity, c).Present() }
	for _, c := range s.Categories {
		if c.Active != nil && c.admits(has) && !c.Active.Holds(s.Get(entity, c.Active.Component), 0) {
			return true
		}
	}
	return false
}
