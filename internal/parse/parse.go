// Package parse parses the settings that users can type both on a command line and in a panel's URL.
package parse

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

var rankNames = []string{
	debugcore.LowestUID: "uid",
	debugcore.Nearest:   "nearest",
	debugcore.Highest:   "highest",
	debugcore.Lowest:    "lowest",
	debugcore.Sample:    "sample",
}

// Rank reads the name of a rank, in any letter case.
func Rank(text string) (debugcore.Rank, error) {
	rank := slices.Index(rankNames, strings.ToLower(strings.TrimSpace(text)))
	if rank < 0 {
		return 0, errors.New("want uid, nearest, highest, lowest or sample")
	}
	return debugcore.Rank(rank), nil
}

// RankName returns the name that [Rank] accepts for a rank, or "" for an invalid rank.
func RankName(rank debugcore.Rank) string {
	if int(rank) >= len(rankNames) {
		return ""
	}
	return rankNames[rank]
}

// Numbers reads exactly n finite numbers, separated by commas.
func Numbers(text string, n int) ([]float32, error) {
	errBad := fmt.Errorf("want %d finite numbers with commas between them", n)
	if strings.Count(text, ",") != n-1 {
		return nil, errBad
	}
	var numbers []float32
	for part := range strings.SplitSeq(text, ",") {
		x, err := strconv.ParseFloat(strings.TrimSpace(part), 32)
		if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
			return nil, errBad
		}
		numbers = append(numbers, float32(x))
	}
	return numbers, nil
}

// Point reads "x,y,z".
func Point(text string) (drawq.Vec3, error) {
	n, err := Numbers(text, 3)
	if err != nil {
		return drawq.Vec3{}, fmt.Errorf("%w, as in 0,-500,2000", err)
	}
	return drawq.Vec3{X: n[0], Y: n[1], Z: n[2]}, nil
}
