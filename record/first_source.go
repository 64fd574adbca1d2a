package record

import (
	"slices"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/engine/compare"
	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// findStatements fills in the onset's Statements, from what the blamed systems did in the tick of a moment.
func (f *firstFinder) findStatements(m past.Moment, offenders []snapshot.Identity) error {
	o := &f.onset
	lookup := &sourceLookup{recording: f.recording}
	if !lookup.isOn() {
		return nil
	}
	earlier := f.recording.past.NewCursor()
	for _, at := range f.timeline.Steps(m)[:m.Step] {
		blamed := f.blamedOn(at.System, offenders)
		from, ok := f.timeline.MadeFrom(at)
		if !ok || len(blamed) == 0 {
			continue
		}
		err := f.cursor.Read(at, func(after *snapshot.Snapshot) error {
			program, err := f.cursor.Program(o.Where)
			if err != nil {
				return err
			}
			return earlier.Read(from, func(before *snapshot.Snapshot) error {
				step := blamedStep{sourceLookup: lookup, at: at, before: before, after: after, program: program}
				step.lookUp(blamed)
				return nil
			})
		})
		if err != nil {
			return err
		}
	}
	for _, missed := range o.Missed {
		lookup.add(SourceQuery{System: missed.System, Action: Writes, Field: missed.Field})
	}
	o.Statements = lookup.found
	o.SourceWarning = lookup.warning
	return nil
}

// blamedOn returns the offenders that began to match after a system.
func (f *firstFinder) blamedOn(system string, offenders []snapshot.Identity) []snapshot.Identity {
	var blamed []snapshot.Identity
	for i, id := range offenders {
		who := debugcore.Offender{System: f.onset.System} // the whole world
		if i < len(f.onset.Offenders) {
			who = f.onset.Offenders[i]
		}
		if who.System == system {
			blamed = append(blamed, id)
		}
	}
	return blamed
}

// blamedStep is a system's run, after which something began to match a search.
type blamedStep struct {
	*sourceLookup
	at            past.Moment
	before, after *snapshot.Snapshot
	program       *search.Program
}

func (s *blamedStep) lookUp(blamed []snapshot.Identity) {
	changes := new(compare.ChangeFinder).Between(s.before, s.after)
	var kinds changeKinds
	layouts := s.recording.past.Layouts()
	note := func(result compare.Result) {
		for _, d := range result.List {
			kinds.add(s.at, Change{Field: types.Join(d.Component, d.Field), Old: d.A, New: d.B}, layouts)
		}
	}
	fields := s.watched()
	anyCreated := false
	for _, id := range blamed {
		switch {
		case id.Handle == 0:
		case !s.before.Storage.Alive(id.Handle):
			anyCreated = true
			s.addCreation(s.at, s.componentsOf(id))
		default:
			if len(fields) > 0 {
				note(changes.Entity(id.Handle, fields, maxChangesInMoment))
			}
			note(s.changedComponents(id))
		}
	}
	if len(fields) > 0 {
		note(changes.Resources(fields, maxChangesInMoment))
	}
	for _, kind := range kinds.kinds {
		s.addKind(kind)
	}
	if s.program.OfWorld || len(kinds.kinds) == 0 && !anyCreated {
		s.lookAtOthers()
	}
}

// watched returns the fields that the search reads. A list stands for the parts of it that are read.
func (s *blamedStep) watched() []compare.Watched {
	var fields []compare.Watched
	for _, f := range s.program.AllFields {
		fields = append(fields, compare.Watched{Field: f})
	}
	return fields
}

func (s *blamedStep) componentsOf(id snapshot.Identity) []string {
	var names []string
	for _, c := range s.after.Components {
		if s.after.Get(id.Handle, c).Present() {
			names = append(names, c.Name)
		}
	}
	return names
}

// changedComponents lists the components of the search that an entity has gained or lost.
func (s *blamedStep) changedComponents(id snapshot.Identity) compare.Result {
	var result compare.Result
	for _, c := range s.program.Components {
		old, err := s.before.Lookup(c.Name)
		if c.Resource || err != nil {
			continue
		}
		had := s.before.Get(id.Handle, old).Present()
		has := s.after.Get(id.Handle, c).Present()
		if has && !had {
			result.List = append(result.List, compare.Difference{Component: c.Name, A: "absent"})
		} else if had && !has {
			result.List = append(result.List, compare.Difference{Component: c.Name, B: "absent"})
		}
	}
	return result
}

// lookAtOthers is for a search whose result comes from entities besides the matches, as that of a count or a link does.
// It takes each component whose count has changed, and each field that the system can write.
func (s *blamedStep) lookAtOthers() {
	for _, c := range s.program.Components {
		if old, err := s.before.Lookup(c.Name); err == nil && !c.Resource {
			s.addCountChange(c.Name, s.after.Holders(c)-s.before.Holders(old))
		}
	}
	for _, f := range s.program.AllFields {
		if !f.Component.Resource {
			s.addIfOfSystem(queryAt(s.at, Writes, f.String()))
		}
	}
	// A category or a state names no component.
	hasComponent := slices.ContainsFunc(s.program.Components, func(c *snapshot.Component) bool { return !c.Resource })
	if !hasComponent && len(s.found) == 0 {
		s.addCountChange("", s.after.Entities-s.before.Entities)
	}
}

func (s *blamedStep) addCountChange(component string, by int) {
	if by > 0 {
		s.add(queryAt(s.at, Creates, component))
	}
	if by < 0 {
		takenAway := component != "" && s.addIfOfSystem(queryAt(s.at, RemovesComponent, component))
		if !s.addIfOfSystem(queryAt(s.at, Removes, "")) && !takenAway {
			s.add(queryAt(s.at, Removes, ""))
		}
	}
}
