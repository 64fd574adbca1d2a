package main

import (
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/massdebug/massdebug/bench/internal/suite"
)

// row is a line of the table. A cell may be empty.
type row struct {
	job, cost, p99 string
	// against names the baseline. peerCost, allCores and inPlace are the costs of its variants.
	against, peerCost, allCores, inPlace string
	ratio, target, allocs, verdict       string
}

func writeTable(w io.Writer, rows []row) {
	fmt.Fprintln(w, "| job | cost | p99 | against | its cost | on all cores | in place | ratio | target | allocs | |")
	fmt.Fprintln(w, "|---|--:|--:|---|--:|--:|--:|--:|--:|--:|---|")
	for _, r := range rows {
		fmt.Fprintf(w, "| %s | %s | %s | %s | %s | %s | %s | %s | %s | %s | %s |\n",
			r.job, r.cost, r.p99, r.against, r.peerCost, r.allCores, r.inPlace, r.ratio, r.target, r.allocs, r.verdict)
	}
}

func (t target) row(results map[string]result) row {
	ours := results[t.ours]
	peer := results[t.peer]
	took := ours.median
	if t.slowest {
		took = ours.longest
	}
	r := row{job: t.job, cost: duration(took), against: t.peerLabel, allocs: strconv.FormatUint(ours.allocs, 10)}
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
	met := ratio <= t.factor
	ratioText := fmt.Sprintf("%.2f×", ratio)
	targetText := fmt.Sprintf("≤ %v×", t.factor)
	if t.faster {
		met = 1/ratio >= t.factor
		ratioText = digits(1/ratio) + "× faster"
		targetText = fmt.Sprintf("≥ %v×", t.factor)
	}
	if t.peer != "" {
		r.peerCost = duration(peer.median)
		r.ratio = ratioText
	}
	if t.factor != noTarget {
		r.target = targetText
		r.verdict = verdict(met)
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

// digits formats x with three significant digits, or as a whole number if it has more than three.
func digits(x float64) string {
	if x >= 99.95 {
		return fmt.Sprintf("%.0f", x)
	}
	return fmt.Sprintf("%#.3g", x)
}
