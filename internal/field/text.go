package field

import (
	"math"
	"strconv"
	"unicode"
	"unicode/utf8"
)

// Clean escapes control characters and invalid UTF-8, so that text cannot steer a terminal.
func Clean(text string) string {
	for _, r := range text {
		if needsEscape(r) || r == utf8.RuneError {
			return string(appendClean(nil, text, false, math.MaxInt))
		}
	}
	return text
}

// CleanWithin is Clean in at most limit bytes. What is cut ends in "…".
func CleanWithin(text string, limit int) string {
	return string(cut(appendClean(nil, text, false, limit), 0, limit))
}

// needsEscape also holds for the characters that break a line or turn the direction of writing.
func needsEscape(r rune) bool {
	return unicode.IsControl(r) || r >= 0x2028 && r <= 0x202e || r >= 0x2066 && r <= 0x2069 || r == 0xfffe || r == 0xffff
}

// appendClean stops once dst is longer than end.
func appendClean(dst []byte, text string, quoted bool, end int) []byte {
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

// AppendFloat appends the shortest text that reads back as the same float of size bytes.
func AppendFloat(dst []byte, value float64, size uintptr) []byte {
	format := byte('f')
	if abs := math.Abs(value); abs != 0 && (abs < 1e-4 || abs >= 1e15) {
		format = 'g'
	}
	return strconv.AppendFloat(dst, value, format, -1, int(8*size))
}

// cut shortens dst[start:] to limit bytes, its mark included, at a character boundary.
func cut(dst []byte, start, limit int) []byte {
	if len(dst)-start <= limit {
		return dst
	}
	if limit < len(cutMark) {
		return dst[:start]
	}
	end := start + limit - len(cutMark)
	for end > start && !utf8.RuneStart(dst[end]) {
		end--
	}
	return append(dst[:end], cutMark...)
}
