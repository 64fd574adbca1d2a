// Command report measures the speed targets and prints them as a Markdown table. It interleaves
// its rounds, so that drift in the machine falls on both sides of each ratio.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"runtime"
	"slices"
	"time"

	"github.com/klauspost/cpuid/v2"

	"github.com/massdebug/massdebug/bench/internal/suite"
)

// slowRounds is how many of the rounds run the reference, which takes seconds.
const slowRounds = 3

// result is what was measured of one case.
type result struct {
	median time.Duration
	allocs uint64
}

func main() {
	rounds := flag.Int("rounds", 41, "how many times to run each case")
	only := flag.String("only", "", "measure only the targets whose job or peer matches this `regexp`")
	chart := flag.String("svg", "", "also write the chart to this `file`")
	flag.Parse()
	if err := run(*rounds, *only, *chart); err != nil {
		fmt.Fprintln(os.Stderr, "report:", err)
		os.Exit(1)
	}
}

func run(rounds int, only, chart string) error {
	pattern, err := regexp.Compile(only)
	if err != nil {
		return fmt.Errorf("-only: %w", err)
	}
	chosen := slices.DeleteFunc(slices.Clone(targets), func(t target) bool { return !pattern.MatchString(t.job + " " + t.what) })
	if rounds < 1 || len(chosen) == 0 {
		return fmt.Errorf("nothing to measure in %d rounds of the %d targets that match %q", rounds, len(chosen), only)
	}
	wanted := map[string]bool{}
	for _, t := range chosen {
		wanted[t.ours], wanted[t.peer] = true, true
	}
	for _, b := range bars {
		wanted[b.name] = wanted[b.name] || chart != ""
	}

	var worlds suite.Worlds
	defer worlds.Detach()
	memory := suite.MeasureMemory(&worlds)
	results := measure(&worlds, slices.DeleteFunc(suite.Cases(), func(c suite.Case) bool { return !wanted[c.Name] }), rounds)

	fmt.Printf("%s, %d cores, %s, %s/%s; medians of %d rounds, caches cold.\n\n",
		cpuid.CPU.BrandName, runtime.GOMAXPROCS(0), runtime.Version(), runtime.GOOS, runtime.GOARCH, rounds)
	writeTable(os.Stdout, chosen, results, memory)
	if chart == "" {
		return nil
	}
	var svg bytes.Buffer
	writeChart(&svg, results)
	return os.WriteFile(chart, svg.Bytes(), 0o644)
}

func measure(worlds *suite.Worlds, cases []suite.Case, rounds int) map[string]result {
	jobs, times := make([]suite.Job, len(cases)), make([][]time.Duration, len(cases))
	for i, c := range cases {
		jobs[i] = c.Prepare(worlds)
	}
	runtime.GC()
	rng := rand.New(rand.NewPCG(1, 1))
	for round := range rounds {
		for _, i := range rng.Perm(len(cases)) { // so that no case always follows the same one
			if !cases[i].Slow || round%(rounds/slowRounds+1) == 0 {
				times[i] = append(times[i], jobs[i].Time())
			}
		}
	}

	results := map[string]result{}
	for i, c := range cases {
		r := result{median: suite.Median(times[i])}
		if c.Ours {
			r.allocs, _ = jobs[i].Allocs(5)
		}
		results[c.Name] = r
	}
	return results
}
