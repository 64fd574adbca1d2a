package suspects

import (
	"math"

	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/engine/writes"
)

// A habit counts how often something has held.
type habit struct {
	times, ticks int64
	lastTick     int64 // by the hunt's clock
}

// keep notes that the habit has held some more times.
func (h *habit) keep(s *step, times int) {
	if times == 0 {
		return
	}
	h.times += int64(times)
	if h.lastTick != s.clock {
		h.lastTick = s.clock
		h.ticks++
	}
}

// strength says how surprising it is if the habit is broken now, in powers of ten. What happens in one tick often
// has one cause, so ticks count for more than times.
func (h habit) strength() float64 {
	const weightOfTimes = 0.25
	if h.ticks == 0 {
		return 0
	}
	ticks := float64(h.ticks)
	return math.Log10(ticks) + weightOfTimes*math.Log10(float64(h.times)/ticks)
}

// isSettled reports whether a habit has held in enough ticks to be called one.
func (h habit) isSettled() bool { return h.ticks >= 10 }

// String returns the evidence for a sentence, such as "1,200 times in 300 ticks".
func (h habit) String() string {
	if h.times == h.ticks {
		return "in " + counted(h.ticks, "tick")
	}
	return h.counts()
}

// counts is like String, but always starts with the times.
func (h habit) counts() string {
	if h.times == h.ticks {
		return counted(h.times, "time")
	}
	return counted(h.times, "time") + " in " + counted(h.ticks, "tick")
}

// sampleNote returns a sentence for a habit that was not checked in all cases, and otherwise nothing.
func sampleNote(isSampled bool) string {
	if isSampled {
		return " That is from a sample of the cases."
	}
	return ""
}

func counted(n int64, noun string) string { return human.Plural(n, noun, noun+"s") }

// byID holds a T for each site, system or other thing that is numbered from 0. The zero value is empty.
type byID[T any] []*T

// at returns the T with an ID, which starts as the zero value.
func (list *byID[T]) at(id int) *T {
	if id >= len(*list) {
		*list = append(*list, make([]*T, id+1-len(*list))...)
	}
	if (*list)[id] == nil {
		(*list)[id] = new(T)
	}
	return (*list)[id]
}

// byWriter holds a T for each site and each system that writes it.
type byWriter[T any] struct{ sites byID[byID[T]] }

func (w *byWriter[T]) at(s *step, site *writes.Site) *T { return w.sites.at(site.ID).at(s.system) }

func isWhole(x float64) bool { return x == math.Trunc(x) }

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
