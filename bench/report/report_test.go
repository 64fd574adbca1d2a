package main

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/bench/internal/suite"
)

func TestEveryTargetNamesRealCases(t *testing.T) {
	ours := map[string]bool{}
	for _, c := range suite.Cases() {
		require.NotContains(t, ours, c.Name)
		ours[c.Name] = c.Ours
	}
	for _, section := range sections {
		for _, target := range section.targets {
			require.True(t, ours[target.ours], target.ours)
			if target.peer != "" || target.factor != noTarget {
				require.Contains(t, ours, target.peer)
			}
		}
	}
	for _, b := range bars {
		require.Contains(t, ours, b.name)
	}
}

func TestAMissedTargetIsShort(t *testing.T) {
	const ms = time.Millisecond
	run := results{
		"x": {Median: 2 * ms, Longest: 3 * ms}, "y": {Median: ms}, "short": {Median: 6},
		"allocates": {Median: ms, Allocs: 1}, "may": {Median: ms, Allocs: 1, MayAllocate: true},
	}
	var rows []row
	for _, target := range []target{
		atMost("a", "x", 2, "y", "Y"), atMost("b", "x", 1.9, "y", "Y"), atLeast("c", "y", 2, "x", "X"), atLeast("d", "y", 3, "x", "X"),
		atMost("e", "allocates", 9, "y", "Y"), atMost("f", "may", 9, "y", "Y"), slowest(atMost("g", "x", 2, "y", "Y")),
		atMost("h", "x", noTarget, "y", "Y"), atMost("i", "allocates", noTarget, "y", "Y"), {job: "j", ours: "short"},
		{job: "k", ours: "x", limit: 2 * ms}, {job: "l", ours: "x", limit: ms},
	} {
		rows = append(rows, target.row([]results{run}))
	}
	var out strings.Builder
	writeTable(&out, append(rows, heldRow(4e6), heldRow(5e6), percentRow(9e6, "W", 1e8, 9), percentRow(91e5, "W", 1e8, 9), percentRow(2e8, "W", 1e8, noTarget)))
	require.Equal(t, `| a | 2.00 ms | 3.00 ms | Y | 1.00 ms | 2.00× | ≤ 2× | 0 | pass |
| b | 2.00 ms | 3.00 ms | Y | 1.00 ms | 2.00× | ≤ 1.9× | 0 | **short** |
| c | 1.00 ms |  | X | 2.00 ms | 2.00× faster | ≥ 2× | 0 | pass |
| d | 1.00 ms |  | X | 2.00 ms | 2.00× faster | ≥ 3× | 0 | **short** |
| e | 1.00 ms |  | Y | 1.00 ms | 1.00× | ≤ 9× | 1 | **short** |
| f | 1.00 ms |  | Y | 1.00 ms | 1.00× | ≤ 9× | 1 | pass |
| g | 3.00 ms |  | Y | 1.00 ms | 3.00× | ≤ 2× | 0 | **short** |
| h | 2.00 ms | 3.00 ms | Y | 1.00 ms | 2.00× |  | 0 |  |
| i | 1.00 ms |  | Y | 1.00 ms | 1.00× |  | 1 | **short** |
| j | 6 ns |  |  |  |  |  | 0 |  |
| k | 2.00 ms | 3.00 ms |  |  |  | ≤ 2.00 ms | 0 | pass |
| l | 2.00 ms | 3.00 ms |  |  |  | ≤ 1.00 ms | 0 | **short** |
|  | 4.00 MB |  |  |  |  | ≤ 4 MB |  | pass |
|  | 5.00 MB |  |  |  |  | ≤ 4 MB |  | **short** |
|  | 9.00 MB |  | W | 100 MB | 9.00% | ≤ 9% |  | pass |
|  | 9.10 MB |  | W | 100 MB | 9.10% | ≤ 9% |  | **short** |
|  | 200 MB |  | W | 100 MB | 200% |  |  |  |
`, strings.SplitN(out.String(), "\n", 3)[2])
}

func TestARatioIsTheMedianOfEachProcessesOwn(t *testing.T) {
	const ms = time.Millisecond
	r := atMost("a", "x", 2, "y", "Y").row([]results{
		{"x": {Median: 4 * ms}, "y": {Median: ms}},
		{"x": {Median: 6 * ms}, "y": {Median: 3 * ms}},
		{"x": {Median: 3 * ms}, "y": {Median: 2 * ms}},
		{"x": {Median: 9 * ms}, "y": {Median: 9 * ms}},
		{"x": {Median: 5 * ms}, "y": {Median: ms}},
	})
	require.Equal(t, "5.00 ms (3.00–9.00)", r.cost)
	require.Equal(t, "2.00× (1.00–5.00)", r.ratio)
	require.Equal(t, "pass", r.verdict)
}

func TestASectionSaysHowManyRoundsItsCasesRan(t *testing.T) {
	run := results{"quick": {Median: 1, Rounds: 21}, "slow": {Median: 9, Rounds: 3}}
	for want, only := range map[string]target{
		"One process of 21 rounds.":      {ours: "quick"},
		"One process of 3 rounds.":       {ours: "slow"},
		"One process of 3 to 21 rounds.": atMost("", "quick", noTarget, "slow", ""),
	} {
		var out strings.Builder
		section{targets: []target{only}}.write(&out, []results{run})
		require.Contains(t, out.String(), want)
	}
}
