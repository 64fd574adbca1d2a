package frame

import (
	"bytes"
	"fmt"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// report is what a category's warnings need beyond its counts.
type report struct {
	firstPanic fault
	impure     int
}

// fault is an entity that dropped items or panicked.
type fault struct {
	key        sortKey
	entity     uint32
	group      int
	table, row int
	faults     faultCount
}

// countFault adds a fault to its category's counts, unless the budget ran out before its sort key.
func (d *drawing) countFault(f fault, lastKept sortKey) {
	count := &d.frame.Categories[f.group]
	if count.Cut && f.key.compare(lastKept) > 0 {
		return
	}
	if f.faults != panicked {
		count.Dropped += int(f.faults)
		return
	}
	count.Panics++
	first := &d.reports[f.group].firstPanic
	order := f.key.compare(first.key)
	earlier := order < 0 || (order == 0 && f.entity < first.entity)
	if count.Panics == 1 || earlier {
		*first = f
	}
}

// warn adds all of the frame's warnings.
func (d *drawing) warn() {
	add := func(kind drawq.WarningKind, category string, count int, detail string) {
		if count > 0 {
			warning := drawq.Warning{Kind: kind, Category: category, Count: count, Detail: detail}
			d.frame.Warnings = append(d.frame.Warnings, warning)
		}
	}
	for i, count := range d.frame.Categories {
		add(drawq.NonFinite, count.Key, count.Dropped, "")
		if count.Panics > 0 {
			add(drawq.CallbackPanic, count.Key, count.Panics, d.describePanic(d.reports[i].firstPanic))
		}
		if budget := d.request.Budget; budget > 0 && count.Drawn-budget > budget {
			add(drawq.SharedUIDs, count.Key, count.Drawn, "")
		}
		add(drawq.ImpureLayer, count.Key, d.reports[i].impure, "")
		add(drawq.Unplaced, count.Key, d.unplaced(&d.request.Groups[i]), "")
	}
	add(drawq.ItemLimit, "", d.overflow, "")

	d.frame.Warnings = append(d.frame.Warnings, d.request.Warnings...)
	d.frame.Warnings = d.snapshot.Warnings.AppendTo(d.frame.Warnings)
	note := func(kind drawq.WarningKind, detail string) {
		d.frame.Warnings = append(d.frame.Warnings, drawq.Warning{Kind: kind, Detail: detail})
	}
	if d.snapshot.Position == nil {
		note(drawq.NoPosition, "nothing can be drawn, since no component looks like a position; "+
			"declare one with WithPosition or WithPositionFunc")
	}
	if r := &d.request; r.MaxDistance > 0 && !r.Camera.Valid() && r.Camera != (drawq.Camera{}) {
		note(drawq.InvalidCamera, "the distance limit is ignored, since the camera needs an Up and finite numbers")
	}
	if text := d.firstStringPanic(); text != nil {
		note(drawq.CallbackPanic, printable.Clean(string(text)))
	}
}

// unplaced counts the entities that a group's layers apply to, but that have neither a position nor
// an anchor. A world with no position at all has a warning of its own.
func (d *drawing) unplaced(g *Group) (entities int) {
	s := d.snapshot
	if len(g.Layers) == 0 || s.Position == nil {
		return 0
	}
	for i := range s.TableRuns {
		run := &s.TableRuns[i]
		if !d.request.canPlace(s, &run.Mask) && g.appliesTo(&run.Mask) {
			entities += run.Rows
		}
	}
	return entities
}

// firstStringPanic returns the first label in which a String method panicked, or nil. It must search the
// frame, because the pens also printed labels for entities that the budget then cut.
func (d *drawing) firstStringPanic() []byte {
	anyPanicked := false
	for i := range d.pens {
		anyPanicked = anyPanicked || d.pens[i].printer.Panicked
	}
	if !anyPanicked {
		return nil
	}
	for i := range d.frame.Items {
		if text := d.frame.Text(&d.frame.Items[i]); bytes.Contains(text, []byte(types.PanicMark)) {
			return text
		}
	}
	return nil
}

// describePanic paints an entity again to get the value of its panic. That avoids storing a value for
// each of what may be a million entities.
func (d *drawing) describePanic(f fault) string {
	pen := &d.pens[0]
	pen.open(f.group, f.table)
	pen.bind()
	uid := d.snapshot.UIDOfKey(f.key.uid)
	if faults := pen.paint(f.row, f.key.uid, f.entity); faults != panicked {
		return fmt.Sprintf("#%s panicked once, and not again", uid)
	}
	return printable.Clean(fmt.Sprintf("#%s: %.200s", uid, fmt.Sprint(pen.panicValue)))
}
