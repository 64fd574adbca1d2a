package record

import (
	"context"
	"errors"
	"io"

	"github.com/massdebug/massdebug/internal/base/outfile"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/mdrec"
	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// Trim writes the ticks that were chosen with [Recording.Between] to a file of their own, which gives the same answers
// about them. It takes those ticks from every run, unless [Recording.Run] has chosen one.
//
// The file keeps the numbers of ticks and runs, the UIDs, the types, the labels, the build, and the trips and panics in
// those ticks. It also has the world just before the first of them: as its starting state or, in a part of several
// runs, as one more tick of each. If the recording is cut short, so is a part that has its last tick.
//
// The file appears only once it is complete. An earlier recording at the path is kept under a numbered name, which
// Trim returns. A file of another kind is an error.
func (r *Recording) Trim(ctx context.Context, path string) (kept string, err error) {
	r = r.view()
	timeline := r.everyRun()
	if r.run != 0 {
		timeline = r.oneRun()
	}
	timeline = timeline.Between(r.bounds())
	if _, ok := timeline.First(); !ok {
		return "", timeline.EmptyError()
	}
	if r.recorder != nil {
		if err := r.recorder.checkSavePath(path); err != nil {
			return "", err
		}
	}
	part := r.past.Part(timeline)
	walk := past.Walk{Context: ctx, Progress: r.progress}
	output := outfile.Output{Path: path, Kind: outfile.Recording}
	return outfile.Write(output, func(out io.Writer) error { return writePart(walk, out, part) })
}

// writePart writes a complete recording.
func writePart(walk past.Walk, out io.Writer, part *past.Part) error {
	w := mdrec.NewWriter(out, kernel.Best())
	source := mdrec.KeepingLastKey(part)
	_, end := part.Span()
	var patches []byte
	for n := range end {
		err := walk.Report(int(n), int(end))
		if err != nil {
			return err
		}
		patches, err = part.AppendDelta(patches[:0], n)
		hasDelta := err == nil
		if errors.Is(err, tape.ErrNoDelta) {
			patches, hasDelta = part.AppendDeltaAcross(patches[:0], n, w.WorldBytes())
		} else if err != nil {
			return err
		}
		var delta [][]byte
		if hasDelta {
			delta = [][]byte{patches}
		}
		if err := w.WriteMoment(source, n, delta); err != nil {
			return err
		}
	}
	return w.Finish(part.Definitions())
}
