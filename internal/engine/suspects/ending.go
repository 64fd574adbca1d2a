package suspects

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/internal/engine/writes"
)

// ending is the panic or the trip that a recording ends in. What leads to it is listed first.
type ending struct {
	mark tape.Mark
	// clock is the hunt's clock in the mark's tick, or 0 if that has not been read.
	clock int64
}

// noteEnding looks at the last panic or trip of a recording.
func (h *Hunt) noteEnding(marks []tape.Mark) {
	h.ending = ending{}
	for _, mark := range marks {
		if mark.Kind == tape.PanicMark || mark.Kind == tape.TripMark && h.ending.mark.Kind != tape.PanicMark {
			h.ending.mark = mark
		}
	}
}

func (e *ending) observe(s *step) {
	isAtTrip := e.mark.Kind == tape.TripMark && s.moment.Tick == e.mark.Tick && s.moment.Run == int(e.mark.Run)+1
	isAtPanic := e.mark.Kind == tape.PanicMark && s.moment.Kind == panicked
	if !isAtTrip && !isAtPanic {
		return
	}
	e.clock = s.clock
	if isAtPanic && !s.Fresh {
		const score = 3 // it is listed, below any good lead
		message, _, _ := strings.Cut(e.mark.Text, "\n")
		f := s.findingOf(new(writes.Site), writes.Spot{})
		f.Text = "It ended in a panic: " + strings.TrimPrefix(message, "panic: ")
		f.Search = "true"
		s.report(f, panicRule, score)
	}
}

const panicRule = "panic"

// causesOfPanics lists what the runtime and the ECSs say when they panic, and the rules that find the cause of that.
var causesOfPanics = []struct {
	message *regexp.Regexp
	rules   []string
}{
	{regexp.MustCompile(`dead entity|nil pointer`), []string{danglingRule, misfiledRule}},
	{regexp.MustCompile(`nil map`), []string{nilMapRule}},
	{regexp.MustCompile(`out of range`), []string{orderRule, oddValueRule, notFiniteRule}},
	{regexp.MustCompile(`dead entity|already has|does not have`), []string{repeatRule}},
}

// relevance says how likely it is that a finding leads to the ending, from 0 to 1.
func (e *ending) relevance(f *Finding) float64 {
	ticks := float64(e.clock - f.clock)
	if e.clock == 0 || ticks < 0 || f.Rule == panicRule {
		return 0
	}
	nearness := 1 / (1 + math.Log2(1+ticks))
	if e.mark.Kind == tape.TripMark {
		if f.site.Path != "" && strings.Contains(strings.ToLower(e.mark.Text), strings.ToLower(f.site.Component)) {
			return 0.5 + nearness/2
		}
		return 0
	}
	for _, cause := range causesOfPanics {
		if slices.Contains(cause.rules, f.Rule) && cause.message.MatchString(e.mark.Text) {
			if f.Rule == oddValueRule {
				return nearness
			}
			return 0.6 + 0.4*nearness
		}
	}
	return nearness / 2
}
