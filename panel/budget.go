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

// nextBudget returns the budget for the next frame, given the budget and the counts of the last.
func nextBudget(budget int, counts []drawq.CategoryCount) int {
	spare := autoEntities
	overBudget := 0 // how many categories the budget cut short
	for _, count := range counts {
		if count.Cut {
			overBudget++
		} else {
			spare -= count.Drawn
		}
	}
	if overBudget == 0 {
		return budget
	}
	fair := max(spare/overBudget/autoStep, 1) * autoStep
	if fair > budget || fair <= budget*2/3 {
		return fair
	}
	return budget
}
