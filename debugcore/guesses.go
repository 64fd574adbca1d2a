package debugcore

import (
	"fmt"
	"strconv"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/guess"
	"github.com/massdebug/massdebug/internal/view"
)

const (
	// enoughEntities is how many positions make a sample worth keeping to.
	enoughEntities = 64
	// The scale is checked once in measureEvery passes, and changed if it is off by rescaleFactor.
	measureEvery  = 64
	rescaleFactor = 8
)

// guesses fills in what the options left open.
//
// People attach before they spawn, build the scenery before the agents, and start all particles at
// one point. So the guesses are made again when the world has become another: it has a new kind of
// component, twice the entities, none with a position, or a different size. But markers must not
// jump, so a good guess of the UID or the space is kept until it is plainly wrong.
type guesses struct {
	position, uid, dimensions, up, unit string // reasons; empty if declared

	ruler  guess.Ruler
	passes int
	// The world as of the last guess.
	version, entities int
	placed            bool
	seen              ecs.Mask
	// What the space was guessed from.
	extent     guess.Extent
	extentFrom string
}

func (g *guesses) update(w *view.World, c *config) {
	g.passes++
	if g.position != "" || g.uid != "" || g.dimensions != "" || g.up != "" || g.unit != "" {
		if g.passes == 1 || g.worldChanged(w) || g.scaleChanged(w) {
			g.guess(w, c)
		}
	}
}

func (g *guesses) worldChanged(w *view.World) bool {
	entities := 0
	for i := range w.Runs {
		if entities += w.Runs[i].Rows; !g.seen.Contains(w.Runs[i].Mask) {
			return true
		}
	}
	return g.version != w.Schema.Version() || entities > 0 && (entities/2 >= g.entities || g.placed && !placed(w))
}

func placed(w *view.World) bool {
	return w.Position != nil && guess.Holders(w, w.Position.Fragment) > 0
}

func (g *guesses) scaleChanged(w *view.World) bool {
	due := g.extent.Width() == 0 || g.passes%measureEvery == 0
	return due && (g.unit != "" || g.up != "") && g.outgrownBy(g.ruler.Measure(w))
}

func (g *guesses) outgrownBy(now guess.Extent) bool {
	before := g.extent.Width()
	return now.Width() > rescaleFactor*before || now.Sampled >= enoughEntities && now.Width() > 0 && now.Width() < before/rescaleFactor
}

func (g *guesses) guess(w *view.World, c *config) {
	settled := g.passes > 1 && g.extent.Sampled >= enoughEntities
	if c.position == "" && c.positionFunc == nil {
		w.Position, g.position = guess.Position(w)
	}
	keepUID := settled && w.UID != nil && guess.Holders(w, w.UID.Field.Fragment) >= enoughEntities
	if c.uid == "" && !c.noUID && !keepUID {
		w.UID, g.uid = guess.UID(w)
	}

	from := ""
	if w.Position != nil {
		from = w.Position.Name
	}
	if extent := g.ruler.Measure(w); !settled || from != g.extentFrom || g.outgrownBy(extent) {
		g.extent, g.extentFrom = extent, from
		g.guessSpace(w, c)
	}

	g.version, g.entities, g.placed = w.Schema.Version(), w.Total(&view.Category{}), placed(w)
	for i := range w.Runs {
		for id := range w.Runs[i].Mask.All() {
			g.seen.Set(id)
		}
	}
}

func (g *guesses) guessSpace(w *view.World, c *config) {
	dimensions := c.dimensions
	switch {
	case dimensions != 0:
	case c.hasUp && c.up == drawq.ZUp:
		dimensions = 3
	default:
		dimensions, g.dimensions = guess.Dimensions(w.Position, g.extent)
	}
	w.Space = drawq.Space{Up: c.up, Flat: dimensions == 2, LeftHanded: c.leftHanded, Unit: c.unit}
	if !c.hasUp {
		w.Space.Up, g.up = guess.Up(w.Space.Flat, g.extent)
	}
	if c.unit == 0 {
		w.Space.Unit, g.unit = guess.Unit(g.extent)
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
