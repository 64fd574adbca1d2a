package guess

import (
	"cmp"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/spec"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// candidate is a field that is named like a position, or like a UID.
type candidate struct {
	field   snapshot.Field
	score   int
	holders int // the number of entities that have the field's component
}

func (c *candidate) guess() spec.Field {
	return spec.Field{Found: true, Component: c.field.Component.ID, Path: c.field.Text}
}

// rateFunc scores a field, given the words in its component's name and in its path. A score of 0 rules
// the field out.
type rateFunc func(component, path []string, f snapshot.Field) int

// candidates returns the fields that score above zero, best first. A field that few entities have
// comes after the common fields, unless it scores at least sureScore: the LightPos of a single light
// is not the world's position. Fields that are behind a pointer or left out are skipped, and must be declared.
func (g *Guesser) candidates(s *snapshot.Snapshot, rate rateFunc, sureScore int) []candidate {
	var found []candidate
	mostHolders := 0
	for _, c := range s.Components {
		component := words(c.Type.Name)
		for _, name := range append([]string{""}, types.Names(c.Type)...) {
			f, err := c.Field(name)
			if err != nil {
				continue
			}
			path := words(name)
			followed := f.Followed()
			if !followed.Direct() || elsewhereWords.hasAny(component) || elsewhereWords.hasAny(path) {
				continue
			}
			if score := rate(component, path, f); score > 0 && g.mayRead(s, f) {
				holders := s.Holders(c)
				found = append(found, candidate{field: f, score: score, holders: holders})
				mostHolders = max(mostHolders, holders)
			}
		}
	}
	const unused, rare, common = 0, 1, 2
	tier := func(c candidate) int {
		switch {
		case c.holders == 0:
			return unused
		case c.holders >= mostHolders/10 || c.score >= sureScore:
			return common
		default:
			return rare
		}
	}
	slices.SortStableFunc(found, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(tier(b), tier(a)), cmp.Compare(b.score, a.score), cmp.Compare(b.holders, a.holders))
	})
	return found
}

// mayRead reports whether walks read a field that is a position or a number.
func (g *Guesser) mayRead(s *snapshot.Snapshot, f snapshot.Field) bool {
	t := f.Component.Type
	if g.TypeOf != nil {
		t = g.TypeOf(s.Schema, f.Component)
	}
	isLeftOut := func(n types.Number) bool { return t.SeenAt(n.Path).Role == types.LeftOut }
	if vector, _, err := types.AsPosition(f.Path); err == nil {
		return !slices.ContainsFunc(vector.Axes(), isLeftOut)
	}
	return !isLeftOut(types.Number{Path: f.Path})
}
