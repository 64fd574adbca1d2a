package search

import (
	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// A live world reveals the names of its enums, and the types in its interfaces, only by holding values. This file
// looks for those before each pass, and compiles the program again when there are new ones.

// awaited is what a program does not know yet about the names in it.
type awaited struct {
	watches     []*fieldWatch
	typeWatches []*typeWatch
	// unseenNames has an omission for each name that no value has had.
	unseenNames omit.List
	// undecided lists the conditions that read a sum which may yet turn out to be over a list.
	undecided []*undecidedCondition
	// namedStates lists the declared conditions that the program reads, if they test for a name.
	namedStates       []*snapshot.Condition
	vocabularyVersion int // as of compiling
	// hasNewTypes is set once an interface has held a type that the program was compiled without.
	hasNewTypes bool
}

// UseVocabulary makes the program share a vocabulary with others, in place of its own.
func (p *Program) UseVocabulary(v *Vocabulary) {
	p.vocabulary = v
	p.vocabularyVersion = 0 // which is that of an empty one
}

// learn finds the named entities and runs the watches. As long as those meet new names or types, it compiles the
// program again, since a path may go on through another interface.
func (p *Program) learn(s *snapshot.Snapshot, driver *scan.Driver) error {
	for {
		if p.isStale() {
			if err := p.recompile(); err != nil {
				return err
			}
		}
		if err := p.findEntities(s, driver); err != nil {
			return err
		}
		if err := p.runWatches(s, driver); err != nil || !p.isStale() {
			return err
		}
	}
}

func (p *Program) runWatches(s *snapshot.Snapshot, driver *scan.Driver) error {
	for _, w := range p.typeWatches {
		if err := w.run(p, s, driver, driver.PlanAll(s).Workers(scan.ScalarRowsPerWorker)); err != nil {
			return err
		}
	}
	for i := 0; i < len(p.watches) && !p.stoppedWatching; i++ {
		if err := p.watches[i].update(p, s, driver); err != nil {
			return err
		}
	}
	return nil
}

// isStale reports whether there are names or types that the program was compiled without.
func (p *Program) isStale() bool {
	for _, w := range p.typeWatches {
		p.hasNewTypes = w.held.learn() || p.hasNewTypes
	}
	return p.hasNewTypes || len(p.watches) > 0 && p.vocabularyVersion != p.vocabulary.version
}

func (p *Program) recompile() error {
	fresh, err := p.compile()
	if err != nil {
		return err
	}
	*p = *fresh
	for i := range p.evaluators {
		p.evaluators[i].program = p
	}
	return nil
}
