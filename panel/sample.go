package panel

import (
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

// takeSample returns a series of just one tick. The page polls it to plot a world that has no recorder.
func takeSample(r *request) (object, error) {
	text, err := r.requiredParam("value", "Health.Current")
	if err != nil {
		return nil, err
	}
	return r.ask(func(d *debugcore.Debugger) (object, error) {
		reading, err := d.Measure(text)
		sample := record.Series{Ticks: []int64{d.TickNumber()}, LeftOut: reading.LeftOut}
		for i, value := range reading.Values {
			sample.Lines = append(sample.Lines, record.Line{Name: reading.Names[i], Values: []float64{value}})
		}
		return object{"series": sample}, err
	})
}
