package conformance

import (
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

// act is a system of a small scripted run.
type act struct {
	name string
	run  func(tick int)
}

// perform records some ticks, from 1, after each system.
func perform(t *testing.T, w world, ticks int, systems []act, options ...debugcore.Option) *record.Recording {
	t.Helper()
	return performInOrder(t, w, ticks, true, func(int) []act { return systems }, options...)
}

// performInOrder is like perform, but each tick may have its own systems.
func performInOrder(t *testing.T, w world, ticks int, eachSystem bool, systems func(tick int) []act, options ...debugcore.Option) *record.Recording {
	t.Helper()
	d := attach(t, w, options...)
	rec, err := record.Start(d, record.Options{EachSystem: eachSystem, Log: io.Discard})
	require.NoError(t, err)
	t.Cleanup(func() { rec.Close() })
	for tick := 1; tick <= ticks; tick++ {
		for _, system := range systems(tick) {
			d.BeginSystem(system.name)
			system.run(tick)
		}
		d.Tick()
	}
	require.NoError(t, rec.Stop())
	return rec.Recording
}

func traced(t *testing.T, r *record.Recording, who string, fields ...string) record.History {
	t.Helper()
	history, err := r.History(t.Context(), who, fields...)
	require.NoError(t, err, fields)
	return history
}

// changeLines lists the changes of a history, without its first values.
func changeLines(history record.History) (lines []string) {
	for _, c := range history.Changes {
		if c.Event == record.Changed {
			lines = append(lines, event(c.Tick, c.System, c.Field+" "+c.Old+" -> "+c.New))
		}
	}
	return lines
}

func compared(t *testing.T, a, b *record.Recording, options record.DiffOptions) record.DiffResult {
	t.Helper()
	result, err := record.Diff(t.Context(), a, b, options)
	require.NoError(t, err)
	return result
}

func differenceLines(list []debugcore.Difference) (lines []string) {
	for _, d := range list {
		lines = append(lines, d.String())
	}
	return lines
}
