// Package human writes numbers and tables for people, and reads numbers as they write them.
package human

import (
	"fmt"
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

// Duration returns text such as "1.25 ms".
func Duration(d time.Duration) string { return scaled(float64(d), 1000, "ns", "µs", "ms", "s") }

// Bytes returns text such as "381 MiB".
func Bytes(n int64) string { return scaled(float64(n), 1024, "B", "KiB", "MiB", "GiB", "TiB") }

func scaled(n, step float64, units ...string) string {
	unit := 0
	for ; max(n, -n) >= 999.5 && unit < len(units)-1; unit++ {
		n /= step
	}
	if max(n, -n) >= 999.5 {
		return fmt.Sprintf("%.0f %s", n, units[unit])
	}
	return fmt.Sprintf("%.3g %s", n, units[unit])
}
