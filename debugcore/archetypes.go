package debugcore

import (
	"cmp"
	"slices"

	"github.com/massdebug/massdebug/ecs"
)

// Archetype is the entities that have one set of components.
type Archetype struct {
	// Components is sorted.
	Components []string `json:"components"`
	// Tables is more than 1 where the targets of relations differ.
	Tables   int `json:"tables"`
	Entities int `json:"entities"`
	// Bytes is the size of their components, without spare capacity or what they point to.
	Bytes int64 `json:"bytes,string"`
}

// Archetypes lists the archetypes that have entities, the most populous first.
func (d *Debugger) Archetypes() (_ []Archetype, err error) {
	if d == nil {
		return nil, nil
	}
	if err := d.begin(phaseStats); err != nil {
		return nil, err
	}
	defer d.end(&err)
	byMask := map[ecs.Mask]Archetype{}
	for _, run := range d.world.Runs {
		a := byMask[run.Mask]
		a.Tables, a.Entities = a.Tables+run.End-run.First, a.Entities+run.Rows
		byMask[run.Mask] = a
	}
	list := make([]Archetype, 0, len(byMask))
	for mask, a := range byMask {
		a.Components = []string{}
		for id := range mask.All() {
			f := d.world.Schema.Components()[id]
			a.Components = append(a.Components, f.Name)
			a.Bytes += int64(f.Type.Size()) * int64(a.Entities)
		}
		slices.Sort(a.Components)
		list = append(list, a)
	}
	slices.SortFunc(list, func(a, b Archetype) int {
		return cmp.Or(cmp.Compare(b.Entities, a.Entities), slices.Compare(a.Components, b.Components))
	})
	return list, nil
}
