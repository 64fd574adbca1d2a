package conformance

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/record"
)

func TestAPartAnswersAsTheWholeDoes(t *testing.T) {
	forEachSeed(t, *stories, func(t *testing.T, newWorld func() world, seed uint64, seen tally) {
		q := newInquiry(t, newWorld(), drawPlot(seed), seen)
		for range 3 {
			q.askPart()
		}
	})
}

// askPart trims the recording to a random range, and puts the same questions to both.
func (q *inquiry) askPart() {
	t := q.t
	whole := q.recording
	line := q.story.everyRun()
	run := 0
	if q.IntN(3) == 0 {
		run = 1 + q.IntN(q.runs)
		whole = q.run(run)
		line = q.story.oneRun(run)
	}
	a, b := oneOf(q.Rand, line...).tick, oneOf(q.Rand, line...).tick
	from, to := min(a, b), max(a, b)
	moments := line.where(func(m *moment) bool { return from <= m.tick && m.tick <= to })
	path := filepath.Join(t.TempDir(), "part.mdrec")
	_, err := whole.Between(from, to).Trim(t.Context(), path)
	require.NoError(t, err)
	part, err := record.Open(path)
	require.NoError(t, err)
	defer part.Close()
	info := part.Info()
	require.Empty(t, info.Damage)
	lastRun := info.Runs[len(info.Runs)-1].Run
	q.seen.note("a part of several runs", len(info.Runs) > 1)
	q.seen.note("a part that starts at a rollback", moments[0].beat.isRollback())
	q.seen.note("a part that starts with the starting state", moments[0].kind == startingState)

	// The part may end in an earlier run than the one that was chosen, and a recording of one run numbers none.
	runNumbers := regexp.MustCompile(`"run":\d+,?`)
	same := func(question string, ask func(*record.Recording) (any, error)) {
		answers := [2]string{}
		for i, r := range []*record.Recording{whole, part} {
			if i == 1 && run != 0 {
				r, err = r.Run(lastRun)
				require.NoError(t, err)
			}
			answer, err := ask(r.Between(from, to))
			text, _ := json.Marshal(answer)
			if lastRun == 1 || run != 0 {
				text = runNumbers.ReplaceAll(text, nil)
			}
			answers[i] = fmt.Sprint(string(text), err != nil)
		}
		require.Equal(t, answers[0], answers[1], "%s in run %d, ticks %d to %d", question, run, from, to)
	}
	for range 6 {
		search := newMatcher(q.drawSearch(q.story.last()), q.naming)
		var earlier []bool
		same(search.where, func(r *record.Recording) (any, error) {
			onset, err := r.First(t.Context(), search.where)
			earlier = append(earlier, onset.Earlier)
			onset.Earlier = onset.Earlier && !search.looksBack
			return onset, err
		})
		// The part cannot look back from before its first tick, so it says that the match may be older.
		require.False(t, earlier[0] && !earlier[1], "%s in run %d, ticks %d to %d", search.where, run, from, to)
	}
	name, _ := q.drawName(moments)
	if run != 0 {
		name, _, _ = strings.Cut(name, " in run")
	}
	for _, who := range []string{name, "Season"} {
		same(who, func(r *record.Recording) (any, error) { return r.History(t.Context(), who) })
	}
	if run != 0 {
		same("series", func(r *record.Recording) (any, error) {
			return r.Series(t.Context(), "count()", "count(changed(Health))")
		})
		same("systems", func(r *record.Recording) (any, error) { return r.Systems(t.Context()) })
		return
	}

	for _, steps := range moments.ticks() {
		r, err := part.Run(steps[0].run)
		require.NoError(t, err)
		q.askTick(r, steps)
	}
	trips, panics := 0, 0
	for _, run := range info.Runs {
		for _, mark := range run.Marks {
			if mark.Kind == record.PanicMark {
				panics++
			} else {
				trips++
			}
		}
	}
	require.Len(t, moments.where(func(m *moment) bool { return m.tripped }), trips)
	require.Equal(t, slices.ContainsFunc(moments, func(m *moment) bool { return m.kind == atPanic }), panics == 1)
	q.seen.note("a part with a trip", trips > 0)
	q.seen.note("a part with a panic", panics > 0)
}
