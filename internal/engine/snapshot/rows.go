package snapshot

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/internal/base/suggest"
	"github.com/massdebug/massdebug/internal/engine/spec"
)

// maxCategories leaves room for the automatic ones in an item's 16 bits.
const maxCategories = math.MaxUint16 - 512

// StatsRow is one row of the stats table.
type StatsRow struct {
	Kind                   spec.RowKind
	Key, DisplayName, Note string
	// Index is that of the category or state; for an object pool, of the category that holds it.
	Index int
}

// rowBuilder adds the categories, states and rows to a schema.
type rowBuilder struct {
	*Schema
	byKey map[string]*Category // the declared ones
	// byComponent holds the automatic categories, of a world that declares none.
	byComponent map[*Component]*Category
}

func (s *Schema) declareRowsAndLayers() error {
	b := rowBuilder{s, map[string]*Category{}, map[*Component]*Category{}}
	// Categories go first, since a row may refer to one that is declared after it.
	for _, row := range s.Spec.Rows {
		if row.Kind != spec.CategoryRow {
			continue
		}
		if err := b.addCategory(row); err != nil {
			return fmt.Errorf("category %q: %w", row.Key, err)
		}
	}
	if b.automatic() {
		b.addAutomaticCategory(spec.All)
	}
	for _, row := range s.Spec.Rows {
		if err := b.addRow(row); err != nil {
			return err
		}
	}
	if err := b.addLayers(); err != nil {
		return err
	}
	if b.automatic() {
		for _, c := range s.Components {
			b.categoryOf(c)
		}
	}
	if s.scope != s.Known() {
		return nil // the keys were checked when they were declared
	}
	return b.checkKeys()
}

func (b *rowBuilder) automatic() bool { return len(b.byKey) == 0 }

func (b *rowBuilder) addCategory(row spec.Row) (err error) {
	switch {
	case strings.TrimSpace(row.Key) == "":
		return errors.New("the key is empty")
	case b.byKey[row.Key] != nil:
		return errors.New("another category has that key")
	case len(b.Categories) == maxCategories:
		return fmt.Errorf("over the limit of %d categories", maxCategories)
	}
	c := &Category{Key: row.Key, Aliases: row.Aliases, DisplayName: b.displayName(row), Index: len(b.Categories)}
	if c.With, err = b.lookUpAll(row.With); err != nil {
		return err
	}
	if c.Without, err = b.lookUpAll(row.Without); err != nil {
		return err
	}
	for _, component := range slices.Concat(c.With, c.Without) {
		if err := b.refuseResource(component); err != nil {
			return err
		}
		if slices.Contains(c.With, component) && slices.Contains(c.Without, component) {
			return fmt.Errorf("%s is in both With and Without", component.Name)
		}
	}
	if c.Active, err = b.newCondition(row.Condition); err != nil {
		return err
	}
	if row.Hosted != "" {
		if c.Hosted, err = resolve(b.Schema, row.Hosted, NewNumber); err != nil {
			return err
		}
		if c.Hosted.Type.IsFloat() {
			return fmt.Errorf("%s is a float; a count of hosted objects is an integer or a bool", c.Hosted)
		}
	}
	c.Picker, err = b.lookUpAll(row.Picker)
	b.Categories, b.byKey[c.Key] = append(b.Categories, c), c
	return err
}

func (b *rowBuilder) lookUpAll(names []string) (components []*Component, err error) {
	for _, name := range names {
		c, err := b.Lookup(name)
		if err != nil {
			return nil, WithAdvice(err)
		}
		components = append(components, c)
	}
	return components, nil
}

func (b *rowBuilder) addRow(row spec.Row) error {
	var index int
	var err error
	switch row.Kind {
	case spec.CategoryRow:
		index = b.byKey[row.Key].Index
	case spec.StateRow:
		if index, err = b.addState(row); err != nil && b.Catalog.Recording != nil {
			return nil
		} else if err != nil {
			return fmt.Errorf("state %q: %w", row.Key, err)
		}
	case spec.ObjectPoolRow:
		if index, err = b.findHolder(row); err != nil {
			return fmt.Errorf("object pool %q: %w", row.Key, err)
		}
	}
	b.Rows = append(b.Rows, StatsRow{row.Kind, row.Key, b.displayName(row), row.Note, index})
	return nil
}

func (b *rowBuilder) displayName(row spec.Row) string {
	name := b.Spec.DisplayNames[row.Key]
	for _, alias := range row.Aliases {
		name = cmp.Or(b.Spec.DisplayNames[alias], name)
	}
	return cmp.Or(name, row.DisplayName, row.Key)
}

func (b *rowBuilder) addState(row spec.Row) (index int, err error) {
	state := &State{Key: row.Key}
	if state.Category, err = b.findOrAddCategory(row.Category); err != nil {
		return 0, err
	}
	if state.When, err = b.newCondition(row.Condition); err != nil {
		return 0, err
	}
	if row.Key == "" {
		return 0, errors.New("the key is empty")
	}
	b.States = append(b.States, state)
	return len(b.States) - 1, nil
}

func (b *rowBuilder) findHolder(pool spec.Row) (index int, err error) {
	switch holder, err := b.FindCategory(pool.Category); {
	case err != nil:
		return 0, err
	case holder.Hosted == nil:
		return 0, fmt.Errorf("category %q declares no Hosted field", pool.Category)
	case pool.Key == "":
		return 0, errors.New("the key is empty")
	default:
		return holder.Index, nil
	}
}

// findOrAddCategory adds an automatic category if a declaration names one that does not exist yet.
func (b *rowBuilder) findOrAddCategory(key string) (*Category, error) {
	key = cmp.Or(key, spec.All)
	category, notFound := b.FindCategory(key)
	switch {
	case notFound == nil:
		return category, nil
	case key == spec.All:
		return b.addAutomaticCategory(spec.All), nil
	case !b.automatic():
		return nil, notFound
	}
	switch c, err := b.Lookup(key); {
	case err != nil:
		return nil, WithAdvice(err)
	case b.wasResource(c):
		return nil, notFound
	default:
		return b.categoryOf(c), nil
	}
}

// categoryOf returns the automatic category of the entities that have a component.
func (b *rowBuilder) categoryOf(c *Component) *Category {
	if b.byComponent[c] == nil {
		key := c.Name
		if key == spec.All {
			key = c.Type.Text
		}
		b.byComponent[c] = b.addAutomaticCategory(key, c)
	}
	return b.byComponent[c]
}

func (b *rowBuilder) addAutomaticCategory(key string, with ...*Component) *Category {
	c := &Category{Key: key, DisplayName: b.displayName(spec.Row{Key: key}), Index: len(b.Categories), With: with}
	b.Categories = append(b.Categories, c)
	b.Rows = append(b.Rows, StatsRow{Kind: spec.CategoryRow, Key: key, DisplayName: c.DisplayName, Index: c.Index})
	return c
}

func (b *rowBuilder) checkKeys() error {
	keys := map[string]bool{}
	for _, row := range b.Rows {
		if keys[row.Key] {
			return fmt.Errorf("two rows have the key %q", row.Key)
		}
		keys[row.Key] = true
	}
	for _, c := range b.Categories {
		for _, alias := range c.Aliases {
			if alias == "" || alias != strings.TrimSpace(alias) || alias == spec.All || keys[alias] {
				return fmt.Errorf("category %q: the alias %q is empty, has spaces around it, or is taken", c.Key, alias)
			}
			keys[alias] = true
		}
	}
	for _, key := range slices.Sorted(maps.Keys(b.Spec.DisplayNames)) {
		if !keys[key] && !b.automatic() {
			return fmt.Errorf("display names: no row has the key %q%s", key, suggest.Hint(key, slices.Collect(maps.Keys(keys))))
		}
	}
	return nil
}
