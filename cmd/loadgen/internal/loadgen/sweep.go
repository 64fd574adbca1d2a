package loadgen

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime/debug"
	"strings"

	"github.com/massdebug/massdebug/cmd/loadgen/internal/sweep"
	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/base/outfile"
	"github.com/massdebug/massdebug/internal/base/printable"
)

// The defaults of Entities and Frames in a sweep.
const (
	SweepEntities = 16_000_000
	SweepFrames   = 50
)

type sweepReport struct {
	runInfo
	// Largest is the upper limit on the sweep's sizes, set by -entities or by the available memory.
	Largest     int  `json:"largest"`
	Interrupted bool `json:"interrupted"`
	sweep.Result
}

func (p *plan) runSweep(ctx context.Context, status *progress, stdout, stderr io.Writer) error {
	largest := p.largestSize()
	result, err := sweep.Run(p.Target, largest, func(entities int) (sweep.Point, error) {
		return p.measure(ctx, status, stderr, entities)
	})
	status.clear()

	var fileErr error
	if err == nil { // an unfinished sweep must not overwrite the files of a finished sweep
		chart := func(w io.Writer) error { return result.WriteChart(w, p.summary()) }
		csvErr := writeOutput(p.CSV, outfile.CSV, result.WriteCSV)
		chartErr := writeOutput(p.SVG, outfile.SVG, chart)
		fileErr = errors.Join(csvErr, chartErr)
	}
	report := sweepReport{
		runInfo:     p.runInfo(),
		Largest:     largest,
		Interrupted: errors.Is(err, ErrInterrupted),
		Result:      result,
	}
	printErr := p.writeSweep(stdout, &report)
	return cmp.Or(errors.Join(err, fileErr), printErr)
}

func (p *plan) measure(ctx context.Context, status *progress, stderr io.Writer, entities int) (sweep.Point, error) {
	debug.FreeOSMemory() // release the previous size's world
	sized := *p
	sized.Entities = entities
	sized.Tables = min(p.Tables, entities)
	h, err := newHarness(ctx, &sized, status, stderr)
	if err != nil {
		return sweep.Point{}, err
	}
	defer h.close()
	p.replaceRecording = true
	elapsed := h.loop(ctx, status, nil, nil)
	if !h.finished(elapsed) {
		return sweep.Point{}, cmp.Or(h.err, ErrInterrupted)
	}
	h.stopRecorder()
	t := h.times[debuggerTotal].timing()
	return sweep.Point{P50: t.P50, P99: t.P99, Max: t.Max, Tick: h.times[tickPhase].timing().P50}, h.err
}

func (p *plan) writeSweep(w io.Writer, r *sweepReport) error {
	if p.JSON {
		return writeJSON(w, r)
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n\n", p.summary())
	_ = r.WriteTable(&text) // a strings.Builder does not fail
	fmt.Fprintf(&text, "\n%s\n", r.Answer())
	if r.AtLeast && r.Capacity == r.Largest {
		reason := "-entities raises that"
		if r.Largest < p.Entities {
			reason = p.limitName() + " has room for no more"
		}
		fmt.Fprintf(&text, "The sweep ends at %s entities: %s.\n", human.Count(r.Largest), reason)
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// limitName names the limit that keeps a sweep below -entities.
func (p *plan) limitName() string {
	unlimited := *p
	unlimited.room.Bytes = math.MaxInt64
	if unlimited.largestSize() == p.largestSize() {
		return "-history"
	}
	return p.room.Source
}

// summary describes, in one line, the settings under which a sweep was measured.
func (p *plan) summary() string {
	text := fmt.Sprintf("%s, %s; layers %s, budget %d", p.Scene, p.runInfo().engine(), p.Layers, p.Budget)
	switch p.StatsEvery {
	case 0:
		text += ", no stats"
	case 1:
		text += ", stats on each frame"
	default:
		text += fmt.Sprintf(", stats once in %d frames", p.StatsEvery)
	}
	if p.Distance > 0 {
		text += fmt.Sprintf(", distance %v", p.Distance)
	}
	if len(p.Watch) > 0 {
		text += fmt.Sprintf(", %d watched", len(p.Watch))
	}
	if p.Rank != Defaults().Rank {
		text += ", rank " + p.Rank
	}
	if p.usesRecorder() {
		text += ", recording"
	}
	if p.EachSystem {
		text += " each system"
	}
	if p.Record != "" {
		text += " to a file"
	}
	if p.Where != "" {
		text += ", where " + p.Where
	}
	return printable.Clean(text)
}
