package conformance

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// The tests of questions about the past share a kit:
//
//	plot      what a host will do, drawn from a seed
//	stage     changes a world at random
//	story     plays a plot on a stage, and keeps a scene after every step
//	scene     a full copy of the world
//	timeline  the scenes that a recording should have
//
// Each test works out its answers from the scenes alone, by the rules in docs/reference/questions.md,
// docs/reference/recording.md and docs/reference/diff.md.

// plot is how a host is set up, and what it does.
type plot struct {
	seed   uint64
	actors int
	// declared says that the UID is declared, and not guessed. With tidyUIDs, each entity has a UID of its own.
	declared, tidyUIDs bool
	// announced says that the debugger is told of the components that the world registers late.
	announced  bool
	hasClock   bool
	eachSystem bool
	every      int64
	// setUp is what happens between the start of the recorder and the first system.
	setUp beat
	beats []beat
}

func (p plot) String() string {
	text := fmt.Sprintf("%d actors, declared=%t, clock=%t, eachSystem=%t, every=%d; setup: %s",
		p.actors, p.declared, p.hasClock, p.eachSystem, p.every, p.setUp.kind)
	var clock int64
	for _, b := range p.beats {
		clock = b.tickAfter(clock)
		if b.kind != plainTick || b.panicIn != "" || b.wrongDraw != 0 {
			text += fmt.Sprintf("; %d: %s %s", clock, b.kind, b.panicIn)
		}
	}
	return text
}

// beat is the time up to the next call of Tick.
type beat struct {
	kind beatKind
	seed uint64
	// wrongDraw, unless it is 0, says which of the beat's random draws goes wrong.
	wrongDraw int
	// backTo is the tick that a rollback restores.
	backTo int64
	// panicIn is the system that panics, if any. The story ends there.
	panicIn string
}

type beatKind string

// Each of these is a tick, which may begin with something more.
const (
	plainTick     beatKind = "a plain tick"
	trippingTick  beatKind = "a tick with a trip"
	clockJump     beatKind = "a jump of the clock"
	reset         beatKind = "a reset"
	resetInSystem beatKind = "a reset in a system"
	restart       beatKind = "a reset of the world and the clock"
	rollback      beatKind = "a rollback in place"
	reload        beatKind = "a rollback that resets the world and loads it"
)

// The setup is one of these, or a reset.
const (
	noSetUp    beatKind = "nothing"
	plainSetUp beatKind = "a change"
)

// In these the clock stands still.
const (
	idlePause    beatKind = "a pause"
	editInPause  beatKind = "a change in a pause"
	systemsPause beatKind = "systems in a pause"
	finalChange  beatKind = "a change after the last Tick"
)

func (k beatKind) isPause() bool {
	return k == idlePause || k == editInPause || k == systemsPause || k == finalChange
}

func (k beatKind) isRollback() bool { return k == rollback || k == reload }

func (k beatKind) startsRun() bool {
	return k == reset || k == resetInSystem || k == restart || k.isRollback()
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func drawPlot(seed uint64) plot {
	r := rand.New(rand.NewPCG(seed, 1))
	p := plot{
		seed:       seed,
		actors:     oneOf(r, 0, 3, 6, 12, 12, 70),
		declared:   r.IntN(2) == 0,
		announced:  r.IntN(2) == 0,
		hasClock:   r.IntN(4) > 0,
		eachSystem: r.IntN(3) > 0,
		every:      1,
		setUp:      beat{kind: oneOf(r, noSetUp, plainSetUp, plainSetUp, reset), seed: r.Uint64()},
	}
	if !p.eachSystem {
		p.every = oneOf[int64](r, 1, 2, 3)
	}
	p.drawBeats(r, oneOf(r, 0, 8, 16, 16, 24, 24))
	p.drawEnding(r)
	return p
}

// largePlot has tables of more than one block of 4,096 rows, and columns of more than one chunk of 64 KiB.
func largePlot(t *testing.T) plot {
	if testing.Short() {
		t.Skip("it copies a large world many times")
	}
	p := plot{seed: 1, actors: 6000, declared: true, announced: true, hasClock: true, eachSystem: true, every: 1}
	for i, kind := range []beatKind{plainTick, editInPause, plainTick} {
		p.beats = append(p.beats, beat{kind: kind, seed: uint64(i)})
	}
	return p
}

// beatKinds lists what may happen, and the more likely things more often.
func (p *plot) beatKinds() []beatKind {
	kinds := slices.Repeat([]beatKind{plainTick}, 12)
	kinds = append(kinds, idlePause, editInPause, editInPause, systemsPause, systemsPause, reset, resetInSystem)
	if p.every > 1 {
		kinds = append(kinds, trippingTick, trippingTick)
	}
	if p.hasClock {
		kinds = append(kinds, restart, rollback, rollback)
	}
	// Where ticks are missing, nothing tells a reload from a reset.
	if p.hasClock && p.every == 1 {
		kinds = append(kinds, clockJump, reload, reload)
	}
	return kinds
}

func (p *plot) drawBeats(r *rand.Rand, count int) {
	var clock int64
	var ticks []int64 // those that the world can be rolled back to, and the last
	for len(p.beats) < count {
		b := beat{kind: oneOf(r, p.beatKinds()...), seed: r.Uint64()}
		if clock < p.every {
			b.kind = plainTick
		}
		switch {
		case b.kind.isRollback():
			// To play only the last tick again would be a repeated clock.
			kept := len(ticks) - 2 - r.IntN(3)
			if kept < 1 {
				continue
			}
			ticks = ticks[:kept]
			b.backTo = ticks[kept-1]
		case b.kind.startsRun():
			ticks = nil
		}
		clock = b.tickAfter(clock)
		if !b.kind.isPause() && clock >= p.every {
			ticks = append(ticks, clock)
		}
		p.beats = append(p.beats, b)
	}
}

func (p *plot) drawEnding(r *rand.Rand) {
	last := beat{kind: plainTick, seed: r.Uint64()}
	switch r.IntN(5) {
	case 0:
		last.panicIn = oneOf(r, storySystems...)
	case 1:
		last.panicIn = oneOf(r, storySystems...)
		if len(p.beats) > 0 && p.every == 1 {
			last.kind = oneOf(r, plainTick, reset)
		}
	case 2:
		if len(p.beats) > 0 {
			last.kind = finalChange
		}
	}
	p.beats = append(p.beats, last)
}

// tickAfter returns what the clock shows at the end of the beat.
func (b beat) tickAfter(clock int64) int64 {
	switch {
	case b.kind.isPause():
		return clock
	case b.kind.isRollback():
		return b.backTo + 1
	case b.kind == restart:
		return 1
	case b.kind == clockJump:
		return clock + 4
	}
	return clock + 1
}

func (b beat) random() *rand.Rand {
	return rand.New(&glitch{Source: rand.NewPCG(b.seed, 2), in: b.wrongDraw})
}

// glitch is a random source that gets one draw wrong. What follows from that may spread or heal.
type glitch struct {
	rand.Source
	in int // draws
}

func (g *glitch) Uint64() uint64 {
	g.in--
	if g.in == 0 {
		return ^g.Source.Uint64()
	}
	return g.Source.Uint64()
}
