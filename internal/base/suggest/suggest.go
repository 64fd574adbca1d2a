// Package suggest finds the names that a user may have meant.
package suggest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	maxSuggestions = 3
	// Longer names get no suggestions. They are not typos, and edit distance takes quadratic time.
	maxNameBytes = 256
)

// Nearest returns up to three candidates that resemble name, the closest first. Letter case and
// surrounding spaces do not count.
func Nearest(name string, candidates []string) []string {
	name = strings.ToLower(strings.TrimSpace(name))
	if name == "" || len(name) > maxNameBytes {
		return nil
	}
	type match struct {
		name     string
		distance int
	}
	var matches []match
	for _, candidate := range candidates {
		folded := strings.ToLower(candidate)
		distance := levenshtein.ComputeDistance(name, folded)
		shorter := min(len(name), len(folded))
		longer := max(len(name), len(folded))
		// Allow two edits even in a short name, because swapping two letters counts as two.
		maxEdits := max(2, len(name)/3)
		misspelt := distance <= maxEdits && distance < longer
		partial := shorter >= 3 && (strings.Contains(folded, name) || strings.Contains(name, folded))
		if misspelt || partial {
			matches = append(matches, match{candidate, distance})
		}
	}
	slices.SortFunc(matches, func(a, b match) int {
		return cmp.Or(cmp.Compare(a.distance, b.distance), cmp.Compare(a.name, b.name))
	})
	matches = slices.Compact(matches)
	var names []string
	for _, m := range matches[:min(len(matches), maxSuggestions)] {
		names = append(names, m.name)
	}
	return names
}

// Hint returns `; did you mean "X" or "Y"?` for the end of an error, or "" if nothing is near.
func Hint(name string, candidates []string) string {
	near := Nearest(name, candidates)
	if len(near) == 0 {
		return ""
	}
	return "; did you mean " + Either(near) + "?"
}

// Either quotes names and joins them as `"X", "Y" or "Z"`.
func Either(names []string) string {
	var text strings.Builder
	for i, name := range names {
		switch {
		case i == 0:
		case i == len(names)-1:
			text.WriteString(" or ")
		default:
			text.WriteString(", ")
		}
		text.WriteString(strconv.Quote(name))
	}
	return text.String()
}
