// Package guess works out what a stranger's world does not declare: where its entities are, what
// identifies them, and the shape and scale of its space. Each guess comes with its reason.
package guess

import (
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/spec"
)

const (
	// enoughEntities is how many positions make a sample worth keeping to.
	enoughEntities = 64
	// The scale is checked once in measureEvery passes, and changed if it is off by rescaleFactor.
	measureEvery  = 64
	rescaleFactor = 8
)

// Guesser fills in what the declarations leave open, for one reader of a world.
//
// People attach before they spawn, build the scenery before the agents, start all particles at one
// point, and assign IDs later. So the guesses are made again when the world has become another: it
// has a new kind of component, twice the entities, none with a position, a different size, or IDs
// at last. But markers must not jump, so a good guess of the UID or the space is kept until it is
// plainly wrong. That makes guesses depend on earlier passes, which is why readers share no Guesser.
//
// The zero value is ready. A copy goes its own way, on the same goroutine.
type Guesser struct {
	spec.Guesses
	basics snapshot.Basics
	passes int

	// The world as of the last guess.
	schema     *snapshot.Schema
	entities   int
	placed     bool
	seen       ecs.Mask
	unassigned []*snapshot.Number // passed over as the UID for their repeated placeholders
	// What the space was guessed from.
	extent     extent
	extentFrom spec.Field

	sampler extentSampler
	keys    []uint64
}

// Complete gives a new snapshot its Basics.
func (g *Guesser) Complete(s *snapshot.Snapshot) error {
	g.passes++
	if s.Schema != g.schema {
		return g.guess(s)
	}
	s.Basics = g.basics
	if g.Reasons != (spec.Reasons{}) && (g.worldChanged(s) || g.idsAssigned(s) || g.scaleChanged(s)) {
		return g.guess(s)
	}
	return nil
}

func (g *Guesser) worldChanged(s *snapshot.Snapshot) bool {
	for i := range s.Runs {
		if !g.seen.Contains(s.Runs[i].Mask) {
			return true
		}
	}
	return s.Entities > 0 && (s.Entities/2 >= g.entities || g.placed && !placed(s))
}

func placed(s *snapshot.Snapshot) bool {
	return s.Position != nil && s.Holders(s.Position.Component) > 0
}

func (g *Guesser) scaleChanged(s *snapshot.Snapshot) bool {
	due := g.extent.width() == 0 || g.passes%measureEvery == 0
	return due && (g.Reasons.Unit != "" || g.Reasons.Up != "") && g.outgrownBy(g.sampler.measure(s))
}

func (g *Guesser) outgrownBy(now extent) bool {
	before := g.extent.width()
	return now.width() > rescaleFactor*before || now.sampled >= enoughEntities && now.width() > 0 && now.width() < before/rescaleFactor
}

func (g *Guesser) guess(s *snapshot.Snapshot) (err error) {
	declared, settled := s.Spec, g.extent.sampled >= enoughEntities
	if !declared.Position.Declared() {
		g.Position, g.Reasons.Position = position(s)
	}
	if s.Basics, err = s.BasicsWith(&g.Guesses); err != nil {
		return err
	}
	keepUID := settled && s.UID != nil && s.Holders(s.UID.Component) >= enoughEntities
	if g.unassigned = nil; declared.UID == "" && !declared.NoUID && !keepUID {
		g.guessUID(s)
	}
	if now := g.measure(s); !settled || g.Position != g.extentFrom || g.outgrownBy(now) {
		g.extent, g.extentFrom = now, g.Position
		g.guessSpace(declared.Space, s.Position)
	}
	if s.Basics, err = s.BasicsWith(&g.Guesses); err != nil {
		return err
	}

	g.basics, g.schema, g.entities, g.placed = s.Basics, s.Schema, s.Entities, placed(s)
	for i := range s.Runs {
		for id := range s.Runs[i].Mask.All() {
			g.seen.Set(id)
		}
	}
	return nil
}

// measure samples the positions, unless all that they could tell was declared.
func (g *Guesser) measure(s *snapshot.Snapshot) extent {
	if space := s.Spec.Space; space.HasUp && space.Unit != 0 && (space.Dimensions != 0 || space.Up == drawq.ZUp) {
		return extent{sampled: enoughEntities}
	}
	return g.sampler.measure(s)
}

func (g *Guesser) guessSpace(declared spec.Space, position *snapshot.Position) {
	dimensions := declared.Dimensions
	switch {
	case dimensions != 0:
	case declared.HasUp && declared.Up == drawq.ZUp:
		dimensions = 3
	default:
		dimensions, g.Reasons.Dimensions = dimensionsOf(position, g.extent)
	}
	g.Space = drawq.Space{Up: declared.Up, Flat: dimensions == 2, LeftHanded: declared.LeftHanded, Unit: declared.Unit}
	if !declared.HasUp {
		g.Space.Up, g.Reasons.Up = upOf(g.Space.Flat, g.extent)
	}
	if declared.Unit == 0 {
		g.Space.Unit, g.Reasons.Unit = unitOf(g.extent)
	}
}
