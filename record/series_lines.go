package record

import (
	"errors"
	"fmt"
	"slices"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// lineSource gives the lines of one expression of a series.
type lineSource struct {
	*past.Measure
	// These have an entry for each entity that the expression names.
	lives     []*past.Life
	refs      []past.EntityRef
	followers []past.Follower
	hits      []*search.Hit
}

func newLineSource(q *question, e *past.Measure) (*lineSource, error) {
	if e.Entity == nil {
		return &lineSource{Measure: e}, nil
	}
	lives, omitted, err := q.cursor.Lives(q.walk, q.timeline, *e.Entity)
	if errors.Is(err, debugcore.ErrGone) && q.omitted.Has(omit.OtherRuns) {
		return nil, fmt.Errorf("%w; only the last run was searched, so name another, as in %s in run 1", err, e.Entity)
	}
	if err != nil {
		return nil, err
	}
	q.omitted.Add(omitted...)
	lives = slices.DeleteFunc(lives, func(life *past.Life) bool { return !q.timeline.Has(life.Last) })
	if len(lives) == 0 {
		return nil, fmt.Errorf("%s is in none of the ticks: %w", e.Entity, debugcore.ErrGone)
	}
	source := &lineSource{Measure: e, lives: lives, hits: make([]*search.Hit, len(lives))}
	for _, life := range lives {
		ref := past.RefTo(life.Entity)
		ref.Run = q.runOf(life.Last)
		source.refs = append(source.refs, ref)
		source.followers = append(source.followers, past.Follower{Handle: life.Identity.Handle})
	}
	return source, nil
}

func (l *lineSource) names() []string {
	if l.Entity == nil {
		return l.Names()
	}
	return l.NamesFor(l.refs)
}

// evaluate appends the value of each line at a moment. Call it inside the cursor's pass.
func (l *lineSource) evaluate(
	row []search.Figure, c *past.Cursor, m past.Moment, s *snapshot.Snapshot,
) ([]search.Figure, error) {
	if l.Entity == nil {
		return l.Evaluate(row, c.Workspace, s)
	}
	for i, life := range l.lives {
		l.hits[i] = nil
		if !life.Includes(m) {
			continue
		}
		_, alive, err := l.followers[i].Locate(c.Workspace, s)
		if err != nil {
			return row, err
		}
		if alive {
			l.hits[i] = &l.followers[i].Hit
		}
	}
	return l.EvaluateFor(row, c.Workspace, s, l.hits)
}
