package panel

import (
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/series"
	"github.com/massdebug/massdebug/record"
)

// takeSample returns a series of just one tick. The page polls it to plot a world that has no recorder.
func takeSample(r *request) (object, error) {
	text, err := r.requiredParam("value", "Health.Current")
	if err != nil {
		return nil, err
	}
	expression, err := series.Parse(text)
	if err != nil {
		return nil, err
	}
	return r.ask(func(d *debugcore.Debugger) (object, error) {
		sample := record.Series{Ticks: []int64{d.TickNumber()}}
		workspace := loop.WorkspaceOf(d)
		err := workspace.Read(loop.Search, func(s *snapshot.Snapshot) error {
			values, err := expression.Take(nil, workspace, s)
			if err != nil {
				return search.Export(err, func(fault *search.Error) error { return (*debugcore.SearchError)(fault) })
			}
			for i, name := range expression.Names() {
				sample.Lines = append(sample.Lines, record.Line{Name: name, Values: values[i : i+1]})
			}
			return nil
		})
		return object{"series": sample}, err
	})
}
