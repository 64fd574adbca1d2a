package panel

import (
	"fmt"
	"slices"

	"github.com/massdebug/massdebug/debugcore"
)

// unitsApart is how many times further one position must reach than another for their units to be in doubt.
const unitsApart = 4

// doubtAboutPositions returns a warning if the entities that are placed by a guessed further position would all lie
// in a corner, as cells of a grid do beside pixels. Otherwise it returns "".
func doubtAboutPositions(d *debugcore.Debugger, about debugcore.Description) string {
	isOfOtherPositions := func(guess debugcore.Guess) bool { return guess.Subject == "other positions" }
	if !slices.ContainsFunc(about.Guesses, isOfOtherPositions) {
		return ""
	}
	main := reachOf(d, about.Position)
	for _, path := range about.OtherPositions {
		other := reachOf(d, path)
		if min(main, other) > 0 && max(main, other) > unitsApart*min(main, other) {
			return fmt.Sprintf("%s reaches %.4g and %s reaches %.4g, so they may be in different units.",
				about.Position, main, path, other)
		}
	}
	return ""
}

// reachOf returns how far from zero the X and Y of a position go, or 0 if that is not known.
func reachOf(d *debugcore.Debugger, path string) float64 {
	reach := 0.0
	for _, axis := range []string{".X", ".Y"} {
		if summary, err := d.Summarize("", path+axis); err == nil {
			reach = max(reach, summary.Max, -summary.Min)
		}
	}
	return reach
}
