package debugcore

import (
	"cmp"
	"slices"

	"github.com/massdebug/massdebug/internal/schema"
	"github.com/massdebug/massdebug/internal/view"
)

// This file makes the categories that nobody declared: All, and one for each component type.

// demand is findCategory for a declaration, which may ask for one that is not there yet.
func (v *vocabulary) demand(w *view.World, key string) (int, error) {
	key = cmp.Or(key, allKey)
	index, err := findCategory(w, key)
	if err == nil {
		return index, nil
	}
	if key == allKey {
		return v.addAutomatic(w, &view.Category{Key: allKey}), nil
	}
	if v.perComponent != nil {
		f, err := w.Schema.Lookup(key)
		if err != nil {
			return 0, withAdvice(err)
		}
		if !f.Resource {
			return v.categoryOf(w, f), nil
		}
	}
	return 0, err
}

// follow gives new component types their categories.
func (v *vocabulary) follow(w *view.World) {
	if v.perComponent == nil || v.version == w.Schema.Version() {
		return
	}
	v.version = w.Schema.Version()
	for _, f := range w.Schema.Components() {
		v.categoryOf(w, f)
	}
	// A new type's name can make an old one's ambiguous, and so longer.
	for i := range v.rows {
		if row := &v.rows[i]; row.kind == categoryRow && len(w.Categories[row.index].With) > 0 {
			category := w.Categories[row.index]
			category.Key = keyOf(category.With[0])
			row.key, row.name = category.Key, cmp.Or(v.displayNames[category.Key], category.Key)
		}
	}
}

func (v *vocabulary) categoryOf(w *view.World, f *schema.Fragment) int {
	if category := v.perComponent[f]; category != nil {
		return slices.Index(w.Categories, category)
	}
	v.perComponent[f] = &view.Category{Key: keyOf(f), With: []*schema.Fragment{f}}
	return v.addAutomatic(w, v.perComponent[f])
}

func keyOf(f *schema.Fragment) string {
	if f.Name == allKey {
		return f.Type.String()
	}
	return f.Name
}

func (v *vocabulary) addAutomatic(w *view.World, category *view.Category) int {
	v.addRow(rowSpec{kind: categoryRow, key: category.Key, index: len(w.Categories)})
	w.Categories = append(w.Categories, category)
	return len(w.Categories) - 1
}
