package planted

import (
	"fmt"
	"os"
)

// Half is one of the two sets of bugs: 80 to tune on, and 40 held out. The two have no world in common.
type Half int

// The halves.
const (
	Tuning Half = iota
	HeldOut
)

// healthySeeds has the seeds of each half's healthy runs, and referenceSeeds that of the run that a hunter may learn from.
var (
	healthySeeds   = [...][]uint64{Tuning: {1, 2, 3}, HeldOut: {5, 6, 7}}
	referenceSeeds = [...]uint64{Tuning: 4, HeldOut: 8}
)

// Lead is a place where a hunter thinks that a bug begins.
type Lead struct {
	Tick         int64
	System, Text string
}

// Score calls hunt on the recording of each bug of a half, and on three healthy runs of each of its worlds. Hunt
// returns its leads, best first. Its second argument is a healthy run of the same world with another seed, which it may
// learn from.
//
// Score keeps the recordings and the truths in dir, and makes only those that are missing. Empty dir after a change to
// a world or to the recorder.
func Score(dir string, half Half, hunt func(path, healthyPathOfAnotherSeed string) ([]Lead, error)) (Report, error) {
	return score(worlds[half], dir, half, hunt)
}

func score(worlds []world, dir string, half Half, hunt func(path, reference string) ([]Lead, error)) (Report, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return Report{}, err
	}
	report := Report{Half: half}
	for _, w := range worlds {
		reference, err := healthyFile(dir, w, referenceSeeds[half])
		if err != nil {
			return Report{}, err
		}
		for i, b := range w.bugs {
			path, truth, err := buggyFile(dir, w, i)
			if err != nil {
				return Report{}, err
			}
			leads, err := hunt(path, reference)
			if err != nil {
				return Report{}, fmt.Errorf("hunting in %s: %w", path, err)
			}
			result := BugResult{World: w.name, Name: b.name, Text: b.text, Path: path, Truth: truth, Leads: leads}
			report.Bugs = append(report.Bugs, result)
		}
		for _, seed := range healthySeeds[half] {
			path, err := healthyFile(dir, w, seed)
			if err != nil {
				return Report{}, err
			}
			leads, err := hunt(path, reference)
			if err != nil {
				return Report{}, fmt.Errorf("hunting in %s: %w", path, err)
			}
			report.Healthy = append(report.Healthy, HealthyResult{World: w.name, Path: path, Seed: seed, Leads: leads})
		}
	}
	return report, nil
}
