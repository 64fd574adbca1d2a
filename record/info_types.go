package record

import (
	"slices"

	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// addNotRecorded fills in NotRecorded and RecordedAnyway.
func (info *Info) addNotRecorded(defined *tape.Definitions) {
	var columns []int
	for _, schema := range defined.Schemas {
		columns = slices.Concat(columns, schema.Components, schema.Resources, schema.Announced)
		columns = sortedSet(columns)
	}
	type typeName struct {
		pkg, text string
		namesake  int
	}
	leftOut := map[typeName]bool{}
	for _, number := range columns {
		t := &defined.Types[number]
		if t.LeftOut == types.NotRecorded || len(t.Kept) > 0 {
			leftOut[typeName{t.Package, t.Text, t.Namesake}] = true
			info.NotRecorded = append(info.NotRecorded, t.Text)
		}
		for _, path := range t.Kept {
			info.RecordedAnyway = append(info.RecordedAnyway, types.Join(t.Text, path))
		}
	}
	for _, t := range defined.Types {
		if t.LeftOut == "" && len(t.Kept) == 0 && leftOut[typeName{t.Package, t.Text, t.Namesake}] {
			info.RecordedAnyway = append(info.RecordedAnyway, "some values of the type "+t.Text)
		}
	}
	info.NotRecorded = sortedSet(info.NotRecorded)
	info.RecordedAnyway = sortedSet(info.RecordedAnyway)
}

func sortedSet[T int | string](list []T) []T {
	slices.Sort(list)
	return slices.Compact(list)
}
