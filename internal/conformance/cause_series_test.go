package conformance

import (
	"fmt"
	"math"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
)

// hasPoint reports whether a series has a value for a moment, if that is in range.
func (sc scope) hasPoint(m *moment) bool {
	return m.isState && (m.finished || m.kind == atPanic || sc.isLimited())
}

func (q *inquiry) askSeries(sc scope) {
	points := sc.moments().where(sc.hasPoint)
	p := newMatcher(q.drawSearch(q.story.last()), q.naming)
	for p.ofWorld {
		p = newMatcher(q.drawSearch(q.story.last()), q.naming)
	}
	series, err := sc.Series(q.t.Context(), "Season.Day", "count("+p.where+")", "Health.Current where Position.X > 3")
	require.NoError(q.t, err, sc.name)

	var want, got []string
	for _, m := range points {
		count := math.NaN()
		if p.canSearch(m) {
			count = float64(len(p.matches(m)))
		}
		want = append(want, fmt.Sprint(m.tick, append([]float64{float64(m.day), count}, healthStatistics(m.scene)...)))
	}
	for i, tick := range series.Ticks {
		var row []float64
		for _, line := range series.Lines {
			row = append(row, line.Values[i])
		}
		got = append(got, fmt.Sprint(tick, row))
	}
	require.Equal(q.t, want, got, "%s in %s", p.where, sc.name)
	q.seen.note("Series has the starting state", points[0].kind == startingState)
	q.seen.note("Series has a panic", points.last().kind == atPanic)
	q.seen.note("Series has the ticks of several runs", points[0].scene.run != points.last().scene.run)
	q.askEntitySeries(sc, points)
}

// healthStatistics returns the min, mean and max of "Health.Current where Position.X > 3".
func healthStatistics(sc *scene) []float64 {
	var values []float64
	sum := 0.0
	for _, a := range sc.cast {
		if a.health != nil && a.position.X > 3 {
			values = append(values, float64(a.health.Current))
			sum += float64(a.health.Current)
		}
	}
	if len(values) == 0 {
		return []float64{math.NaN(), math.NaN(), math.NaN()}
	}
	return []float64{slices.Min(values), sum / float64(len(values)), slices.Max(values)}
}

func (q *inquiry) askEntitySeries(sc scope, points timeline) {
	// An entity may have had the name only in the tick before the first point.
	states := sc.line.where(func(m *moment) bool { return m.isState })
	name, lives := q.drawName(withLeadIn(states, func(m *moment) bool { return slices.Contains(points, m) }))
	lives = slices.DeleteFunc(lives, func(l *life) bool { return !slices.Contains(points, l.moments.last()) })
	series, err := sc.Series(q.t.Context(), name+" Position.X")
	q.seen.note("Series finds an entity", len(lives) > 0)
	if len(lives) == 0 {
		require.ErrorIs(q.t, err, debugcore.ErrGone)
		return
	}
	require.NoError(q.t, err, "%s in %s", name, sc.name)
	var want, got []string
	for _, l := range lives[:min(len(lives), 20)] {
		values := slices.Repeat([]float64{math.NaN()}, len(points))
		for i, m := range l.moments {
			if point := slices.Index(points, m); point >= 0 {
				values[point] = l.actors[i].position.X
			}
		}
		want = append(want, fmt.Sprint(values))
	}
	for _, line := range series.Lines {
		got = append(got, fmt.Sprint(line.Values))
	}
	require.Equal(q.t, want, got, "%s in %s:\n%v", name, sc.name, series)
	q.seen.note("Series has a line for each holder of a name", len(lives) > 1)
}
