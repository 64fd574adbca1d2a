package panel

import (
	"math"
	"strings"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/host"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/parse"
	"github.com/massdebug/massdebug/record"
)

// takeSample is a series of one tick, by which the page plots a world that has no recorder.
func takeSample(r *request) (object, error) {
	value, err := r.required("value", "Health.Current")
	if err != nil {
		return nil, err
	}
	return r.ask(func(d *debugcore.Debugger) (object, error) {
		lines, err := sample(d, strings.TrimSpace(value))
		return object{"series": record.Series{Ticks: []int64{d.TickNumber()}, Lines: lines}}, err
	})
}

func sample(d *debugcore.Debugger, text string) ([]record.Line, error) {
	line := func(name string, x float64) record.Line { return record.Line{Name: name, Values: []float64{x}} }
	if strings.HasPrefix(text, "#") {
		subject, value, _ := strings.Cut(text, " ")
		x, err := valueOfEntity(d, parse.Subject(subject), value)
		return []record.Line{line(text, x)}, err
	}

	value, condition := search.CutWhere(text)
	figure, argument := search.CutCall(value)
	if figure != "min" && figure != "mean" && figure != "max" {
		figure, argument = "", value
	}
	if condition != "" {
		argument += " where " + condition
	}
	summary, err := d.Summarize("", argument)
	if summary.Count == summary.NonFinite {
		summary.Min, summary.Mean, summary.Max = math.NaN(), math.NaN(), math.NaN()
	}
	figures := map[string]float64{"min": summary.Min, "mean": summary.Mean, "max": summary.Max}
	switch {
	case err != nil:
		return nil, err
	case figure != "":
		return []record.Line{line(text, figures[figure])}, nil
	case isOfWorld(d, value):
		return []record.Line{line(text, summary.Mean)}, nil
	}
	var lines []record.Line
	for _, figure := range []string{"min", "mean", "max"} {
		lines = append(lines, line(figure+" "+text, figures[figure]))
	}
	return lines, nil
}

// isOfWorld reports whether a value is one for the whole world, as a resource's or a count is.
func isOfWorld(d *debugcore.Debugger, value string) (is bool) {
	reader := host.ReaderOf(d)
	err := reader.Read(host.Search, func(*snapshot.Snapshot) error {
		program, err := reader.Value(value)
		is = err == nil && program.OfWorld
		return err
	})
	return err == nil && is
}

// valueOfEntity returns a NaN if there is no such entity, or it lacks the value.
func valueOfEntity(d *debugcore.Debugger, uidText, value string) (float64, error) {
	uid, err := drawq.ParseUID(uidText)
	if err != nil {
		return 0, err
	}
	number, reader := math.NaN(), host.ReaderOf(d)
	err = reader.Read(host.Search, func(s *snapshot.Snapshot) error {
		program, err := reader.Value(value)
		key, possible := s.KeyOfUID(uid)
		if err != nil || !possible {
			return err
		}
		_, hits, err := reader.Finder.Find(s, reader.Driver, search.ByUID(key), 1)
		for _, hit := range hits {
			if x, has := program.ValueAt(s, reader.Driver, hit); has {
				number = x
			}
		}
		return err
	})
	return number, err
}
