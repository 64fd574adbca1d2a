// Package source finds the statements of a recorded program that can have made a change, and the names of its
// constants. It runs none of the program's code, fetches nothing and writes to none of its files.
//
//	go list ──▶ packages ──▶ types ──▶ SSA ──▶ what points to what ──▶ effects
//	 list.go     check.go     │               graph.go, flow.go,        │  those that a system reaches: system.go
//	                          ▼               calls.go, ecs.go          ▼  those that touch a field: target.go
//	                      constants                                   lines
//
// Each step is taken when an answer first needs it.
//
// A write is a store to the field, to a struct that holds it or to anything in it, or a call of append, copy, delete or
// clear. A library that declares no recorded type is not read: it is taken to write to whatever it is given, unless it is
// known only to read.
//
// A system is all that can follow its BeginSystem before the next one. In a loop over a table, that is the function in
// the name's row. If the names and the functions are in separate lists, it is all of those functions. Under a scheduler,
// it is the methods of the system's type.
package source

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/record"
)

// Program is what a recording says about the program that made it. Only World is required.
type Program struct {
	// Package is the import path of the main package. That of a test ends in ".test".
	Package string
	// Commit is the revision that was built, if it was built with no uncommitted changes.
	Commit string
	// Recorded is when the recording was last written to.
	Recorded time.Time
	// World has the components and the resources, by the names that answers give them.
	World map[string]TypeName
	// Fields lists the field names of each named struct that the world holds.
	Fields map[TypeName][]string
	// Systems has an entry for each name of a system.
	Systems map[string]Origin
}

// TypeName names a type as package reflect does. A type that has no name has its text in Name.
type TypeName struct{ Package, Name string }

// Origin says where a system was first begun, or what type it has. Either may be unknown.
type Origin struct {
	// File has no folder.
	File string
	Line int
	Type TypeName
}

// Source is the source of one program. Any goroutine may use it.
type Source struct {
	ctx  context.Context
	code func() (*code, error)

	// mu guards the packages of code, which are checked when they are first needed, and all below.
	mu       sync.Mutex
	analysis func() (*analysis, error)
	answers  map[record.SourceQuery]record.Statements
	names    map[TypeName]Names
}

// New returns the source of a program, which is in the module that holds the folder dir. It reads nothing yet, and
// calls program at most once.
func New(ctx context.Context, dir string, program func() (Program, error)) *Source {
	s := &Source{ctx: ctx, answers: map[record.SourceQuery]record.Statements{}, names: map[TypeName]Names{}}
	s.code = sync.OnceValues(func() (*code, error) {
		described, err := program()
		if err != nil {
			return nil, err
		}
		return list(ctx, dir, &described)
	})
	s.analysis = sync.OnceValues(func() (*analysis, error) {
		c, err := s.code()
		if err != nil {
			return nil, err
		}
		if err := c.checkProgram(); err != nil {
			return nil, err
		}
		return analyze(ctx, c)
	})
	return s
}

// Statements lists the statements that can have made a change. The warning says why there are none at all, or why
// they may not be those of the recorded build.
func (s *Source) Statements(q record.SourceQuery) (found record.Statements, warning string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	a, err := s.analysis()
	if err != nil {
		return record.Statements{}, "no source lines: " + err.Error()
	}
	found, known := s.answers[q]
	if !known {
		found = a.answer(q)
		s.answers[q] = found
	}
	return found, a.drift
}

func (a *analysis) answer(q record.SourceQuery) record.Statements {
	found := record.Statements{SourceQuery: q, Lines: []record.SourceLine{}}
	candidates, err := a.effectsFor(q)
	if err != nil {
		found.Note = err.Error()
		return found
	}
	if len(candidates) == 0 {
		found.Note = "no statement was found that can do this"
		return found
	}
	regions := a.regionsOf(q.System, q.BetweenTicks)
	for _, r := range regions {
		for _, effects := range candidates {
			found.Lines = a.linesOf(r.filter(effects))
			if len(found.Lines) == 0 {
				continue
			}
			if r.shared {
				found.Note = "the source does not tell this system's functions from those of others, so these may be theirs"
			} else if len(found.Lines) > 1 {
				found.Note = fmt.Sprintf("any of %s statements", human.Count(len(found.Lines)))
			}
			return found
		}
	}
	found.Lines = a.linesOf(candidates[0])
	found.WholeProgram = true
	switch {
	case !isSystem(q.System):
		found.Note = "no system is known, so these are from the whole program"
	case len(regions) == 0:
		found.Note = "the system's function was not found, so these are from the whole program"
	default:
		found.Note = "none was found in this system; these are in other code"
	}
	return found
}
