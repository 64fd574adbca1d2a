package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/record"
)

// inquiry puts random questions to the recording of a story.
type inquiry struct {
	*rand.Rand
	naming
	t         *testing.T
	story     *story
	recording *record.Recording
	runs      int
	seen      tally
	// rounds is how often each kind of question is asked.
	rounds int
}

func TestQuestionsAboutThePastAgreeWithFullCopies(t *testing.T) {
	forEachSeed(t, *stories, func(t *testing.T, newWorld func() world, seed uint64, seen tally) {
		q := newInquiry(t, newWorld(), drawPlot(seed), seen)
		q.noteStory()
		q.askAll()
	})
}

func TestQuestionsAboutALargeWorldAgreeWithFullCopies(t *testing.T) {
	p := largePlot(t)
	onEach(t, func(t *testing.T, w world) {
		q := newInquiry(t, w, p, tally{})
		q.rounds = 1
		q.askAll()
	})
}

func newInquiry(t *testing.T, w world, p plot, seen tally) *inquiry {
	t.Log(p)
	s := newStory(t, w, p)
	q := &inquiry{Rand: rand.New(rand.NewPCG(p.seed, 3)), t: t, story: s, seen: seen, rounds: 4}
	q.recording = s.record(p.seed%4 == 1)
	q.naming = namingOf(t, q.recording, p)
	q.runs = s.last().run
	return q
}

// namingOf asks a recording what it has guessed. Whatever that is, it must hold for every moment.
func namingOf(t *testing.T, r *record.Recording, p plot) naming {
	last, err := r.Last()
	require.NoError(t, err)
	return naming{hasUID: last.Describe().UID == "Identity.ID", declared: p.declared}
}

func (q *inquiry) askAll() {
	for run := 1; run <= q.runs; run++ {
		q.askMoments(run)
	}
	for range q.rounds {
		for range 7 {
			q.askFirst(q.drawScope(true))
		}
		for range 3 {
			q.askEntityHistory(q.drawScope(true))
		}
		q.askResourceHistory(q.drawScope(true))
		q.askSeries(q.drawScope(false))
	}
	q.askSystems(q.drawScope(false))
}

// scope is the part of a recording that a question is put to.
type scope struct {
	*record.Recording
	// line has the moments of its runs, also those outside its range.
	line     timeline
	from, to int64
	name     string
}

// drawScope may choose a run and a range. allRuns says what the question covers if no run is chosen.
func (q *inquiry) drawScope(allRuns bool) scope {
	sc := scope{Recording: q.recording, from: math.MinInt64, to: math.MaxInt64, name: "the recording"}
	switch {
	case q.IntN(3) == 0:
		run := 1 + q.IntN(q.runs)
		sc.Recording = q.run(run)
		sc.line = q.story.oneRun(run)
		sc.name = fmt.Sprint("run ", run)
	case allRuns:
		sc.line = q.story.everyRun()
	default:
		sc.line = q.story.oneRun(q.runs)
	}
	if q.IntN(3) == 0 {
		a, b := oneOf(q.Rand, sc.line...).tick, oneOf(q.Rand, sc.line...).tick
		sc.from, sc.to = min(a, b), max(a, b)
		sc.Recording = sc.Between(sc.from, sc.to)
		sc.name += fmt.Sprintf(", ticks %d to %d", sc.from, sc.to)
	}
	return sc
}

func (q *inquiry) run(run int) *record.Recording {
	r, err := q.recording.Run(run)
	require.NoError(q.t, err)
	return r
}

func (sc scope) isLimited() bool { return sc.from != math.MinInt64 }

func (sc scope) includes(m *moment) bool { return sc.from <= m.tick && m.tick <= sc.to }

func (sc scope) moments() timeline { return sc.line.where(sc.includes) }

// runOf returns the run that an answer gives for a moment.
func (q *inquiry) runOf(m *moment) int {
	if q.runs == 1 {
		return 0
	}
	return m.run
}

// drawSearch returns a search of components that a scene knows.
func (q *inquiry) drawSearch(sc *scene) plainSearch {
	for {
		p := oneOf(q.Rand, plainSearches...)
		if sc.knows(p.where) {
			return p
		}
	}
}

// noteStory counts what the story has drawn.
func (q *inquiry) noteStory() {
	p := q.story.plot
	has := map[beatKind]bool{}
	for _, b := range p.beats {
		has[b.kind] = true
	}
	for _, kind := range []beatKind{
		trippingTick, clockJump, resetInSystem, restart, rollback, reload, idlePause, editInPause, systemsPause, finalChange,
	} {
		q.seen.note(string(kind), has[kind])
	}
	hasReset := has[reset] || has[resetInSystem]
	q.seen.note("a reset with a clock", hasReset && p.hasClock)
	q.seen.note("a reset without a clock", hasReset && !p.hasClock)
	q.seen.note("a reset before the first tick", p.setUp.kind == reset)
	q.seen.note("a change in a pause without a clock", has[editInPause] && !p.hasClock)
	q.seen.note("several runs with Every", p.every > 1 && q.runs > 1)
	q.seen.note("a panic", q.story.last().kind == atPanic)
	q.seen.note("a guessed UID", q.hasUID && !q.declared)
	for _, m := range q.story.everyRun() {
		if m.before != nil {
			q.noteUIDs(m.before.scene, m.scene)
		}
	}
}

func (q *inquiry) noteUIDs(before, now *scene) {
	isGuess := q.hasUID && !q.declared
	holders := map[int32]int{}
	for _, is := range now.cast {
		holders[is.uid()]++
		q.seen.note("a guessed UID that repeats", isGuess && is.uid() != 0 && holders[is.uid()] > 1)
		was := before.byHandle[is.handle]
		changes := was != nil && was.uid() != is.uid()
		q.seen.note("a UID that changes", changes)
		if !changes {
			continue
		}
		wasTaken := slices.ContainsFunc(before.cast, func(a actor) bool { return a.uid() == is.uid() })
		q.seen.note("a declared UID that passes to another entity", q.declared && is.uid() != 0 && wasTaken)
		q.seen.note("a guessed UID that changes", isGuess && was.uid() != 0)
		q.seen.note("a pool that reuses an entity", q.declared && was.uid() != 0)
		q.seen.note("an entity that gains the UID's component", q.declared && was.identity == nil)
		q.seen.note("an entity whose UID was 0", q.declared && was.identity != nil && was.uid() == 0)
	}
}
