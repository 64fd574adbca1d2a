package record

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/base/printable"
)

// A history has at most maxChanges, and maxChangesInMoment for one system in one tick.
const maxChanges, maxChangesInMoment = 100_000, 100

// History is the answer of [Recording.History].
type History struct {
	// Entity is as it last was. It is nil for a resource, which Resource then names.
	Entity   *debugcore.Entity `json:"entity,omitempty"`
	Resource string            `json:"resource,omitempty"`
	// Changes is in order of time.
	Changes []Change `json:"changes"`
	// Cut says that it has only the latest 100,000 or so, or that a recorder has forgotten the earlier
	// ones meanwhile.
	Cut bool `json:"cut"`
}

// Change is one thing that happened to an entity or a resource.
type Change struct {
	Tick int64 `json:"tick,string"`
	// System is empty if it is not known, as without [Options.EachSystem].
	System string `json:"system"`
	Event  Event  `json:"event"`
	// Field is a component, or a path such as "Route.Points[2].X".
	Field string `json:"field"`
	// Old and New are written as in a [debugcore.Difference]. So a link also changes, to "dead", when
	// its target is removed.
	Old string `json:"old"`
	New string `json:"new"`
}

// Event is the kind of a [Change].
type Event string

// The events. Created and Existed come once for each component or field, with its value in New.
const (
	Created Event = "created"
	Existed Event = "existed" // at the first tick that was looked at
	Changed Event = "changed"
	// Removed has the next UID in New if a pool has reused the entity.
	Removed Event = "removed"
)

// History lists every change of an entity from its birth to its removal, or of a resource. Given some
// fields, such as "Health.Current" or "Position", it reads only those.
//
// Who is a UID ("42" or "#42"), an index and a generation as a link shows them ("7.0"), or a
// resource's name. The entity may be gone. If several have gone by that name in turn, it is the
// latest; [Recording.Between] reaches the others.
func (r *Recording) History(ctx context.Context, who string, fields ...string) (History, error) {
	moments, c, err := r.begin()
	if err != nil {
		return History{}, err
	}
	t := &tracer{Recording: r, ctx: ctx, moments: moments, after: c, fields: fields}
	if t.before, err = r.cursorAt(c.tick.Number()); err != nil {
		return History{}, err
	}
	t.before.tick.Sparse, t.after.tick.Sparse = true, true
	if err := t.trace(strings.TrimSpace(who)); err != nil {
		return History{}, err
	}
	slices.Reverse(t.history.Changes)
	return t.history, nil
}

// String returns a table.
func (h History) String() string {
	title := printable.Clean(h.Resource)
	if h.Entity != nil {
		title = fmt.Sprintf("#%s (entity %d.%d)", h.Entity.UID, h.Entity.Index, h.Entity.Generation)
	}
	if h.Cut {
		title += ", without its earliest changes"
	}
	rows := [][]string{{"tick", "system", "field", "change"}}
	for _, c := range h.Changes {
		text := c.Old + " -> " + c.New
		switch {
		case c.Event == Removed && c.New != "":
			text = "removed, and reused as " + c.New
		case c.Event != Changed && c.New != "":
			text = string(c.Event) + ": " + c.New
		case c.Old+c.New == "":
			text = string(c.Event)
		}
		rows = append(rows, []string{strconv.FormatInt(c.Tick, 10), c.System, c.Field, text})
	}
	if slices.ContainsFunc(h.Changes, func(c Change) bool { return c.System != "" }) {
		return title + "\n" + human.Table(rows, "rlll")
	}
	for i, row := range rows {
		rows[i] = slices.Delete(row, 1, 2)
	}
	return title + "\n" + human.Table(rows, "rll")
}
