package sweep

import (
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/massdebug/massdebug/internal/base/csvout"
	"github.com/massdebug/massdebug/internal/base/human"
)

// Answer returns the result as a sentence.
func (r *Result) Answer() string {
	target := human.Duration(r.Target)
	fits, _ := r.bracket()
	if len(r.Points) == 0 {
		return "No size was measured."
	}
	if r.Capacity == 0 {
		return fmt.Sprintf("No size that was measured fits in %s of debugger time.", target)
	}
	count := human.Count(r.Capacity)
	if r.AtLeast {
		count = "At least " + count
	}
	how := choose(r.Checked, "checked", "not checked")
	return fmt.Sprintf("%s entities fit in %s of debugger time (%s: p50 %s, p99 %s).",
		count, target, how, human.Duration(fits.P50), human.Duration(fits.P99))
}

// WriteTable writes the runs as an aligned text table.
func (r *Result) WriteTable(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "run\tentities\tp50\tp99\tmax\tns/entity\ttick p50\tfits\t")
	for _, p := range r.Points {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%.2f\t%s\t%s\t\n",
			choose(p.Check, "check", "ladder"), human.Count(p.Entities),
			human.Duration(p.P50), human.Duration(p.P99), human.Duration(p.Max),
			float64(p.P50)/float64(p.Entities), human.Duration(p.Tick), choose(p.Fits, "yes", "no"))
	}
	return table.Flush()
}

// WriteCSV writes the runs as CSV. The columns have the same names as the JSON fields.
func (r *Result) WriteCSV(w io.Writer) error {
	var out csvout.Rows
	out.Header("entities", "p50_ns", "p99_ns", "max_ns", "tick_p50_ns", "fits", "check")
	for _, p := range r.Points {
		out.Int(int64(p.Entities))
		out.Int(p.P50.Nanoseconds())
		out.Int(p.P99.Nanoseconds())
		out.Int(p.Max.Nanoseconds())
		out.Int(p.Tick.Nanoseconds())
		out.Bool(p.Fits)
		out.Bool(p.Check)
		out.EndRow()
	}
	_, err := w.Write(out)
	return err
}

func choose(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
