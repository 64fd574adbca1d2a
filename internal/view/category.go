package view

import (
	"strings"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/schema"
)

// Category is the entities that have some components and lack others.
type Category struct {
	Key           string
	With, Without []*schema.Fragment
	// Active tells the entities in use from the pooled ones.
	Active *Condition
	// Hosted is the number of objects that an entity holds; nil if they hold none by nature.
	Hosted *Ordinal
}

// State is the active entities of a category that meet a condition.
type State struct {
	Key      string
	Category *Category
	When     *Condition
}

// Includes reports whether entities with these components belong to the category.
func (c *Category) Includes(mask *ecs.Mask) bool {
	for _, f := range c.With {
		if !Holds(mask, f) {
			return false
		}
	}
	for _, f := range c.Without {
		if Holds(mask, f) {
			return false
		}
	}
	return true
}

// Category returns the category with a key, or nil.
func (w *World) Category(key string) *Category {
	for _, c := range w.Categories {
		if c.Key == key {
			return c
		}
	}
	return nil
}

// CategoryNamed is Category for what a person typed: failing the exact key, it ignores letter case
// and surrounding spaces.
func (w *World) CategoryNamed(name string) *Category {
	found := w.Category(name)
	for _, c := range w.Categories {
		if found == nil && strings.EqualFold(c.Key, strings.TrimSpace(name)) {
			found = c
		}
	}
	return found
}

// Total returns the number of entities in a category.
func (w *World) Total(c *Category) int {
	total := 0
	for i := range w.Runs {
		if c.Includes(&w.Runs[i].Mask) {
			total += w.Runs[i].Rows
		}
	}
	return total
}

// Pooled reports whether a live entity fails the activity test of a category that it is in.
func (w *World) Pooled(entity ecs.Handle) bool {
	for _, c := range w.Categories {
		if c.Active != nil && w.belongs(entity, c) && !c.Active.Holds(w.Get(entity, c.Active.Fragment)) {
			return true
		}
	}
	return false
}

func (w *World) belongs(entity ecs.Handle, c *Category) bool {
	for _, f := range c.With {
		if w.Get(entity, f) == nil {
			return false
		}
	}
	for _, f := range c.Without {
		if w.Get(entity, f) != nil {
			return false
		}
	}
	return true
}
