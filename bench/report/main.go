// Command report measures the speed targets and prints them as a Markdown table. It interleaves
// its rounds, so that a change in the machine's speed affects both sides of each ratio alike.
package main

import (
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/klauspost/cpuid/v2"

	"github.com/massdebug/massdebug/bench/internal/suite"
	"github.com/massdebug/massdebug/internal/base/outfile"
)

// slowRounds is how many of the rounds run a case that takes seconds.
const slowRounds = 3

// result is the measurements of one case.
type result struct {
	median, p99, longest time.Duration
	allocs               uint64
	mayAllocate          bool
}

func main() {
	rounds := flag.Int("rounds", 41, "how many times to run each case")
	only := flag.String("only", "",
		"measure only the rows whose job, peer or case matches this `regexp`, such as 'step back|EachSystem'")
	chart := flag.String("svg", "", "also write the chart to this `file`")
	flag.Parse()
	if err := run(*rounds, *only, *chart); err != nil {
		fmt.Fprintln(os.Stderr, "report:", err)
		os.Exit(1)
	}
}

// tempDir makes a directory that is also removed if the process is told to stop.
func tempDir() (string, error) {
	dir, err := os.MkdirTemp("", "massdebug-report")
	if err != nil {
		return "", err
	}
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-stop
		_ = os.RemoveAll(dir)
		os.Exit(130)
	}()
	return dir, nil
}

func run(rounds int, only, chart string) error {
	pattern, err := regexp.Compile(only)
	if err != nil {
		return fmt.Errorf("-only: %w", err)
	}
	chartOutput := outfile.Output{Path: chart, Kind: outfile.SVG}
	if err := outfile.Check(chartOutput); err != nil {
		return err
	}
	isPassedOver := func(t target) bool { return !pattern.MatchString(t.job + " " + t.peerLabel + " " + t.ours) }
	var chosenSections [][]target
	for _, section := range sections {
		chosenSections = append(chosenSections, slices.DeleteFunc(slices.Clone(section), isPassedOver))
	}
	chosenAmounts := slices.DeleteFunc(slices.Clone(amounts), func(a amount) bool {
		return !pattern.MatchString(a.job)
	})
	count := len(slices.Concat(chosenSections...)) + len(chosenAmounts)
	if rounds < 1 || count == 0 {
		return fmt.Errorf("nothing to measure in %d rounds of the %d targets that match %q", rounds, count, only)
	}

	var worlds suite.Worlds
	worlds.Dir, err = tempDir()
	if err != nil {
		return err
	}
	defer os.RemoveAll(worlds.Dir)
	defer worlds.Detach()

	// The amounts end the table, but are measured first, while the heap holds little else.
	var amountRows []row
	for _, a := range chosenAmounts {
		amountRows = append(amountRows, a.row(&worlds))
		worlds.Detach()
	}
	var rows []row
	var charted map[string]result
	for i, section := range chosenSections {
		worlds.Clear()
		results := measure(&worlds, casesOf(section, i == 0 && chart != ""), rounds)
		for _, t := range section {
			rows = append(rows, t.row(results))
		}
		if i == 0 {
			charted = results
		}
	}

	fmt.Printf("%s, %d cores, %s, %s/%s; medians of %d rounds, caches cold.\n\n",
		cpuid.CPU.BrandName, runtime.GOMAXPROCS(0), runtime.Version(), runtime.GOOS, runtime.GOARCH, rounds)
	writeTable(os.Stdout, append(rows, amountRows...))
	if chart == "" {
		return nil
	}
	_, err = outfile.Write(chartOutput, func(w io.Writer) error {
		writeChart(w, charted)
		return nil // outfile reports a failed write
	})
	return err
}

// casesOf returns the cases that some targets need.
func casesOf(targets []target, withBars bool) []suite.Case {
	wanted := map[string]bool{}
	for _, t := range targets {
		for _, name := range []string{t.ours, t.peer, t.peer + suite.AllCores, t.peer + suite.InPlace} {
			wanted[name] = true
		}
	}
	for _, b := range bars {
		wanted[b.name] = wanted[b.name] || withBars
	}
	return slices.DeleteFunc(suite.Cases(), func(c suite.Case) bool { return !wanted[c.Name] })
}

func measure(worlds *suite.Worlds, cases []suite.Case, rounds int) map[string]result {
	jobs := make([]suite.Job, len(cases))
	times := make([][]time.Duration, len(cases))
	for i, c := range cases {
		jobs[i] = c.Prepare(worlds)
	}
	runtime.GC()
	rng := rand.New(rand.NewPCG(1, 1))
	for round := range rounds {
		runSlowCases := round%(rounds/slowRounds+1) == 0
		// Shuffle each round, so that no case always runs after the same other case.
		for _, i := range rng.Perm(len(cases)) {
			if !cases[i].Slow || runSlowCases {
				times[i] = append(times[i], jobs[i].Time())
			}
		}
	}

	results := map[string]result{}
	for i, c := range cases {
		r := result{
			median:      suite.Median(times[i]),
			p99:         suite.P99(times[i]),
			longest:     slices.Max(times[i]),
			mayAllocate: c.MayAllocate,
		}
		if c.Ours {
			r.allocs, _ = jobs[i].Allocs()
		}
		results[c.Name] = r
	}
	return results
}
