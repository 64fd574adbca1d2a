package conformance

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
)

// isEnd reports whether First searches a moment before it looks between the systems.
func (sc scope) isEnd(m *moment) bool {
	if m.kind == startingState {
		return m.isLast && sc.isLimited()
	}
	return m.callsTick() || m.isLast
}

// plainOnset is the answer of First. at is nil if nothing matches.
type plainOnset struct {
	at                 *moment
	transient, earlier bool
}

func firstMatch(p matcher, line timeline) *moment {
	for _, m := range line {
		if len(p.matches(m)) > 0 {
			return m
		}
	}
	return nil
}

// plainFirst returns false if no end can be searched.
func plainFirst(p matcher, sc scope) (plainOnset, bool) {
	ends := sc.moments().where(sc.isEnd).where(p.canSearch)
	at := firstMatch(p, ends)
	if at == nil {
		between := sc.moments().where(func(m *moment) bool { return m.kind == afterSystem })
		at = firstMatch(p, between)
		return plainOnset{at: at, transient: at != nil}, len(ends) > 0
	}
	if i := slices.Index(ends, at); i > 0 && ends[i-1].run == at.run {
		return plainOnset{at: at}, true
	}
	// The search of a run starts here. The tick before may be the starting state, or lie outside the range.
	before := at.previousTick
	onset := plainOnset{at: at, earlier: before != nil && len(p.matches(before)) > 0}
	if !p.matchedAllAlong(at) {
		return onset, true
	}
	if onset.earlier && before.kind == startingState && sc.includes(before) {
		return plainOnset{at: before, earlier: p.matchedAllAlong(before)}, true
	}
	onset.earlier = onset.earlier || before == nil
	return onset, true
}

// matchedAllAlong reports whether one of the first 10 matches is older than the moment's tick.
func (p matcher) matchedAllAlong(m *moment) bool {
	return slices.ContainsFunc(p.firstTen(m), func(a *actor) bool { return p.began(a, m) == nil })
}

func (p matcher) firstTen(m *moment) []*actor {
	matches := p.matches(m)
	slices.SortStableFunc(matches, func(a, b *actor) int { return int(p.label(a).number - p.label(b).number) })
	return matches[:min(len(matches), 10)]
}

func (q *inquiry) askFirst(sc scope) {
	t := q.t
	p := newMatcher(q.drawSearch(q.story.last()), q.naming)
	// Most searches match in the first ticks, so often ask for a later match.
	matching := sc.moments().where(func(m *moment) bool { return len(p.matches(m)) > 0 })
	if len(matching) > 0 && q.IntN(3) > 0 {
		p = newMatcher(p.onDay(oneOf(q.Rand, matching...).day), q.naming)
	}
	want, searchable := plainFirst(p, sc)
	got, err := sc.First(t.Context(), p.where)
	asked := fmt.Sprintf("%s in %s: want %v, got %+v", p.where, sc.name, want.at, got)
	if !searchable {
		require.Error(t, err, asked)
		return
	}
	require.NoError(t, err, asked)
	if want.transient && want.at.idle {
		return // it matches by previous values alone, at a moment that a recorder may leave out
	}
	require.Equal(t, want.at != nil, got.Found, asked)
	q.noteOnset(p, want)
	if !got.Found {
		ends := sc.moments().where(sc.isEnd).where(p.canSearch)
		require.Equal(t, []int64{ends[0].tick, ends.last().tick}, []int64{got.From, got.To}, asked)
		return
	}

	at := want.at
	require.Equal(t, q.runOf(at), got.Run, asked)
	require.Equal(t, at.tick, got.Tick, asked)
	require.Equal(t, len(p.matches(at)), got.Matched, asked)
	require.Equal(t, want.transient, got.Transient, asked)
	require.Equal(t, want.earlier, got.Earlier, asked)
	require.Equal(t, !at.finished && at.kind != startingState && !want.transient, got.Unfinished, asked)
	d, err := q.run(at.run).AfterSystem(got.Tick, got.Step-1)
	require.NoError(t, err, asked)
	if at.knows(p.where) {
		p.requireFind(t, d, at)
	}

	var onsets []*moment
	for _, a := range p.requireOffenders(t, got.Offenders, at) {
		onsets = append(onsets, p.began(a, at))
	}
	p.requireLowestUIDs(t, got.Offenders, at)
	systems, earliest := blamed(onsets, at)
	require.Equal(t, systems, systemsOf(got.Offenders, got.System), asked)
	require.Equal(t, earliest, got.System, asked)
	q.seen.note("First blames a system before the last", earliest != at.system && earliest != "")
}

func (q *inquiry) noteOnset(p matcher, onset plainOnset) {
	at := onset.at
	q.seen.note("First finds nothing", at == nil)
	q.seen.note("First finds a match", at != nil)
	if at == nil {
		return
	}
	q.seen.note("First looks between systems", onset.transient)
	q.seen.note("First says Earlier", onset.earlier)
	q.seen.note("First finds the starting state", at.kind == startingState)
	q.seen.note("First finds a change in a pause", at.kind == endOfPause)
	q.seen.note("First finds a panic", at.kind == atPanic)
	q.seen.note("First finds a tick that a reset cut short", at.kind == afterSystem && at.isLast)
	q.seen.note("First finds a run that is not the first or the last", at.run > 1 && at.run < q.runs)
	q.seen.note("First looks back at the starting state", p.looksBack && at.previousTick.kind == startingState)
	q.seen.note("First looks back across a rollback", p.looksBack && at.beat.isRollback())
	q.seen.note("First looks back across a gap", p.looksBack && at.previousTick.tick < at.tick-1)
	q.seen.note("First looks down a chain", strings.Contains(p.where, "Chain"))
}
