package debugcore

import (
	"io"
	"slices"
	"strconv"

	"github.com/massdebug/massdebug/internal/base/human"
)

// WriteStats writes rows as an aligned table for a terminal. Control characters in names are
// escaped, and the Note column appears only if some row has one.
func WriteStats(w io.Writer, rows []Row) error {
	const noteColumn = 8
	table := [][]string{{"Name", "Total", "Active", "Pooled", "Hosted", "PoolSize", "FromPool", "Fresh", ""}}
	if slices.ContainsFunc(rows, func(r Row) bool { return r.Note != "" }) {
		table[0][noteColumn] = "Note"
	}
	for _, r := range rows {
		table = append(table, []string{
			r.DisplayName, strconv.Itoa(r.Total), strconv.Itoa(r.Active), strconv.Itoa(r.Pooled),
			r.HostedObjects.String(), r.PoolSize.String(), r.FromPool.String(), r.Fresh.String(), r.Note,
		})
	}
	_, err := io.WriteString(w, human.Table(table, "lrrrrrrrl")+"\n")
	return err
}
