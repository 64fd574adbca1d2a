package record

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/compare"
	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/past"
)

const (
	maxChanges         = 100_000 // in a whole history
	maxChangesInMoment = 100     // by one system in one tick
)

// History is the result of [Recording.History].
type History struct {
	// Entity describes the entity when it was last alive. For the history of a resource it is nil, and
	// Resource holds the resource's name.
	Entity   *debugcore.Entity `json:"entity,omitempty"`
	Resource string            `json:"resource,omitempty"`
	// Run is the run that the history is in, or 0 if the recording has only one.
	Run int `json:"run,omitempty"`
	// Changes lists the oldest change first.
	Changes []Change `json:"changes"`
	// Cut reports that the earliest changes are missing. Either there were more than about 100,000, or
	// a live recorder forgot them while they were being read.
	Cut bool `json:"cut"`
	// Others has the histories of the other entities that have gone by the same name, or of the resource in
	// other runs, the latest first. There are at most 19.
	Others []History `json:"others,omitempty"`
	// Statements has the lines that can have made the changes, and those of the Others; see [Recording.UseSource].
	// SourceWarning says why the source could not be read, or that it is not the recorded build.
	Statements    []Statements `json:"statements,omitempty"`
	SourceWarning string       `json:"source_warning,omitempty"`
	// LeftOut says what was passed over: data as in [debugcore.Matches], and ticks that the recording lacks.
	LeftOut string `json:"left_out,omitempty"`
}

// Change is one thing that happened to an entity or a resource.
type Change struct {
	Tick int64 `json:"tick,string"`
	// Step counts the moments of the tick up to the change, as in [Onset].
	Step int `json:"step"`
	// System is the system that made the change. It is empty if that is not known, for example without
	// [Options.EachSystem].
	System string `json:"system"`
	Event  Event  `json:"event"`
	// Field is a component, or a path such as "Route.Points[2].X".
	Field string `json:"field"`
	// Old and New are formatted as in a [debugcore.Difference]. A link therefore changes to "dead" when
	// its target is removed.
	Old string `json:"old"`
	New string `json:"new"`
	// Edit is "put in" for a new element of a slice, and "taken out" for one that is gone. Field has the index that
	// it now has, or that it had. The later elements have shifted, and are not listed for that.
	Edit string `json:"edit,omitempty"`
}

// Event is the kind of a [Change].
type Event string

// The events. Created and Existed come once for each component or field, with its value in New.
const (
	Created Event = "created"
	Existed Event = "existed" // at the first tick that was looked at
	Changed Event = "changed"
	// Removed is the end of the entity. If a pool has reused the entity, New holds its next name.
	Removed Event = "removed"
)

// History lists every change of a resource, or of an entity from its creation to its removal. If fields
// are given, such as "Health.Current" or "Position", it reads only those. A field may be any path that a history or
// a diff prints. Data that several entities point to is in the history of its owner, and of any that names it as a field.
// Keys and type assertions may also be spelt as in a search. If a path never leads to a value, LeftOut says so.
//
// The argument who is a UID ("42" or "#42"), an index and a generation as a link shows them ("7.0"), both as
// an answer prints them ("#42 (entity 7.0)"), or the name of a resource. The entity need not be alive any more.
// If several entities have had that name, in any run, the result is the latest one's history, with the rest
// in Others.
//
// A range that starts in the middle of an entity's life has only the changes. If a system changes over 100 fields in one
// tick, the first 100 are listed, and then "(more fields)". Data that is one entity's alone at some tick also counts as
// its own in the ticks before, as long as it stays at the same address.
//
// History reads only the 64 KiB of each component around the entity's row. Text, lists and pointers are stored together,
// so reading any of them reads all. To find the owner of a change behind a pointer, it reads every pointer of the world:
// once for data that is not shared, and otherwise at each change.
func (r *Recording) History(ctx context.Context, who string, fields ...string) (History, error) {
	q, err := r.ask(ctx, allRuns)
	if err != nil {
		return History{}, err
	}
	t := newTracer(q, fields)
	histories, err := t.traceAll(strings.TrimSpace(who))
	if err != nil {
		return History{}, err
	}
	latest := histories[0]
	if len(histories) > 1 {
		latest.Others = histories[1:]
	}
	latest.Statements, latest.SourceWarning = t.source.lookUp()
	latest.LeftOut = q.omitted.String()
	return latest, nil
}

// String returns a table, and one more for each of the Others.
func (h History) String() string {
	tables := []string{h.table()}
	for _, other := range h.Others {
		tables = append(tables, other.table())
	}
	return withLeftOut(withStatements(strings.Join(tables, "\n\n"), h.Statements), h.LeftOut)
}

func (h History) title() string {
	title := printable.Clean(h.Resource)
	if h.Entity != nil {
		ref := past.RefTo(inspect.Entity(*h.Entity))
		ref.Run = h.Run
		title = ref.String()
	} else if h.Run != 0 {
		title += " in run " + strconv.Itoa(h.Run)
	}
	if h.Cut {
		title += ", without its earliest changes"
	}
	return title
}

func (h History) table() string {
	title := h.title()
	rows := [][]string{{"tick", "system", "field", "change"}}
	for _, c := range h.Changes {
		text := c.Old + " -> " + c.New
		switch {
		case c.Edit == compare.PutIn:
			text = c.Edit + ": " + c.New
		case c.Edit == compare.TakenOut:
			text = c.Edit + ": " + c.Old
		case c.Event == Removed && c.New != "":
			text = "removed, and reused as " + c.New
		case c.Event != Changed && c.New != "":
			text = string(c.Event) + ": " + c.New
		case c.Old == "" && c.New == "":
			text = string(c.Event)
		}
		rows = append(rows, []string{strconv.FormatInt(c.Tick, 10), c.System, c.Field, text})
	}
	if slices.ContainsFunc(h.Changes, func(c Change) bool { return c.System != "" }) {
		return title + "\n" + human.Table(rows, "rlll")
	}
	// No system is known, so drop that column.
	for i, row := range rows {
		rows[i] = slices.Delete(row, 1, 2)
	}
	return title + "\n" + human.Table(rows, "rll")
}
