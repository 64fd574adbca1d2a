package main

import (
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/massdebug/massdebug/bench/internal/suite"
)

// row is a line of the table. A cell may be empty.
type row struct{ job, cost, p99, against, itsCost, allCores, inPlace, ratio, target, allocs, verdict string }

func writeTable(w io.Writer, rows []row) {
	fmt.Fprintln(w, "| job | cost | p99 | against | its cost | on all cores | in place | ratio | target | allocs | |")
	fmt.Fprintln(w, "|---|--:|--:|---|--:|--:|--:|--:|--:|--:|---|")
	for _, r := range rows {
		fmt.Fprintf(w, "| %s | %s | %s | %s | %s | %s | %s | %s | %s | %s | %s |\n",
			r.job, r.cost, r.p99, r.against, r.itsCost, r.allCores, r.inPlace, r.ratio, r.target, r.allocs, r.verdict)
	}
}

func (t target) row(results map[string]result) row {
	ours, peer := results[t.ours], results[t.peer]
	took := ours.median
	if t.slowest {
		took = ours.longest
	}
	r := row{job: t.job, cost: duration(took), against: t.what, allocs: strconv.FormatUint(ours.allocs, 10)}
	if ours.p99 > 0 && !t.slowest {
		r.p99 = duration(ours.p99)
	}
	if all, measured := results[t.peer+suite.AllCores]; measured {
		r.allCores = duration(all.median)
	}
	if own, measured := results[t.peer+suite.InPlace]; measured {
		r.inPlace = duration(own.median)
	}
	ratio := float64(took) / float64(peer.median)
	met, shown, bound := ratio <= t.factor, fmt.Sprintf("%.2f×", ratio), fmt.Sprintf("≤ %v×", t.factor)
	if t.faster {
		met, shown, bound = 1/ratio >= t.factor, digits(1/ratio)+"× faster", fmt.Sprintf("≥ %v×", t.factor)
	}
	if t.peer != "" {
		r.itsCost, r.ratio = duration(peer.median), shown
	}
	if t.factor != stated {
		r.target, r.verdict = bound, verdict(met)
	}
	if ours.allocs > 0 && !ours.mayAllocate {
		r.verdict = verdict(false)
	}
	return r
}

func verdict(met bool) string {
	if met {
		return "pass"
	}
	return "**short**"
}

func duration(d time.Duration) string {
	if d < time.Microsecond {
		return fmt.Sprintf("%d ns", d.Nanoseconds())
	}
	return millis(d)
}

func megabytes(n int64) string { return digits(float64(n)/1e6) + " MB" }

func millis(d time.Duration) string { return digits(d.Seconds()*1000) + " ms" }

// digits prints three significant digits, or all of a whole part.
func digits(x float64) string {
	if x >= 99.95 {
		return fmt.Sprintf("%.0f", x)
	}
	return fmt.Sprintf("%#.3g", x)
}
