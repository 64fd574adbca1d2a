package guess

import (
	"fmt"
	"math"
	"slices"

	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/spec"
)

// enoughForVagueName is how many entities must have an integer with a vague name, for it to be the UID.
const enoughForVagueName = 8

// guessUID picks the integer that is named most like an ID, among those whose sampled values all differ.
func (g *Guesser) guessUID(s *snapshot.Snapshot) {
	g.UID = spec.Field{}
	g.Reasons.UID = "no integer is named like an ID"
	if g.TypeOf != nil {
		g.Reasons.UID = "no integer that is recorded is named like an ID"
	}
	g.Warnings.RepeatedUID = ""
	for i, c := range g.candidates(s, rateUID, math.MaxInt) {
		number, err := snapshot.NewNumber(c.field)
		if err != nil {
			continue
		}
		repeat := g.findRepeat(s, number)
		distinct := len(g.keys)
		isCommon := isWidespread(s, number.Component)
		// A vague name needs more evidence: eight teams among ten thousand players have distinct IDs too.
		widespread := isCommon && distinct >= enoughForVagueName
		wellNamed := distinct >= 2 && c.score > scoreVagueID
		// Watch the field only if the placeholder repeated at once. A field with just a few placeholders
		// would pass some later sample by luck.
		if repeat == placeholderRepeats && distinct <= 2 {
			g.unassignedIDs = append(g.unassignedIDs, number)
		}
		if repeat == noRepeat && !isCommon {
			g.rareIDs = append(g.rareIDs, number.Component)
		}
		switch {
		case repeat == noRepeat && (widespread || wellNamed):
			g.UID = c.guess()
			g.rareIDs = nil
			g.Reasons.UID = allDiffer(distinct)
			return
		case i > 0:
			// The reason explains only why the best candidate was rejected.
		case repeat == noRepeat:
			g.Reasons.UID = fmt.Sprintf("too few entities have %s to tell if it is unique", c.field)
		default:
			g.Reasons.UID = fmt.Sprintf("sampled values of %s repeat", c.field)
		}
	}
}

func drawableIn(s *snapshot.Snapshot) int {
	if s.Position == nil {
		return s.Entities
	}
	return s.Placed()
}

func isWidespread(s *snapshot.Snapshot, c *snapshot.Component) bool {
	holders := s.Holders(c)
	return holders >= enoughForVagueName && 2*holders >= drawableIn(s)
}

// repeat classifies the first value that occurs twice in a sample.
type repeat uint8

const (
	noRepeat           repeat = iota
	placeholderRepeats        // 0 or less: perhaps the IDs are yet to be assigned
	valueRepeats
)

// findRepeat samples a number into g.keys, and stops at the first value that it has seen before.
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

// checkUID samples the guessed UID again, and reports whether it still tells most entities apart. A few
// repeats only raise a warning, since they may be the very bug that the user is looking for.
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
	sampled := len(g.keys)
	distinct := len(slices.Compact(g.keys))
	switch warned := g.Warnings.RepeatedUID != ""; {
	case distinct < sampled && !warned:
		g.Reasons.UID = "it is named like an ID, though some of its values now repeat"
		g.Warnings.RepeatedUID = printable.Clean(fmt.Sprintf(
			"%s was guessed to be the UID, but some of its values now repeat; "+
				"declare one with WithUID, or use WithoutUID",
			s.UID))
	case distinct == sampled && warned:
		g.Reasons.UID = allDiffer(sampled)
		g.Warnings.RepeatedUID = ""
	}
	return 2*distinct > sampled || sampled == 0
}

func allDiffer(sampled int) string {
	return fmt.Sprintf("it is named like an ID, and %d sampled values all differ", sampled)
}

// idsBecameUsable reports whether a field that was rejected as the UID deserves another try: enough entities now have
// it, or it has stopped repeating a placeholder.
func (g *Guesser) idsBecameUsable(s *snapshot.Snapshot) bool {
	for _, c := range g.rareIDs {
		if isWidespread(s, c) {
			return true
		}
	}
	for _, number := range g.unassignedIDs {
		if g.findRepeat(s, number) != placeholderRepeats {
			return true
		}
	}
	return false
}

// The scores for the names of UIDs, with examples.
const (
	scoreUniqueID = 30 // UID, Serial, UniqueID
	scorePlainID  = 20 // ID, EntityID
	scoreVagueID  = 10 // Team.ID
)

// rateUID scores a field as the UID, mainly by the last word of its name.
func rateUID(component, path []string, f snapshot.Field) int {
	name := path
	if len(name) == 0 {
		name = component
	}
	if !f.Type.IsInteger() || len(name) == 0 {
		return 0
	}
	last := name[len(name)-1]
	all := slices.Concat(component, path)
	switch {
	case uniqueWords.has(last), last == "id" && uniqueWords.hasAny(all):
		return scoreUniqueID
	case last != "id" && !identityWords.has(last):
		return 0
	case identityWords.hasAny(all), len(all) == 1, slices.Equal(component, []string{"id"}):
		return scorePlainID
	case len(name) == 1, len(path) == 0, slices.Equal(path[:len(path)-1], component):
		return scoreVagueID
	default:
		return 0 // Sprite.TextureID
	}
}
