package types

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"
)

// Convention says what a position's axes are known to mean.
type Convention uint8

// The conventions.
const (
	Cartesian  Convention = iota // X, Y and perhaps Z, or an array
	Geographic                   // the first points east, and the second north
	Named                        // another pair that is in common use for places
	Lettered                     // two letters that could mean anything
)

// axisNames are in lower case, without underscores. Any name for one axis goes with any for the other.
type axisNames struct {
	convention Convention
	x, y, z    string
}

// knownAxes has no altitude beside degrees, since that is in another unit.
var knownAxes = func() (all []axisNames) {
	for _, word := range strings.Fields("world position pos location loc coord center centre grid tile cell p") {
		all = append(all, axisNames{Named, word + "x x" + word, word + "y y" + word, word + "z z" + word})
	}
	return append(all,
		axisNames{Geographic, "lon lng long longitude", "lat latitude", ""},
		axisNames{Geographic, "east easting", "north northing", ""},
		axisNames{Named, "col column", "row", ""},
		axisNames{Named, "q", "r", ""},
		axisNames{Lettered, "x", "z", ""},
	)
}()

// AsPosition is [AsVector] for a place, whose axes may go by other names: Lon and Lat, Q and R,
// PosX and PosY, or any two letters.
func AsPosition(path Path) (*Vector, Convention, error) {
	v, notVector := AsVector(path)
	if notVector == nil {
		return v, Cartesian, nil
	}
	whole := path.Followed()
	if err := whole.Readable(); err != nil {
		return nil, 0, err
	}
	if whole.Type.Kind == reflect.Struct {
		var fields []string
		byName := map[string]string{}
		for _, f := range selectableFields(whole.Type) {
			if !f.Embedded {
				name := strings.ToLower(strings.ReplaceAll(f.Name, "_", ""))
				fields, byName[name] = append(fields, f.Name), f.Name
			}
		}
		field := func(names string) (found string) {
			for name := range strings.FieldsSeq(names) {
				found = cmp.Or(found, byName[name])
			}
			return found
		}
		for _, axes := range knownAxes {
			if v := vectorOf(whole.member, field(axes.x), field(axes.y), field(axes.z)); v != nil {
				return v, axes.convention, nil
			}
		}
		// W and H are a size.
		if len(fields) == 2 && len(fields[0]) == 1 && len(fields[1]) == 1 && field("w") == "" {
			if v := vectorOf(whole.member, fields...); v != nil {
				return v, Lettered, nil
			}
		}
	}
	return nil, 0, fmt.Errorf("%w, or a pair of axes such as Lon and Lat; for anything else, use WithPositionFunc", notVector)
}
