package parse

import "strings"

// AllOf returns a search that matches what all of the given ones do. It ignores empty ones.
func AllOf(searches ...string) string { return join(searches, " && ") }

// AnyOf returns a search that matches what any of the given ones does. It ignores empty ones.
func AnyOf(searches ...string) string { return join(searches, " || ") }

// join returns a lone search as it is, so that the column of an error is the one that the user sees.
func join(searches []string, operator string) string {
	var last string
	var parts []string
	for _, search := range searches {
		if strings.TrimSpace(search) == "" {
			continue
		}
		last = search
		if strings.Contains(search, "//") {
			search += "\n" // or a comment would swallow the other searches
		}
		parts = append(parts, "("+search+")")
	}
	if len(parts) < 2 {
		return last
	}
	return strings.Join(parts, operator)
}
