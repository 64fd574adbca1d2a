// Package guess works out what a world does not declare: where its entities are, what
// identifies them, and the shape and scale of its space. Each guess comes with its reason.
package guess

import (
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/spec"
	"github.com/massdebug/massdebug/internal/engine/types"
)

const (
	// enoughEntities is the sample size from which a guess is trusted enough to keep.
	enoughEntities = 64
	// The scale and the UID are checked once every measureEvery passes.
	measureEvery = 64
	// In a world of at most smallWorld entities, the UID is checked on every pass.
	smallWorld = 512
	// The scale is guessed again when it is off by more than rescaleFactor.
	rescaleFactor = 8
)

// Guesser fills in what the declarations leave open, for one workspace.
//
// An early guess is often wrong. People attach before they spawn, build the scenery before the agents,
// start all particles at one point, and assign IDs later. So the guesses are made again when:
//
//   - entities have a component that none had before;
//   - the number of entities has doubled;
//   - no entity has the guessed position any more, or some need a position that was passed over;
//   - the world's extent has changed greatly;
//   - IDs have been assigned at last, or have started to repeat.
//
// But markers must not jump, so a good guess of the UID or the space is kept until it is plainly wrong.
// Guesses therefore depend on earlier passes, which is why workspaces do not share a Guesser.
//
// The zero value is ready. A copy guesses independently but shares the buffers, so it must stay on
// the same goroutine.
type Guesser struct {
	spec.Guesses
	// TypeOf, if not nil, gives the type that a component is recorded with. What that leaves out is not guessed.
	TypeOf func(*snapshot.Schema, *snapshot.Component) *types.Type

	basics snapshot.Basics
	passes int

	// The world as of the last guess.
	schema          *snapshot.Schema
	entities        int
	hadPositions    bool                  // some entity had the first position in the list
	seenComponents  ecs.Mask              // the components that entities had, at this guess or an earlier one
	unusedPositions ecs.Mask              // the components with a position that no entity needed
	mayRound        bool                  // drawing may round the positions
	unassignedIDs   []*snapshot.Number    // rejected as the UID because a placeholder value repeated
	rareIDs         []*snapshot.Component // rejected as the UID because too few entities had them
	// The extent that the space was guessed from, and the position that it was measured with.
	extent     extent
	extentFrom spec.Field

	suggestedOrigin [3]float64 // the origin that the LostDetail warning suggests

	sampler extentSampler
	keys    []uint64
}

// Complete sets the Basics of a new snapshot. It guesses again if the last guesses are stale.
func (g *Guesser) Complete(s *snapshot.Snapshot) error {
	g.passes++
	if s.Schema != g.schema {
		return g.guess(s)
	}
	s.Basics = g.basics
	if g.isStale(s) {
		return g.guess(s)
	}
	s.Warnings = g.Warnings
	return nil
}

// isStale reports whether the guesses must be made again. Its checks also update the warnings.
func (g *Guesser) isStale(s *snapshot.Snapshot) bool {
	allDeclared := g.Reasons == spec.Reasons{}
	if allDeclared && !g.mayRound {
		return false
	}
	return g.worldChanged(s) || g.idsBecameUsable(s) || g.uidFailed(s) || g.scaleChanged(s)
}

func (g *Guesser) worldChanged(s *snapshot.Snapshot) bool {
	for i := range s.TableRuns {
		if !g.seenComponents.Contains(s.TableRuns[i].Mask) || g.needsUnusedPosition(s, &s.TableRuns[i]) {
			return true
		}
	}
	if s.Entities == 0 {
		return false
	}
	doubled := s.Entities/2 >= g.entities
	return doubled || (g.hadPositions && !hasPositions(s))
}

func hasPositions(s *snapshot.Snapshot) bool {
	return s.Position != nil && s.Holders(s.Position.Component) > 0
}

func (g *Guesser) uidFailed(s *snapshot.Snapshot) bool {
	due := s.Entities <= smallWorld || g.passes%measureEvery == 0
	return g.UID.Found && due && !g.checkUID(s)
}

func (g *Guesser) scaleChanged(s *snapshot.Snapshot) bool {
	guessed := g.Reasons.Unit != "" || g.Reasons.Up != ""
	if !guessed && !g.mayRound {
		return false
	}
	// A guess that was made before the entities had spread out is checked on every pass.
	provisional := guessed && g.extent.width() == 0
	if !provisional && g.passes%measureEvery != 0 {
		return false
	}
	now := g.sampler.measure(s)
	g.checkDetail(now)
	return guessed && g.isOutOfScale(now)
}

// isOutOfScale reports whether the world has grown or shrunk too much since the space was guessed.
func (g *Guesser) isOutOfScale(now extent) bool {
	before := g.extent.width()
	width := now.width()
	grown := width > rescaleFactor*before
	shrunk := now.sampled >= enoughEntities && width > 0 && width < before/rescaleFactor
	return grown || shrunk
}

// guess makes the guesses again, and sets the snapshot's Basics.
func (g *Guesser) guess(s *snapshot.Snapshot) error {
	declared := s.Spec
	settled := g.extent.sampled >= enoughEntities
	if !declared.Position.Declared() {
		g.guessPositions(s)
	}
	// The other guesses read the position from the snapshot.
	var err error
	s.Basics, err = s.BasicsWith(&g.Guesses)
	if err != nil {
		return err
	}

	keepUID := settled && s.UID != nil && s.Holders(s.UID.Component) >= enoughEntities && g.checkUID(s)
	g.unassignedIDs = nil
	g.rareIDs = nil
	if declared.UID == "" && !declared.NoUID && !keepUID {
		g.guessUID(s)
	}

	g.mayRound = mayRound(s.Position)
	now := g.measure(s)
	g.checkDetail(now)
	if !settled || g.Position != g.extentFrom || g.isOutOfScale(now) {
		g.extent = now
		g.extentFrom = g.Position
		g.guessSpace(s)
	}
	s.Basics, err = s.BasicsWith(&g.Guesses)
	if err != nil {
		return err
	}

	g.basics = s.Basics
	g.schema = s.Schema
	g.entities = s.Entities
	g.hadPositions = hasPositions(s)
	for i := range s.TableRuns {
		for id := range s.TableRuns[i].Mask.All() {
			g.seenComponents.Set(id)
		}
	}
	return nil
}

// measure samples the positions, unless everything that a sample could tell was declared.
func (g *Guesser) measure(s *snapshot.Snapshot) extent {
	space := s.Spec.Space
	spaceDeclared := space.HasUp && space.Unit != 0 && (space.Dimensions != 0 || space.Up == drawq.ZUp)
	if spaceDeclared && !g.mayRound {
		return extent{sampled: enoughEntities}
	}
	return g.sampler.measure(s)
}

func (g *Guesser) guessSpace(s *snapshot.Snapshot) {
	declared := s.Spec.Space
	dimensions := declared.Dimensions
	if dimensions == 0 {
		if declared.HasUp && declared.Up == drawq.ZUp {
			dimensions = 3
		} else {
			dimensions, g.Reasons.Dimensions = dimensionsOf(s, g.extent)
		}
	}
	g.Space = drawq.Space{
		Up:         declared.Up,
		Flat:       dimensions == 2,
		LeftHanded: declared.LeftHanded,
		Unit:       declared.Unit,
		Origin:     declared.Origin,
	}
	if !declared.HasUp {
		g.Space.Up, g.Reasons.Up = upOf(s.Position, g.Space.Flat, g.extent)
	}
	if declared.Unit == 0 {
		g.Space.Unit, g.Reasons.Unit = unitOf(g.extent)
	}
}
