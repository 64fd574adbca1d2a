package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"time"

	"github.com/massdebug/massdebug/bench/internal/suite"
)

// slowRounds is how many of the rounds run a case that is marked as slow.
const slowRounds = 3

// result is the measurements of one case in one process.
type result struct {
	Median, Longest time.Duration
	Rounds          int
	Allocs          uint64
	MayAllocate     bool
}

// results is what one process measured, by the name of the case.
type results map[string]result

// casesOf returns the cases that some targets need.
func casesOf(targets []target, withBars bool) []suite.Case {
	wanted := map[string]bool{}
	for _, t := range targets {
		wanted[t.ours] = true
		wanted[t.peer] = true
	}
	for _, b := range bars {
		wanted[b.name] = wanted[b.name] || withBars
	}
	return slices.DeleteFunc(suite.Cases(), func(c suite.Case) bool { return !wanted[c.Name] })
}

// measureInProcesses runs this program again with -raw, several times. The pages that a process gets for its columns
// change its times by more than one round differs from the next.
func measureInProcesses(cases []suite.Case, o options) ([]results, error) {
	if o.processes == 1 || len(cases) == 0 {
		return []results{measure(new(suite.Worlds), cases, o.rounds)}, nil
	}
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	runs := make([]results, o.processes)
	for i := range runs {
		command := exec.Command(program, append([]string{"-raw"}, os.Args[1:]...)...)
		command.Stderr = os.Stderr
		output, err := command.Output()
		if err == nil {
			err = json.Unmarshal(output, &runs[i])
		}
		if err != nil {
			return nil, fmt.Errorf("process %d: %w", i+1, err)
		}
	}
	return runs, nil
}

// measure times some cases, and then frees their worlds. It interleaves the rounds, so that a change in the machine's
// speed affects both sides of each ratio alike.
func measure(worlds *suite.Worlds, cases []suite.Case, rounds int) results {
	defer worlds.Clear()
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

	run := results{}
	for i, c := range cases {
		r := result{
			Median:      suite.Median(times[i]),
			Longest:     slices.Max(times[i]),
			Rounds:      len(times[i]),
			MayAllocate: c.MayAllocate,
		}
		if c.Ours {
			r.Allocs, _ = jobs[i].Allocs()
		}
		run[c.Name] = r
	}
	return run
}
