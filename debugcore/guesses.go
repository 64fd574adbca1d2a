package debugcore

import (
	"fmt"
	"strconv"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/guess"
	"github.com/massdebug/massdebug/internal/view"
)

// enoughEntities is how many must have a position before guesses are final.
const enoughEntities = 64

// guesses fills in what the options left open.
//
// People attach before they spawn, or before they fill in what they spawned. So all is guessed
// again on the first pass, and whenever a small world has doubled, until there are enough entities
// in more than one place. After that only a missing UID is looked for, when a type appears.
type guesses struct {
	position, uid, dimensions, up, unit string // reasons; empty if declared

	passed, final bool
	spread        bool
	entities      int // at the last guess
	version       int // of the schema, then
}

func (g *guesses) update(w *view.World, c *config) {
	newTypes := g.version != w.Schema.Version()
	switch {
	case !g.final && (!g.passed || newTypes || population(w) >= max(1, 2*g.entities) || !g.spread && c.unit == 0 && guess.Spread(w)):
		g.passed = true
		g.guess(w, c)
	case newTypes && w.UID == nil:
		g.guessUID(w, c)
	}
	g.version = w.Schema.Version()
}

func population(w *view.World) int { return w.Total(&view.Category{}) }

func (g *guesses) guess(w *view.World, c *config) {
	if c.position == "" && c.positionFunc == nil {
		w.Position, g.position = guess.Position(w)
	}
	g.guessUID(w, c)

	var extent guess.Extent
	declared := c.hasUp && c.unit != 0 && (c.dimensions != 0 || c.up == drawq.ZUp || w.Position != nil && w.Position.Dims != 0)
	if !declared || g.position != "" || g.uid != "" {
		extent = guess.Measure(w)
	}
	dimensions := c.dimensions
	switch {
	case dimensions != 0:
	case c.hasUp && c.up == drawq.ZUp:
		dimensions, g.dimensions = 3, "Z is up"
	default:
		dimensions, g.dimensions = guess.Dimensions(w.Position, extent)
	}
	w.Space = drawq.Space{Up: c.up, Flat: dimensions == 2, LeftHanded: c.leftHanded, Unit: c.unit}
	if !c.hasUp {
		w.Space.Up, g.up = guess.Up(w.Space.Flat, extent)
	}
	if c.unit == 0 {
		w.Space.Unit, g.unit = guess.Unit(extent)
	}

	g.spread, g.entities = extent.Width() > 0 || guess.Spread(w), population(w)
	g.final = declared && g.position == "" && g.uid == "" || g.passed && g.spread && extent.Sampled >= enoughEntities
}

func (g *guesses) guessUID(w *view.World, c *config) {
	if c.uid == "" && !c.noUID {
		w.UID, g.uid = guess.UID(w)
	}
}

func (g *guesses) list(d Description) []Guess {
	dimensions := 3
	if d.Space.Flat {
		dimensions = 2
	}
	var list []Guess
	add := func(subject, value, none, reason string) {
		if value == "" {
			value = none
		}
		if reason != "" {
			list = append(list, Guess{subject, value, reason})
		}
	}
	add("position", d.Position, "none", g.position)
	add("UID", d.UID, "the entity index", g.uid)
	add("dimensions", strconv.Itoa(dimensions), "", g.dimensions)
	add("up axis", d.Space.Up.String(), "", g.up)
	add("unit", fmt.Sprintf("%v to a metre", d.Space.Unit), "", g.unit)
	return list
}
