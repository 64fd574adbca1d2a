package record

import (
	"context"
	"fmt"
	"strings"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/timing"
)

// Onset is the result of [Recording.First].
type Onset struct {
	Where string `json:"where"`
	// From and To are the first and the last tick that were searched.
	From int64 `json:"from,string"`
	To   int64 `json:"to,string"`
	// Found reports whether any tick matched. If so, Tick is the first such tick, and Matched counts
	// the entities that match at its end.
	Found   bool  `json:"found"`
	Tick    int64 `json:"tick,string"`
	Matched int   `json:"matched"`
	// Run is the run of that tick, or 0 if the recording has only one. Step counts the moments of the tick up to the
	// one that matched, so that is [Recording.AfterSystem] with the index Step-1.
	Run  int `json:"run,omitempty"`
	Step int `json:"step,omitempty"`
	// Runs counts the runs that were searched. From is in the first of them, and To in the last.
	Runs int `json:"runs"`
	// System is the earliest system after which any of the Offenders began to match and kept matching.
	// It is empty if that is not known, for example without [Options.EachSystem].
	System string `json:"system"`
	// Offenders holds the first 10 matches by UID. A search that reads only counts and resources has
	// no Offenders: Matched is 1, and Values holds what the search reads.
	Offenders []debugcore.Offender `json:"offenders"`
	Values    []debugcore.Value    `json:"values,omitempty"`
	// Missed lists the fields of the search that kept their values through Tick, although a system usually changes
	// them. That system may be at fault, and not System. It needs [Options.EachSystem].
	Missed []MissedWrite `json:"missed,omitempty"`
	// Earlier reports that something already matched where the search started, so the real onset may
	// be earlier.
	Earlier bool `json:"earlier"`
	// Unfinished reports that the recording ends in the middle of Tick, as it does after a panic.
	Unfinished bool `json:"unfinished"`
	// Transient reports that nothing matches at the end of any tick. The match is between two systems, and a later
	// system put it right.
	Transient bool `json:"transient,omitempty"`
	// Statements has the lines that can have made it match; see [Recording.UseSource]. SourceWarning says
	// why the source could not be read, or that it is not the recorded build.
	Statements    []Statements `json:"statements,omitempty"`
	SourceWarning string       `json:"source_warning,omitempty"`
	// LeftOut says what was not searched: data as in [debugcore.Matches], and ticks that the recording lacks.
	LeftOut string `json:"left_out,omitempty"`
}

// MissedWrite is a field that a system changed in most of the 8 ticks before a match, and not in that of the match.
// For an entity with fewer than two earlier ticks, what counts is what the system did to up to 8 others of its table in
// that tick. A tick that has not ended has no missed writes.
type MissedWrite struct {
	System string `json:"system"`
	Field  string `json:"field"`
	// Entities has the offenders whose field it is. It is empty for a field of a resource.
	Entities []debugcore.Entity `json:"entities,omitempty"`
}

// String returns text such as "Aging usually writes Age.Ticks, and did not for #3 (entity 4.0)".
func (w MissedWrite) String() string {
	text := w.System + " usually writes " + w.Field + ", and did not"
	if len(w.Entities) > 0 {
		text += " for " + strings.Join(texts(w.Entities), ", ")
	}
	return printable.Clean(text)
}

// First finds the first tick at whose end anything matches an expression, like a tripwire that is set
// after the fact. If there is none, it looks between the systems too. It searches every run, unless one was chosen.
//
// Every call of Tick that changed something counts as an end, and so do a panic and Close. The starting state counts
// if its match lasts through the first tick, or if [Recording.Between] includes it. A tick that a live world is in the
// middle of is left out. If a live recorder forgets ticks during the search, First starts again further on.
//
// The expression is as for [debugcore.Debugger.Find], and may name a type that was registered only later. First reads
// only the columns that the expression names.
func (r *Recording) First(ctx context.Context, where string) (Onset, error) {
	q, err := r.ask(ctx, allRuns)
	if err != nil {
		return Onset{}, err
	}
	f := &firstFinder{question: q, onset: Onset{Where: where, Offenders: []debugcore.Offender{}}}
	if err := f.find(); err != nil {
		return Onset{}, exportError(err)
	}
	f.onset.LeftOut = q.omitted.String()
	return f.onset, nil
}

// String returns a line for the tick, and one for each offender.
func (o Onset) String() string {
	where := printable.Clean(o.Where)
	lines := []string{fmt.Sprintf("no tick from %d to %d matches %s", o.From, o.To, where)}
	if o.Runs > 1 {
		lines[0] = fmt.Sprintf("no tick of the %s runs matches %s", human.Count(o.Runs), where)
	}
	when := fmt.Sprintf("tick %d%s", o.Tick, timing.After(o.System))
	if o.Run != 0 {
		when = fmt.Sprintf("run %d, %s", o.Run, when)
	}
	if len(o.Offenders) > 0 {
		lines[0] = fmt.Sprintf("%s: %s matched %s", when, human.Count(o.Matched), where)
	} else if o.Found {
		lines[0] = when + ": " + where
	}
	for _, value := range o.Values {
		lines = append(lines, printable.Clean("  "+value.Name+" = "+value.Text))
	}
	for _, offender := range o.Offenders {
		line := "  " + offender.String()
		if offender.System != o.System {
			line += timing.After(offender.System)
		}
		lines = append(lines, line)
	}
	if more := o.Matched - len(o.Offenders); more > 0 && len(o.Offenders) > 0 {
		lines = append(lines, "  and "+human.Count(more)+" more")
	}
	lines = append(lines, texts(o.Missed)...)
	if o.Earlier {
		lines = append(lines, "it matched from the start, so it may have begun earlier")
	}
	if o.Unfinished {
		lines = append(lines, "the recording ends before that tick does, so a later system might have put it right")
	}
	if o.Transient {
		lines = append(lines, "a later system put it right: nothing matches at the end of any tick")
	}
	return withLeftOut(withStatements(strings.Join(lines, "\n"), o.Statements), o.LeftOut)
}
