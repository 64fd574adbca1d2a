package panel

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/parse"
	"github.com/massdebug/massdebug/record"
)

const (
	// plotWindow is about how long one request reads ticks for a plot. The page asks again for the rest, so a long
	// recording is drawn as it is read, and keeps nothing else waiting.
	plotWindow = 200 * time.Millisecond
	// maxPlotLines bounds the names that one answer tells apart.
	maxPlotLines = 256
)

// plot is an expression's values at some ticks. It is a [record.Series] that can also follow what is no number.
type plot struct {
	// Source names the debugger and the run. A plot continues an earlier one only if both have the same.
	Source string   `json:"source"`
	Ticks  []string `json:"ticks"`
	// Named says that each line counts the holders of one value, such as an enum's name.
	Named bool        `json:"named"`
	Lines []*plotLine `json:"lines"`
	// Next is the tick to go on from, if there was no time for the rest.
	Next    string `json:"next,omitzero"`
	LeftOut string `json:"left_out,omitzero"`
}

// plotLine is told from the others by its name and its entity, in every answer about the same expression.
type plotLine struct {
	Name   string `json:"name"`
	Entity string `json:"entity"`
	// Values has the text of a number for each tick, or "" if there is none. It may end early.
	Values []string `json:"values"`
}

func (p *plot) addTick(tick int64) { p.Ticks = append(p.Ticks, strconv.FormatInt(tick, 10)) }

// set gives a line its value at the last tick.
func (p *plot) set(name, entity, value string) {
	if value == "" {
		return
	}
	i := slices.IndexFunc(p.Lines, func(line *plotLine) bool { return line.Name == name && line.Entity == entity })
	if i < 0 && len(p.Lines) == maxPlotLines {
		p.LeftOut = "only the first " + strconv.Itoa(maxPlotLines) + " values have a line"
		return
	}
	if i < 0 {
		i = len(p.Lines)
		p.Lines = append(p.Lines, &plotLine{Name: name, Entity: entity})
	}
	line := p.Lines[i]
	line.Values = append(line.Values, make([]string, len(p.Ticks)-len(line.Values))...)
	line.Values[len(p.Ticks)-1] = value
}

func (p *plot) note(leftOut string) {
	if p.LeftOut == "" {
		p.LeftOut = leftOut
	}
}

// takeSample returns a plot of one moment. The page polls it for a world that has no recorder, and asks it for the
// value between two systems.
func takeSample(r *request) (object, error) {
	text, err := r.requiredParam("value", "Health.Current")
	if err != nil {
		return nil, err
	}
	world, err := r.world()
	if err != nil {
		return nil, err
	}
	source := memoOf(world).instance
	return r.ask(func(d *debugcore.Debugger) (object, error) {
		value := newPlottedValue(d, text)
		p := &plot{Source: source, Named: value.kind != numberValue}
		return object{"plot": p}, value.sample(d, p)
	})
}

// plotTicks returns a plot of a run's recorded ticks, from the first or from a given one.
func plotTicks(r *request) (object, error) {
	text, err := r.requiredParam("value", "Health.Current")
	if err != nil {
		return nil, err
	}
	from := int64(math.MinInt64)
	if err := parseQuery([]queryKey{{"from", parseInto(&from, parse.Tick)}}, r.Form); err != nil {
		return nil, err
	}
	world, _, recording, err := r.recordedWorldAndTick()
	if err != nil {
		return nil, err
	}
	p := &plot{}
	err = r.replay(r.handler.readGate, world, func(ctx context.Context) error {
		last, err := recording.Last()
		if err != nil {
			return err
		}
		end, _ := last.Moment()
		p.Source = fmt.Sprint(memoOf(world).instance, " ", end.Run)
		value := newPlottedValue(last, text)
		p.Named = value.kind != numberValue
		return p.readTicks(ctx, recording, value, from)
	})
	return object{"plot": p}, err
}

// readTicks reads stretches of ticks that double in length, until the run ends or the time is up.
func (p *plot) readTicks(ctx context.Context, recording *record.Recording, value plottedValue, from int64) error {
	start := time.Now()
	_, last := recording.Ticks()
	for length := int64(1); ; length = min(2*length, math.MaxInt32) {
		first, found := recording.TickAtOrAfter(from)
		if !found || first > last {
			return nil
		}
		if time.Since(start) > plotWindow {
			p.Next = strconv.FormatInt(first, 10)
			return nil
		}
		to := last
		if uint64(last-first) > uint64(length) {
			to = first + length
		}
		var err error
		if p.Named {
			err = p.readNames(ctx, recording, value, first, to)
		} else {
			err = p.readNumbers(ctx, recording, value, first, to)
		}
		forgotten := errors.Is(err, record.ErrForgotten) || errors.Is(err, record.ErrNoTick)
		if forgotten {
			p.note("the recorder forgot some ticks before they were read")
		} else if err != nil {
			return err
		}
		if to == last {
			return nil
		}
		from = to + 1
	}
}

func (p *plot) readNumbers(ctx context.Context, recording *record.Recording, value plottedValue, from, to int64) error {
	series, err := recording.Between(from, to).Series(ctx, value.text)
	if errors.Is(err, debugcore.ErrGone) {
		// The entity is not alive in these ticks, so its line has a hole there.
		last, _ := recording.TickAtOrBefore(to)
		for _, tick := range slices.Compact([]int64{from, last}) {
			p.addTick(tick)
		}
		return nil
	}
	if err != nil {
		return err
	}
	p.note(series.LeftOut)
	entities := make([]string, len(series.Lines))
	for i, line := range series.Lines {
		entities[i] = value.entityOfLine(recording, series.Ticks, line)
	}
	for row, tick := range series.Ticks {
		p.addTick(tick)
		for i, line := range series.Lines {
			p.set(value.nameOfLine(i, len(series.Lines)), entities[i], line.Texts[row])
		}
	}
	return nil
}

func (p *plot) readNames(ctx context.Context, recording *record.Recording, value plottedValue, from, to int64) error {
	past, err := recording.At(from)
	for err == nil && past != nil && past.TickNumber() <= to {
		err = value.sample(past, p)
		// The expression is right for the last tick, so here it names a type that has yet to be registered.
		if err != nil && !errors.As(err, new(*debugcore.SearchError)) {
			return err
		}
		past, err = tickAfter(ctx, recording, past.TickNumber())
	}
	return err
}
