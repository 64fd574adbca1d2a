// Package guess works out what a world does not declare: where its entities are, what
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
	// The scale and the UID are checked once in measureEvery passes, and the UID of a small world on
	// each. The scale is changed if it is off by rescaleFactor.
	smallWorld    = 512
	measureEvery  = 64
	rescaleFactor = 8
)

// Guesser fills in what the declarations leave open, for one reader of a world.
//
// People attach before they spawn, build the scenery before the agents, start all particles at one
// point, and assign IDs later. So the guesses are made again when the world has changed much: it
// has a new kind of component, twice the entities, none with a position, a different size, IDs at
// last, or IDs that repeat. But markers must not jump, so a good guess of the UID or the space is kept
// until it is plainly wrong. That makes guesses depend on earlier passes, which is why readers share no Guesser.
//
// The zero value is ready. A copy guesses independently but shares the buffers, so it must stay on
// the same goroutine.
type Guesser struct {
	spec.Guesses
	basics snapshot.Basics
	passes int

	// The world as of the last guess.
	schema          *snapshot.Schema
	entities        int
	placed          bool
	seen            ecs.Mask
	unusedPositions ecs.Mask // the components with a position that no entity needed
	mayRound        bool
	unassigned      []*snapshot.Number // passed over as the UID for their repeated placeholders
	// What the space was guessed from.
	extent     extent
	extentFrom spec.Field

	suggestedOrigin [3]float64 // in the warning of lost detail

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
	if (g.Reasons != spec.Reasons{} || g.mayRound) && (g.worldChanged(s) || g.idsAssigned(s) || g.uidFailed(s) || g.scaleChanged(s)) {
		return g.guess(s)
	}
	s.Warnings = g.Warnings
	return nil
}

func (g *Guesser) worldChanged(s *snapshot.Snapshot) bool {
	for i := range s.Runs {
		if !g.seen.Contains(s.Runs[i].Mask) || g.needsUnusedPosition(s, &s.Runs[i]) {
			return true
		}
	}
	return s.Entities > 0 && (s.Entities/2 >= g.entities || g.placed && !placed(s))
}

func placed(s *snapshot.Snapshot) bool {
	return s.Position != nil && s.Holders(s.Position.Component) > 0
}

func (g *Guesser) uidFailed(s *snapshot.Snapshot) bool {
	return g.UID.Found && (s.Entities <= smallWorld || g.passes%measureEvery == 0) && !g.checkUID(s)
}

func (g *Guesser) scaleChanged(s *snapshot.Snapshot) bool {
	guessed := g.Reasons.Unit != "" || g.Reasons.Up != ""
	if due := guessed && g.extent.width() == 0 || g.passes%measureEvery == 0; !due || !guessed && !g.mayRound {
		return false
	}
	now := g.sampler.measure(s)
	g.checkDetail(now)
	return guessed && g.outgrownBy(now)
}

func (g *Guesser) outgrownBy(now extent) bool {
	before := g.extent.width()
	return now.width() > rescaleFactor*before || now.sampled >= enoughEntities && now.width() > 0 && now.width() < before/rescaleFactor
}

func (g *Guesser) guess(s *snapshot.Snapshot) (err error) {
	declared, settled := s.Spec, g.extent.sampled >= enoughEntities
	if !declared.Position.Declared() {
		g.guessPositions(s)
	}
	if s.Basics, err = s.BasicsWith(&g.Guesses); err != nil {
		return err
	}
	keepUID := settled && s.UID != nil && s.Holders(s.UID.Component) >= enoughEntities && g.checkUID(s)
	if g.unassigned = nil; declared.UID == "" && !declared.NoUID && !keepUID {
		g.guessUID(s)
	}
	g.mayRound = mayRound(s.Position)
	now := g.measure(s)
	if g.checkDetail(now); !settled || g.Position != g.extentFrom || g.outgrownBy(now) {
		g.extent, g.extentFrom = now, g.Position
		g.guessSpace(s)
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
	if space := s.Spec.Space; !g.mayRound && space.HasUp && space.Unit != 0 && (space.Dimensions != 0 || space.Up == drawq.ZUp) {
		return extent{sampled: enoughEntities}
	}
	return g.sampler.measure(s)
}

func (g *Guesser) guessSpace(s *snapshot.Snapshot) {
	declared := s.Spec.Space
	dimensions := declared.Dimensions
	switch {
	case dimensions != 0:
	case declared.HasUp && declared.Up == drawq.ZUp:
		dimensions = 3
	default:
		dimensions, g.Reasons.Dimensions = dimensionsOf(s, g.extent)
	}
	g.Space = drawq.Space{Up: declared.Up, Flat: dimensions == 2, LeftHanded: declared.LeftHanded, Unit: declared.Unit, Origin: declared.Origin}
	if !declared.HasUp {
		g.Space.Up, g.Reasons.Up = upOf(s.Position, g.Space.Flat, g.extent)
	}
	if declared.Unit == 0 {
		g.Space.Unit, g.Reasons.Unit = unitOf(g.extent)
	}
}
