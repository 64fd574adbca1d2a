package search

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// Figure is a number in a series. A bool is 0 or 1, a duration is in nanoseconds, and a time is in seconds since 1970.
type Figure struct {
	// Float is the nearest float64, or NaN if there is no value.
	Float float64
	// Text is exact, or else has all the digits that tell its float from any other. It is "" if there is no value.
	Text string
}

// NoFigure is the figure of a value that does not exist.
var NoFigure = Figure{Float: math.NaN()}

// FigureAt returns a prepared number for one entity. If the number is OfWorld, the hit is ignored.
func (p *Program) FigureAt(s *snapshot.Snapshot, driver *scan.Driver, hit Hit) Figure {
	b := p.blockOf(s, driver, hit)
	e := &p.evaluators[0]
	e.begin(b)
	defer e.end()
	p.rowsWithValue(e, &b.Rows)
	lanes := e.borrowLanes()
	if b.Rows.Empty() || !p.loadFirst(e, lanes) {
		return NoFigure
	}
	v := &p.value
	figure := figureOf(laneTypes[v.number.format().Class].At(lanes.Column(), 0))
	switch {
	case v.time != nil:
		t, _ := v.time.at(v.time.column(e), 0)
		figure.Text = secondsText(t)
	case v.isBig():
		exact, _ := v.field.At(e.Column(v.field.Component), 0).Big()
		if exact != nil && exact.IsInt() {
			figure.Text = exact.Num().String()
		}
	case v.number.format() == types.Float32.Format():
		figure.Text = string(types.AppendFloat(nil, figure.Float, 4))
	}
	return figure
}

func figureOf(number types.Value) Figure {
	figure := Figure{Float: number.Float()}
	switch t := number.Type; {
	case t.IsFloat():
		figure.Text = string(types.AppendFloat(nil, figure.Float, t.Size))
	case t.IsSigned():
		figure.Text = strconv.FormatInt(int64(number.Bits()), 10)
	default:
		figure.Text = strconv.FormatUint(number.Bits(), 10)
	}
	return figure
}

// secondsText returns the seconds since 1970, to the nanosecond.
func secondsText(t time.Time) string {
	seconds := big.NewRat(int64(t.Nanosecond()), int64(time.Second))
	seconds.Add(seconds, big.NewRat(t.Unix(), 1))
	return strings.TrimSuffix(strings.TrimRight(seconds.FloatString(9), "0"), ".")
}

// MinMeanMax returns what min(x), mean(x) and max(x) give for a prepared number x, in one pass.
func (p *Program) MinMeanMax(s *snapshot.Snapshot, driver *scan.Driver) ([3]Figure, error) {
	figures := [3]Figure{NoFigure, NoFigure, NoFigure}
	if p.LacksPrevious() {
		return figures, nil
	}
	if p.statistics == nil {
		p.statistics = &statistics{program: p}
		for i, function := range [...]aggregate{minOf, meanOf, maxOf} {
			p.statistics.folds[i] = newFold(function, always(true), p.value)
		}
	}
	job := p.statistics
	job.tallies = append(job.tallies[:0], make([][3]tally, job.blocks.reset(s))...)
	if err := driver.Run(s, nil, job, driver.PlanAll(s).Workers(p.rowsPerWorker)); err != nil {
		return figures, err
	}
	cell := kernel.ColumnOf(job.cell[:])
	for i, f := range job.folds {
		var all tally
		for block := range job.tallies {
			f.merge(&all, &job.tallies[block][i])
		}
		if f.finish(&p.evaluators[0], &all, cell) {
			figures[i] = figureOf(f.result.At(cell, 0))
		}
	}
	return figures, nil
}

// statistics is the pass of [Program.MinMeanMax]. Like a [total], it has tallies for each block.
type statistics struct {
	cell    [1]uint64
	program *Program
	folds   [3]*fold
	blocks  blockNumbers
	tallies [][3]tally
}

// Visit implements [scan.Visitor].
func (j *statistics) Visit(b *scan.Block) {
	e := &j.program.evaluators[b.Worker]
	e.begin(b)
	defer e.end()
	j.program.root.narrow(e, &b.Rows)
	tallies := &j.tallies[j.blocks.of(b)]
	for i, f := range j.folds {
		f.addRows(e, &b.Rows, &tallies[i])
		tallies[i].overflowed = tallies[0].overflowed // the first fold removes any rows that overflow
	}
}
