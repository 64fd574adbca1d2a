package loadgen

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/base/printable"
)

// text formats the report as plain text. It ignores write errors, since a strings.Builder has none.
func (r *report) text() string {
	w := &strings.Builder{}
	fmt.Fprintf(w, "%s, seed %d: %s, %s frames in %s\n\n",
		r.Scene, r.Seed, formatEntities(r.Entities), human.Count(r.Frames), human.Duration(r.Elapsed))
	r.writeFrame(w, "last frame")
	r.writeSystems(w)
	r.writeTimings(w)
	if r.Recording != nil {
		r.Recording.write(w)
	}
	if r.Soak != nil {
		r.Soak.write(w)
	}
	fmt.Fprintf(w, "\n%d allocations per frame (%s in %s measured frames)\n%s\nframe hash %s, world hash %s\n",
		r.AllocsPerFrame, human.Count(int(r.Allocs)), human.Count(int(r.Measured)),
		r.engine(), r.FrameHash, r.WorldHash)
	if r.Trip != nil {
		fmt.Fprintf(w, "\n%s\n", strings.TrimSpace(r.Trip.String()))
	}
	return w.String()
}

func (info runInfo) engine() string {
	if info.Pipeline == "off" {
		return "pipeline off"
	}
	return fmt.Sprintf("pipeline %s, kernel %s, workers %d", info.Pipeline, info.Kernel, info.Workers)
}

func (r *lastFrame) writeFrame(w io.Writer, title string) {
	_ = debugcore.WriteStats(w, r.Rows)
	if r.drew {
		fmt.Fprintf(w, "\n%s: %s items, %s overlay labels\n", title, human.Count(r.Items), human.Count(r.Labels))
	}
	for _, c := range r.Drawn {
		if c.Drawn > 0 {
			fmt.Fprintf(w, "  %s: %s of %s drawn\n", c.Key, human.Count(c.Drawn), human.Count(c.Total))
		}
	}
	for _, warning := range r.Warnings {
		fmt.Fprintf(w, "  warning: %s\n", printable.Clean(warning))
	}
	if r.Matched == nil {
		return
	}
	if r.ofWorld {
		fmt.Fprintf(w, "\n-where is %t\n", *r.Matched > 0)
		return
	}
	fmt.Fprintf(w, "\n-where matched %s", formatEntities(*r.Matched))
	for i, e := range r.Matches {
		if i == 0 {
			fmt.Fprint(w, ":")
		}
		fmt.Fprintf(w, " #%v", e.UID)
	}
	if *r.Matched > len(r.Matches) {
		fmt.Fprint(w, " …")
	}
	fmt.Fprintln(w)
}

func (r *report) writeSystems(w io.Writer) {
	const row = "%-16s%10s%10s%8s\n"
	for i, s := range r.Systems {
		if i == 0 {
			fmt.Fprintf(w, "\n"+row, "system", "p50", "p99", "share")
		}
		fmt.Fprintf(w, row, s.Name, human.Duration(s.P50), human.Duration(s.P99), fmt.Sprintf("%.1f%%", 100*s.Share))
	}
}

func (r *report) writeTimings(w io.Writer) {
	const row = "%-10s%10s%10s%10s\n"
	fmt.Fprintf(w, "\n"+row, "", "p50", "p99", "max")
	for p, t := range r.timings() {
		switch {
		case r.ran[p]:
			fmt.Fprintf(w, row, phaseNames[p], human.Duration(t.P50), human.Duration(t.P99), human.Duration(t.Max))
		case phase(p) <= overlaysPhase: // the basic phases always have a row
			fmt.Fprintf(w, row, phaseNames[p], "—", "—", "—")
		}
	}
}

func (s *soak) write(w io.Writer) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "\nuntil\tframes\ttick p50\tdebugger p50\tp99\theap\tgoroutines\t")
	for _, win := range s.Windows {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%d\t\n",
			human.Duration(win.End), human.Count(int(win.Frames)), human.Duration(win.Tick.P50),
			human.Duration(win.Debugger.P50), human.Duration(win.Debugger.P99), human.Bytes(win.Heap), win.Goroutines)
	}
	_ = table.Flush()
	if s.Drift == nil {
		fmt.Fprintln(w, "drift: the run was too short to tell")
		return
	}
	fmt.Fprintf(w, "drift from first to last: debugger p50 %s, p99 %s, heap %s, goroutines %+d\n",
		signed(human.Duration(s.Drift.P50)), signed(human.Duration(s.Drift.P99)),
		signed(human.Bytes(s.Drift.Heap)), s.Drift.Goroutines)
}

func signed(number string) string {
	if strings.HasPrefix(number, "-") {
		return number
	}
	return "+" + number
}
