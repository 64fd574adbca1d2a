package guess

import (
	"fmt"
	"math"
	"strconv"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// finestDetail is the rounding error that deserves a warning, as a fraction of the world's width. It
// equals 5 mm in 100 m.
const finestDetail = 5e-5

// mayRound reports whether some position is stored with more digits than it is drawn with.
func mayRound(first *snapshot.Position) bool {
	for p := range first.All() {
		if p.Vector == nil {
			continue
		}
		for _, axis := range p.Vector.Axes() {
			is32BitInteger := axis.Format.Size == 4 && axis.Format.Class != kernel.Float
			if axis.Format.Size == 8 || is32BitInteger {
				return true
			}
		}
	}
	return false
}

// checkDetail updates the warning about a world that is small and far from its origin. The warning
// must not flicker as the world moves. So its text stays the same while the origin that it suggests is
// close enough, and it is cleared only when the rounding falls to half of what raises it.
func (g *Guesser) checkDetail(e extent) {
	width := e.width()
	if width == 0 || e.rounding < finestDetail*width/2 {
		g.Warnings.LostDetail = ""
		return
	}
	warned := g.Warnings.LostDetail != ""
	if warned && g.isNearSuggestedOrigin(e) {
		return
	}
	if warned || e.rounding > finestDetail*width {
		g.suggestOrigin(e)
	}
}

func (g *Guesser) isNearSuggestedOrigin(e extent) bool {
	for axis, origin := range g.suggestedOrigin {
		if near := math.Abs(e.lo[axis]-origin) < 100*e.width(); !near {
			return false
		}
	}
	return true
}

// suggestOrigin picks a round origin near the extent, and sets the warning that suggests it.
func (g *Guesser) suggestOrigin(e extent) {
	step := math.Pow10(int(math.Ceil(math.Log10(e.width()))))
	var texts [3]string
	for axis, lo := range e.lo {
		g.suggestedOrigin[axis] = math.Round(lo/step)*step + 0 // adding 0 turns -0 into 0
		texts[axis] = strconv.FormatFloat(significant(g.suggestedOrigin[axis], 15), 'f', -1, 64)
	}
	g.Warnings.LostDetail = fmt.Sprintf(
		"positions are drawn up to %v units off, and nearby ones merge, since they are far from the origin; "+
			"WithOrigin(%s, %s, %s) keeps the detail",
		significant(e.rounding, 1), texts[0], texts[1], texts[2])
}
