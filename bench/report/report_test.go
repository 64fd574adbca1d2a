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
	for _, target := range targets {
		require.True(t, ours[target.ours], target.ours)
		require.Contains(t, ours, target.peer)
	}
	for _, b := range bars {
		require.Contains(t, ours, b.name)
	}
}

func TestAMissedTargetIsShort(t *testing.T) {
	var out strings.Builder
	writeTable(&out,
		[]target{atMost("a", "x", 2, "y", "Y"), atMost("b", "x", 1.9, "y", "Y"), atLeast("c", "y", 2, "x", "X"), atLeast("d", "y", 3, "x", "X"), atMost("e", "z", 9, "y", "Y")},
		map[string]result{"x": {median: 2 * time.Millisecond}, "y": {median: time.Millisecond}, "z": {time.Millisecond, 1}},
		suite.Memory{Default: 4e6, Unlimited: 3e8, Later: 5e6})
	require.Equal(t, `| a | 2.00 ms | Y | 1.00 ms | 2.00× | ≤ 2× | 0 | pass |
| b | 2.00 ms | Y | 1.00 ms | 2.00× | ≤ 1.9× | 0 | **short** |
| c | 1.00 ms | X | 2.00 ms | 2.00× faster | ≥ 2× | 0 | pass |
| d | 1.00 ms | X | 2.00 ms | 2.00× faster | ≥ 3× | 0 | **short** |
| e | 1.00 ms | Y | 1.00 ms | 1.00× | ≤ 9× | 1 | **short** |
| memory held after default frames | | | | 4.0 MB | ≤ 4 MB | | pass |
| memory held 100 frames after an unlimited one took 300 MB | | | | 5.0 MB | ≤ 4 MB | | **short** |
`, strings.SplitN(out.String(), "\n", 3)[2])
}
