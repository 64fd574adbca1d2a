package record

import (
	"fmt"
	"slices"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/series"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// lineSource gives the lines of one expression of a series.
type lineSource struct {
	*series.Expression
	// These have an entry for each entity that the expression names.
	lives     []*past.Life
	refs      []past.EntityRef
	followers []past.Follower
	hits      []*search.Hit
}

func newLineSource(q *question, text string) (*lineSource, error) {
	e, err := series.Parse(text)
	if err != nil || e.Entity == nil {
		return &lineSource{Expression: e}, err
	}
	lives, omitted, err := q.cursor.Lives(q.walk, q.timeline, *e.Entity)
	if err != nil {
		return nil, err
	}
	q.omitted.Add(omitted...)
	lives = slices.DeleteFunc(lives, func(life *past.Life) bool { return !q.timeline.Has(life.Last) })
	if len(lives) == 0 {
		return nil, fmt.Errorf("%s is in none of the ticks: %w", e.Entity, debugcore.ErrGone)
	}
	source := &lineSource{Expression: e, lives: lives, hits: make([]*search.Hit, len(lives))}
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
func (l *lineSource) evaluate(row []float64, c *past.Cursor, m past.Moment, s *snapshot.Snapshot) ([]float64, error) {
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
