// Package csvout writes CSV that is safe to open in a spreadsheet, and loses no digit of a number.
//
// It replaces encoding/csv, which needs a string for each value, cannot tell empty text from null, and lets text
// run as a formula.
package csvout

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/massdebug/massdebug/internal/base/printable"
)

// Rows is the text of a table. Each method adds a cell, and a row is complete after [Rows.EndRow].
type Rows []byte

// EndRow ends a row, which must have a cell.
func (r *Rows) EndRow() { (*r)[len(*r)-1] = '\n' }

// Header adds a whole row of column names.
func (r *Rows) Header(names ...string) {
	for _, name := range names {
		r.Printed(name)
	}
	r.EndRow()
}

// Null adds an empty cell.
func (r *Rows) Null() { *r = append(*r, ',') }

// Bool adds true or false.
func (r *Rows) Bool(value bool) { *r = append(strconv.AppendBool(*r, value), ',') }

// Int adds a signed integer.
func (r *Rows) Int(value int64) { *r = append(strconv.AppendInt(*r, value, 10), ',') }

// Uint adds an unsigned integer.
func (r *Rows) Uint(value uint64) { *r = append(strconv.AppendUint(*r, value, 10), ',') }

// Time adds a time in UTC, to the nanosecond.
func (r *Rows) Time(value time.Time) {
	*r = append(value.UTC().AppendFormat(*r, time.RFC3339Nano), ',')
}

// Float adds the shortest text that reads back as the same float of 32 or 64 bits. Even a whole number gets a
// decimal point, because readers guess a column's type from its first rows.
func (r *Rows) Float(value float64, bits int) {
	text := *r
	switch {
	case math.IsInf(value, 1):
		text = append(text, "Inf"...)
	case value == math.Trunc(value) && math.Abs(value) < 1e15:
		text = strconv.AppendFloat(text, value, 'f', 1, bits)
	default:
		text = strconv.AppendFloat(text, value, 'g', -1, bits)
	}
	text = append(text, ',')
	*r = text
}

// Text adds text in quotes. If a spreadsheet would run it as a formula, it gets an apostrophe in front. A number such
// as -9.8 is no formula.
//
// Line breaks and tabs stay as they are. Other control characters, and bytes that are not UTF-8, become escapes
// such as \x1b, since they would drive a terminal or make a reader refuse the file.
func (r *Rows) Text(text []byte) {
	if bytes.ContainsFunc(text, func(c rune) bool { return c < ' ' || c > '~' }) {
		text = escapeControls(text)
	}
	cell := *r
	cell = append(cell, '"')
	if isFormula(text) {
		cell = append(cell, '\'')
	}
	for _, c := range text {
		cell = append(cell, c)
		if c == '"' {
			cell = append(cell, '"')
		}
	}
	cell = append(cell, '"', ',')
	*r = cell
}

// Printed is like [Rows.Text], but uses quotes only if it must. It is for a value that has already been printed.
func (r *Rows) Printed(text string) {
	isSpecial := func(c rune) bool { return c == ',' || c == '"' || c == utf8.RuneError || !unicode.IsPrint(c) }
	if isFormula([]byte(text)) || strings.ContainsFunc(text, isSpecial) {
		r.Text([]byte(text))
		return
	}
	*r = append(*r, text...)
	*r = append(*r, ',')
}

// isNumber reports whether text is a number or a duration, such as -2 or -1.5s.
func isNumber(text string) bool {
	_, notFloat := strconv.ParseFloat(text, 64)
	_, notDuration := time.ParseDuration(text)
	return notFloat == nil || notDuration == nil
}

func isFormula(text []byte) bool {
	firstVisible, _ := utf8.DecodeRune(bytes.TrimLeftFunc(text, isInvisible))
	return strings.ContainsRune("=+-@＝＋－＠", firstVisible) && !isNumber(string(text))
}

// isInvisible reports whether c is a space or a formatting character.
func isInvisible(c rune) bool {
	return unicode.IsSpace(c) || (c > unicode.MaxASCII && unicode.Is(unicode.Cf, c))
}

func escapeControls(text []byte) []byte {
	var escaped []byte
	for {
		kept := bytes.IndexAny(text, "\n\r\t")
		if kept < 0 {
			return append(escaped, printable.Clean(string(text))...)
		}
		escaped = append(escaped, printable.Clean(string(text[:kept]))...)
		escaped = append(escaped, text[kept])
		text = text[kept+1:]
	}
}
