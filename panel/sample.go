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
		for i, name := range reading.Names {
			line := record.Line{Name: name, Values: reading.Values[i : i+1], Texts: reading.Texts[i : i+1]}
			sample.Lines = append(sample.Lines, line)
		}
		return object{"series": sample}, err
	})
}
