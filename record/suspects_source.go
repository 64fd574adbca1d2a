package record

import "github.com/massdebug/massdebug/internal/engine/suspects"

// statementsOf returns the statements that can have done what a finding is about, or that usually do what it misses.
func (l *sourceLookup) statementsOf(f *suspects.Finding) *Statements {
	if f.Path == "" {
		return nil // a panic has its stack
	}
	q := queryAt(f.Moment, Action(f.Action), f.Path)
	if q.Action == Removes {
		q.Field = ""
	}
	if s, ok := l.ask(q); ok {
		return &s
	}
	return nil
}

// maxSuspectLines keeps a list of suspects to a screen.
const maxSuspectLines = 3

// brief returns the text of a suspect's statements, which needs no heading unless there is a note.
func (s *Statements) brief() []string {
	switch {
	case s == nil:
		return nil
	case s.Note == "":
		return texts(s.Lines)
	}
	return s.text(maxSuspectLines)
}
