package record

import (
	"context"
	"math"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/search"
)

// scope is the ticks that a question looks at, and where it reports its progress.
type scope struct {
	limited  bool
	from, to int64
	progress func(done, total int)
}

// Between returns a view of the recording whose questions (First, History, Series, Systems, Suspects and [Diff]) and
// Trim look only at the ticks from one number to another, both included. Either may lie outside the recording. It
// replaces an earlier range, and does not limit Ticks or At.
func (r *Recording) Between(from, to int64) *Recording {
	limited := r.view()
	limited.limited = true
	limited.from = from
	limited.to = to
	return limited
}

// WithProgress returns a view of the recording whose questions report how far they have come. They call
// report on their own goroutine, and may finish before done reaches total.
func (r *Recording) WithProgress(report func(done, total int)) *Recording {
	reporting := r.view()
	reporting.progress = report
	return reporting
}

func (s *scope) bounds() (from, to int64) {
	if s.limited {
		return s.from, s.to
	}
	return math.MinInt64, math.MaxInt64
}

// question is what every question about many ticks starts from.
type question struct {
	recording *Recording
	timeline  past.Timeline
	cursor    *past.Cursor
	walk      past.Walk
	// omitted has what the question has passed over so far.
	omitted omit.List
	// hasRuns says that the recording has several runs, so that an answer must say which it means.
	hasRuns bool
}

// reach says which runs a question covers if the user has chosen none.
type reach int

const (
	allRuns reach = iota
	// latestRun is for an answer that has room for each tick number only once.
	latestRun
)

// ask starts a question. Its timeline has at least one moment.
func (r *Recording) ask(ctx context.Context, runs reach) (*question, error) {
	r = r.view()
	q := &question{recording: r, timeline: r.everyRun(), walk: past.Walk{Context: ctx, Progress: r.progress}}
	firstRun, lastRun := q.timeline.Runs()
	q.hasRuns = lastRun > 1
	if runs == latestRun || r.run != 0 {
		all := q.timeline
		q.timeline = r.oneRun()
		if r.run == 0 && q.hasRuns && q.timeline.Ticks().Len() < all.Ticks().Len() {
			q.omitted.Addf(omit.OtherRuns, "the recording has %d runs, and this is the last", lastRun-firstRun+1)
		}
	}
	q.timeline = q.timeline.Between(r.bounds())
	last, ok := q.timeline.Last()
	if !ok {
		return nil, q.timeline.EmptyError()
	}
	q.omitted.Add(q.timeline.Omissions()...)

	// The first debugger resolves the options for the whole recording. Whatever else is wrong with its moment will
	// show if the question reads that.
	if player := r.past.Player; player.Options() == nil {
		if _, err := r.debuggerAt(last); player.Options() == nil {
			return nil, err
		}
	}
	q.cursor = r.past.NewCursor()
	return q, nil
}

// runOf returns a moment's run for an answer, which is 0 if the recording has only one.
func (q *question) runOf(m past.Moment) int {
	if q.hasRuns {
		return m.Run
	}
	return 0
}

func (q *question) noteForgotten() {
	q.omitted.Addf(omit.Forgotten, "the recorder forgot some ticks before they were read")
}

// exportError converts an error in an expression to the public [debugcore.SearchError].
func exportError(err error) error {
	return search.Export(err, func(fault *search.Error) error { return (*debugcore.SearchError)(fault) })
}

// withLeftOut adds the text of a LeftOut field to an answer's text, on a line of its own.
func withLeftOut(text, leftOut string) string {
	if leftOut == "" {
		return text
	}
	return text + "\n" + printable.Clean(leftOut)
}
