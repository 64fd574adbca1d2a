package loadgen

import (
	"math/rand/v2"
	"slices"
	"time"
)

// maxSamples bounds a series, so that a soak run's own samples do not look like a leak.
const maxSamples = 1 << 15

// timing summarises a series.
type timing struct {
	P50 time.Duration `json:"p50"`
	P99 time.Duration `json:"p99"`
	Max time.Duration `json:"max"`
}

// series collects the durations of one phase. Beyond maxSamples it keeps a uniform random sample of
// them (reservoir sampling). The maximum is always exact.
type series struct {
	samples []float64
	count   int64
	longest time.Duration
	random  rand.PCG
}

func newSeries() series { return series{samples: make([]float64, 0, maxSamples)} }

func (s *series) add(d time.Duration) {
	s.count++
	s.longest = max(s.longest, d)
	if len(s.samples) < maxSamples {
		s.samples = append(s.samples, float64(d))
		return
	}
	i := s.random.Uint64() % uint64(s.count)
	if i < maxSamples {
		s.samples[i] = float64(d)
	}
}

func (s *series) reset() { *s = series{samples: s.samples[:0]} }

func (s *series) timing() timing {
	if s.count == 0 {
		return timing{}
	}
	sorted := slices.Sorted(slices.Values(s.samples))
	return timing{P50: quantile(sorted, 0.5), P99: quantile(sorted, 0.99), Max: s.longest}
}

// quantile interpolates between the two nearest samples. x/exp/stats does the same, but to require that would force
// a newer x/exp, with another slices.SortFunc, on every program that adds this module.
func quantile(sorted []float64, q float64) time.Duration {
	rank := q * float64(len(sorted)-1)
	below := int(rank)
	above := min(below+1, len(sorted)-1)
	return time.Duration(sorted[below] + (rank-float64(below))*(sorted[above]-sorted[below]))
}
