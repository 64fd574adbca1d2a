package record

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/suspects"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// The limits of an answer, which make it fit a screen.
const (
	maxSuspects = 6
	maxAlso     = 1
	maxSymptoms = 2
	// maxSentenceBytes cuts a sentence whose names or keys are very long.
	maxSentenceBytes = 600
)

// SuspectOptions are the options of [Recording.Suspects].
type SuspectOptions struct {
	// Against is a healthy run of the same program, with any seed. What it does counts as usual, so a fault that is
	// there from the first tick can be found too. A recording of another program is an error.
	Against *Recording
}

// Suspects is the result of [Recording.Suspects].
type Suspects struct {
	// From and To are the first and the last tick that were read.
	From int64 `json:"from,string"`
	To   int64 `json:"to,string"`
	// HealthyTicks counts the ticks of the healthy run, if there is one. The evidence of a lead counts them too.
	HealthyTicks int `json:"healthy_ticks,omitempty"`
	// List has up to 3 suspects, best first. If those are very strong, it has up to 6, and Unlisted counts the other
	// strong ones.
	List     []Suspect `json:"suspects"`
	Unlisted int       `json:"unlisted"`
	// SourceWarning says why the source could not be read, or that it is not the recorded build.
	SourceWarning string `json:"source_warning,omitempty"`
	// LeftOut says what was passed over: data as in [debugcore.Matches], and ticks that the recording lacks.
	LeftOut string `json:"left_out,omitempty"`
}

// Suspect is the earliest event in a chain of things that broke what was usual. It is a lead, not a verdict.
type Suspect struct {
	Lead
	// Statements has the lines that can have done it; see [Recording.UseSource].
	Statements *Statements `json:"statements,omitempty"`
	// Weak reports that the evidence is thin. Such a suspect is listed only among the first three.
	Weak bool `json:"weak,omitempty"`
	// Also has another habit that the same system broke in that tick, if there is one.
	Also []Lead `json:"also,omitempty"`
	// Symptoms has the first and the last of the later events that it may have caused. OtherSymptoms counts those
	// in between.
	Symptoms      []Lead `json:"symptoms,omitempty"`
	OtherSymptoms int    `json:"other_symptoms,omitempty"`
}

// Lead is one thing that a system did for the first time, or left undone.
type Lead struct {
	Tick int64 `json:"tick,string"`
	// Run is 0 if the recording has only one. Step counts the moments of the tick, as in [Onset].
	Run  int `json:"run,omitempty"`
	Step int `json:"step"`
	// System is empty if that is not known, for example without [Options.EachSystem].
	System string `json:"system"`
	// Entity is nil if the lead is about a resource or a total.
	Entity *debugcore.Entity `json:"entity,omitempty"`
	// Field is a path or a component. It has [*] where it stands for any element. It is empty for a panic.
	Field string `json:"field"`
	// Action is what the lead is about: "write", "create", "remove", "add component" or "remove component".
	Action string `json:"action"`
	// Rule names the kind of habit that was broken; docs/reference/suspects.md lists them.
	Rule string `json:"rule"`
	// Text says what happened, what was usual, and for how long.
	Text string `json:"text"`
	// Search is an expression that matches after that system, in that tick. If the value has gone, or no search can name
	// it, the search is for its component or its entity.
	Search string `json:"search"`
}

// Suspects learns what is usual from the recording, and lists what broke it. It takes no question: it follows every
// write of every system, in components and resources. If the recording ends in a panic or a trip, what leads to that
// comes first. It covers every run, unless one was chosen, and habits last from one run to the next.
//
// A fault that is there from the first tick is usual. To find one, give a healthy run in the options.
func (r *Recording) Suspects(ctx context.Context, options SuspectOptions) (Suspects, error) {
	q, err := r.ask(ctx, allRuns)
	if err != nil {
		return Suspects{}, err
	}
	var hunt suspects.Hunt
	var healthyTicks int
	if options.Against != nil {
		healthyTicks, err = q.learnFrom(options.Against, &hunt)
		if err != nil {
			return Suspects{}, fmt.Errorf("the healthy run: %w", err)
		}
	}
	if err := hunt.Read(q.recording.past, q.timeline, q.walk); err != nil {
		return Suspects{}, err
	}
	first, _ := q.timeline.First()
	last, _ := q.timeline.Last()
	found := hunt.Rank()
	answer := Suspects{From: first.Tick, To: last.Tick, List: []Suspect{}, Unlisted: max(len(found)-maxSuspects, 0)}
	answer.HealthyTicks = healthyTicks
	lookup := sourceLookup{recording: q.recording}
	for _, suspect := range found[:len(found)-answer.Unlisted] {
		listed := q.suspectOf(suspect)
		listed.Statements = lookup.statementsOf(suspect.Findings[0])
		answer.List = append(answer.List, listed)
	}
	if err := ctx.Err(); err != nil {
		return Suspects{}, err
	}
	answer.SourceWarning = lookup.warning
	q.omitted.Add(hunt.Omissions()...)
	if !r.past.Player.Tape.Definitions().World.EachSystem {
		q.omitted.Addf(omit.NotRecorded, "the systems were not recorded one by one, so the leads are fewer and name none")
	}
	answer.LeftOut = q.omitted.String()
	return answer, nil
}

// learnFrom reads a healthy run, and returns its number of ticks. Its progress counts as the first part of the
// question's.
func (q *question) learnFrom(healthy *Recording, hunt *suspects.Hunt) (int, error) {
	good, err := healthy.ask(q.walk.Context, allRuns)
	if err != nil {
		return 0, err
	}
	if err := q.checkHealthy(good); err != nil {
		return 0, err
	}
	if report := q.walk.Progress; report != nil {
		before, after := good.timeline.Len(), q.timeline.Len()
		good.walk.Progress = func(done, _ int) { report(done, before+after) }
		q.walk.Progress = func(done, _ int) { report(before+done, before+after) }
	}
	return good.timeline.Ticks().Len(), hunt.Learn(good.recording.past, good.timeline, good.walk)
}

// checkHealthy returns an error if nothing can be learned from a run, and notes what limits that.
func (q *question) checkHealthy(good *question) error {
	own := q.recording.past.Player.Tape.Definitions()
	its := good.recording.past.Player.Tape.Definitions()
	isShared := func(system string) bool { return system != tape.Outside && slices.Contains(own.Systems, system) }
	switch {
	case good.timeline.Ticks().Len() == 0:
		return errors.New("it has no ticks")
	case !shareAType(q.recording.past.Layouts(), good.recording.past.Layouts()):
		return errors.New("it has none of this run's components or resources, so it is of another program")
	case own.World.EachSystem != its.World.EachSystem:
		q.omitted.Addf(omit.NotRecorded, "only one of the two runs was recorded with EachSystem, so the habits of "+
			"the healthy run's systems are not used")
	case own.World.EachSystem && !slices.ContainsFunc(its.Systems, isShared):
		q.omitted.Addf(omit.NotRecorded, "the healthy run has none of this run's systems, so their habits are not used")
	}
	for _, omission := range good.omitted {
		q.omitted.Addf(omission.Kind, "in the healthy run, %s", omission.Text)
	}
	return nil
}

// shareAType reports whether a world has one of another's types, or that other has none.
func shareAType(own, other []inspect.Layout) bool {
	return len(own) == 0 || slices.ContainsFunc(own, func(a inspect.Layout) bool {
		return slices.ContainsFunc(other, func(b inspect.Layout) bool { return a.Name == b.Name })
	})
}

// searchFor returns the first of a finding's searches that is short enough to print, and that matches at its moment.
func (q *question) searchFor(f *suspects.Finding) string {
	searches := slices.DeleteFunc(f.Searches(), func(search string) bool { return len(search) > maxSentenceBytes })
	if len(searches) == 0 {
		return ""
	}
	if q.walk.Context.Err() != nil {
		return searches[0]
	}
	world, err := q.recording.debuggerAt(f.Moment)
	if err != nil {
		return searches[0] // a recorder has forgotten the moment
	}
	for _, search := range searches {
		found, err := world.Find(search, 0)
		if err == nil && found.Matched > 0 {
			return search
		}
	}
	return searches[0]
}

func (q *question) suspectOf(found *suspects.Suspect) Suspect {
	s := Suspect{Lead: q.leadOf(found.Findings[0]), Weak: found.IsWeak()}
	for _, f := range found.Findings[1:] {
		if len(s.Also) < maxAlso && f.Rule != s.Rule && f.IsWorthTelling() {
			s.Also = append(s.Also, q.leadOf(f))
		}
	}
	symptoms := slices.Clone(found.Symptoms)
	if len(symptoms) > maxSymptoms {
		s.OtherSymptoms = len(symptoms) - maxSymptoms
		symptoms = slices.Delete(symptoms, 1, 1+s.OtherSymptoms)
	}
	for _, symptom := range symptoms {
		s.Symptoms = append(s.Symptoms, q.leadOf(symptom.Findings[0]))
	}
	return s
}

func (q *question) leadOf(f *suspects.Finding) Lead {
	lead := Lead{
		Tick:   f.Moment.Tick,
		Run:    q.runOf(f.Moment),
		Step:   f.Moment.Step,
		System: f.Moment.System,
		Field:  f.Path,
		Action: string(f.Action),
		Rule:   f.Rule,
		Text:   printable.CleanWithin(f.Text, maxSentenceBytes),
		Search: q.searchFor(f),
	}
	if f.Handle != 0 {
		lead.Entity = new(debugcore.Entity(f.Entity))
	}
	return lead
}
