package suspects

// A score is a surprise, in powers of ten. It has two parts, and the weaker one decides. The evidence says that a habit
// is no chance, and grows for as long as the habit holds. But a program also breaks real habits, whenever it takes
// a rare branch for the first time, and no length of time tells that from a bug. Only the kind of habit does. So most
// kinds have a ceiling. Those that a program seldom breaks on purpose, such as a total that all systems keep, have none.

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
