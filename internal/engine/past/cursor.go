package past

import (
	"context"
	"errors"
	"fmt"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/replay"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/parallel"
)

// Cursor runs passes on one moment after another, on one goroutine.
//
// It reads every moment with the types that the recording has in the end, and with one numbering. So a name
// means the same throughout, even before its type was registered, and so does a UID.
type Cursor struct {
	*loop.Workspace
	Head *replay.Playhead

	fields map[fieldKey]snapshot.Field // see valueOf
}

// NewCursor returns a cursor, which need not be closed.
func (r *Recording) NewCursor() *Cursor {
	r.Player.Declare(replay.Options{Workers: parallel.DefaultWorkers(), Kernels: kernel.Best()})
	options := r.Player.Options()
	head := r.Playhead(Moment{})
	head.Names.Schema = len(r.Player.Tape.Definitions().Schemas) - 1
	reader := loop.New(loop.Config{Past: head, Workers: options.Workers, Kernels: options.Kernels})
	return &Cursor{Workspace: reader.Workspace(), Head: head}
}

// Read runs a pass on a moment. If the recording cannot supply the moment, the error names its tick.
func (c *Cursor) Read(at Moment, pass func(*snapshot.Snapshot) error) error {
	c.Head.Position = at.Position
	return withTick(at, c.Workspace.Read(loop.Search, pass))
}

// NewPair returns a pair that reads as cursors do. Close it in the end.
func (r *Recording) NewPair() *replay.Pair {
	return replay.NewPair(r.NewCursor().Head, r.NewCursor().Head)
}

// ReadPair calls a function that moves a pair to a moment and reads it. If the recording cannot supply the moment, the
// error names its tick.
func ReadPair(pair *replay.Pair, at Moment, read func() error) error {
	return withTick(at, pair.Read(read))
}

func withTick(at Moment, err error) error {
	_, named := errors.AsType[tickError](err)
	if !named && (errors.Is(err, tape.ErrDamaged) || errors.Is(err, tape.ErrForgotten)) {
		return tickError{at.Tick, err}
	}
	return err
}

type tickError struct {
	tick  int64
	cause error
}

func (e tickError) Error() string { return fmt.Sprintf("tick %d: %v", e.tick, e.cause) }
func (e tickError) Unwrap() error { return e.cause }

// ErrStop ends a [Walk] early, and is not reported.
var ErrStop = errors.New("stop")

// Walk is one question's way through a timeline.
type Walk struct {
	Context context.Context //nolint:containedctx // It lives for one question.
	// Progress is told how far the walk has come. It may be nil.
	Progress func(done, total int)
}

// Report calls Progress, and returns an error if the question has been cancelled.
func (w Walk) Report(done, total int) error {
	if w.Progress != nil {
		w.Progress(done, total)
	}
	return w.Context.Err()
}

// tickCounter counts the ticks that a walk has left behind.
type tickCounter struct {
	done, total int
	current     place
	started     bool
}

func (c *tickCounter) reach(m Moment) {
	if c.started && m.place != c.current {
		c.done++
	}
	c.current = m.place
	c.started = true
}

// Forward visits the moments of a timeline in order.
//
// A live recorder may forget the oldest moments meanwhile. Forward then calls skipped, and jumps ahead, twice
// as far each time, until it outruns the recorder.
func (w Walk) Forward(t Timeline, skipped func(), visit func(Moment) error) error {
	last, _ := t.Last()
	progress := tickCounter{total: t.Len()}
	var oldest int64
	lead, toSkip := 1, 0
	for m := range t.All() {
		progress.reach(m)
		if m.Seq < oldest && m.Seq != last.Seq {
			continue
		}
		if toSkip > 0 && m.Seq != last.Seq {
			toSkip--
			continue
		}
		if err := w.Report(progress.done, progress.total); err != nil {
			return err
		}
		switch err := visit(m); {
		case errors.Is(err, ErrStop):
			return nil
		case errors.Is(err, tape.ErrForgotten) && m.Seq != last.Seq:
			oldest, _ = t.recorded.Span()
			toSkip = lead - 1
			lead *= 2
			skipped()
		case err != nil:
			return err
		}
	}
	return nil
}

// Backward visits the moments of a timeline from the last to the first. If a live recorder forgets a moment
// before its turn, the walk ends there, and Backward reports that it was cut short.
func (w Walk) Backward(t Timeline, visit func(Moment) error) (cutShort bool, err error) {
	last, _ := t.Last()
	progress := tickCounter{total: t.Len()}
	for m := range t.Backward() {
		progress.reach(m)
		if err := w.Report(progress.done, progress.total); err != nil {
			return false, err
		}
		switch err := visit(m); {
		case errors.Is(err, ErrStop):
			return false, nil
		case errors.Is(err, tape.ErrForgotten) && m.Seq != last.Seq:
			return true, nil
		case err != nil:
			return false, err
		}
	}
	return false, nil
}
