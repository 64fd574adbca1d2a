// Package printable makes any text safe to show: it escapes what could steer a terminal, and cuts
// what is too long at a character.
package printable

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// CutMark ends a text that was cut.
const CutMark = "…"

// Clean escapes control characters and invalid UTF-8.
func Clean(text string) string {
	for _, r := range text {
		if needsEscape(r) || r == utf8.RuneError {
			return string(Append(nil, text, false, math.MaxInt))
		}
	}
	return text
}

// CleanWithin is Clean in at most limit bytes.
func CleanWithin(text string, limit int) string {
	return string(Cut(Append(nil, text, false, limit), 0, limit))
}

// needsEscape also holds for the characters that break a line or turn the direction of writing.
func needsEscape(r rune) bool {
	return unicode.IsControl(r) || r >= 0x2028 && r <= 0x202e || r >= 0x2066 && r <= 0x2069 || r == 0xfffe || r == 0xffff
}

// Append appends clean text, and stops once dst is longer than end. For text that stands in
// quotes, it also escapes quotes and backslashes.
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

// Cut shortens dst[start:] to limit bytes, its mark included, at a character boundary.
func Cut(dst []byte, start, limit int) []byte {
	if len(dst)-start <= limit {
		return dst
	}
	if limit < len(CutMark) {
		return dst[:start]
	}
	end := start + limit - len(CutMark)
	for end > start && !utf8.RuneStart(dst[end]) {
		end--
	}
	return append(dst[:end], CutMark...)
}

// ShellWord returns a path as it is to be typed in a command.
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
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
