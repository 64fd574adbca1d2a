package main

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/massdebug/massdebug/bench/internal/suite"
)

// row is a line of a table. A cell may be empty.
type row struct {
	job, cost, slowest string
	// against names the baseline.
	against, peerCost              string
	ratio, target, allocs, verdict string
}

// write prints a section, given what each process measured.
func (s section) write(w io.Writer, runs []results) {
	fmt.Fprintf(w, "\n## %s\n\n", s.title)
	rounds := s.rounds(runs[0])
	if len(runs) == 1 {
		fmt.Fprintf(w, "One process of %s rounds.\n\n", rounds)
	} else {
		fmt.Fprintf(w, "The median of %d processes of %s rounds each, with their range in brackets.\n\n", len(runs), rounds)
	}
	var rows []row
	for _, t := range s.targets {
		rows = append(rows, t.row(runs))
	}
	writeTable(w, rows)
}

// rounds says how often the section's cases ran, such as "21" or "3 to 21".
func (s section) rounds(run results) string {
	var counts []int
	for _, t := range s.targets {
		counts = append(counts, run[t.ours].Rounds)
		if t.peer != "" {
			counts = append(counts, run[t.peer].Rounds)
		}
	}
	fewest, most := slices.Min(counts), slices.Max(counts)
	if fewest == most {
		return strconv.Itoa(most)
	}
	return fmt.Sprintf("%d to %d", fewest, most)
}

func writeTable(w io.Writer, rows []row) {
	fmt.Fprintln(w, "| job | cost | slowest | against | its cost | ratio | target | allocs | |")
	fmt.Fprintln(w, "|---|--:|--:|---|--:|--:|--:|--:|---|")
	for _, r := range rows {
		fmt.Fprintf(w, "| %s | %s | %s | %s | %s | %s | %s | %s | %s |\n",
			r.job, r.cost, r.slowest, r.against, r.peerCost, r.ratio, r.target, r.allocs, r.verdict)
	}
}

// row judges a target by the median of the processes. Each ratio is of two times from the same process.
func (t target) row(runs []results) row {
	var costs, longest []time.Duration
	var ratios []float64
	var allocs []uint64
	for _, run := range runs {
		ours := run[t.ours]
		cost := ours.Median
		if t.slowest {
			cost = ours.Longest
		}
		ratio := float64(cost) / float64(run[t.peer].Median)
		if t.faster {
			ratio = 1 / ratio
		}
		costs = append(costs, cost)
		longest = append(longest, ours.Longest)
		ratios = append(ratios, ratio)
		allocs = append(allocs, ours.Allocs)
	}

	r := row{job: t.job, cost: duration(suite.Median(costs)), allocs: strconv.FormatUint(suite.Median(allocs), 10)}
	if suite.Median(longest) > 0 && !t.slowest {
		r.slowest = duration(suite.Median(longest))
	}
	ratio := suite.Median(ratios)
	if t.peer != "" {
		r.against = t.peerLabel
		r.peerCost = duration(medianTime(runs, t.peer))
		r.ratio = digits(ratio) + "×"
		if t.faster {
			r.ratio += " faster"
		}
	}
	if t.peer != "" && len(runs) > 1 {
		r.cost += span(slices.Min(costs).Seconds()*1000, slices.Max(costs).Seconds()*1000)
		r.ratio += span(slices.Min(ratios), slices.Max(ratios))
	}
	switch {
	case t.limit > 0:
		r.target = "≤ " + duration(t.limit)
		r.verdict = verdict(suite.Median(costs) <= t.limit)
	case t.factor != noTarget && t.faster:
		r.target = fmt.Sprintf("≥ %v×", t.factor)
		r.verdict = verdict(ratio >= t.factor)
	case t.factor != noTarget:
		r.target = fmt.Sprintf("≤ %v×", t.factor)
		r.verdict = verdict(ratio <= t.factor)
	}
	if suite.Median(allocs) > 0 && !runs[0][t.ours].MayAllocate {
		r.verdict = verdict(false)
	}
	return r
}

// medianTime returns the median, over the processes, of a case's time.
func medianTime(runs []results, name string) time.Duration {
	var times []time.Duration
	for _, run := range runs {
		times = append(times, run[name].Median)
	}
	return suite.Median(times)
}

func span(lowest, highest float64) string {
	return " (" + digits(lowest) + "–" + digits(highest) + ")"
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
