// Package printable makes any text safe to show: it escapes characters that could control a terminal,
// and truncates long text at a character boundary.
package printable

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Ellipsis ends a text that was truncated.
const Ellipsis = "…"

// Clean escapes control characters and invalid UTF-8.
func Clean(text string) string {
	for _, r := range text {
		if needsEscape(r) || r == utf8.RuneError {
			return string(Append(nil, text, false, math.MaxInt))
		}
	}
	return text
}

// CleanWithin is like Clean, but truncates the result to at most limit bytes.
func CleanWithin(text string, limit int) string {
	if len(text) <= limit && isPlainASCII(text) {
		return text
	}
	cleaned := Append(nil, text, false, limit)
	return string(Truncate(cleaned, 0, limit))
}

func isPlainASCII(text string) bool {
	for i := range len(text) {
		if text[i]-' ' > '~'-' ' {
			return false
		}
	}
	return true
}

// needsEscape reports whether r is unsafe to print.
func needsEscape(r rune) bool {
	return unicode.IsControl(r) ||
		(r >= 0x2028 && r <= 0x202e) || // line and paragraph separators; bidirectional embeddings and overrides
		(r >= 0x2066 && r <= 0x2069) || // bidirectional isolates
		r == 0xfffe || r == 0xffff // noncharacters
}

// Append appends text to dst, escaped as by Clean, and stops once dst is longer than end bytes. If quoted
// is set, it also escapes double quotes and backslashes.
func Append(dst []byte, text string, quoted bool, end int) []byte {
	for text != "" && len(dst) <= end {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1:
			const digits = "0123456789abcdef"
			dst = append(dst, '\\', 'x', digits[text[0]>>4], digits[text[0]&15])
		case needsEscape(r):
			var scratch [12]byte
			escape := strconv.AppendQuoteRuneToASCII(scratch[:0], r)
			dst = append(dst, escape[1:len(escape)-1]...)
		case quoted && (r == '"' || r == '\\'):
			dst = append(dst, '\\', byte(r))
		default:
			dst = append(dst, text[:size]...)
		}
		text = text[size:]
	}
	return dst
}

// Truncate truncates dst[start:] at a character boundary if it is longer than limit bytes. The truncated text
// ends in [Ellipsis], which counts towards the limit.
func Truncate(dst []byte, start, limit int) []byte {
	if len(dst)-start <= limit {
		return dst
	}
	if limit < len(Ellipsis) {
		return dst[:start]
	}
	end := start + limit - len(Ellipsis)
	for end > start && !utf8.RuneStart(dst[end]) {
		end--
	}
	return append(dst[:end], Ellipsis...)
}

// ShellWord returns a path in a form that can be pasted into a shell command: quoted if necessary, and
// never looking like a flag.
func ShellWord(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:@+,", r)
	}
	if path != "" && !strings.ContainsFunc(path, special) {
		return path
	}
	return ShellQuote(path)
}

// ShellQuote returns text in the single quotes of a POSIX shell.
func ShellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// CleanLinesWithin is like [CleanWithin], but keeps line breaks and the tabs that start lines, as in a stack trace.
func CleanLinesWithin(text string, limit int) string {
	var clean strings.Builder
	for line := range strings.Lines(text) {
		content := strings.TrimLeft(line, "\t")
		cleaned := line[:len(line)-len(content)] + Clean(strings.TrimSuffix(content, "\n")) + "\n"
		if clean.Len()+len(cleaned)+len(Ellipsis) > limit {
			return clean.String() + Ellipsis
		}
		clean.WriteString(cleaned)
	}
	return strings.TrimSuffix(clean.String(), "\n")
}
