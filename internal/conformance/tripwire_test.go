package conformance

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
)

// sentry watches a live story. It holds tripwires and searches to the scenes after each Tick.
type sentry struct {
	*rand.Rand
	t     *testing.T
	story *story
	seen  tally
	// searches are asked after each Tick, and have been since firstScene.
	searches   []matcher
	firstScene int
	wires      []*wire
}

// wire is a tripwire, and the scene at which it was last armed. That is -1 while it rests after a trip.
type wire struct {
	matcher
	armedAt int
}

func TestTripwiresAgreeWithFullCopies(t *testing.T) {
	forEachSeed(t, *stories, func(t *testing.T, newWorld func() world, seed uint64, seen tally) {
		p := drawPlot(seed)
		p.announced = true
		p.every = 1
		for i := range p.beats {
			p.beats[i].panicIn = ""
			if p.beats[i].kind == trippingTick {
				p.beats[i].kind = plainTick
			}
		}
		playWatched(t, newWorld(), p, seen)
	})
}

func TestTripwiresInALargeWorldAgreeWithFullCopies(t *testing.T) {
	playWatched(t, newArk(), largePlot(t), tally{})
}

func playWatched(t *testing.T, w world, p plot, seen tally) {
	t.Log(p)
	s := newStory(t, w, p)
	s.setUp()
	s.afterTick = newSentry(t, s, seen).check
	s.playAll()
}

func newSentry(t *testing.T, s *story, seen tally) *sentry {
	g := &sentry{Rand: rand.New(rand.NewPCG(s.plot.seed, 4)), t: t, story: s, seen: seen, firstScene: len(s.scenes) - 1}
	for i, chosen := range g.Perm(len(plainSearches))[:16] {
		p := newMatcher(plainSearches[chosen], naming{hasUID: s.plot.declared, declared: s.plot.declared})
		w := &wire{matcher: p}
		g.arm(w)
		g.wires = append(g.wires, w)
		if i < 6 {
			g.searches = append(g.searches, p)
			p.requireFind(t, s.d, g.momentSince(g.firstScene))
		}
	}
	return g
}

func (g *sentry) arm(w *wire) {
	require.NoError(g.t, g.story.d.AddTripwire(debugcore.Tripwire{Where: w.where, EachSystem: true}))
	w.armedAt = len(g.story.scenes) - 1
}

// momentSince returns the last scene, as seen by one who has watched the live world since another scene. Such a
// watcher has no copy of the tick that a rollback restores.
func (g *sentry) momentSince(first int) *moment {
	var last *moment
	for _, sc := range g.story.scenes[first:] {
		m := &moment{scene: sc, system: sc.system, before: last}
		switch {
		case last == nil:
		case sc.afterReset || sc.afterRollback && sc.beat == reload:
			m.before = nil
		case sc.afterRollback:
		case sc.tick == last.tick:
			m.previousTick = last.previousTick
		default:
			m.previousTick = last
		}
		last = m
	}
	return last
}

func (g *sentry) check() {
	now := g.momentSince(g.firstScene)
	for _, p := range g.searches {
		p.requireFind(g.t, g.story.d, now)
	}
	for i, status := range g.story.d.Tripwires() {
		w := g.wires[i]
		if w.armedAt >= 0 {
			g.checkWire(w, status)
		}
		if status.Trip == nil {
			continue
		}
		w.armedAt = -1
		if g.IntN(2) == 0 {
			g.arm(w)
		}
	}
}

func (g *sentry) checkWire(w *wire, status debugcore.TripwireStatus) {
	t := g.t
	now := g.momentSince(w.armedAt)
	trip := status.Trip
	asked := fmt.Sprintf("%s at %v, armed at %v: %v", w.where, now, g.story.scenes[w.armedAt], trip)
	require.Empty(t, status.Fault, asked)
	require.Equal(t, len(w.matches(now)) > 0, trip != nil, asked)
	g.seen.note("a tripwire has no previous tick after a reset", !w.canSearch(now) && now.beat == reset)
	g.seen.note("a tripwire has no previous tick after a rollback", !w.canSearch(now) && now.beat == rollback)
	g.seen.note("a trip", trip != nil)
	if trip == nil {
		return
	}
	require.Equal(t, now.tick, trip.Tick, asked)
	require.Equal(t, len(w.matches(now)), trip.Matched, asked)
	if w.declared {
		w.requireLowestUIDs(t, trip.Offenders, now)
	}
	offenders := w.requireOffenders(t, trip.Offenders, now)
	g.seen.note("a trip in a pause looks back", w.looksBack && now.kind == endOfPause)
	if w.looksBack && now.kind == endOfPause {
		// Between systems a tripwire cannot know that the clock will repeat, so it looks back at the wrong tick there.
		require.Empty(t, trip.System, asked)
		return
	}
	var onsets []*moment
	for _, a := range offenders {
		onsets = append(onsets, w.beganLive(a, now, g.story.scenes[w.armedAt]))
	}
	systems, earliest := blamed(onsets, now)
	require.Equal(t, systems, systemsOf(trip.Offenders, trip.System), asked)
	require.Equal(t, earliest, trip.System, asked)

	g.seen.note("a trip in a pause", now.kind == endOfPause && earliest != "")
	g.seen.note("a trip after a reset", now.beat == resetInSystem)
	g.seen.note("a trip after a rollback", now.beat.isRollback())
	g.seen.note("a trip looks back at the starting state", w.looksBack && now.previousTick.kind == startingState)
	g.seen.note("a trip follows a guessed UID that changes", !w.declared && w.where == "changed(Identity)")
	g.seen.note("a trip looks down a chain", w.where == "changed(Chain)")
	g.seen.note("a trip blames a system before the last", earliest != "" && earliest != now.system)
}

// beganLive is like began. But a tripwire has seen a reset happen, so it knows who made the new world.
func (p matcher) beganLive(a *actor, at *moment, armedAt *scene) *moment {
	onset := p.began(a, at)
	first := at
	for !first.startsTick() {
		first = first.before
	}
	if onset == nil && first.before == nil && first.scene != armedAt {
		return first
	}
	return onset
}
