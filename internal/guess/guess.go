// Package guess works out what a stranger's world does not declare: where its entities are, what
// identifies them, and the shape and scale of its space. Each guess comes with its reason.
//
// Its functions read a refreshed world on the owning goroutine.
package guess

import (
	"cmp"
	"iter"
	"slices"

	"github.com/massdebug/massdebug/internal/field"
	"github.com/massdebug/massdebug/internal/schema"
	"github.com/massdebug/massdebug/internal/view"
)

// candidate is a field whose name suits the part.
type candidate struct {
	field   schema.Field
	score   int
	holders int
}

// candidates returns the fields that score above zero, best first. One that few entities have
// comes after the common ones, unless it scores sure: the one light's LightPos is not the position.
// Fields behind a pointer are left to be declared.
func candidates(w *view.World, score func(component, path []string, f schema.Field) int, sure int) []candidate {
	var found []candidate
	most := 0
	for _, fragment := range w.Schema.Components() {
		component := words(fragment.Type.Name())
		for _, name := range append([]string{""}, field.Names(fragment.Type)...) {
			path, err := field.Resolve(fragment.Type, name)
			if err != nil {
				continue
			}
			followed := path.Followed()
			if _, direct := followed.Offset(); !direct || elsewhere.hasAny(component) || elsewhere.hasAny(words(name)) {
				continue
			}
			f := schema.Field{Fragment: fragment, Path: path}
			if s := score(component, words(name), f); s > 0 {
				found = append(found, candidate{f, s, Holders(w, fragment)})
				most = max(most, found[len(found)-1].holders)
			}
		}
	}
	standing := func(c candidate) int {
		if c.holders > 0 && (c.holders >= most/10 || c.score >= sure) {
			return 2
		}
		return min(c.holders, 1)
	}
	slices.SortStableFunc(found, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(standing(b), standing(a)), cmp.Compare(b.score, a.score), cmp.Compare(b.holders, a.holders))
	})
	return found
}

// Holders returns the number of entities that have a fragment.
func Holders(w *view.World, f *schema.Fragment) int {
	rows := 0
	for i := range w.Runs {
		if view.Holds(&w.Runs[i].Mask, f) {
			rows += w.Runs[i].Rows
		}
	}
	return rows
}

// sample yields the tables and rows of about 512 entities that have a fragment. They come in
// pairs of neighbours, since entities made together are the likeliest to share a value.
func sample(w *view.World, f *schema.Fragment) iter.Seq2[int, int] {
	const pairs = 256
	return func(yield func(int, int) bool) {
		// An odd step meets both members of entities that were made in twos.
		step, next := max(2, Holders(w, f)/pairs|1), 0
		for table := range w.Tables {
			if !view.Holds(&w.Tables[table].Mask, f) {
				continue
			}
			length := w.Tables[table].Len
			for ; next < length; next += step {
				if !yield(table, next) || next+1 < length && !yield(table, next+1) {
					return
				}
			}
			if next -= length; step == 2 {
				next = 0
			}
		}
	}
}
