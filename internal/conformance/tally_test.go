package conformance

import (
	"flag"
	"fmt"
	"testing"
)

var stories = flag.Int("stories", 40, "how many random stories hold each question about the past to full copies")

// tally counts how often each situation has come up, so that a test can tell that it is not vacuous.
type tally map[string]int

func (seen tally) note(situation string, happened bool) {
	times := seen[situation]
	if happened {
		times++
	}
	seen[situation] = times
}

// forEachSeed runs a test on each ECS. Every situation that the test notes must come up three times on each.
func forEachSeed(t *testing.T, seeds int, test func(t *testing.T, newWorld func() world, seed uint64, seen tally)) {
	if testing.Short() {
		seeds /= 4
	}
	onEachBackend(t, func(t *testing.T, newWorld func() world) {
		seen := tally{}
		ran := 0
		for seed := range uint64(seeds) {
			t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
				test(t, newWorld, seed, seen)
				ran++
			})
		}
		if ran < seeds || testing.Short() {
			return
		}
		t.Log(seen)
		for situation, times := range seen {
			if times < 3 {
				t.Errorf("%s came up only %d times", situation, times)
			}
		}
	})
}
