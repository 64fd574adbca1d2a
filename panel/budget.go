package panel

import "github.com/massdebug/massdebug/drawq"

// An automatic budget shares autoEntities among the categories. One that needs less than an equal
// share leaves the rest to the others, so that all of a view is drawn whenever it fits.
const (
	autoEntities = 6000
	// autoStep keeps the budget, and so the sample, from following every birth and death.
	autoStep = 250
)

// nextBudget returns the budget that suits a frame, given the one that it was drawn with.
func nextBudget(budget int, counts []drawq.CategoryCount) int {
	spare, cut := autoEntities, 0
	for _, count := range counts {
		if count.Cut {
			cut++
		} else {
			spare -= count.Drawn
		}
	}
	if cut == 0 {
		return budget
	}
	fair := max(spare/cut/autoStep, 1) * autoStep
	if fair > budget || fair <= budget*2/3 {
		return fair
	}
	return budget
}
