package inspect

import (
	"math"
	"reflect"
	"strings"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// CategoryOf returns the key of the first category that a live entity is in, or "".
func CategoryOf(s *snapshot.Snapshot, entity ecs.Handle) string {
	has := func(c *snapshot.Component) bool { return s.Get(entity, c).Present() }
	for _, c := range s.Categories {
		if c.Matches(has) {
			return c.Key
		}
	}
	return ""
}

// AppendArchetypeNames appends, for each hit, the sorted names of its components with ", " between them.
func AppendArchetypeNames(dst []string, s *snapshot.Snapshot, hits []search.Hit) []string {
	var name string
	for i, hit := range hits {
		if i == 0 || hit.Table != hits[i-1].Table {
			name = strings.Join(sortedNames(s, &s.Tables[hit.Table].Mask), ", ")
		}
		dst = append(dst, name)
	}
	return dst
}

// AppendStateKeys appends the key of each hit's first state in the order of the stats table, or "" if it has none.
func AppendStateKeys(dst []string, s *snapshot.Snapshot, hits []search.Hit) []string {
	for _, hit := range hits {
		dst = append(dst, stateKey(s, hit))
	}
	return dst
}

func stateKey(s *snapshot.Snapshot, hit search.Hit) string {
	holds := func(c *snapshot.Condition) bool { return c.Holds(c.Column(s, hit.Table), hit.Row) }
	for _, state := range s.States {
		inCategory := state.Category.Includes(&s.Tables[hit.Table].Mask)
		if inCategory && holds(state.Category.Active) && holds(state.When) {
			return state.Key
		}
	}
	return ""
}

// HasNamedValues reports whether a program's value is text, an enum or a bool.
func HasNamedValues(value *search.Program) bool {
	t := value.Type()
	return value.IsText() || (value.Unit() == "" && t.Enum != nil) || t.Kind == reflect.Bool
}

// AppendTexts appends the text of a prepared program's value for each hit, or "" if the entity has none.
func AppendTexts(
	dst []string, s *snapshot.Snapshot, driver *scan.Driver, value *search.Program, hits []search.Hit,
) ([]string, error) {
	values, err := Computed(s, driver, value, hits)
	for _, v := range values {
		dst = append(dst, v.Text)
	}
	return dst, err
}

// AppendNumbers appends a prepared program's value for each hit, or a NaN if the entity has none.
func AppendNumbers(
	dst []float64, s *snapshot.Snapshot, driver *scan.Driver, value *search.Program, hits []search.Hit,
) []float64 {
	for _, hit := range hits {
		number, ok := value.ValueAt(s, driver, hit)
		if !ok {
			number = math.NaN()
		}
		dst = append(dst, number)
	}
	return dst
}
