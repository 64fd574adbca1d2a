package search

import (
	"errors"
	"fmt"
	"iter"
	"math/big"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// This file splits the text of a constant key into its parts, and parses those that have no parts of their own.

// unquoted returns a text without its quotes, if it has any.
func unquoted(text string) string {
	if inside, err := strconv.Unquote(text); err == nil {
		return inside
	}
	return text
}

// insideBrackets returns what is between the brackets of a struct or a list. The type's name may come first.
func insideBrackets(t *types.Type, text string) (string, bool) {
	for _, name := range []string{t.Text, t.Name} {
		text = strings.TrimSpace(strings.TrimPrefix(text, name))
	}
	for _, pair := range []string{"{}", "()", "[]"} {
		inside, opens := strings.CutPrefix(text, pair[:1])
		inside, closes := strings.CutSuffix(inside, pair[1:])
		if opens && closes {
			return strings.TrimSpace(inside), true
		}
	}
	return "", false
}

// outerBytes yields the offsets in a text that are outside all quotes and brackets.
func outerBytes(text string) iter.Seq[int] {
	return func(yield func(int) bool) {
		depth := 0
		for i := 0; i < len(text); i++ {
			literal, err := strconv.QuotedPrefix(text[i:])
			switch {
			case err == nil:
				i += len(literal) - 1
			case strings.IndexByte("{([", text[i]) >= 0:
				depth++
			case strings.IndexByte("})]", text[i]) >= 0:
				depth--
			case depth == 0 && !yield(i):
				return
			}
		}
	}
}

// splitItems splits a text at its commas or, if it has none, at its spaces.
func splitItems(text string) []string {
	items := splitAt(text, func(r rune) bool { return r == ',' })
	if len(items) > 1 {
		return items
	}
	return splitAt(text, func(r rune) bool { return r == ',' || r < unicode.MaxASCII && unicode.IsSpace(r) })
}

func splitAt(text string, isSeparator func(rune) bool) []string {
	var items []string
	start := 0
	cut := func(end int) {
		if item := strings.TrimSpace(text[start:end]); item != "" {
			items = append(items, item)
		}
		start = end + 1
	}
	for i := range outerBytes(text) {
		if isSeparator(rune(text[i])) {
			cut(i)
		}
	}
	cut(len(text))
	return items
}

// fieldLabel matches the name of a field and its colon, with the comma or the spaces before them.
var fieldLabel = regexp.MustCompile(`^[\s,]*([\pL_][\pL\pN_]*)\s*:\s*`)

// splitLabelled splits "A:1 B: 2" into the names and their values. It returns none unless the text starts with a name.
func splitLabelled(text string) (labels, values []string) {
	first := fieldLabel.FindStringSubmatch(text)
	if first == nil {
		return nil, nil
	}
	labels = append(labels, first[1])
	start := len(first[0])
	for i := range outerBytes(text) {
		if i < start || strings.IndexByte(", \t\r\n", text[i]) < 0 {
			continue
		}
		if next := fieldLabel.FindStringSubmatch(text[i:]); next != nil {
			labels = append(labels, next[1])
			values = append(values, text[start:i])
			start = i + len(next[0])
		}
	}
	return labels, append(values, strings.TrimSuffix(text[start:], ","))
}

// notConstant returns the error for a text that is no value of a type.
func notConstant(t *types.Type, text string) error {
	example := types.AppendCanonicalKey(nil, t.Zero()) // which calls no String method on a value that never occurred
	err := fmt.Errorf("a value of %s is a constant such as %.80s, and %.80s is not", t, example, text)
	return suspectConstant(err, t, text)
}

// canonicalLeaf returns the canonical form of a value that has no parts.
func canonicalLeaf(t *types.Type, text string) (string, error) {
	switch {
	case t.Role == types.Entity:
		return canonicalLink(text)
	case t.Role == types.Time:
		instant, ok := parseTime(unquoted(text))
		if !ok {
			return "", fmt.Errorf(`a time is written as "2026-01-31T12:00:00Z" or "2026-01-31", and %.80s is not`, text)
		}
		return instant.UTC().Format(time.RFC3339Nano), nil
	case t.Role == types.Duration:
		duration, err := time.ParseDuration(unquoted(text))
		if err != nil {
			return "", fmt.Errorf(`it is a duration, as in "1m30s", and %.80s is not`, text)
		}
		return duration.String(), nil
	case t.Role == types.Ordinary && t.Kind == reflect.String:
		inside, err := strconv.Unquote(text)
		if err != nil {
			return "", fmt.Errorf("a value of %s is text in quotes, and %.80s is not", t, text)
		}
		return `"` + string(printable.Append(nil, inside, true, 2*types.MaxPrintedKey)) + `"`, nil
	case t.Role == types.Ordinary && t.Kind == reflect.Map:
		return "", errors.New("a map cannot be written in a key")
	}
	if form, ok := canonicalScalar(t, text); ok {
		return form, nil
	}
	// Some values can only be written as they are printed: a func, data that is not read, an address that is not set.
	isOpaque := t.Kind == reflect.Func || t.Kind == reflect.Chan || t.Kind == reflect.UnsafePointer
	if text == string(types.AppendCanonicalKey(nil, t.Zero())) || isOpaque && text == "<"+t.Kind.String()+">" {
		return text, nil
	}
	return "", notConstant(t, text)
}

func canonicalLink(text string) (string, error) {
	text = strings.TrimSuffix(unquoted(text), types.DeadMark)
	if snapshot.IsNilName(text) {
		return "none", nil
	}
	ref, err := snapshot.ParseRef(text)
	if err != nil || ref.HasUID || ref.Run != 0 {
		return "", fmt.Errorf("a link inside a key is an index and a generation, as in 7.0, or none, and %.80s is not", text)
	}
	return fmt.Sprintf("%d.%d", ref.Index, ref.Generation), nil
}

// canonicalScalar parses a bool, a number, a UUID or an address.
func canonicalScalar(t *types.Type, text string) (string, bool) {
	switch {
	case t.Role != types.Ordinary:
		return "", false
	case t.IsBig():
		return canonicalBig(t, unquoted(text))
	case t.Standard != types.NotStandard:
		return t.Canonical(unquoted(text))
	case t.Kind == reflect.Bool:
		return text, text == "true" || text == "false"
	case t.IsInteger():
		n, ok := parseWhole(text)
		if !ok {
			return "", false
		}
		_, err := strconv.ParseUint(n.String(), 10, int(8*t.Size))
		if t.IsSigned() {
			_, err = strconv.ParseInt(n.String(), 10, int(8*t.Size))
		}
		return n.String(), err == nil
	case t.IsFloat() || t.IsComplex():
		return canonicalFloat(t, strings.ReplaceAll(text, " ", ""))
	}
	return "", false
}

// canonicalFloat rounds a real or complex number to a type.
func canonicalFloat(t *types.Type, text string) (string, bool) {
	if n, ok := parseWhole(text); ok {
		text = n.String()
	}
	isSingle := t.Kind == reflect.Float32 || t.Kind == reflect.Complex64
	bits := 128
	if isSingle {
		bits = 64
	}
	value, err := strconv.ParseComplex(text, bits)
	if err != nil || t.IsFloat() && imag(value) != 0 {
		return "", false
	}
	stored := kernel.ColumnOf([]complex128{value}) // it starts with its real part
	if isSingle {
		stored = kernel.ColumnOf([]complex64{complex64(value)})
	}
	return string(types.AppendCanonicalKey(nil, t.At(stored, 0))), true
}

// hugeExponent matches an exponent whose number would take long to write out.
var hugeExponent = regexp.MustCompile(`(?i)[ep][-+]?[\d_]{5}`)

// parseExact parses a number or a fraction without rounding it.
func parseExact(text string) (*big.Rat, bool) {
	isHexInteger := strings.Contains(strings.ToLower(text), "0x") && !strings.ContainsAny(text, "pP")
	if !isHexInteger && hugeExponent.MatchString(text) {
		return nil, false
	}
	return new(big.Rat).SetString(text)
}

// parseWhole parses a whole number, such as 20, 20.0, 0x14 or a character in single quotes. Unlike in Go, 010 is 10.
func parseWhole(text string) (*big.Int, bool) {
	if character := []rune(unquoted(text)); strings.HasPrefix(text, "'") && len(character) == 1 {
		return big.NewInt(int64(character[0])), true
	}
	exact, ok := parseExact(text)
	if !ok || !exact.IsInt() {
		return nil, false
	}
	return exact.Num(), true
}

func canonicalBig(t *types.Type, text string) (string, bool) {
	exact, ok := parseExact(text)
	switch {
	case !ok:
		return "", false
	case t.Standard == types.BigFloat:
		const bitsPerDigit = 4
		return new(big.Float).SetPrec(uint(64+bitsPerDigit*len(text))).SetRat(exact).Text('g', -1), true
	}
	return exact.RatString(), t.Standard == types.BigRat || exact.IsInt()
}
