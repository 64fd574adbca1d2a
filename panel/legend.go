package panel

import (
	"slices"
	"strings"

	"github.com/massdebug/massdebug/drawq"
)

// legend says what the colours of a repainted frame stand for.
type legend struct {
	Groups []group `json:"groups"`
	Ramp   *ramp   `json:"ramp,omitzero"`
	// Rest groups the entities that have no value, or for which the palette had no colour left.
	Rest *group `json:"rest,omitzero"`
	// Shared lists the components that all of the archetypes have. The groups' names omit them.
	Shared []string `json:"shared,omitzero"`
	// Hues says which name has which colour. The page keeps it in its address, and sends it back.
	Hues string `json:"hues,omitzero"`
}

type group struct {
	Name  string `json:"name"`
	Color rgb    `json:"color"`
	Count int    `json:"count"`
}

type ramp struct {
	Lo     float64 `json:"lo"`
	Hi     float64 `json:"hi"`
	Unit   string  `json:"unit"`
	Colors []rgb   `json:"colors"`
}

type rgb [3]uint8

func rgbOf(c drawq.Color) rgb { return rgb{c.R, c.G, c.B} }

func hexColor(n uint32) drawq.Color {
	return drawq.Color{R: uint8(n >> 16), G: uint8(n >> 8), B: uint8(n), A: 255}
}

var (
	// The colours of palette must stay distinct after the page darkens the bright ones for its light
	// theme, or lightens the dark ones for its dark theme. Lime, for example, would look like both
	// green and yellow.
	palette = [...]drawq.Color{
		hexColor(0x4c9be8), hexColor(0xff8c1a), hexColor(0x3ecf6e), hexColor(0xf0508c),
		hexColor(0xa67cf5), hexColor(0xe8d430), hexColor(0x2fd6d6), hexColor(0xf03c32),
		hexColor(0xff00ff), hexColor(0x005500), hexColor(0x1122ff), hexColor(0x662244),
	}
	rampStops = [...]drawq.Color{
		hexColor(0x4060ff), hexColor(0x20c8d8), hexColor(0x50d848), hexColor(0xf8d020), hexColor(0xff4830),
	}
	otherColor = hexColor(0x8c939e)
)

func newRamp(lo, hi float64, unit string) *ramp {
	r := &ramp{Lo: lo, Hi: hi, Unit: unit}
	for _, stop := range rampStops {
		r.Colors = append(r.Colors, rgbOf(stop))
	}
	return r
}

// rampColor interpolates the colour of x on a ramp from lo to hi.
func rampColor(x, lo, hi float64) drawq.Color {
	// The values are halved because hi-lo may overflow.
	if hi/2 == lo/2 {
		return rampStops[0]
	}
	fraction := (x/2 - lo/2) / (hi/2 - lo/2)
	position := fraction * float64(len(rampStops)-1)
	i := min(int(position), len(rampStops)-2)
	mix := func(a, b uint8) uint8 { return uint8(float64(a) + (float64(b)-float64(a))*(position-float64(i))) }
	from, to := rampStops[i], rampStops[i+1]
	return drawq.Color{R: mix(from.R, to.R), G: mix(from.G, to.G), B: mix(from.B, to.B), A: 255}
}

// componentSeparator is as in [debugcore.ByArchetype].
const componentSeparator = ", "

// dropSharedComponents shortens the archetypes' names by moving the components that they all have
// to Shared.
func (l *legend) dropSharedComponents() {
	if len(l.Groups) < 2 {
		return
	}
	lists := make([][]string, len(l.Groups))
	for i, g := range l.Groups {
		lists[i] = strings.Split(g.Name, componentSeparator)
	}
	missingFromAny := func(name string) bool {
		return slices.ContainsFunc(lists, func(list []string) bool { return !slices.Contains(list, name) })
	}
	l.Shared = slices.DeleteFunc(slices.Clone(lists[0]), missingFromAny)

	isShared := func(name string) bool { return slices.Contains(l.Shared, name) }
	for i, list := range lists {
		own := slices.DeleteFunc(list, isShared)
		if len(own) > 0 {
			l.Groups[i].Name = strings.Join(own, componentSeparator)
		}
	}
}
