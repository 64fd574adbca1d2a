package suspects

// A score is a surprise, in powers of ten. It is about the lesser of the evidence and a ceiling. The evidence that a habit
// is not chance grows for as long as the habit holds. But a healthy program also breaks real habits, whenever it takes
// a rare branch for the first time, and more evidence cannot tell that from a bug. So most kinds of habit have a ceiling.
// Those that a program seldom breaks on purpose, such as a total that all systems keep, have none.

// The ceilings, by how often a habit of the kind is broken by a bug.
const (
	poorLead = 2.1
	weakLead = 2.25
	fairLead = 2.45
	goodLead = 2.65
)

// capped limits a score to a ceiling. A little of the rest remains, to order the findings of one kind.
func capped(evidence, ceiling float64) float64 {
	return min(evidence, ceiling+0.1*(evidence-ceiling))
}

// combined returns the surprise of several kinds together.
func combined(surprises ...float64) float64 {
	var greatest, sum float64
	for _, surprise := range surprises {
		greatest = max(greatest, surprise)
		sum += max(surprise, 0)
	}
	return greatest + 0.15*(sum-greatest)
}
