package parse

import "strings"

// Names splits a list of names or expressions at its commas, except for those inside brackets, parentheses or
// quotes, as in Pair[A,B] or contains(Name, ",").
func Names(text string) []string {
	var names []string
	add := func(name string) {
		name = strings.TrimSpace(name)
		if name != "" {
			names = append(names, name)
		}
	}
	depth := 0
	start := 0
	var quote byte // the quotation mark that is open, or 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote == '"' && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '`':
			quote = c
		case c == '[' || c == '(':
			depth++
		case c == ']' || c == ')':
			depth--
		case c == ',' && depth <= 0:
			add(text[start:i])
			start = i + 1
		}
	}
	add(text[start:])
	return names
}
