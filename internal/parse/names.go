package parse

import "strings"

// Names splits a list at its commas, except for commas inside type arguments, as in Pair[A,B].
func Names(text string) []string {
	var names []string
	depth := 0
	start := 0
	for i, r := range text + "," { // the extra comma ends the last name, even inside brackets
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
