package panel

import (
	"cmp"
	"errors"
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/query"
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

// groupBy returns the argument for [debugcore.Debugger.Group].
func (c coloring) groupBy() string {
	switch c.by {
	case byArchetype:
		return debugcore.ByArchetype
	case byState:
		return debugcore.ByState
	}
	return c.field
}

// painter recolours a frame after it is drawn, so values are read only for the entities in the frame.
type painter struct {
	coloring
	hues hues
	// given is the text of the hues that the viewer last sent.
	given  string
	groups debugcore.Groups
	colors []drawq.Color // by entity index
}

// paint recolours a frame's items, except those of pooled entities, and returns the legend. The
// legend is nil if c leaves the colours as they are.
func (p *painter) paint(d *debugcore.Debugger, c coloring, given string, frame *drawq.Frame) (*legend, error) {
	if c != p.coloring {
		*p = painter{coloring: c}
	}
	if given != p.given {
		p.given = given
		p.hues.load(c, given)
	}
	if !c.repaints() {
		return nil, nil
	}
	var err error
	p.groups, err = d.Group(p.groups, frame.Items, c.groupBy())
	if err != nil {
		return nil, query.Invalid("the field to colour by", c.field, err)
	}
	if p.groups.LeftOut != "" {
		frame.Warnings = append(frame.Warnings, drawq.Warning{Kind: drawq.NotRecorded, Detail: p.groups.LeftOut})
	}
	var key *legend
	if p.groups.Numeric {
		key = p.byNumber()
	} else {
		key = p.byName()
	}
	if c.by == byArchetype {
		key.dropSharedComponents()
	}
	for i := range frame.Items {
		if item := &frame.Items[i]; item.Color != drawq.DarkGrey {
			item.Color = p.colors[item.Entity]
		}
	}
	return key, nil
}

func (p *painter) setColor(entity uint32, color drawq.Color) {
	if length := int(entity) + 1; length > len(p.colors) {
		p.colors = slices.Grow(p.colors, length-len(p.colors))[:length]
	}
	p.colors[entity] = color
}

// byName colours each entity by the name of its group. The most common names get their hues first. An
// empty name means that the entity has no value.
func (p *painter) byName() *legend {
	names := p.groups.Names
	counts := map[string]int{}
	for start, end := range equalSpans(names) {
		counts[names[start]] += end - start
	}
	key := &legend{Groups: []group{}}
	others := group{Name: "other", Color: rgbOf(otherColor)}
	colors := map[string]drawq.Color{}
	byCount := func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }
	inUse := p.hues.inUse(counts)
	for _, name := range slices.SortedFunc(maps.Keys(counts), byCount) {
		hue, known := p.hues.assign(name, &inUse)
		if !known {
			colors[name] = otherColor
			others.Count += counts[name]
			continue
		}
		colors[name] = palette[hue]
		key.Groups = append(key.Groups, group{Name: name, Color: rgbOf(palette[hue]), Count: counts[name]})
	}
	slices.SortFunc(key.Groups, func(a, b group) int { return p.hues.of(a.Name) - p.hues.of(b.Name) })
	key.Hues = p.hues.save(p.coloring)
	if others.Count == counts[""] {
		others.Name = "none"
	}
	if others.Count > 0 {
		key.Rest = &others
	}
	for start, end := range equalSpans(names) {
		color := colors[names[start]]
		for _, entity := range p.groups.Entities[start:end] {
			p.setColor(entity, color)
		}
	}
	return key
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

// byNumber spreads the entities' numbers over a colour ramp.
func (p *painter) byNumber() *legend {
	numbers := p.groups.Numbers
	isFinite := func(x float64) bool { return !math.IsInf(x, 0) && !math.IsNaN(x) }
	lo, hi := math.Inf(1), math.Inf(-1)
	for _, x := range numbers {
		if isFinite(x) {
			lo = min(lo, x)
			hi = max(hi, x)
		}
	}

	missing := 0
	for i, entity := range p.groups.Entities {
		color := otherColor
		if isFinite(numbers[i]) {
			color = rampColor(numbers[i], lo, hi)
		} else {
			missing++
		}
		p.setColor(entity, color)
	}

	key := &legend{Groups: []group{}}
	if missing < len(numbers) {
		key.Ramp = newRamp(lo, hi, p.groups.Unit)
	}
	if missing > 0 {
		key.Rest = &group{Name: "no finite value", Color: rgbOf(otherColor), Count: missing}
	}
	return key
}
