package debugcore

import (
	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/series"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// Reading is the result of [Debugger.Measure].
type Reading struct {
	// Names has a name for each of the Values. A value that is missing is a NaN.
	Names  []string
	Values []float64
	// LeftOut is as in [Matches].
	LeftOut string
}

// Measure evaluates one expression of a series on the world as it is now, so that it can be plotted without a
// recorder. The expression is as for record.Recording.Series, such as "count(Health.Current < 10)" or
// "#42 Health.Current". The result is yours to keep.
func (d *Debugger) Measure(expression string) (Reading, error) {
	return read(d, loop.Search, func(s *snapshot.Snapshot) (Reading, error) {
		e, err := series.Parse(expression)
		if err != nil {
			return Reading{}, err
		}
		var reading Reading
		if e.Entity == nil {
			reading.Values, err = e.Evaluate(nil, d.workspace, s)
			reading.Names = e.Names()
		} else {
			reading, err = d.measureEntities(e, s)
		}
		reading.LeftOut = e.Omitted.String()
		return reading, exportError(err)
	})
}

func (d *Debugger) measureEntities(e *series.Expression, s *snapshot.Snapshot) (Reading, error) {
	found, err := e.Entity.Find(d.workspace, s, past.MaxLives)
	if err != nil {
		return Reading{}, err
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
	values, err := e.EvaluateFor(nil, d.workspace, s, hits)
	return Reading{Names: e.NamesFor(entities), Values: values}, err
}
