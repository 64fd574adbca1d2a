package parse

import "strings"

// Names splits a list at its commas, but for those in a type's arguments, as in Pair[A,B].
func Names(text string) (names []string) {
	depth, start := 0, 0
	for i, r := range text + "," {
		switch {
		case r == '[':
			depth++
		case r == ']':
			depth--
		case r == ',' && (depth <= 0 || i == len(text)):
			if name := strings.TrimSpace(text[start:i]); name != "" {
				names = append(names, name)
			}
			start = i + 1
		}
	}
	return names
}
