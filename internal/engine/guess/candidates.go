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
	holders int
}

func (c *candidate) guess() spec.Field {
	return spec.Field{Found: true, Component: c.field.Component.ID, Path: c.field.Text}
}

// candidates returns the fields that score above zero, best first. One that few entities have
// comes after the common ones, unless it has sureScore: the one light's LightPos is not the position.
// Fields behind a pointer are left to be declared.
func candidates(s *snapshot.Snapshot, score func(component, path []string, f snapshot.Field) int, sureScore int) []candidate {
	var found []candidate
	most := 0
	for _, c := range s.Components {
		component := words(c.Type.Name)
		for _, name := range append([]string{""}, types.Names(c.Type)...) {
			f, err := c.Field(name)
			if err != nil {
				continue
			}
			if followed := f.Followed(); !followed.Direct() || elsewhere.hasAny(component) || elsewhere.hasAny(words(name)) {
				continue
			}
			if points := score(component, words(name), f); points > 0 {
				found = append(found, candidate{f, points, s.Holders(c)})
				most = max(most, found[len(found)-1].holders)
			}
		}
	}
	// tier is 2 for a common field, 1 for a rare one, and 0 for one that no entity has.
	tier := func(c candidate) int {
		if c.holders > 0 && (c.holders >= most/10 || c.score >= sureScore) {
			return 2
		}
		return min(c.holders, 1)
	}
	slices.SortStableFunc(found, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(tier(b), tier(a)), cmp.Compare(b.score, a.score), cmp.Compare(b.holders, a.holders))
	})
	return found
}
