package debugcore

import (
	"errors"
	"fmt"

	"github.com/massdebug/massdebug/internal/digest"
	"github.com/massdebug/massdebug/internal/search"
)

// maxPrograms is how many compiled searches a debugger keeps.
const maxPrograms = 64

// analysisState is what searches and fingerprints keep between calls.
type analysisState struct {
	programs map[string]*search.Program
	version  int // of the schema, when they were compiled

	finder   search.Finder
	entities []Entity

	hasher   *digest.Hasher
	excluded []string // what the hasher leaves out
}

// Matches is the result of [Debugger.Find].
type Matches struct {
	// Matched counts every match, however many are listed.
	Matched int `json:"matched"`
	// Entities holds the first matches by UID, and then by index.
	Entities []Entity `json:"entities"`
}

// SearchError is a fault in a search expression.
type SearchError struct {
	// Column counts characters from 1.
	Column  int    `json:"column"`
	Message string `json:"message"`
}

func (e *SearchError) Error() string { return fmt.Sprintf("column %d: %s", e.Column, e.Message) }

// Find counts the entities that match an expression in Go's syntax, and lists the first limit of
// them by UID; with a limit of 0 it only counts. For example:
//
//	Health.Current < 0 && !has(Dying)
//	nan(Locating.Location) || len(Moving.Current) > 2000
//	LootRuntime.State == Expired
//	AgentState.Sleeping && Name.Text == "Bob"
//
// A comparison on a component that an entity lacks is false. A fault in the expression is a
// [*SearchError]. The whole language is in docs/search.md.
//
// An expression is compiled once; running it again allocates nothing. The list belongs to the
// debugger, and is valid until the next call of Find.
func (d *Debugger) Find(where string, limit int) (_ Matches, err error) {
	if d == nil {
		return Matches{}, nil
	}
	if limit < 0 {
		return Matches{}, fmt.Errorf("the limit of a search is %d; it must be 0 or more", limit)
	}
	if err := d.begin(phaseSearch); err != nil {
		return Matches{}, err
	}
	defer d.end(&err)
	program, err := d.compile(where)
	if err != nil {
		return Matches{}, err
	}
	a := &d.analysis
	matched, hits, err := a.finder.Find(d.world, program, limit)
	if a.entities = a.entities[:0]; a.entities == nil {
		a.entities = []Entity{} // [] in JSON
	}
	for _, hit := range hits {
		a.entities = append(a.entities, d.entityAt(hit))
	}
	return Matches{matched, a.entities}, err
}

// compile returns the program for a search, compiling it once.
func (d *Debugger) compile(where string) (*search.Program, error) {
	a := &d.analysis
	if program := a.programs[where]; program != nil && a.version == d.world.Schema.Version() {
		return program, nil
	}
	program, err := search.Compile(d.world, where)
	if err != nil {
		return nil, exportError(err)
	}
	if a.programs == nil || len(a.programs) == maxPrograms || a.version != d.world.Schema.Version() {
		a.programs, a.version = map[string]*search.Program{}, d.world.Schema.Version()
	}
	a.programs[where] = program
	return program, nil
}

// exportError gives a fault in an expression the type that users can ask for.
func exportError(err error) error {
	if fault, ok := errors.AsType[*search.Error](err); ok {
		return (*SearchError)(fault)
	}
	return err
}
