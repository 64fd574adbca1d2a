package guess

import (
	"fmt"
	"math"
	"slices"

	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/spec"
)

// guessUID takes the integer that is named most like an ID and whose sampled values all differ.
func (g *Guesser) guessUID(s *snapshot.Snapshot) {
	g.UID, g.Reasons.UID, g.Warnings.RepeatedUID = spec.Field{}, "no integer is named like an ID", ""
	drawable := s.Entities
	if s.Position != nil {
		drawable = s.Placed()
	}
	for i, c := range candidates(s, scoreUID, math.MaxInt) {
		number, err := snapshot.NewNumber(c.field)
		if err != nil {
			continue
		}
		repeat := g.findRepeat(s, number)
		// Eight teams among ten thousand players have distinct IDs too, so a vague name needs more.
		enough := len(g.keys) >= 8 && 2*c.holders >= drawable || len(g.keys) >= 2 && c.score > vagueID
		// A field that only has some placeholders would pass one of the later samples by luck.
		if repeat == placeholderRepeats && len(g.keys) <= 2 {
			g.unassigned = append(g.unassigned, number)
		}
		switch {
		case repeat == noRepeat && enough:
			g.UID, g.Reasons.UID = c.guess(), allDiffer(len(g.keys))
			return
		case i > 0:
		case repeat == noRepeat:
			g.Reasons.UID = fmt.Sprintf("too few entities have %s to tell if it is unique", c.field)
		default:
			g.Reasons.UID = fmt.Sprintf("sampled values of %s repeat", c.field)
		}
	}
}

// repeat is the first value that a sample has twice.
type repeat uint8

const (
	noRepeat           repeat = iota
	placeholderRepeats        // 0 or less: perhaps the IDs are yet to be assigned
	valueRepeats
)

// findRepeat samples a number into g.keys, and stops at the first value that is there already.
func (g *Guesser) findRepeat(s *snapshot.Snapshot, number *snapshot.Number) repeat {
	g.keys = g.keys[:0]
	for table, row := range s.Sample(number.Component.In) {
		key, _ := number.Key(s.Column(table, number.Component), row)
		switch at, found := slices.BinarySearch(g.keys, key); {
		case !found:
			g.keys = slices.Insert(g.keys, at, key)
		case key <= number.Format.ZeroKey():
			return placeholderRepeats
		default:
			return valueRepeats
		}
	}
	return noRepeat
}

// checkUID samples the guessed UID again, and reports whether it still tells most entities apart.
// A few repeats only earn a warning: they may be the very fault that is being looked for.
func (g *Guesser) checkUID(s *snapshot.Snapshot) (usable bool) {
	if !g.UID.Found {
		return false
	}
	g.keys = slices.Grow(g.keys[:0], snapshot.MaxSample)
	for table, row := range s.Sample(s.UID.Component.In) {
		key, _ := s.UID.Key(s.Column(table, s.UID.Component), row)
		g.keys = append(g.keys, key)
	}
	slices.Sort(g.keys)
	sampled, distinct := len(g.keys), len(slices.Compact(g.keys))
	switch warned := g.Warnings.RepeatedUID != ""; {
	case distinct < sampled && !warned:
		g.Reasons.UID = "it is named like an ID, though some of its values now repeat"
		g.Warnings.RepeatedUID = printable.Clean(fmt.Sprintf("%s was guessed to be the UID, but some of its values now repeat; declare one with WithUID, or use WithoutUID", s.UID))
	case distinct == sampled && warned:
		g.Reasons.UID, g.Warnings.RepeatedUID = allDiffer(sampled), ""
	}
	return 2*distinct > sampled || sampled == 0
}

func allDiffer(sampled int) string {
	return fmt.Sprintf("it is named like an ID, and %d sampled values all differ", sampled)
}

// idsAssigned reports whether a field that was passed over for its placeholders has lost them.
func (g *Guesser) idsAssigned(s *snapshot.Snapshot) bool {
	for _, number := range g.unassigned {
		if g.findRepeat(s, number) != placeholderRepeats {
			return true
		}
	}
	return false
}

// vagueID is the score of a name such as Team.ID.
const vagueID = 10

func scoreUID(component, path []string, f snapshot.Field) int {
	if !f.Type.IsInteger() {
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
