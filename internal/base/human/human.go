// Package human writes numbers and tables for people, and parses numbers that people type.
package human

import (
	"fmt"
	"math"
	"strconv"
	"time"
)

// Count returns text such as "1,000,000".
func Count[T int | int64](n T) string {
	text := strconv.FormatInt(int64(n), 10)
	for i := len(text) - 3; i > 0 && text[i-1] != '-'; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

// Plural returns a count with its noun, as in "1 tick" and "1,200 ticks".
func Plural[T int | int64](n T, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return Count(n) + " " + many
}

// Duration returns text such as "1.25 ms".
func Duration(d time.Duration) string { return scaled(float64(d), 1000, "ns", "µs", "ms", "s") }

// Bytes returns text such as "381 MiB".
func Bytes(n int64) string { return scaled(float64(n), 1024, "B", "KiB", "MiB", "GiB", "TiB") }

// scaled formats n in the first unit in which it needs at most three digits, or else in the last unit.
// Each unit is step times the one before.
func scaled(n, step float64, units ...string) string {
	const fourDigits = 999.5 // the least number that rounds to 1,000
	unit := 0
	for math.Abs(n) >= fourDigits && unit < len(units)-1 {
		n /= step
		unit++
	}
	if math.Abs(n) >= fourDigits {
		return fmt.Sprintf("%.0f %s", n, units[unit])
	}
	return fmt.Sprintf("%.3g %s", n, units[unit])
}
