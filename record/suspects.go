package record

import (
	"context"
	"fmt"
	"slices"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/suspects"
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
	// there from the first tick can be found too.
	Against *Recording
}

// Suspects is the result of [Recording.Suspects].
type Suspects struct {
	// From and To are the first and the last tick that were read.
	From int64 `json:"from,string"`
	To   int64 `json:"to,string"`
	// List has up to 6 suspects, best first. Unlisted counts the weaker ones that there was no room for.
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
	// Weak reports that the evidence is thin. Such a suspect is listed only if there are few others.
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
	// Rule names the kind of habit that was broken; docs/suspects.md lists them.
	Rule string `json:"rule"`
	// Text says what happened, what was usual, and for how long.
	Text string `json:"text"`
	// Search is an expression that matches after that system, in that tick.
	Search string `json:"search"`
}

// Suspects learns what is usual from the recording, and lists what broke it. It takes no question: it follows every
// write of every system, in components and resources. If the recording ends in a panic or a trip, what leads to that
// comes first. It covers every run, unless one was chosen.
//
// A fault that is there from the first tick is usual. To find one, give a healthy run in the options.
func (r *Recording) Suspects(ctx context.Context, options SuspectOptions) (Suspects, error) {
	q, err := r.ask(ctx, allRuns)
	if err != nil {
		return Suspects{}, err
	}
	var hunt suspects.Hunt
	if options.Against != nil {
		if err := q.learnFrom(options.Against, &hunt); err != nil {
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
	lookup := sourceLookup{recording: q.recording}
	for _, suspect := range found[:len(found)-answer.Unlisted] {
		listed := q.suspectOf(suspect)
		listed.Statements = lookup.statementsOf(suspect.Findings[0])
		answer.List = append(answer.List, listed)
	}
	answer.SourceWarning = lookup.warning
	q.omitted.Add(hunt.Omissions()...)
	if !r.past.Player.Tape.Definitions().World.EachSystem {
		q.omitted.Addf(omit.NotRecorded, "the systems were not recorded one by one, so the leads are fewer and name none")
	}
	answer.LeftOut = q.omitted.String()
	return answer, nil
}

// learnFrom reads a healthy run. Its progress counts as the first half of the question's.
func (q *question) learnFrom(healthy *Recording, hunt *suspects.Hunt) error {
	good, err := healthy.ask(q.walk.Context, allRuns)
	if err != nil {
		return err
	}
	if report := q.walk.Progress; report != nil {
		before, after := good.timeline.Len(), q.timeline.Len()
		good.walk.Progress = func(done, _ int) { report(done, before+after) }
		q.walk.Progress = func(done, _ int) { report(before+done, before+after) }
	}
	return hunt.Learn(good.recording.past, good.timeline, good.walk)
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
		Search: f.Search,
	}
	if f.Handle != 0 {
		lead.Entity = new(debugcore.Entity(f.Entity))
	}
	return lead
}
