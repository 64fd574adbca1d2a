package guess

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/spec"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// guessPositions picks the field that is named most like a position. It then adds each further
// candidate that gives a position to entities that would otherwise have none.
func (g *Guesser) guessPositions(s *snapshot.Snapshot) {
	clear(g.OtherPositions[:])
	g.Position = spec.Field{}
	g.unusedPositions = ecs.Mask{}
	var taken []*snapshot.Component
	for p := range s.DeclaredPosition().All() {
		taken = append(taken, p.Component)
	}
	others := g.OtherPositions[:0] // appending to this fills the array
	for _, c := range g.candidates(s, ratePosition, scorePlainPosition) {
		component := c.field.Component
		switch {
		case slices.Contains(taken, component):
			continue
		case !g.Position.Found:
			g.Position = c.guess()
			g.Reasons.Position = reasonForPosition(c)
		case screenWords.hasAny(words(c.field.String())):
			continue // screen coordinates are not world coordinates
		case len(others) == cap(others):
			// The list is full, so guessing again could not add an unused position.
			g.unusedPositions = ecs.Mask{}
			return
		case coversMoreEntities(s, component, taken):
			others = append(others, c.guess())
		default:
			g.unusedPositions.Set(component.ID)
			continue
		}
		taken = append(taken, component)
	}
	if !g.Position.Found {
		g.Reasons.Position = g.reasonForNoPosition(s)
	}
}

// coversMoreEntities reports whether some entity has the component c, and none of the others.
func coversMoreEntities(s *snapshot.Snapshot, c *snapshot.Component, others []*snapshot.Component) bool {
	return slices.ContainsFunc(s.TableRuns, func(run snapshot.TableRun) bool {
		inRun := func(other *snapshot.Component) bool { return other.In(&run.Mask) }
		return run.Rows > 0 && inRun(c) && !slices.ContainsFunc(others, inRun)
	})
}

// needsUnusedPosition reports whether a run's entities have no position, but do have one of the
// candidates that the last guess passed over.
func (g *Guesser) needsUnusedPosition(s *snapshot.Snapshot, run *snapshot.TableRun) bool {
	for i, word := range g.unusedPositions {
		if word&run.Mask[i] != 0 {
			return run.Rows > 0 && s.Position.In(&run.Mask) == nil
		}
	}
	return false
}

func reasonForPosition(c candidate) string {
	vector, convention, _ := types.AsPosition(c.field.Path)
	reason := fmt.Sprintf("it is named like a position, and holds %d numbers", vector.Dims)
	if axes := vector.Axes(); convention != types.Cartesian {
		reason = fmt.Sprintf("%s and %s are taken for X and Y; WithPositionFunc lays them out otherwise",
			axes[0].Text, axes[1].Text)
	}
	if localWords.hasAny(words(c.field.String())) {
		reason += "; it may be relative to a parent, and WithPositionFunc can give the place in the world"
	}
	return reason
}

func (g *Guesser) reasonForNoPosition(s *snapshot.Snapshot) string {
	if s.DeclaredPosition() != nil {
		return ""
	}
	if g.TypeOf != nil {
		return "no component that is recorded is a vector that is named like a position; see Only and Except"
	}
	for _, c := range s.Components {
		name := words(c.Type.Name)
		namedLikePosition := positionWords.hasAny(name) && !elsewhereWords.hasAny(name)
		if _, _, err := types.AsPosition(types.Path{Type: c.Type}); err != nil && namedLikePosition {
			return c.Name + " is named like a position, but has no plain pair of axes; declare it with WithPositionFunc"
		}
	}
	return "no component is a vector that is named like a position; declare one with WithPosition or WithPositionFunc"
}

// The base scores for the names of positions, with examples. A short name gets up to 9 more.
const (
	scorePositionName  = 80 // Position, MothPos
	scoreInBody        = 60 // Transform.Position
	scoreInOther       = 40 // Light.Position
	scoreBodyName      = 20 // Transform, Tile
	scoreAxesOnly      = 10 // Ant{X, Y, Heading}
	scorePlainPosition = scorePositionName + 9
)

// ratePosition scores a field as the position. World coordinates rank above all others, and local
// coordinates below all good names. Axes other than X and Y rank last, because in a world that also
// has X and Y, Row and Col are a coarse grid cell or a sprite's frame.
func ratePosition(component, path []string, f snapshot.Field) int {
	vector, convention, err := types.AsPosition(f.Path)
	if err != nil {
		return 0
	}
	all := slices.Concat(component, path)
	score := rateName(withoutFrameWords(component), withoutFrameWords(path))
	if convention == types.Lettered && score < scoreInOther {
		return 0
	}
	if score == 0 { // the name is no help, but the axes may be
		wholeComponent := len(all) > 0 && len(path) == 0
		switch {
		case quantityWords.hasAny(all):
			return 0
		case convention == types.Geographic:
			score = scoreBodyName // GPS{Lat, Lon}
		case convention == types.Named, wholeComponent && hasMoreFields(f, vector):
			score = scoreAxesOnly
		}
	}

	inWorld := globalWords.hasAny(all) && !localWords.hasAny(path)
	inOtherComponent := score >= scoreInOther && score < scoreInBody
	goodName := score >= scoreInOther || (score >= scoreBodyName && bodyWords.hasAny(all))
	switch {
	case inWorld && inOtherComponent && !globalWords.hasAny(component):
		score += 10 // Label.WorldPos beats Label.Pos, but not Position
	case inWorld && goodName:
		return score + 100
	case localWords.hasAny(all):
		score = min(score, scoreAxesOnly+score/10)
	}
	if convention != types.Cartesian {
		return (score + 9) / 10
	}
	return score
}

// withoutFrameWords returns a copy of a name without the words for a frame of reference, such as
// "world" and "local".
func withoutFrameWords(name []string) []string {
	return slices.DeleteFunc(slices.Clone(name), func(word string) bool {
		return globalWords.has(word) || localWords.has(word)
	})
}

// rateName scores a position's name, mainly by its last word.
func rateName(component, path []string) int {
	all := slices.Concat(component, path)
	if len(all) == 0 {
		return 0
	}
	// Position.Vec is as good as Position.
	last := all[len(all)-1]
	redundant := last == "vec" || last == "vector" || (last == "point" && positionWords.hasAny(component))
	if redundant && len(all) > 1 {
		all = all[:len(all)-1]
		last = all[len(all)-1]
	}
	plainness := 10 - min(len(all), 9)
	switch {
	case positionWords.has(last) && (len(path) == 0 || positionWords.hasAny(component)):
		return scorePositionName + plainness
	case positionWords.has(last) && bodyWords.hasAny(component):
		return scoreInBody + plainness
	case positionWords.has(last):
		return scoreInOther + plainness
	case !quantityWords.hasAny(all) && (bodyWords.has(last) || pointWords.has(last)):
		return scoreBodyName + plainness
	}
	return 0
}

// hasMoreFields reports whether a struct has fields besides its coordinates, which suggests an object
// at a position and not a bare vector. A quaternion, with X, Y, Z and W, does not count.
func hasMoreFields(f snapshot.Field, vector *types.Vector) bool {
	quaternion := slices.Contains(types.Names(f.Type), "W")
	return f.Type.Kind == reflect.Struct && len(f.Type.Fields) > vector.Dims && (!quaternion || vector.Dims == 2)
}
