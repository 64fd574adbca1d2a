package debugcore

import (
	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// Reading is the result of [Debugger.Measure].
type Reading struct {
	// Names has a name for each of the Values. A value that is missing is a NaN.
	Names  []string
	Values []float64
	// Texts has each value exactly, as in record.Line. It is "" for one that is missing.
	Texts []string
	// LeftOut is as in [Matches].
	LeftOut string
}

// Measure evaluates one expression of a series on the world as it is now, so that it can be plotted without a
// recorder. The expression is as for record.Recording.Series, such as "count(Health.Current < 10)" or
// "#42 Health.Current". The result is yours to keep.
func (d *Debugger) Measure(expression string) (Reading, error) {
	return read(d, loop.Search, func(s *snapshot.Snapshot) (Reading, error) {
		measure, err := past.ParseMeasure(expression)
		if err != nil {
			return Reading{}, err
		}
		names, figures, err := d.evaluate(measure, s)
		reading := Reading{Names: names, LeftOut: measure.Omitted.String()}
		for _, figure := range figures {
			reading.Values = append(reading.Values, figure.Float)
			reading.Texts = append(reading.Texts, figure.Text)
		}
		return reading, exportError(err)
	})
}

func (d *Debugger) evaluate(m *past.Measure, s *snapshot.Snapshot) (names []string, _ []search.Figure, _ error) {
	if m.Entity == nil {
		figures, err := m.Evaluate(nil, d.workspace, s)
		return m.Names(), figures, err
	}
	found, err := past.Find(d.workspace, s, *m.Entity, past.MaxLives)
	if err != nil {
		return nil, nil, err
	}
	var hits []*search.Hit
	var entities []past.EntityRef
	for _, hit := range found {
		hits = append(hits, &hit)
		entities = append(entities, past.RefTo(inspect.EntityAt(s, hit)))
	}
	if len(hits) == 0 {
		hits = append(hits, nil)
	}
	figures, err := m.EvaluateFor(nil, d.workspace, s, hits)
	return m.NamesFor(entities), figures, err
}
