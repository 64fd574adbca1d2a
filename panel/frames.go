package panel

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

// frames holds a view's shapes and overlays, copied out of the debugger.
type frames struct {
	shapes, overlays drawq.Frame
	// selected holds the shapes of the selected entity, if shapes does not include them.
	selected drawq.Frame
	// truncated reports that the shapes or the overlays were cut short by maxItems.
	truncated bool
	// legend is nil while the shapes have their layers' colours.
	legend *legend

	painter      painter
	overlayNames overlayNames
	budget       int            // the latest automatic budget
	inView       map[owner]bool // a buffer for addCrossing
}

var limitNotice = fmt.Sprintf("cut at the panel's limit of %d items; lower the budget or switch layers off", maxItems)

// draw draws a view's shapes and overlays. It runs inside Tick. If one of the two passes fails, its
// frame is empty and the other is still drawn.
func (f *frames) draw(d *debugcore.Debugger, v view) error {
	f.selected.Items = f.selected.Items[:0]

	// A UID that is drawn has at least one item, so a budget above maxItems would only make the
	// simulation wait for items that cannot be sent.
	drawSettings := v.draw
	clamped := clampBudget(&drawSettings.MaxCountPerCategory, maxItems)
	frame, drawErr := f.drawWorld(d, drawSettings, v.autoBudget)
	dropped := copyFrame(frame, &f.shapes)
	f.truncated = dropped || (clamped && !v.autoBudget && anyOverBudget(frame))

	if v.crossing && drawErr == nil {
		budget := drawSettings.MaxCountPerCategory
		if v.autoBudget {
			budget = autoEntities / 2
		}
		drawErr = f.addCrossing(d, drawSettings, budget)
	}

	var paintErr error
	f.legend, paintErr = f.painter.paint(d, v.coloring, v.hues, &f.shapes)

	overlaySettings := v.overlays
	clamped = clampBudget(&overlaySettings.MaxCount, maxItems)
	frame, overlayErr := d.DrawTextOverlays(overlaySettings)
	dropped = copyFrame(frame, &f.overlays)
	if dropped || (clamped && anyOverBudget(frame)) {
		f.truncated = true
	}
	f.overlayNames.find(d, overlaySettings.Overlays, &f.overlays)

	if drawErr != nil && overlayErr != nil {
		return drawErr // the two usually have the same cause
	}
	return errors.Join(drawErr, overlayErr, paintErr)
}

// drawWorld draws the shapes. With an automatic budget, it draws again if the result calls for a
// different budget. That is rare after the first frame.
func (f *frames) drawWorld(d *debugcore.Debugger, s debugcore.DrawSettings, autoBudget bool) (drawq.Frame, error) {
	if !autoBudget {
		return d.DrawWorld(s)
	}
	const maxAttempts = 8
	f.budget = cmp.Or(f.budget, autoStep)
	for attempt := 1; ; attempt++ {
		s.MaxCountPerCategory = f.budget
		frame, err := d.DrawWorld(s)
		f.budget = nextBudget(f.budget, frame.Categories)
		if f.budget == s.MaxCountPerCategory || attempt == maxAttempts {
			return frame, err
		}
	}
}

// drawSelected draws the selected entity if draw, which must be called first, left it out. It ignores
// the budget, the distance and the filter, since an entity that a search found is rarely within the
// budget.
func (f *frames) drawSelected(d *debugcore.Debugger, s debugcore.DrawSettings, entity debugcore.Entity) error {
	isSelected := func(item drawq.Item) bool { return item.Entity == entity.Index }
	if len(f.shapes.Categories) == 0 || slices.ContainsFunc(f.shapes.Items, isSelected) {
		return nil
	}
	frame, err := d.DrawWorld(debugcore.DrawSettings{
		Enable:              true,
		Layers:              s.Layers,
		DrawPooledDimmed:    true,
		MaxCountPerCategory: 1,
		UIDFilter:           []drawq.UID{entity.UID},
	})
	copyFrame(frame, &f.selected)
	f.selected.Items = slices.DeleteFunc(f.selected.Items, func(item drawq.Item) bool { return !isSelected(item) })
	return err
}

// clampBudget lowers a budget to limit, and reports whether it had to. A budget of 0 is unlimited.
func clampBudget(budget *int, limit int) bool {
	if *budget != 0 && *budget <= limit {
		return false
	}
	*budget = limit
	return true
}

func anyOverBudget(frame drawq.Frame) bool {
	return slices.ContainsFunc(frame.Categories, func(count drawq.CategoryCount) bool { return count.Cut })
}

// copyFrame copies up to maxItems items to dst, without splitting an entity, and corrects the counts
// of the categories. It reports whether it dropped any items.
func copyFrame(frame drawq.Frame, dst *drawq.Frame) bool {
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
			count.Drawn--
			count.Cut = true
		}
	}
	return n < len(all)
}

func sameEntity(a, b *drawq.Item) bool { return a.Entity == b.Entity && a.Category == b.Category }

// entitySpans yields the start and the end of each entity's items.
func entitySpans(items []drawq.Item) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		start := 0
		for end := 1; end <= len(items); end++ {
			if end < len(items) && sameEntity(&items[start], &items[end]) {
				continue
			}
			if !yield(start, end) {
				return
			}
			start = end
		}
	}
}

// warnings returns the distinct warnings of the shapes and the overlays.
func (f *frames) warnings() []string {
	var warnings []string
	for _, frame := range []*drawq.Frame{&f.shapes, &f.overlays} {
		for _, warning := range frame.Warnings {
			if warning.Kind == drawq.NoPosition || warning.Kind == drawq.Unplaced {
				continue // the page has its own way to explain missing positions
			}
			if warning.Kind == drawq.ItemLimit && f.truncated {
				continue // limitNotice replaces it
			}
			if text := warning.String(); !slices.Contains(warnings, text) {
				warnings = append(warnings, text)
			}
		}
	}
	if f.truncated {
		warnings = append(warnings, limitNotice)
	}
	return warnings
}

// unplaced counts the entities that a layer would draw if they had a position.
func (f *frames) unplaced() int {
	entities := 0
	for _, warning := range f.shapes.Warnings {
		if warning.Kind == drawq.Unplaced {
			entities += warning.Count
		}
	}
	return entities
}
