package snapshot

import (
	"fmt"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/base/suggest"
)

// Category is the set of entities that have some components and lack others.
type Category struct {
	Key, DisplayName string
	Aliases          []string
	// Index is the category's index in the schema's Categories.
	Index         int
	With, Without []*Component
	// Active holds for the entities that are in use. The others are pooled.
	Active *Condition
	// Hosted is the field that counts the objects that an entity holds, or nil if none was declared.
	Hosted *Number
	// Picker lists the components that were declared worth watching.
	Picker []*Component
}

// State is the set of a category's active entities that meet a condition.
type State struct {
	Key      string
	Category *Category
	When     *Condition
}

// Includes reports whether entities with these components belong to the category.
func (c *Category) Includes(mask *ecs.Mask) bool {
	return c.Matches(func(component *Component) bool { return component.In(mask) })
}

// Matches reports whether an entity belongs to the category, given a test for whether it has a component.
func (c *Category) Matches(has func(*Component) bool) bool {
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
func (s *Schema) CategoryNamed(name string) *Category {
	var found *Category
	for _, c := range s.Categories {
		if c.Key == name {
			return c
		}
		if found == nil && c.hasName(strings.TrimSpace(name)) {
			found = c
		}
	}
	return found
}

// hasName reports whether name is the category's key or one of its aliases, ignoring letter case.
func (c *Category) hasName(name string) bool {
	isName := func(other string) bool { return strings.EqualFold(other, name) }
	return isName(c.Key) || slices.ContainsFunc(c.Aliases, isName)
}

// FindCategory is like CategoryNamed, but returns an error that suggests similar keys.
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
	for i := range s.TableRuns {
		if c.Includes(&s.TableRuns[i].Mask) {
			entities += s.TableRuns[i].Rows
		}
	}
	return entities
}

// Pooled reports whether a live entity fails the activity test of a category that it is in.
func (s *Snapshot) Pooled(entity ecs.Handle) bool {
	has := func(c *Component) bool { return s.Get(entity, c).Present() }
	for _, c := range s.Categories {
		if c.Active != nil && c.Matches(has) && !c.Active.Holds(s.Get(entity, c.Active.Component), 0) {
			return true
		}
	}
	return false
}
