package query

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/internal/base/outfile"
	"github.com/massdebug/massdebug/record"
)

var series = Question{
	Name:    "series",
	Route:   "series",
	Summary: "follow numbers from tick to tick",
	About: "Prints a row for each tick, with up to 8 numbers. Each is written as in a search, and in quotes.\n" +
		"Several files are joined by tick, and each has columns of its own.",
	Examples: []Example{
		{"run.mdrec 'count(has(Spark))' Weather.Wind", "a count, and a resource's field"},
		{"run.mdrec '#42 Health.Current'", "one entity's field"},
		{"run.mdrec 'len(Velocity) where has(Player)' -json", "the min, mean and max over those that match"},
		{"a.mdrec b.mdrec 'sum(Wallet.Coins)' -every 100", "a total in two files, at every hundredth tick"},
	},
	Activity: "measuring",
	File:     "FILE...",
	Reads:    ManyTicks,
	declare:  declareSeries,
}

func declareSeries(r *Request) askFunc {
	values := r.Texts(Param{Name: "value", Operand: "EXPR...", Example: "Health.Current"})
	every := r.Count(Param{Name: "every", Flag: "every", Help: "N: only the ticks that are multiples of it"},
		1, 1, NoLimit)
	var others []*other
	r.onCheck(func() error {
		for r.surface == Command && len(*values) > 0 && isRecording((*values)[0]) {
			others = append(others, r.needOther(&(*values)[0], &r.Range.Run))
			*values = (*values)[1:]
		}
		if len(*values) == 0 {
			return errors.New("EXPR is missing after the files; for example: 'count(Health.Current < 10)'")
		}
		return nil
	})

	return func(ctx context.Context, in input) (Answer, error) {
		first, err := in.recording.SeriesEvery(ctx, int64(*every), *values...)
		if len(others) == 0 {
			return first, err
		}
		parts := []seriesOfFile{{r.File, first, err}}
		for _, file := range others {
			next, err := file.recording.Between(r.Range.From, r.Range.To).SeriesEvery(ctx, int64(*every), *values...)
			parts = append(parts, seriesOfFile{*file.name, next, err})
		}
		return sideBySide(parts)
	}
}

// isRecording reports whether an operand names a recording, rather than an expression. A file of another kind does not
// count, since the working folder may have one with the name of a component.
func isRecording(operand string) bool {
	if strings.HasSuffix(strings.TrimSuffix(operand, ".gz"), ".mdrec") {
		return true
	}
	info, err := os.Stat(operand)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(operand)
	if err != nil {
		return false
	}
	defer file.Close()
	head := make([]byte, len(outfile.RecordingMagic))
	_, err = io.ReadFull(file, head)
	return err == nil && string(head) == outfile.RecordingMagic
}

type seriesOfFile struct {
	path string
	record.Series
	err error
}

// sideBySide joins the series of several files by tick. A line has no value at a tick that its file lacks.
func sideBySide(parts []seriesOfFile) (record.Series, error) {
	var joined record.Series
	var notes []string
	for _, part := range parts {
		switch {
		case errors.Is(part.err, record.ErrNoTick): // one run of a sweep may have ended early
			notes = append(notes, fmt.Sprintf("%s: %v", part.path, part.err))
		case part.err != nil:
			return record.Series{}, fmt.Errorf("%q: %w", part.path, part.err)
		case part.LeftOut != "":
			notes = append(notes, part.path+": "+part.LeftOut)
		}
		joined.Ticks = append(joined.Ticks, part.Ticks...)
	}
	if len(joined.Ticks) == 0 {
		return record.Series{}, fmt.Errorf("%q: %w", parts[0].path, parts[0].err)
	}
	slices.Sort(joined.Ticks)
	joined.Ticks = slices.Compact(joined.Ticks)
	joined.LeftOut = strings.Join(notes, "; ")

	for _, part := range parts {
		for _, line := range part.Lines {
			spread := record.Line{
				Name:   part.path + ": " + line.Name,
				Values: slices.Repeat([]float64{math.NaN()}, len(joined.Ticks)),
				Texts:  make([]string, len(joined.Ticks)),
			}
			for i, tick := range part.Ticks {
				row, _ := slices.BinarySearch(joined.Ticks, tick)
				spread.Values[row] = line.Values[i]
				spread.Texts[row] = line.Texts[i]
			}
			joined.Lines = append(joined.Lines, spread)
		}
	}
	return joined, nil
}
