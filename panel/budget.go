package panel

import "github.com/massdebug/massdebug/drawq"

// An automatic budget divides autoEntities among the categories. A category that needs less than an
// equal share leaves the rest to the others, so the whole view is drawn whenever it fits.
const (
	autoEntities = 6000
	// autoStep is the granularity of the budget. Without it the budget, and so the sample, would
	// change whenever an entity is created or removed.
	autoStep = 250
)

// nextBudget returns the least budget under which autoEntities would be drawn, given the counts of a frame. It takes
// a category that was cut to have no end, so the result may have to be tried in turn. Where that settles depends only
// on what is in view, and not on the budget that it started from, so the same view always gives the same picture.
func nextBudget(budget int, counts []drawq.CategoryCount) int {
	for next := autoStep; next <= autoEntities; next += autoStep {
		drawn := 0
		for _, count := range counts {
			if count.Cut {
				drawn += next
			} else {
				drawn += min(count.Drawn, next)
			}
		}
		if drawn >= autoEntities {
			return next
		}
	}
	return budget // everything fits
}
