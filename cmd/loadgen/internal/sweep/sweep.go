// Package sweep finds how many entities fit in a given debugger time, by measuring.
//
// It first runs a ladder of sizes, until one size fits and the next is too slow. It then
// interpolates between the two to propose an answer, and checks each proposal with another run.
package sweep

import (
	"math"
	"time"
)

const (
	firstSize = 1000
	// growth is the factor from one size of the ladder to the next.
	growth    = 4
	maxChecks = 6
	// aim is the fraction of the target that a check run aims for.
	aim = 0.95
	// nearEnough is the fraction of the target that a check run must reach to end the sweep.
	nearEnough = 0.88
)

// Point is one measured run.
type Point struct {
	Entities int `json:"entities"`
	// P50, P99 and Max describe the debugger's time in a frame. Tick is the simulation's median time.
	P50  time.Duration `json:"p50_ns"`
	P99  time.Duration `json:"p99_ns"`
	Max  time.Duration `json:"max_ns"`
	Tick time.Duration `json:"tick_p50_ns"`
	// Fits reports that P50 is within the target.
	Fits bool `json:"fits"`
	// Check marks a run of a proposed answer, as opposed to a run of the ladder.
	Check bool `json:"check"`
}

// Result is a sweep's answer, and its runs in the order in which they were made.
type Result struct {
	Target time.Duration `json:"target_ns"`
	// Capacity is the largest size that fitted and is smaller than every size that was too slow.
	Capacity int `json:"capacity"`
	// Checked reports that a check run of exactly Capacity entities fitted.
	Checked bool `json:"checked"`
	// AtLeast reports that no size was too slow, so more may fit.
	AtLeast bool    `json:"at_least"`
	Points  []Point `json:"points"`
}

// Run measures sizes up to maxEntities. If measure fails, the result holds the runs before the failure.
func Run(target time.Duration, maxEntities int, measure func(entities int) (Point, error)) (Result, error) {
	r := Result{Target: target, Points: []Point{}}
	try := func(entities int, check bool) error {
		p, err := measure(entities)
		if err != nil {
			return err
		}
		p.Entities = entities
		p.Fits = p.P50 <= target
		p.Check = check
		r.Points = append(r.Points, p)

		fits, over := r.bracket()
		r.Capacity = fits.Entities
		r.Checked = fits.Check
		r.AtLeast = over.Entities == 0
		return nil
	}
	for size := min(firstSize, maxEntities); size > 0; size = r.nextLadderSize(maxEntities) {
		if err := try(size, false); err != nil {
			return r, err
		}
	}
	for i := 0; i < maxChecks && !r.settled(); i++ {
		lastCheck := i == maxChecks-1
		if err := try(r.propose(lastCheck), true); err != nil {
			return r, err
		}
	}
	return r, nil
}

// bracket returns the two runs that enclose the answer. over is the smallest size that was too slow,
// and fits is the largest size below it that fitted. Either is the zero Point if there is no such run.
func (r *Result) bracket() (fits, over Point) {
	for _, p := range r.Points {
		if !p.Fits && (over.Entities == 0 || p.Entities <= over.Entities) {
			over = p
		}
	}
	for _, p := range r.Points {
		belowOver := over.Entities == 0 || p.Entities < over.Entities
		if p.Fits && belowOver && p.Entities >= fits.Entities {
			fits = p
		}
	}
	return fits, over
}

// nextLadderSize returns the ladder's next size, or 0 at its end.
func (r *Result) nextLadderSize(maxEntities int) int {
	fits, over := r.bracket()
	switch {
	case fits.Entities == 0:
		return over.Entities / growth
	case over.Entities == 0 && fits.Entities < maxEntities:
		return min(fits.Entities*growth, maxEntities)
	default:
		return 0
	}
}

// settled reports whether the sweep needs no more check runs.
func (r *Result) settled() bool {
	fits, _ := r.bracket()
	if fits.Entities == 0 {
		return true
	}
	if !fits.Check {
		return false
	}
	nearTarget := float64(fits.P50) >= nearEnough*float64(r.Target)
	return nearTarget || r.propose(false) == fits.Entities
}

// propose returns the next size to check, by linear interpolation between the ends of the bracket. If
// that is no improvement, or this is the last check, it returns the size that is known to fit.
func (r *Result) propose(last bool) int {
	fits, over := r.bracket()
	if over.Entities == 0 || last {
		return fits.Entities
	}
	fraction := (aim*float64(r.Target) - float64(fits.P50)) / float64(over.P50-fits.P50)
	size := float64(fits.Entities) + fraction*float64(over.Entities-fits.Entities)
	return max(twoDigits(size), fits.Entities)
}

// twoDigits rounds down to two significant digits, since a timing is no more precise than that.
func twoDigits(size float64) int {
	unit := math.Pow(10, math.Floor(math.Log10(max(size, 10)))-1)
	return int(math.Floor(size/unit) * unit)
}
