// Package suggest finds the names that a user may have meant.
package suggest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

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

// IsTypo reports whether a name is so like another that it is far more likely a slip than a word of its own: two
// letters are swapped, or one is wrong, missing or extra in a name of five or more. Pairs such as Wood and Food,
// Phase1 and Phase2, or TeamA and TeamB do not count.
func IsTypo(name, other string) bool {
	a, b := []rune(name), []rune(other)
	same := func(x, y rune) bool { return unicode.ToLower(x) == unicode.ToLower(y) }
	longer := max(len(a), len(b))
	prefix := 0
	for len(a) > 0 && len(b) > 0 && same(a[0], b[0]) {
		a, b = a[1:], b[1:]
		prefix++
	}
	for len(a) > 0 && len(b) > 0 && same(a[len(a)-1], b[len(b)-1]) {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	differing := slices.Concat(a, b)
	isLabel := func(r rune) bool { return !unicode.IsLower(r) }
	if prefix == 0 || len(differing) == 0 || slices.ContainsFunc(differing, isLabel) {
		return false
	}
	swapped := len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
	return swapped && longer >= 4 || len(a) <= 1 && len(b) <= 1 && longer >= 5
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
