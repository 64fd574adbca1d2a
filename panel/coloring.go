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

// What a frame can be coloured by. The layers' own colours need no work.
const (
	byLayers    = "layers"
	byArchetype = "archetype"
	byState     = "state"
	byField     = "field"
)

// coloring is what a viewer wants the colours to stand for.
type coloring struct{ by, field string }

func parseColoring(text string) (string, error) {
	if !slices.Contains([]string{byLayers, byArchetype, byState, byField}, text) {
		return "", errors.New("want layers, archetype, state or field")
	}
	return text, nil
}

func (c coloring) repaints() bool {
	return c.by == byArchetype || c.by == byState || c.by == byField && c.field != ""
}

// painter recolours a frame after it is drawn, so that it reads values for the survivors alone.
type painter struct {
	coloring
	// hues keeps each name's place in the palette, or colours would swap as groups come and go.
	hues   map[string]int
	rows   rowFinder
	colors []drawq.Color // by entity index
}

// paint changes the colours of a frame's items, but for those of pooled entities, and says what they mean.
func (p *painter) paint(d *debugcore.Debugger, c coloring, frame *drawq.Frame) (key *legend, err error) {
	if c != p.coloring {
		*p = painter{coloring: c, hues: map[string]int{}}
	}
	if !c.repaints() {
		return nil, nil
	}
	reader := loop.WorkspaceOf(d)
	err = reader.Read(loop.Search, func(s *snapshot.Snapshot) error {
		hits, err := p.rows.find(s, reader.Driver, frame.Items)
		p.colors = slices.Grow(p.colors[:0], p.rows.indices())[:p.rows.indices()]
		switch {
		case err != nil:
		case c.by == byArchetype:
			key = p.byName(s, hits, archetypeNames(s, hits))
			key.dropSharedComponents()
		case c.by == byState:
			key = p.byName(s, hits, stateNames(s, hits))
		default:
			key, err = p.byValue(reader, s, hits)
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

// byName gives each name a hue, the most common first. An empty name stands for no value.
func (p *painter) byName(s *snapshot.Snapshot, hits []search.Hit, names []string) *legend {
	counts := map[string]int{}
	for start, end := range runsOf(names) {
		counts[names[start]] += end - start
	}
	key, others := &legend{Groups: []group{}}, group{Name: "other", Color: rgbOf(otherColor)}
	colors := map[string]drawq.Color{}
	byCount := func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(counts), byCount) {
		hue, known := p.hueOf(name, counts)
		if !known {
			colors[name], others.Count = otherColor, others.Count+counts[name]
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
	for start, end := range runsOf(names) {
		color := colors[names[start]]
		for _, hit := range hits[start:end] {
			p.colors[s.Index(hit.Table, hit.Row)] = color
		}
	}
	return key
}

// hueOf returns a name's place in the palette. Once all are taken, a new name gets that of one which
// the frame does not count, if there is any.
func (p *painter) hueOf(name string, counts map[string]int) (hue int, ok bool) {
	if hue, ok = p.hues[name]; ok || name == "" {
		return hue, ok
	}
	if hue = len(p.hues); hue == len(palette) {
		absent := ""
		for other, its := range p.hues {
			if counts[other] == 0 && its < hue {
				absent, hue = other, its
			}
		}
		if absent == "" {
			return 0, false
		}
		delete(p.hues, absent)
	}
	p.hues[name] = hue
	return hue, true
}

// runsOf yields the start and the end of each run of equal names, which saves hashing every one.
func runsOf(names []string) iter.Seq2[int, int] {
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

// byValue spreads numbers over a ramp, and treats text, enums and bools as names.
func (p *painter) byValue(reader *loop.Workspace, s *snapshot.Snapshot, hits []search.Hit) (*legend, error) {
	program, err := reader.Value(p.field)
	if err != nil {
		return nil, err
	}
	if f, err := s.Field(p.field); err == nil && (program.IsText() || f.Enum() != nil || f.Type.Kind == reflect.Bool) {
		names := make([]string, len(hits))
		for i, value := range inspect.Column(s, f, hits) {
			names[i] = value.Text
		}
		return p.byName(s, hits, names), nil
	}

	numbers, lo, hi := make([]float64, len(hits)), math.Inf(1), math.Inf(-1)
	for i, hit := range hits {
		x, has := program.ValueAt(s, reader.Driver, hit)
		if numbers[i] = math.NaN(); has && !math.IsInf(x, 0) && !math.IsNaN(x) {
			numbers[i], lo, hi = x, min(lo, x), max(hi, x)
		}
	}
	key, lacking := &legend{Groups: []group{}}, 0
	for i, hit := range hits {
		color := otherColor
		if math.IsNaN(numbers[i]) {
			lacking++
		} else {
			color = rampColor(numbers[i], lo, hi)
		}
		p.colors[s.Index(hit.Table, hit.Row)] = color
	}
	if lacking < len(hits) {
		key.Ramp = newRamp(lo, hi, string(program.Unit()))
	}
	if lacking > 0 {
		key.Rest = &group{Name: "no finite value", Color: rgbOf(otherColor), Count: lacking}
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

// stateNames gives each entity the first of its states, in the order of the stats table.
func stateNames(s *snapshot.Snapshot, hits []search.Hit) []string {
	names := make([]string, len(hits))
	for i, hit := range hits {
		holds := func(c *snapshot.Condition) bool { return c == nil || c.Holds(c.Column(s, hit.Table), hit.Row) }
		for _, state := range s.States {
			if state.Category.Includes(&s.Tables[hit.Table].Mask) && holds(state.Category.Active) && holds(state.When) {
				names[i] = state.Key
				break
			}
		}
	}
	return names
}
