package debugcore

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/internal/field"
	"github.com/massdebug/massdebug/internal/pipeline"
	"github.com/massdebug/massdebug/internal/schema"
	"github.com/massdebug/massdebug/internal/suggest"
	"github.com/massdebug/massdebug/internal/view"
)

// allKey is the category of every entity.
const allKey = "All"

// maxCategories leaves room for the automatic ones in an item's 16 bits.
const maxCategories = math.MaxUint16 - 512

// vocabulary is the declared rows and layers, with their names resolved. Its categories and states
// are in the view.
type vocabulary struct {
	rows   []rowSpec
	layers []layerSpec
	// pickers holds the declared fragment lists, by category.
	pickers map[*view.Category][]*schema.Fragment
	// printers are those of Label layers, whose faults a frame reports.
	printers     []*field.Printer
	displayNames map[string]string

	// perComponent is nil where categories were declared, and otherwise has one for each type.
	perComponent map[*schema.Fragment]*view.Category
	version      int // of the schema, when perComponent was last completed
}

// rowSpec is one row of the stats table.
type rowSpec struct {
	kind            rowKind
	key, name, note string
	index           int // of the category or state; for an object pool, of the category that holds it
}

type rowKind uint8

const (
	categoryRow rowKind = iota
	stateRow
	objectPoolRow
)

type layerSpec struct {
	LayerInfo
	category int
	layer    *pipeline.Layer
}

func (v *vocabulary) declare(w *view.World, c *config) error {
	v.pickers, v.displayNames = map[*view.Category][]*schema.Fragment{}, c.displayNames
	for _, e := range c.enums {
		name := func(f schema.Field) (any, error) { return nil, w.Schema.NameEnum(f, e.names) }
		if _, err := resolve(w, e.path, name); err != nil {
			return fmt.Errorf("enum: %w", err)
		}
	}

	// Categories go first, since a row may refer to one that is declared after it.
	for _, row := range c.rows {
		if category, ok := row.(Category); ok {
			if err := v.declareCategory(w, category); err != nil {
				return fmt.Errorf("category %q: %w", category.Key, err)
			}
		}
	}
	if len(w.Categories) == 0 {
		v.perComponent, v.version = map[*schema.Fragment]*view.Category{}, -1
		v.addAutomatic(w, &view.Category{Key: allKey})
	}
	for _, row := range c.rows {
		if err := v.declareRow(w, row); err != nil {
			return err
		}
	}
	if err := v.declareLayers(w, c.layers); err != nil {
		return err
	}
	v.follow(w)

	keys := v.keys()
	for i, key := range keys {
		if slices.Index(keys, key) != i {
			return fmt.Errorf("two rows have the key %q", key)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(c.displayNames)) {
		if !slices.Contains(keys, key) && v.perComponent == nil {
			return fmt.Errorf("display names: no row has the key %q%s", key, suggest.Hint(key, keys))
		}
	}
	return nil
}

func (v *vocabulary) keys() []string {
	keys := make([]string, len(v.rows))
	for i, row := range v.rows {
		keys[i] = row.key
	}
	return keys
}

func (v *vocabulary) declareCategory(w *view.World, c Category) (err error) {
	if strings.TrimSpace(c.Key) == "" {
		return errors.New("the key is empty")
	}
	if w.Category(c.Key) != nil {
		return errors.New("another category has that key")
	}
	if len(w.Categories) == maxCategories {
		return fmt.Errorf("over the limit of %d categories", maxCategories)
	}
	category := &view.Category{Key: c.Key}
	if category.With, err = lookUpAll(w, c.With); err != nil {
		return err
	}
	if category.Without, err = lookUpAll(w, c.Without); err != nil {
		return err
	}
	for _, f := range slices.Concat(category.With, category.Without) {
		if f.Resource {
			return fmt.Errorf("%s is a resource, not a component", f.Name)
		}
		if slices.Contains(category.With, f) && slices.Contains(category.Without, f) {
			return fmt.Errorf("%s is in both With and Without", f.Name)
		}
	}
	if category.Active, err = c.Active.compile(w); err != nil {
		return err
	}
	if c.Hosted != "" {
		if category.Hosted, err = resolve(w, c.Hosted, view.NewOrdinal); err != nil {
			return err
		}
		if category.Hosted.Number.IsFloat() {
			return fmt.Errorf("%s is a float; a count of hosted objects is an integer or a bool", category.Hosted.Field)
		}
	}
	if len(c.Fragments) > 0 {
		if v.pickers[category], err = lookUpAll(w, c.Fragments); err != nil {
			return err
		}
	}
	w.Categories = append(w.Categories, category)
	return nil
}

func lookUpAll(w *view.World, names []string) ([]*schema.Fragment, error) {
	var fragments []*schema.Fragment
	for _, name := range names {
		f, err := w.Schema.Lookup(name)
		if err != nil {
			return nil, withAdvice(err)
		}
		fragments = append(fragments, f)
	}
	return fragments, nil
}

func (v *vocabulary) declareRow(w *view.World, row any) error {
	switch row := row.(type) {
	case Category:
		v.addRow(rowSpec{categoryRow, row.Key, row.DisplayName, row.Note, slices.Index(w.Categories, w.Category(row.Key))})
	case State:
		category, err := v.demand(w, row.Category)
		var when *view.Condition
		if err == nil {
			when, err = row.When.compile(w)
		}
		if err == nil && row.Key == "" {
			err = errors.New("the key is empty")
		}
		if err != nil {
			return fmt.Errorf("state %q: %w", row.Key, err)
		}
		v.addRow(rowSpec{stateRow, row.Key, row.DisplayName, "", len(w.States)})
		w.States = append(w.States, &view.State{Key: row.Key, Category: w.Categories[category], When: when})
	case ObjectPool:
		holder, err := findCategory(w, row.HeldBy)
		if err == nil && w.Categories[holder].Hosted == nil {
			err = fmt.Errorf("category %q declares no Hosted field", row.HeldBy)
		}
		if err == nil && row.Key == "" {
			err = errors.New("the key is empty")
		}
		if err != nil {
			return fmt.Errorf("object pool %q: %w", row.Key, err)
		}
		v.addRow(rowSpec{objectPoolRow, row.Key, row.DisplayName, "", holder})
	}
	return nil
}

func (v *vocabulary) addRow(row rowSpec) {
	row.name = cmp.Or(v.displayNames[row.key], row.name, row.key)
	v.rows = append(v.rows, row)
}

// findCategory returns a category's index, by its exact key or else ignoring case and spaces.
func findCategory(w *view.World, key string) (int, error) {
	if c := w.CategoryNamed(key); c != nil {
		return slices.Index(w.Categories, c), nil
	}
	return 0, fmt.Errorf("there is no category %q%s", key, suggest.Hint(key, categoryKeys(w)))
}

func categoryKeys(w *view.World) []string {
	keys := make([]string, len(w.Categories))
	for i, c := range w.Categories {
		keys[i] = c.Key
	}
	return keys
}
