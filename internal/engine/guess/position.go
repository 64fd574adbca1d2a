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

// guessPositions takes the field that is named most like a position, and then each next best that
// places some entities that would have no place otherwise.
func (g *Guesser) guessPositions(s *snapshot.Snapshot) {
	clear(g.OtherPositions[:])
	g.Position, g.unusedPositions = spec.Field{}, ecs.Mask{}
	var taken []*snapshot.Component
	for p := range s.DeclaredPosition().All() {
		taken = append(taken, p.Component)
	}
	others := g.OtherPositions[:0]
	for _, c := range candidates(s, scorePosition, plainPosition) {
		component := c.field.Component
		switch {
		case slices.Contains(taken, component):
			continue
		case !g.Position.Found:
			g.Position, g.Reasons.Position = c.guess(), reasonForPosition(c)
		case onScreen.hasAny(words(c.field.String())):
			continue // its coordinates are not the world's
		case len(others) == cap(others):
			g.unusedPositions = ecs.Mask{}
			return
		case placesMore(s, component, taken):
			others = append(others, c.guess())
		default:
			g.unusedPositions.Set(component.ID)
			continue
		}
		taken = append(taken, component)
	}
	if !g.Position.Found {
		g.Reasons.Position = reasonForNoPosition(s)
	}
}

// placesMore reports whether some entity has a component, and none of some others.
func placesMore(s *snapshot.Snapshot, c *snapshot.Component, others []*snapshot.Component) bool {
	return slices.ContainsFunc(s.Runs, func(run snapshot.Run) bool {
		return run.Rows > 0 && c.In(&run.Mask) && !slices.ContainsFunc(others, func(other *snapshot.Component) bool { return other.In(&run.Mask) })
	})
}

// needsUnusedPosition reports whether a run of entities has no position but one that was passed over.
func (g *Guesser) needsUnusedPosition(s *snapshot.Snapshot, run *snapshot.Run) bool {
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
		reason = fmt.Sprintf("%s and %s are taken for X and Y; WithPositionFunc lays them out otherwise", axes[0].Text, axes[1].Text)
	}
	if local.hasAny(words(c.field.String())) {
		reason += "; it may be relative to a parent, and WithPositionFunc can give the place in the world"
	}
	return reason
}

func reasonForNoPosition(s *snapshot.Snapshot) string {
	if s.DeclaredPosition() != nil {
		return ""
	}
	for _, c := range s.Components {
		name := words(c.Type.Name)
		if _, _, err := types.AsPosition(types.Path{Type: c.Type}); err != nil && places.hasAny(name) && !elsewhere.hasAny(name) {
			return c.Name + " is named like a position, but has no plain pair of axes; declare it with WithPositionFunc"
		}
	}
	return "no component is a vector that is named like a position; declare one with WithPosition or WithPositionFunc"
}

// The scores of names. A short name gets up to 9 more.
const (
	likePlace     = 80 // Position, MothPos
	placeInBody   = 60 // Transform.Position
	placeInOther  = 40 // Light.Position
	likeBody      = 20 // Transform, Tile
	hasAxes       = 10 // Ant{X, Y, Heading}
	plainPosition = likePlace + 9
)

// scorePosition puts world coordinates before all others, and local ones after all good names. Axes
// other than X and Y come last: beside those, Row and Col are a coarse cell, or a frame of a sprite.
func scorePosition(component, path []string, f snapshot.Field) int {
	vector, convention, err := types.AsPosition(f.Path)
	if err != nil {
		return 0
	}
	all := slices.Concat(component, path)
	without := func(name []string) []string {
		return slices.DeleteFunc(slices.Clone(name), func(word string) bool { return global.has(word) || local.has(word) })
	}
	score := scoreName(without(component), without(path))
	switch {
	case convention == types.Lettered && score < placeInOther, score == 0 && quantities.hasAny(all):
		return 0
	case score > 0:
	case convention == types.Geographic:
		score = likeBody // GPS{Lat, Lon}
	case convention == types.Named, len(all) > 0 && len(path) == 0 && hasMoreFields(f, vector):
		score = hasAxes
	}
	switch inWorld := global.hasAny(all) && !local.hasAny(path); {
	case inWorld && score >= placeInOther && score < placeInBody && !global.hasAny(component):
		score += 10 // Label.WorldPos beats Label.Pos, but not Position
	case inWorld && (score >= placeInOther || score >= likeBody && bodies.hasAny(all)):
		return score + 100
	case local.hasAny(all):
		score = min(score, hasAxes+score/10)
	}
	if convention != types.Cartesian {
		return (score + 9) / 10
	}
	return score
}

func scoreName(component, path []string) int {
	all := slices.Concat(component, path)
	if len(all) == 0 {
		return 0
	}
	// Position.Vec is as good as Position.
	if last := all[len(all)-1]; len(all) > 1 && (last == "vec" || last == "vector" || last == "point" && places.hasAny(component)) {
		all = all[:len(all)-1]
	}
	plainness := 10 - min(len(all), 9)
	switch last := all[len(all)-1]; {
	case places.has(last) && (len(path) == 0 || places.hasAny(component)):
		return likePlace + plainness
	case places.has(last) && bodies.hasAny(component):
		return placeInBody + plainness
	case places.has(last):
		return placeInOther + plainness
	case !quantities.hasAny(all) && (bodies.has(last) || spots.has(last)):
		return likeBody + plainness
	}
	return 0
}

// hasMoreFields reports whether a vector is a thing that has coordinates, not just coordinates.
func hasMoreFields(f snapshot.Field, vector *types.Vector) bool {
	quaternion := slices.Contains(types.Names(f.Type), "W")
	return f.Type.Kind == reflect.Struct && len(f.Type.Fields) > vector.Dims && (!quaternion || vector.Dims == 2)
}
