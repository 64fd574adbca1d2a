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

// maxCategories limits the declared categories. An item stores its category in 16 bits, and the limit
// leaves room there for the automatic categories.
const maxCategories = math.MaxUint16 - 512

// StatsRow is one row of the stats table.
type StatsRow struct {
	Kind                   spec.RowKind
	Key, DisplayName, Note string
	// Index is the index of the row's category or state. For an object pool, it is the index of the
	// category that holds the objects.
	Index int
}

// rowBuilder adds the categories, states and rows to a schema.
type rowBuilder struct {
	*Schema
	byKey map[string]*Category // the declared categories
	// byComponent holds the automatic categories, which are made for a world that declares none.
	byComponent map[*Component]*Category
}

func (s *Schema) declareRowsAndLayers() error {
	b := rowBuilder{Schema: s, byKey: map[string]*Category{}, byComponent: map[*Component]*Category{}}
	// Categories go first, since a row may refer to a category that is declared after it.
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

// automatic reports whether categories are made automatically, because none was declared.
func (b *rowBuilder) automatic() bool { return len(b.byKey) == 0 }

func (b *rowBuilder) addCategory(row spec.Row) error {
	switch {
	case strings.TrimSpace(row.Key) == "":
		return errors.New("the key is empty")
	case b.byKey[row.Key] != nil:
		return errors.New("another category has that key")
	case len(b.Categories) == maxCategories:
		return fmt.Errorf("over the limit of %d categories", maxCategories)
	}
	c := &Category{Key: row.Key, Aliases: row.Aliases, DisplayName: b.displayName(row), Index: len(b.Categories)}
	var err error
	c.With, err = b.lookUpAll(row.With)
	if err != nil {
		return err
	}
	c.Without, err = b.lookUpAll(row.Without)
	if err != nil {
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
	c.Active, err = b.newCondition(row.Condition)
	if err != nil {
		return err
	}
	if row.Hosted != "" {
		c.Hosted, err = resolve(b.Schema, row.Hosted, NewNumber)
		if err != nil {
			return err
		}
		if c.Hosted.Type.IsFloat() {
			return fmt.Errorf("%s is a float; a count of hosted objects is an integer or a bool", c.Hosted)
		}
	}
	c.Picker, err = b.lookUpAll(row.Picker)
	b.Categories = append(b.Categories, c)
	b.byKey[c.Key] = c
	return err
}

func (b *rowBuilder) lookUpAll(names []string) ([]*Component, error) {
	var components []*Component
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
		index, err = b.addState(row)
		if err != nil {
			if b.Catalog.Recording != nil {
				return nil // the recording may lack the state's component
			}
			return fmt.Errorf("state %q: %w", row.Key, err)
		}
	case spec.ObjectPoolRow:
		index, err = b.findHolder(row)
		if err != nil {
			return fmt.Errorf("object pool %q: %w", row.Key, err)
		}
	}
	b.Rows = append(b.Rows, StatsRow{
		Kind:        row.Kind,
		Key:         row.Key,
		DisplayName: b.displayName(row),
		Note:        row.Note,
		Index:       index,
	})
	return nil
}

func (b *rowBuilder) displayName(row spec.Row) string {
	name := b.Spec.DisplayNames[row.Key]
	for _, alias := range row.Aliases {
		name = cmp.Or(b.Spec.DisplayNames[alias], name)
	}
	return cmp.Or(name, row.DisplayName, row.Key)
}

// addState adds a state, and returns its index.
func (b *rowBuilder) addState(row spec.Row) (int, error) {
	category, err := b.findOrAddCategory(row.Category)
	if err != nil {
		return 0, err
	}
	when, err := b.newCondition(row.Condition)
	if err != nil {
		return 0, err
	}
	if row.Key == "" {
		return 0, errors.New("the key is empty")
	}
	b.States = append(b.States, &State{Key: row.Key, Category: category, When: when})
	return len(b.States) - 1, nil
}

// findHolder returns the index of the category whose entities hold a pool's objects.
func (b *rowBuilder) findHolder(pool spec.Row) (int, error) {
	holder, err := b.FindCategory(pool.Category)
	switch {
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

// findOrAddCategory returns the category that a declaration names. If that is an automatic category
// that does not exist yet, it adds the category.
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
	c, err := b.Lookup(key)
	switch {
	case err != nil:
		return nil, WithAdvice(err)
	case b.wasResource(c):
		return nil, notFound
	default:
		return b.categoryOf(c), nil
	}
}

// categoryOf returns the automatic category of the entities that have a component, and adds it if it
// is new.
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
			hint := suggest.Hint(key, slices.Collect(maps.Keys(keys)))
			return fmt.Errorf("display names: no row has the key %q%s", key, hint)
		}
	}
	return nil
}
