package panel

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

// frames is a view's shapes and overlays, copied out of the debugger.
type frames struct {
	shapes, overlays drawq.Frame
	// selected is the shapes of the selected entity, if the others do not include them.
	selected drawq.Frame
	// limited reports that maxItems cut one of them.
	limited bool
	// legend is nil while the shapes have their layers' colours.
	legend *legend

	painter painter
	budget  int // the last automatic one
}

var limitNotice = fmt.Sprintf("cut at the panel's limit of %d items; lower the budget or switch layers off", maxItems)

// draw runs inside Tick. If one pass fails, its frame is empty and the other is still drawn.
func (f *frames) draw(d *debugcore.Debugger, v view) error {
	f.selected.Items = f.selected.Items[:0]
	// No more UIDs can be sent than items, so the simulation need not wait while more are built.
	draw, overlays := v.draw, v.overlays
	lowered := lower(&draw.MaxCountPerCategory, maxItems) && !v.autoBudget
	frame, drawErr := f.drawWorld(d, draw, v.autoBudget)
	f.limited = keep(frame, &f.shapes) || lowered && anyCut(frame)
	var paintErr error
	f.legend, paintErr = f.painter.paint(d, v.coloring, &f.shapes)

	lowered = lower(&overlays.MaxCount, maxItems)
	frame, overlayErr := d.DrawTextOverlays(overlays)
	f.limited = keep(frame, &f.overlays) || lowered && anyCut(frame) || f.limited
	if drawErr != nil && overlayErr != nil {
		return drawErr // as a rule they share the cause
	}
	return errors.Join(drawErr, overlayErr, paintErr)
}

// drawWorld draws again if an automatic budget turns out not to suit, which is rare after the first frame.
func (f *frames) drawWorld(d *debugcore.Debugger, s debugcore.DrawSettings, autoBudget bool) (drawq.Frame, error) {
	if !autoBudget {
		return d.DrawWorld(s)
	}
	f.budget = cmp.Or(f.budget, autoStep)
	for tries := 3; ; tries-- {
		s.MaxCountPerCategory = f.budget
		frame, err := d.DrawWorld(s)
		if f.budget = nextBudget(f.budget, frame.Categories); f.budget == s.MaxCountPerCategory || tries == 1 {
			return frame, err
		}
	}
}

// drawSelected follows draw. An entity that a search has found is rarely within the budget, so it
// is drawn whatever the budget, the distance and the filter.
func (f *frames) drawSelected(d *debugcore.Debugger, s debugcore.DrawSettings, entity debugcore.Entity) error {
	isIt := func(item drawq.Item) bool { return item.Entity == entity.Index }
	if len(f.shapes.Categories) == 0 || slices.ContainsFunc(f.shapes.Items, isIt) {
		return nil
	}
	frame, err := d.DrawWorld(debugcore.DrawSettings{
		Enable: true, Layers: s.Layers, DrawPooledDimmed: true, MaxCountPerCategory: 1, UIDFilter: []drawq.UID{entity.UID},
	})
	keep(frame, &f.selected)
	f.selected.Items = slices.DeleteFunc(f.selected.Items, func(item drawq.Item) bool { return !isIt(item) })
	return err
}

// lower brings a budget, of which 0 is unlimited, within a limit, and reports whether it had to.
func lower(budget *int, limit int) bool {
	if *budget != 0 && *budget <= limit {
		return false
	}
	*budget = limit
	return true
}

func anyCut(frame drawq.Frame) bool {
	return slices.ContainsFunc(frame.Categories, func(count drawq.CategoryCount) bool { return count.Cut })
}

// keep copies as many whole entities as may be sent, and reports whether it left any out.
func keep(frame drawq.Frame, dst *drawq.Frame) bool {
	all := frame.Items
	n := min(len(all), maxItems)
	for n > 0 && n < len(all) && sameEntity(&all[n-1], &all[n]) {
		n--
	}
	frame.Items = all[:n]
	frame.CopyTo(dst)
	for i := n; i < len(all); i++ {
		if i == n || !sameEntity(&all[i-1], &all[i]) {
			count := &dst.Categories[all[i].Category]
			count.Drawn, count.Cut = count.Drawn-1, true
		}
	}
	return n < len(all)
}

func sameEntity(a, b *drawq.Item) bool { return a.Entity == b.Entity && a.Category == b.Category }

func (f *frames) warnings() []string {
	var warnings []string
	for _, frame := range []*drawq.Frame{&f.shapes, &f.overlays} {
		for _, warning := range frame.Warnings {
			// The page explains a lack of positions in its own way.
			if warning.Kind != drawq.NoPosition && warning.Kind != drawq.Unplaced && (warning.Kind != drawq.ItemLimit || !f.limited) &&
				!slices.Contains(warnings, warning.String()) {
				warnings = append(warnings, warning.String())
			}
		}
	}
	if f.limited {
		warnings = append(warnings, limitNotice)
	}
	return warnings
}

func (f *frames) unplaced() (entities int) {
	for _, warning := range f.shapes.Warnings {
		if warning.Kind == drawq.Unplaced {
			entities += warning.Count
		}
	}
	return entities
}
