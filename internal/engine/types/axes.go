package types

import (
	"fmt"
	"reflect"
	"strings"
)

// Convention says what a position's axes are known to mean.
type Convention uint8

// The conventions.
const (
	Cartesian  Convention = iota // X, Y and perhaps Z, or an array
	Geographic                   // the first axis points east, and the second north
	Named                        // another pair of names that is commonly used for positions
	Lettered                     // two letters that could mean anything
)

// axisNames lists the field names for each axis, separated by spaces. The names are in lower case,
// without underscores. Any name for one axis may be combined with any name for another.
type axisNames struct {
	convention Convention
	x, y, z    string
}

// knownAxes lists the axis names to try, in order. Longitude and latitude have no Z, since an altitude
// is not in degrees.
var knownAxes = func() []axisNames {
	var all []axisNames
	for _, word := range strings.Fields("world position pos location loc coord center centre grid tile cell p") {
		names := func(axis string) string { return word + axis + " " + axis + word } // as in "posx xpos"
		all = append(all, axisNames{convention: Named, x: names("x"), y: names("y"), z: names("z")})
	}
	return append(all,
		axisNames{convention: Geographic, x: "lon lng long longitude", y: "lat latitude"},
		axisNames{convention: Geographic, x: "east easting", y: "north northing"},
		axisNames{convention: Named, x: "col column", y: "row"},
		axisNames{convention: Named, x: "q", y: "r"},
		axisNames{convention: Lettered, x: "x", y: "z"},
	)
}()

// AsPosition is like [AsVector], but also accepts other names for the axes: Lon and Lat, Q and R,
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
		if v, convention := findAxes(whole); v != nil {
			return v, convention, nil
		}
	}
	return nil, 0, fmt.Errorf("%w, or a pair of axes such as Lon and Lat; for anything else, use WithPositionFunc",
		notVector)
}

// findAxes looks for the knownAxes in a struct, and then for any two fields with one-letter names.
// It returns a nil Vector if it finds neither.
func findAxes(whole Path) (*Vector, Convention) {
	var fields []string
	byNormalizedName := map[string]string{}
	for _, f := range selectableFields(whole.Type) {
		if !f.Embedded {
			fields = append(fields, f.Name)
			normalized := strings.ToLower(strings.ReplaceAll(f.Name, "_", ""))
			byNormalizedName[normalized] = f.Name
		}
	}
	findField := func(names string) string {
		for name := range strings.FieldsSeq(names) {
			if field := byNormalizedName[name]; field != "" {
				return field
			}
		}
		return ""
	}
	for _, axes := range knownAxes {
		if v := vectorOf(whole.member, findField(axes.x), findField(axes.y), findField(axes.z)); v != nil {
			return v, axes.convention
		}
	}
	twoLetters := len(fields) == 2 && len(fields[0]) == 1 && len(fields[1]) == 1
	isSize := findField("w") != "" // as in W and H
	if twoLetters && !isSize {
		return vectorOf(whole.member, fields...), Lettered
	}
	return nil, 0
}
