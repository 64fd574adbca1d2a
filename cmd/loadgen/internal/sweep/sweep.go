// Package sweep finds how many entities fit in a given debugger time, by measuring.
package sweep

import (
	"math"
	"time"
)

const (
	firstSize = 1000
	// growth is the factor between sizes until the answer lies between two.
	growth    = 4
	maxChecks = 6
	// A check aims a little under the target, and settles the answer if it lands near enough.
	aim, nearEnough = 0.95, 0.88
)

// Point is one measured run.
type Point struct {
	Entities int `json:"entities"`
	// P50, P99 and Max are of the debugger's time in a frame, and Tick is the simulation's median.
	P50  time.Duration `json:"p50_ns"`
	P99  time.Duration `json:"p99_ns"`
	Max  time.Duration `json:"max_ns"`
	Tick time.Duration `json:"tick_p50_ns"`
	// Fits reports that P50 is within the target.
	Fits bool `json:"fits"`
	// Check marks a run of a proposed answer, as opposed to one of the ladder of sizes.
	Check bool `json:"check"`
}

// Result is a sweep's runs, in the order made, and its answer.
type Result struct {
	Target time.Duration `json:"target_ns"`
	// Capacity is the largest size that was run and fitted, below every size that did not.
	Capacity int `json:"capacity"`
	// Checked reports that a check run of exactly Capacity entities fitted.
	Checked bool `json:"checked"`
	// AtLeast reports that no size was too slow, so more may fit.
	AtLeast bool    `json:"at_least"`
	Points  []Point `json:"points"`
}

// Run measures sizes up to maxEntities. If measure fails, the result has the runs until then.
func Run(target time.Duration, maxEntities int, measure func(entities int) (Point, error)) (Result, error) {
	r := Result{Target: target, Points: []Point{}}
	try := func(entities int, check bool) error {
		p, err := measure(entities)
		if err == nil {
			p.Entities, p.Fits, p.Check = entities, p.P50 <= target, check
			r.Points = append(r.Points, p)
			fits, over := r.bracket()
			r.Capacity, r.Checked, r.AtLeast = fits.Entities, fits.Check, over.Entities == 0
		}
		return err
	}
	for size := min(firstSize, maxEntities); size > 0; size = r.nextRung(maxEntities) {
		if err := try(size, false); err != nil {
			return r, err
		}
	}
	for i := 0; i < maxChecks && !r.settled(); i++ {
		if err := try(r.propose(i == maxChecks-1), true); err != nil {
			return r, err
		}
	}
	return r, nil
}

// bracket returns the smallest size that was too slow, and the largest below it that fitted. Either
// may be the zero Point.
func (r *Result) bracket() (fits, over Point) {
	for _, p := range r.Points {
		if !p.Fits && (over.Entities == 0 || p.Entities <= over.Entities) {
			over = p
		}
	}
	for _, p := range r.Points {
		if p.Fits && p.Entities >= fits.Entities && (over.Entities == 0 || p.Entities < over.Entities) {
			fits = p
		}
	}
	return fits, over
}

// nextRung returns the ladder's next size, or 0 at its end.
func (r *Result) nextRung(maxEntities int) int {
	switch fits, over := r.bracket(); {
	case fits.Entities == 0:
		return over.Entities / growth
	case over.Entities == 0 && fits.Entities < maxEntities:
		return min(fits.Entities*growth, maxEntities)
	default:
		return 0
	}
}

func (r *Result) settled() bool {
	fits, _ := r.bracket()
	if fits.Entities == 0 {
		return true
	}
	return fits.Check && (float64(fits.P50) >= nearEnough*float64(r.Target) || r.propose(false) == fits.Entities)
}

// propose reads the answer off the line between the bracket's ends. Where that gains nothing, or
// checks have run out, it proposes the size that is known to fit.
func (r *Result) propose(last bool) int {
	fits, over := r.bracket()
	if over.Entities == 0 || last {
		return fits.Entities
	}
	share := (aim*float64(r.Target) - float64(fits.P50)) / float64(over.P50-fits.P50)
	size := float64(fits.Entities) + share*float64(over.Entities-fits.Entities)
	return max(twoDigits(size), fits.Entities)
}

// twoDigits rounds down to as many digits as a timing can support.
func twoDigits(size float64) int {
	unit := math.Pow(10, math.Floor(math.Log10(max(size, 10)))-1)
	return int(math.Floor(size/unit) * unit)
}
