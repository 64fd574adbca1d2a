package conformance

import (
	"fmt"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

// askMoments holds Ticks, At, Last, SystemsIn and AfterSystem of one run to the scenes.
func (q *inquiry) askMoments(run int) {
	t := q.t
	r := q.run(run)
	if run == q.runs {
		r = q.recording
	}
	line := q.story.oneRun(run)
	ends := line.where(func(m *moment) bool { return m.finished || m.kind == atPanic })
	first, last := r.Ticks()
	require.Equal(t, []int64{ends[0].tick, ends.last().tick}, []int64{first, last}, "run %d", run)
	d, err := r.Last()
	require.NoError(t, err)
	q.requireMoment(d, ends.where(func(m *moment) bool { return m.isState }).last())

	ticks := line.ticks()
	for tick := range last + 2 {
		_, err := r.At(tick)
		if slices.ContainsFunc(line, func(m *moment) bool { return m.tick == tick }) {
			require.NoError(t, err, "run %d", run)
		} else {
			require.ErrorIs(t, err, record.ErrNoTick, "run %d, tick %d", run, tick)
		}
	}
	for _, i := range q.Perm(len(ticks)) {
		// Each tick is read in its own run, and now and then in those that continue it.
		if ticks[i][0].scene.run == run || q.IntN(4) == 0 {
			q.askTick(r, ticks[i])
		}
	}
}

func (q *inquiry) askTick(r *record.Recording, steps timeline) {
	tick := steps[0].tick
	state := steps.where(func(m *moment) bool { return m.isState })[0]
	d, err := r.At(tick)
	require.NoError(q.t, err)
	q.requireMoment(d, state)

	steps = q.requireSystemsIn(r, steps)
	step := q.IntN(len(steps))
	d, err = r.AfterSystem(tick, step)
	require.NoError(q.t, err)
	q.requireMoment(d, steps[step])
}

// requireSystemsIn returns the moments that the recording has of a tick. After a pause, it may lack the systems
// before the first that changes anything, since a recorder cannot know that the pause is over.
func (q *inquiry) requireSystemsIn(r *record.Recording, steps timeline) timeline {
	got := r.SystemsIn(steps[0].tick)
	followsPause := false
	for sc := steps[0].parent; sc != nil && sc.kind != endOfTick; sc = sc.parent {
		followsPause = followsPause || sc.beat == systemsPause
	}
	for followsPause && len(steps) > len(got) && steps[0].idle && steps[0].kind == afterSystem {
		steps = steps[1:]
	}
	var want []string
	for _, m := range steps {
		want = append(want, m.system)
	}
	require.Equal(q.t, want, got, "%v", steps.last())
	return steps
}

// requireMoment checks all that a debugger's world holds, and a search.
func (q *inquiry) requireMoment(d *debugcore.Debugger, m *moment) {
	require.Equal(q.t, m.tick, d.TickNumber())
	require.Equal(q.t, q.look(m.scene), q.lookAt(d, m.scene), "%v", m)
	newMatcher(q.drawSearch(m.scene), q.naming).requireFind(q.t, d, m)
}

// column is a value to select. of returns nil if an actor lacks it.
type column struct {
	expression string
	of         func(*actor) any
}

var lookColumns = []column{
	{"Position.X", func(a *actor) any { return a.position.X }},
	{"Position.Y", func(a *actor) any { return a.position.Y }},
	{"Identity.ID", func(a *actor) any { return read(a.identity, func(c Identity) any { return c.ID }) }},
	{"Health.Current", func(a *actor) any { return read(a.health, func(c Health) any { return c.Current }) }},
	{"Nickname.Text", func(a *actor) any { return read(a.nickname, func(c Nickname) any { return c.Text }) }},
	{"len(Purse.Coins)", func(a *actor) any { return read(a.purse, func(c Purse) any { return len(c.Coins) }) }},
	{chainEnd, func(a *actor) any { return read(a.chain, func(c chainValues) any { return c[20] }) }},
}

// columnsOf returns those that can be named at a scene.
func columnsOf(sc *scene) []column {
	return slices.DeleteFunc(slices.Clone(lookColumns), func(c column) bool { return !sc.knows(c.expression) })
}

func read[T any](component *T, field func(T) any) any {
	if component == nil {
		return nil
	}
	return field(*component)
}

// look describes a scene, with a line for each actor.
func (q *inquiry) look(sc *scene) []string {
	columns := columnsOf(sc)
	var lines []string
	for i := range sc.cast {
		a := &sc.cast[i]
		var values []string
		for i, c := range columns {
			if value := c.of(a); value != nil {
				values = append(values, fmt.Sprint(i, "=", value))
			}
		}
		lines = append(lines, fmt.Sprint(a.handle, q.label(a), values))
	}
	slices.Sort(lines)
	return append(lines, fmt.Sprintf("{Day:%d}", sc.day))
}

// lookAt is look for a debugger's world. The scene only says which components may be named.
func (q *inquiry) lookAt(d *debugcore.Debugger, sc *scene) []string {
	query := debugcore.Query{Limit: 10_000}
	for _, c := range columnsOf(sc) {
		query.Columns = append(query.Columns, c.expression)
	}
	table, err := d.Select(query)
	require.NoError(q.t, err)
	var lines []string
	for _, row := range table.Rows {
		var values []string
		for i, value := range row.Values {
			if value.Type != "" {
				values = append(values, fmt.Sprint(i, "=", value.Text))
			}
		}
		lines = append(lines, fmt.Sprint(handleOf(row.Entity), labelOf(row.Entity), values))
	}
	slices.Sort(lines)
	resources, err := d.Resources()
	require.NoError(q.t, err)
	return append(lines, resources[0].Text)
}
