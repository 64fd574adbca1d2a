package guess

import (
	"fmt"
	"math"
	"strconv"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// finestDetail is the rounding that is worth a warning, as a share of the world's width: 5 mm in 100 m.
const finestDetail = 5e-5

// mayRound reports whether some position is stored with more digits than it is drawn with.
func mayRound(first *snapshot.Position) bool {
	for p := range first.All() {
		if p.Vector == nil {
			continue
		}
		for _, axis := range p.Vector.Axes() {
			if axis.Format.Size == 8 || axis.Format.Size == 4 && axis.Format.Class != kernel.Float {
				return true
			}
		}
	}
	return false
}

// checkDetail warns of a world that is small and far from its origin. The warning stays as it is
// for as long as the origin that it names would do, so that it does not flicker as the world moves.
func (g *Guesser) checkDetail(e extent) {
	width, kept := e.width(), g.Warnings.LostDetail != ""
	for axis, origin := range g.suggestedOrigin {
		kept = kept && math.Abs(e.lo[axis]-origin) < 100*width
	}
	switch {
	case width == 0, e.rounding < finestDetail*width/2:
		g.Warnings.LostDetail = ""
	case !kept && (e.rounding > finestDetail*width || g.Warnings.LostDetail != ""):
		power := int(math.Ceil(math.Log10(width)))
		var texts [3]string
		for axis, lo := range e.lo {
			g.suggestedOrigin[axis] = math.Round(lo/math.Pow10(power))*math.Pow10(power) + 0 // never -0
			texts[axis] = strconv.FormatFloat(significant(g.suggestedOrigin[axis], 15), 'f', -1, 64)
		}
		g.Warnings.LostDetail = fmt.Sprintf("positions are drawn up to %v units off, and nearby ones merge, since they are far from the origin; WithOrigin(%s, %s, %s) keeps the detail",
			significant(e.rounding, 1), texts[0], texts[1], texts[2])
	}
}
