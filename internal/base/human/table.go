package human

import (
	"bytes"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/massdebug/massdebug/internal/base/printable"
)

// Table formats rows of cells for a terminal, one line for each row. The alignment string has an 'l' or
// an 'r' for each column. Control characters are escaped.
func Table(rows [][]string, alignment string) string {
	return TableOf(len(rows), alignment, func(n int) []string { return rows[n] })
}

// TableOf is [Table] for more rows than are worth keeping. It asks for each row twice, and is done with one before it
// asks for the next.
func TableOf(rows int, alignment string, row func(n int) []string) string {
	const gap = 2
	// The default Condition depends on the locale, so use a fixed one.
	measure := runewidth.Condition{StrictEmojiNeutral: true}
	widths := make([]int, len(alignment))
	for n := range rows {
		for i, cell := range row(n) {
			widths[i] = max(widths[i], measure.StringWidth(printable.Clean(cell)))
		}
	}
	lineBytes := 0
	for _, width := range widths {
		lineBytes += width + gap
	}
	spaces := strings.Repeat(" ", lineBytes)
	var text strings.Builder
	text.Grow(rows * lineBytes)
	var line []byte
	for n := range rows {
		line = line[:0]
		for i, cell := range row(n) {
			cell = printable.Clean(cell)
			padding := spaces[:widths[i]-measure.StringWidth(cell)]
			if alignment[i] == 'r' {
				line = append(line, padding...)
				line = append(line, cell...)
			} else {
				line = append(line, cell...)
				line = append(line, padding...)
			}
			line = append(line, spaces[:gap]...)
		}
		if n > 0 {
			text.WriteByte('\n')
		}
		text.Write(bytes.TrimRight(line, " "))
	}
	return text.String()
}
