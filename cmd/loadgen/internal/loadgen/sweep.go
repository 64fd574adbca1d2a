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

// The values of Entities and Frames in a sweep that does not give them.
const (
	SweepEntities = 16_000_000
	SweepFrames   = 50
)

type sweepReport struct {
	identity
	// Largest is the size that the sweep would not go past, for -entities or for memory.
	Largest     int  `json:"largest"`
	Interrupted bool `json:"interrupted"`
	sweep.Result
}

func (p *plan) runSweep(ctx context.Context, show *progress, stdout io.Writer) error {
	largest := p.mostEntities()
	result, err := sweep.Run(p.Target, largest, func(entities int) (sweep.Point, error) {
		return p.measure(ctx, show, entities)
	})
	show.clear()

	var fileErr error
	if err == nil { // half a sweep does not replace a whole one
		if p.CSV != "" {
			fileErr = outfile.Write(p.CSV, result.WriteCSV)
		}
		if p.SVG != "" {
			chart := func(w io.Writer) error { return result.WriteChart(w, p.summary()) }
			fileErr = errors.Join(fileErr, outfile.Write(p.SVG, chart))
		}
	}
	report := sweepReport{p.identity(), largest, errors.Is(err, ErrInterrupted), result}
	return cmp.Or(errors.Join(err, fileErr), p.writeSweep(stdout, &report))
}

func (p *plan) measure(ctx context.Context, show *progress, entities int) (sweep.Point, error) {
	debug.FreeOSMemory() // the last size's world
	sized := *p
	sized.Entities, sized.Tables = entities, min(p.Tables, entities)
	r, err := newRig(ctx, &sized, show)
	if err != nil {
		return sweep.Point{}, err
	}
	defer r.close()
	if elapsed := r.loop(ctx, show, nil, nil); !r.finished(elapsed) {
		return sweep.Point{}, cmp.Or(r.err, ErrInterrupted)
	}
	r.stopRecorder()
	t := r.times[debuggerTotal].timing()
	return sweep.Point{P50: t.P50, P99: t.P99, Max: t.Max, Tick: r.times[tickPhase].timing().P50}, r.err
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
			reason = p.limit() + " has room for no more"
		}
		fmt.Fprintf(&text, "The sweep ends at %s entities: %s.\n", human.Count(r.Largest), reason)
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// limit names what keeps a sweep below -entities.
func (p *plan) limit() string {
	unlimited := *p
	if unlimited.room.Bytes = math.MaxInt64; unlimited.mostEntities() == p.mostEntities() {
		return "-history"
	}
	return p.room.Source
}

// summary says in a line which settings a sweep's answer holds for.
func (p *plan) summary() string {
	text := fmt.Sprintf("%s, %s; layers %s, budget %d", p.Scene, p.identity().engine(), p.Layers, p.Budget)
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
	if p.records() {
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
