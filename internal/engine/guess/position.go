package guess

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/spec"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// position returns the vector that is named most like a position, if any is.
func position(s *snapshot.Snapshot) (_ spec.Field, reason string) {
	for _, c := range candidates(s, scorePosition, plainPosition) {
		if vector, err := types.AsVector(c.field.Path); err == nil {
			return c.guess(), fmt.Sprintf("it is named like a position, and holds %d numbers", vector.Dims)
		}
	}
	return spec.Field{}, "no component is a vector that is named like a position; declare one with WithPosition"
}

// plainPosition is the score of a component that is called just Position, or the like.
const plainPosition = 89

func scorePosition(component, path []string, f snapshot.Field) int {
	if _, err := types.AsVector(f.Path); err != nil {
		return 0
	}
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
		return 80 + plainness
	case places.has(last) && bodies.hasAny(component):
		return 60 + plainness
	case places.has(last):
		return 40 + plainness
	case quantities.hasAny(all):
		return 0
	case bodies.has(last), spots.has(last):
		return 20 + plainness
	case len(path) == 0 && hasMoreFields(f):
		return 10 // Ant{X, Y, Heading}
	default:
		return 0
	}
}

// hasMoreFields reports whether a vector is a thing that has coordinates, not just coordinates.
func hasMoreFields(f snapshot.Field) bool {
	vector, err := types.AsVector(f.Path)
	if err != nil || f.Type.Kind != reflect.Struct {
		return false
	}
	quaternion := slices.Contains(types.Names(f.Type), "W")
	return len(f.Type.Fields) > vector.Dims && (!quaternion || vector.Dims == 2)
}
