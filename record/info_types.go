package record

import (
	"slices"

	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// TypeInfo describes a component or a resource.
type TypeInfo struct {
	// Name is how a search writes it, and Type is how Go does.
	Name string `json:"name"`
	Type string `json:"type"`
	// Relation reports that the component links its entity to a target.
	Relation bool `json:"relation,omitempty"`
	// Fields lists the fields whose values are recorded. If pointers or lists lead to one struct type in several ways,
	// its fields are listed once, by the shortest path.
	Fields []FieldInfo `json:"fields"`
	// Cut reports that there are more than the 1,000 Fields that are listed.
	Cut bool `json:"cut,omitempty"`
}

// FieldInfo is a field of a component or a resource.
type FieldInfo struct {
	// Path is as a search takes it, such as "Health.Current". In "Route.Points[0].X", the 0 stands for any index.
	Path string `json:"path"`
	Type string `json:"type"`
}

// addTypes fills in Components and Resources.
func (info *Info) addTypes(layouts []inspect.Layout) {
	for _, layout := range layouts {
		described := TypeInfo{
			Name:     layout.Name,
			Type:     layout.Type,
			Relation: layout.Relation,
			Fields:   make([]FieldInfo, len(layout.Fields)),
			Cut:      layout.Truncated,
		}
		for i, field := range layout.Fields {
			described.Fields[i] = FieldInfo(field)
		}
		if layout.Resource {
			info.Resources = append(info.Resources, described)
		} else {
			info.Components = append(info.Components, described)
		}
	}
}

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
