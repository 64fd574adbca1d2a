package panel

import (
	"cmp"
	"errors"
	"iter"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// The ways to colour a frame. With byLayers, items keep the colours that their layers gave them.
const (
	byLayers    = "layers"
	byArchetype = "archetype"
	byState     = "state"
	byField     = "field"
)

// coloring is a viewer's choice of what the colours stand for. The field is used only with byField.
type coloring struct{ by, field string }

func parseColoring(text string) (string, error) {
	if !slices.Contains([]string{byLayers, byArchetype, byState, byField}, text) {
		return "", errors.New("want layers, archetype, state or field")
	}
	return text, nil
}

func (c coloring) repaints() bool {
	return c.by == byArchetype || c.by == byState || (c.by == byField && c.field != "")
}

// painter recolours a frame after it is drawn, so values are read only for the entities in the frame.
type painter struct {
	coloring
	// hues remembers each name's index in the palette, so that colours do not swap as groups come and go.
	hues   map[string]int
	rows   rowFinder
	colors []drawq.Color // by entity index
}

// paint recolours a frame's items, except those of pooled entities, and returns the legend. The
// legend is nil if c leaves the colours as they are.
func (p *painter) paint(d *debugcore.Debugger, c coloring, frame *drawq.Frame) (*legend, error) {
	if c != p.coloring {
		*p = painter{coloring: c, hues: map[string]int{}}
	}
	if !c.repaints() {
		return nil, nil
	}
	var key *legend
	workspace := loop.WorkspaceOf(d)
	err := workspace.Read(loop.Search, func(s *snapshot.Snapshot) error {
		hits, err := p.rows.find(s, workspace.Driver, frame.Items)
		n := p.rows.indexLimit()
		p.colors = slices.Grow(p.colors[:0], n)[:n]
		if err != nil {
			return err
		}
		switch c.by {
		case byArchetype:
			key = p.byName(s, hits, archetypeNames(s, hits))
			key.dropSharedComponents()
		case byState:
			key = p.byName(s, hits, stateNames(s, hits))
		default:
			key, err = p.byValue(workspace, s, hits)
		}
		return err
	})
	if err != nil {
		return nil, badParam("the field to colour by", c.field, err)
	}
	for i := range frame.Items {
		if item := &frame.Items[i]; !isDimmed(item) {
			item.Color = p.colors[item.Entity]
		}
	}
	return key, nil
}

// byName colours each hit by its entry in names. The most common names get their hues first. An
// empty name means that the entity has no value.
func (p *painter) byName(s *snapshot.Snapshot, hits []search.Hit, names []string) *legend {
	counts := map[string]int{}
	for start, end := range equalSpans(names) {
		counts[names[start]] += end - start
	}
	key := &legend{Groups: []group{}}
	others := group{Name: "other", Color: rgbOf(otherColor)}
	colors := map[string]drawq.Color{}
	byCount := func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(counts), byCount) {
		hue, known := p.hueOf(name, counts)
		if !known {
			colors[name] = otherColor
			others.Count += counts[name]
			continue
		}
		colors[name] = palette[hue]
		key.Groups = append(key.Groups, group{Name: name, Color: rgbOf(palette[hue]), Count: counts[name]})
	}
	slices.SortFunc(key.Groups, func(a, b group) int { return p.hues[a.Name] - p.hues[b.Name] })
	if others.Count == counts[""] {
		others.Name = "none"
	}
	if others.Count > 0 {
		key.Rest = &others
	}
	for start, end := range equalSpans(names) {
		color := colors[names[start]]
		for _, hit := range hits[start:end] {
			p.colors[s.Index(hit.Table, hit.Row)] = color
		}
	}
	return key
}

// hueOf returns a name's index in the palette, and assigns one if the name is new. When the palette
// is full, a new name takes the hue of a name that is absent from counts. It returns false if no hue
// is free, and for the empty name.
func (p *painter) hueOf(name string, counts map[string]int) (int, bool) {
	if hue, ok := p.hues[name]; ok {
		return hue, true
	}
	if name == "" {
		return 0, false
	}
	hue := len(p.hues)
	if hue == len(palette) {
		evicted := ""
		for other, otherHue := range p.hues {
			if counts[other] == 0 && otherHue < hue {
				evicted = other
				hue = otherHue
			}
		}
		if evicted == "" {
			return 0, false
		}
		delete(p.hues, evicted)
	}
	p.hues[name] = hue
	return hue, true
}

// equalSpans yields the start and the end of each span of equal names, so that a caller needs one map
// lookup for a whole span.
func equalSpans(names []string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for start, end := 0, 1; start < len(names); end++ {
			if end == len(names) || names[end] != names[start] {
				if !yield(start, end) {
					return
				}
				start = end
			}
		}
	}
}

// byValue colours the hits by p.field. Numbers are spread over a colour ramp, while text, enums and
// bools are treated as names.
func (p *painter) byValue(workspace *loop.Workspace, s *snapshot.Snapshot, hits []search.Hit) (*legend, error) {
	program, err := workspace.NumberProgram(p.field)
	if err != nil {
		return nil, err
	}
	field, err := s.Field(p.field)
	isName := err == nil && (program.IsText() || field.Enum() != nil || field.Type.Kind == reflect.Bool)
	if isName {
		names := make([]string, len(hits))
		for i, value := range inspect.Column(s, field, hits) {
			names[i] = value.Text
		}
		return p.byName(s, hits, names), nil
	}

	numbers := make([]float64, len(hits)) // NaN where there is no finite value
	lo, hi := math.Inf(1), math.Inf(-1)
	for i, hit := range hits {
		x, ok := program.ValueAt(s, workspace.Driver, hit)
		if !ok || math.IsInf(x, 0) || math.IsNaN(x) {
			numbers[i] = math.NaN()
			continue
		}
		numbers[i] = x
		lo = min(lo, x)
		hi = max(hi, x)
	}

	missing := 0
	for i, hit := range hits {
		color := otherColor
		if math.IsNaN(numbers[i]) {
			missing++
		} else {
			color = rampColor(numbers[i], lo, hi)
		}
		p.colors[s.Index(hit.Table, hit.Row)] = color
	}

	key := &legend{Groups: []group{}}
	if missing < len(hits) {
		key.Ramp = newRamp(lo, hi, string(program.Unit()))
	}
	if missing > 0 {
		key.Rest = &group{Name: "no finite value", Color: rgbOf(otherColor), Count: missing}
	}
	return key, nil
}

func archetypeNames(s *snapshot.Snapshot, hits []search.Hit) []string {
	names := make([]string, len(hits))
	for i, hit := range hits {
		if i > 0 && hit.Table == hits[i-1].Table {
			names[i] = names[i-1]
			continue
		}
		var components []string
		for id := range s.Tables[hit.Table].Mask.All() {
			components = append(components, s.Components[id].Name)
		}
		slices.Sort(components)
		names[i] = strings.Join(components, componentSeparator)
	}
	return names
}

// stateNames returns the key of each hit's first matching state, in the order of the stats table.
func stateNames(s *snapshot.Snapshot, hits []search.Hit) []string {
	names := make([]string, len(hits))
	for i, hit := range hits {
		holds := func(c *snapshot.Condition) bool { return c == nil || c.Holds(c.Column(s, hit.Table), hit.Row) }
		for _, state := range s.States {
			inCategory := state.Category.Includes(&s.Tables[hit.Table].Mask)
			if inCategory && holds(state.Category.Active) && holds(state.When) {
				names[i] = state.Key
				break
			}
		}
	}
	return names
}
