package conformance

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

// life is one entity, at each moment at which it exists.
type life struct {
	moments timeline
	actors  []*actor
	// born says that the moment before its first lacks it. removedAt is the first moment after its last, or nil.
	born      bool
	removedAt *moment
	// lastNamed is the place on the timeline at which it last had the name that was asked for, from 1.
	lastNamed int
}

func (l *life) last() *actor { return l.actors[len(l.actors)-1] }

// follows reports whether a moment is of the same run and world as an earlier one.
func (m *moment) follows(earlier *moment) bool {
	for at := m.before; at != nil && at.run == m.run; at = at.before {
		if at == earlier {
			return true
		}
	}
	return false
}

// withLeadIn returns the moments that pass a test, and the one before each stretch of them.
func withLeadIn(line timeline, test func(*moment) bool) timeline {
	var kept timeline
	for i, m := range line {
		if test(m) || i+1 < len(line) && test(line[i+1]) && line[i+1].follows(m) {
			kept = append(kept, m)
		}
	}
	return kept
}

// lives returns the entities that have a name at some moment, the latest first.
func (n naming) lives(line timeline, hasName func(*moment, *actor) bool) []*life {
	var all []*life
	var alive map[handle]*life
	for i, m := range line {
		continues := i > 0 && m.follows(line[i-1])
		earlier := alive
		if !continues {
			earlier = nil
		}
		alive = map[handle]*life{}
		for h, a := range m.byHandle {
			l := earlier[h]
			if l == nil || !n.same(l.last(), a) {
				l = &life{born: continues}
				all = append(all, l)
			}
			l.moments = append(l.moments, m)
			l.actors = append(l.actors, a)
			if hasName(m, a) {
				l.lastNamed = i + 1
			}
			alive[h] = l
		}
		for h, l := range earlier {
			if alive[h] != l {
				l.removedAt = m
			}
		}
	}
	all = slices.DeleteFunc(all, func(l *life) bool { return l.lastNamed == 0 })
	slices.SortFunc(all, func(a, b *life) int {
		return cmp.Or(b.lastNamed-a.lastNamed, cmp.Compare(a.last().handle.index, b.last().handle.index))
	})
	return all
}

// drawName names an entity in one of the ways that a user may. It returns all lives that have the name.
func (q *inquiry) drawName(line timeline) (string, []*life) {
	m := oneOf(q.Rand, line...)
	if len(m.cast) == 0 || q.IntN(20) == 0 {
		return "#99999", nil
	}
	chosen := &m.cast[q.IntN(len(m.cast))]
	uid := q.label(chosen)
	switch q.IntN(5) {
	case 0:
		return chosen.handle.String(), q.lives(line, func(_ *moment, a *actor) bool { return a.handle == chosen.handle })
	case 1:
		// As an answer prints it. Only a declared UID tells the holders of one handle apart.
		name := fmt.Sprintf("#%d (entity %v) in run %d", uid.number, chosen.handle, m.run)
		if uid.lacksUID || uid.number == 0 {
			name = fmt.Sprintf("entity %v in run %d", chosen.handle, m.run)
		}
		return name, q.lives(line, func(at *moment, a *actor) bool {
			anyUID := !q.declared || chosen.uid() == 0
			return at.run == m.run && a.handle == chosen.handle && (anyUID || a.uid() == chosen.uid())
		})
	}
	labelled := func(l label) []*life { return q.lives(line, func(_ *moment, a *actor) bool { return q.label(a) == l }) }
	lives := labelled(label{number: uid.number})
	q.seen.note("a UID that is also the index of an entity without one", uid.lacksUID && len(lives) > 0)
	if len(lives) == 0 {
		lives = labelled(uid)
	}
	return fmt.Sprint("#", uid.number), lives
}

func event(tick int64, system, what string) string {
	return fmt.Sprintf("tick %d, %s: %s", tick, system, what)
}

// events lists what happens to an entity within a scope. Only the changes to some components count, unless none is named.
func (l *life) events(sc scope, components []string) []string {
	var events []string
	switch first := l.moments[0]; {
	case l.born:
		events = append(events, event(first.tick, first.system, "created"))
	case sc.includes(first):
		events = append(events, event(first.tick, "", "existed"))
	}
	for i, m := range l.moments[1:] {
		for _, change := range l.actors[i].changesTo(*l.actors[i+1]) {
			isNamed := func(component string) bool { return strings.HasPrefix(change, component) }
			if len(components) == 0 || slices.ContainsFunc(components, isNamed) {
				events = append(events, event(m.tick, m.system, change))
			}
		}
	}
	if l.removedAt != nil {
		events = append(events, event(l.removedAt.tick, l.removedAt.system, "removed"))
	}
	return slices.Compact(events)
}

// eventsOf puts a history in the words of the model.
func eventsOf(history record.History) []string {
	var events []string
	for _, c := range history.Changes {
		what := string(c.Event)
		if c.Event == record.Changed {
			what = describeChange(c.Field, c.Old, c.New)
		}
		events = append(events, event(c.Tick, c.System, what))
	}
	return slices.Compact(events)
}

func withOthers(history record.History) []record.History {
	return append([]record.History{history}, history.Others...)
}

func (q *inquiry) askEntityHistory(sc scope) {
	t := q.t
	name, lives := q.drawName(withLeadIn(sc.line, sc.includes))
	var fields, components []string
	if q.IntN(3) == 0 && q.story.last().knows("Chain") {
		fields = []string{"Chain", "Health.Current", "Position"}
		components = []string{"Chain", "Health", "Position"}
	}
	history, err := sc.History(t.Context(), name, fields...)
	asked := fmt.Sprintf("%s %v in %s:\n%v", name, fields, sc.name, history)
	q.seen.note("History finds an entity", len(lives) > 0)
	if len(lives) == 0 {
		require.ErrorIs(t, err, debugcore.ErrGone, asked)
		return
	}
	require.NoError(t, err, asked)
	require.Equal(t, len(lives) > 20, history.LeftOut != "", asked)
	lives = lives[:min(len(lives), 20)]
	require.Len(t, withOthers(history), len(lives), asked)
	for i, got := range withOthers(history) {
		l := lives[i]
		want := l.events(sc, components)
		require.Equal(t, l.last().handle, handleOf(*got.Entity), asked)
		require.Equal(t, q.label(l.last()), labelOf(*got.Entity), asked)
		require.Equal(t, q.runOf(l.moments.last()), got.Run, asked)
		require.Equal(t, want, eventsOf(got), asked)
		q.noteLife(l, strings.Join(want, "\n"))
	}
	q.seen.note("History has Others in the same run", len(lives) > 1 && history.Run == history.Others[0].Run)
	q.seen.note("History has Others in another run", len(lives) > 1 && history.Run != history.Others[0].Run)
}

func (q *inquiry) noteLife(l *life, events string) {
	q.seen.note("History follows a guessed UID that changes", q.hasUID && !q.declared && strings.Contains(events, "Identity.ID"))
	q.seen.note("History follows an entity that gains its UID", q.declared && strings.Contains(events, "Identity added"))
	q.seen.note("History ends where a pool reuses the entity", l.removedAt != nil && l.removedAt.byHandle[l.last().handle] != nil)
	q.seen.note("History has a change behind 20 pointers", strings.Contains(events, chainEnd))
	q.seen.note("History has a change in a pause", strings.Contains(events, "Edit"))
	q.seen.note("History goes through a rollback", l.moments[0].scene.run != l.moments.last().scene.run)
	q.seen.note("History begins before a component is registered", strings.Contains(events, "Enemy") && !l.moments[0].knows("Enemy"))
}

func (q *inquiry) askResourceHistory(sc scope) {
	var want [][]string // for each world, its run and its events
	line := withLeadIn(sc.line, sc.includes)
	for i, m := range line {
		var events []string
		switch {
		case i == 0 || !m.follows(line[i-1]):
			want = slices.Insert(want, 0, []string{fmt.Sprint("run ", q.runOf(m))})
			if sc.includes(m) {
				events = []string{event(m.tick, "", "existed")}
			}
		case m.day != m.before.day:
			events = []string{event(m.tick, m.system, describeChange("Season.Day", fmt.Sprint(m.before.day), fmt.Sprint(m.day)))}
		}
		want[0] = append(want[0], events...)
	}

	history, err := sc.History(q.t.Context(), "season", "day")
	require.NoError(q.t, err)
	var got [][]string
	for _, h := range withOthers(history) {
		got = append(got, append([]string{fmt.Sprint("run ", h.Run)}, eventsOf(h)...))
	}
	require.Equal(q.t, want, got, sc.name)
}
