package debugcore

import (
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/massdebug/massdebug/internal/printable"
)

// WriteStats writes rows as an aligned table for a terminal. Control characters in names are
// escaped, and the Note column appears only if some row has one.
func WriteStats(w io.Writer, rows []Row) error {
	const note = 8
	table := [][]string{{"Name", "Total", "Active", "Pooled", "Hosted", "PoolSize", "FromPool", "Fresh", ""}}
	if slices.ContainsFunc(rows, func(r Row) bool { return r.Note != "" }) {
		table[0][note] = "Note"
	}
	for _, r := range rows {
		table = append(table, []string{
			printable.Clean(r.DisplayName), strconv.Itoa(r.Total), strconv.Itoa(r.Active), strconv.Itoa(r.Pooled),
			r.HostedObjects.String(), r.PoolSize.String(), r.FromPool.String(), r.Fresh.String(), printable.Clean(r.Note),
		})
	}

	// A fixed condition, since the default depends on the locale.
	measure := runewidth.Condition{StrictEmojiNeutral: true}
	var widths [note]int
	for _, line := range table {
		for i := range widths {
			widths[i] = max(widths[i], measure.StringWidth(line[i]))
		}
	}
	var out strings.Builder
	for _, line := range table {
		line[0] = measure.FillRight(line[0], widths[0])
		for i := 1; i < note; i++ {
			line[i] = measure.FillLeft(line[i], widths[i])
		}
		out.WriteString(strings.TrimRight(strings.Join(line, "  "), " ") + "\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}
