package debugcore

import (
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// What [Debugger.Group] can group by, besides a value.
const (
	// ByArchetype names an entity by its components, sorted, with ", " between them.
	ByArchetype = "(archetype)"
	// ByState names an entity by the key of the first state row that it is in.
	ByState = "(state)"
)

// Groups is the result of [Debugger.Group]. It gives each entity a name or a number, for example to colour it by.
type Groups struct {
	// Entities holds the entities' indices, as in [drawq.Item], in the order of the world's tables.
	Entities []uint32
	// If Numeric is set, Numbers has an element for each entity, and otherwise Names has. An entity that lacks the
	// value gets a NaN, or an empty name.
	Numeric bool
	Names   []string
	Numbers []float64
	// Unit is as in [Summary].
	Unit string
	// LeftOut is as in [Matches].
	LeftOut string

	rows inspect.RowFinder
}

// Group finds the entities that drew some items, and returns the group of each. It overwrites dst, so pass the
// previous result to reuse its memory. It skips items in [drawq.DarkGrey], which is the colour of pooled entities.
// The world must not have changed since the items were drawn.
//
// The argument by is [ByArchetype], [ByState], or any value or condition as in [Debugger.Find]. Text, an
// enum and a condition give names, and all other values give numbers.
func (d *Debugger) Group(dst Groups, items []drawq.Item, by string) (Groups, error) {
	return read(d, loop.Search, func(s *snapshot.Snapshot) (Groups, error) {
		groups := Groups{Entities: dst.Entities[:0], Names: dst.Names[:0], Numbers: dst.Numbers[:0], rows: dst.rows}
		err := d.group(&groups, s, items, by)
		return groups, exportError(err)
	})
}

func (d *Debugger) group(dst *Groups, s *snapshot.Snapshot, items []drawq.Item, by string) error {
	hits, err := dst.rows.Find(s, d.workspace.Driver, items)
	if err != nil {
		return err
	}
	switch by {
	case ByArchetype:
		dst.Names = inspect.AppendArchetypeNames(dst.Names, s, hits)
	case ByState:
		dst.Names = inspect.AppendStateKeys(dst.Names, s, hits)
	default:
		if err := d.groupByValue(dst, s, hits, by); err != nil {
			return err
		}
	}
	for _, hit := range hits {
		dst.Entities = append(dst.Entities, s.Index(hit.Table, hit.Row))
	}
	return nil
}

func (d *Debugger) groupByValue(dst *Groups, s *snapshot.Snapshot, hits []search.Hit, by string) error {
	value, err := d.workspace.NumberProgram(by)
	if err != nil {
		return err
	}
	if inspect.HasNamedValues(value) {
		dst.Names, err = inspect.AppendTexts(dst.Names, s, d.workspace.Driver, value, hits)
	} else {
		dst.Numeric = true
		dst.Numbers = inspect.AppendNumbers(dst.Numbers, s, d.workspace.Driver, value, hits)
		dst.Unit = string(value.Unit())
	}
	var table tableBuilder
	table.noteOmissions(value, "no entity has a value")
	dst.LeftOut = table.LeftOut
	return err
}
