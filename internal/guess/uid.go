package guess

import (
	"fmt"
	"math"
	"slices"

	"github.com/massdebug/massdebug/internal/field"
	"github.com/massdebug/massdebug/internal/schema"
	"github.com/massdebug/massdebug/internal/view"
)

// UID returns the integer that is named most like an ID and whose sampled values all differ, or nil.
func UID(w *view.World) (uid *view.Ordinal, reason string) {
	reason = "no integer is named like an ID"
	drawable := w.Total(&view.Category{})
	if w.Position != nil {
		drawable = Holders(w, w.Position.Fragment)
	}
	for i, c := range candidates(w, scoreUID, math.MaxInt) {
		ordinal, err := view.NewOrdinal(c.field)
		if err != nil {
			continue
		}
		var keys []uint64
		for table, row := range sample(w, c.field.Fragment) {
			key, _ := ordinal.Key(w.Column(table, c.field.Fragment).At(row))
			keys = append(keys, key)
		}
		sampled := len(keys)
		slices.Sort(keys)
		// Eight teams among ten thousand players have distinct IDs too, so a vague name needs more.
		enough := sampled >= 8 && 2*c.holders >= drawable || sampled >= 2 && c.score > vagueID
		switch distinct := len(slices.Compact(keys)) == sampled; {
		case distinct && enough:
			return ordinal, fmt.Sprintf("it is named like an ID, and %d sampled values all differ", sampled)
		case i > 0:
		case distinct:
			reason = fmt.Sprintf("too few entities have %s to tell if it is unique", c.field)
		default:
			reason = fmt.Sprintf("sampled values of %s repeat", c.field)
		}
	}
	return nil, reason
}

// vagueID is the score of a name such as Team.ID.
const vagueID = 10

func scoreUID(component, path []string, f schema.Field) int {
	if !field.IsInteger(f.Type.Kind()) {
		return 0
	}
	name := path
	if len(name) == 0 {
		name = component
	}
	all := slices.Concat(component, path)
	switch {
	case len(name) == 0:
		return 0
	case uniqueIDs.has(name[len(name)-1]), name[len(name)-1] == "id" && uniqueIDs.hasAny(all):
		return 30
	case name[len(name)-1] != "id" && !identity.has(name[len(name)-1]):
		return 0
	case identity.hasAny(all), len(all) == 1, slices.Equal(component, []string{"id"}):
		return 20
	case len(name) == 1, len(path) == 0, slices.Equal(path[:len(path)-1], component):
		return vagueID
	default:
		return 0 // Sprite.TextureID
	}
}
