package human

import (
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/massdebug/massdebug/internal/base/printable"
)

// Table formats rows of cells for a terminal, one line for each row. The alignment string has an 'l' or
// an 'r' for each column. Control characters are escaped. Table overwrites the cells of rows.
func Table(rows [][]string, alignment string) string {
	// The default Condition depends on the locale, so use a fixed one.
	measure := runewidth.Condition{StrictEmojiNeutral: true}
	widths := make([]int, len(alignment))
	for _, row := range rows {
		for i, cell := range row {
			row[i] = printable.Clean(cell)
			widths[i] = max(widths[i], measure.StringWidth(row[i]))
		}
	}
	lines := make([]string, len(rows))
	for n, row := range rows {
		for i, cell := range row {
			if alignment[i] == 'r' {
				row[i] = measure.FillLeft(cell, widths[i])
			} else {
				row[i] = measure.FillRight(cell, widths[i])
			}
		}
		lines[n] = strings.TrimRight(strings.Join(row, "  "), " ")
	}
	return strings.Join(lines, "\n")
}
