package main

import (
	"fmt"
	"io"
	"time"

	"github.com/massdebug/massdebug/bench/internal/suite"
)

const maxHeldBytes = 4e6

func writeTable(w io.Writer, targets []target, results map[string]result, memory suite.Memory) {
	fmt.Fprintln(w, "| job | time | against | its time | ratio | target | allocs | |")
	fmt.Fprintln(w, "|---|--:|---|--:|--:|--:|--:|---|")
	for _, t := range targets {
		ours, peer := results[t.ours], results[t.peer]
		ratio := float64(ours.median) / float64(peer.median)
		met, shown, bound := ratio <= t.factor, fmt.Sprintf("%.2f×", ratio), fmt.Sprintf("≤ %v×", t.factor)
		if t.faster {
			met, shown, bound = 1/ratio >= t.factor, digits(1/ratio)+"× faster", fmt.Sprintf("≥ %v×", t.factor)
		}
		fmt.Fprintf(w, "| %s | %s | %s | %s | %s | %s | %d | %s |\n",
			t.job, millis(ours.median), t.what, millis(peer.median), shown, bound, ours.allocs, verdict(met && ours.allocs == 0))
	}
	held := func(when string, bytes int64) {
		fmt.Fprintf(w, "| memory held %s | | | | %.1f MB | ≤ 4 MB | | %s |\n", when, float64(bytes)/1e6, verdict(bytes <= maxHeldBytes))
	}
	held("after default frames", memory.Default)
	held(fmt.Sprintf("100 frames after an unlimited one took %.0f MB", float64(memory.Unlimited)/1e6), memory.Later)
}

func verdict(met bool) string {
	if met {
		return "pass"
	}
	return "**short**"
}

func millis(d time.Duration) string { return digits(d.Seconds()*1000) + " ms" }

// digits prints three significant digits, or all of a whole part.
func digits(x float64) string {
	if x >= 99.95 {
		return fmt.Sprintf("%.0f", x)
	}
	return fmt.Sprintf("%#.3g", x)
}
