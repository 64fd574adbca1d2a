// Command report measures the speed targets and prints them as Markdown tables.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"slices"
	"syscall"

	"github.com/klauspost/cpuid/v2"

	"github.com/massdebug/massdebug/bench/internal/suite"
	"github.com/massdebug/massdebug/internal/base/outfile"
)

// options holds the flags.
type options struct {
	rounds, processes int
	only, chart       string
	raw               bool
}

func main() {
	var o options
	flag.IntVar(&o.rounds, "rounds", 21, "how many times each process runs each case")
	flag.IntVar(&o.processes, "processes", 5, "how many processes measure frames and searches, one after another")
	flag.StringVar(&o.only, "only", "",
		"measure only the rows whose section, job, peer or case matches this `regexp`, such as 'Headline|step back'")
	flag.StringVar(&o.chart, "svg", "", "also write the chart to this `file`")
	flag.BoolVar(&o.raw, "raw", false, "measure only frames and searches, in this process, and print them as JSON")
	flag.Parse()
	if err := run(o); err != nil {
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

func run(o options) error {
	pattern, err := regexp.Compile(o.only)
	if err != nil {
		return fmt.Errorf("-only: %w", err)
	}
	chartOutput := outfile.Output{Path: o.chart, Kind: outfile.SVG}
	if err := outfile.Check(chartOutput); err != nil {
		return err
	}
	chosenSections := sectionsMatching(pattern)
	chosenAmounts := slices.DeleteFunc(slices.Clone(amounts), func(a amount) bool {
		return !pattern.MatchString(amountsTitle + " " + a.job)
	})
	if len(chosenSections)+len(chosenAmounts) == 0 {
		return fmt.Errorf("no row matches %q", o.only)
	}
	if o.rounds < 1 || o.processes < 1 {
		return errors.New("-rounds and -processes must be at least 1")
	}

	repeatedCases := casesOf(repeatedTargets(chosenSections), o.chart != "")
	if o.raw {
		return json.NewEncoder(os.Stdout).Encode(measure(new(suite.Worlds), repeatedCases, o.rounds))
	}
	runs, err := measureInProcesses(repeatedCases, o)
	if err != nil {
		return err
	}
	fmt.Printf("%s, %d cores, %s, %s/%s; caches cold.\n",
		cpuid.CPU.BrandName, runtime.GOMAXPROCS(0), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	for _, s := range chosenSections {
		if s.repeated {
			s.write(os.Stdout, runs)
		}
	}
	if o.chart != "" {
		_, err = outfile.Write(chartOutput, func(w io.Writer) error {
			writeChart(w, runs)
			return nil // outfile reports a failed write
		})
		if err != nil {
			return err
		}
	}
	return reportOnce(chosenSections, chosenAmounts, o.rounds)
}

// sectionsMatching returns the rows that -only chooses, and leaves out a section that has none.
func sectionsMatching(pattern *regexp.Regexp) (chosen []section) {
	for _, s := range sections {
		s.targets = slices.DeleteFunc(slices.Clone(s.targets), func(t target) bool {
			return !pattern.MatchString(s.title + " " + t.job + " " + t.peerLabel + " " + t.ours)
		})
		if len(s.targets) > 0 {
			chosen = append(chosen, s)
		}
	}
	return chosen
}

func repeatedTargets(sections []section) (targets []target) {
	for _, s := range sections {
		if s.repeated {
			targets = append(targets, s.targets...)
		}
	}
	return targets
}

// reportOnce measures and prints what is not repeated, in this process.
func reportOnce(sections []section, amounts []amount, rounds int) error {
	dir, err := tempDir()
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	worlds := suite.Worlds{Dir: dir}

	// The amounts end the report, but are measured first, while the heap holds little else.
	var amountRows []row
	for _, a := range amounts {
		amountRows = append(amountRows, a.row(&worlds))
		worlds.Detach()
	}
	worlds.Clear()
	for _, s := range sections {
		if !s.repeated {
			run := measure(&worlds, casesOf(s.targets, false), rounds)
			s.write(os.Stdout, []results{run})
		}
	}
	if len(amountRows) > 0 {
		fmt.Printf("\n## %s\n\n", amountsTitle)
		writeTable(os.Stdout, amountRows)
	}
	return nil
}
