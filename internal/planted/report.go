package planted

import (
	"fmt"
	"slices"
	"strings"
)

const (
	// countedLeads is how many of a hunter's leads can find a bug.
	countedLeads = 3
	// nearTicks is how far from the truth a lead may be and count as near.
	nearTicks = 5
)

// Report is the result of [Score].
type Report struct {
	Half    Half
	Bugs    []BugResult
	Healthy []HealthyResult
}

// BugResult is what a hunter said about a run with a bug.
type BugResult struct {
	World, Name, Text, Path string
	Truth                   Truth
	Leads                   []Lead
}

// HealthyResult is what a hunter said about a run with no bug.
type HealthyResult struct {
	World, Path string
	Seed        uint64
	Leads       []Lead
}

// Rank returns the place, from 1, of the first lead that has the right system and the right tick, or 0 if none has.
func (b BugResult) Rank() int {
	return b.rankWithin(0)
}

func (b BugResult) rankWithin(distance int64) int {
	return 1 + slices.IndexFunc(b.Leads, func(lead Lead) bool {
		return lead.System == b.Truth.System && max(lead.Tick-b.Truth.Tick, b.Truth.Tick-lead.Tick) <= distance
	})
}

// Found counts the bugs for which one of the first three leads has the right system and exactly the right tick.
func (r Report) Found() int { return r.foundWithin(0) }

// Near is like [Report.Found], but lets the tick be up to 5 too early or too late.
func (r Report) Near() int { return r.foundWithin(nearTicks) }

// RightSystem is like [Report.Found], but takes any tick of the run.
func (r Report) RightSystem() int { return r.foundWithin(ticks) }

func (r Report) foundWithin(distance int64) int {
	count := 0
	for _, b := range r.Bugs {
		rank := b.rankWithin(distance)
		if rank >= 1 && rank <= countedLeads {
			count++
		}
	}
	return count
}

// String is [Report.Detail] for the tuning half. For the held-out half it has only the totals and the number of leads
// for each healthy run, so that it gives away nothing to tune on.
func (r Report) String() string {
	if r.Half == Tuning {
		return r.Detail()
	}
	return r.totals()
}

// Detail lists each bug with its truth, its rank and its first leads, then the healthy runs' first leads, then the totals.
func (r Report) Detail() string {
	var out strings.Builder
	for _, b := range r.Bugs {
		rank := "missed"
		if b.Rank() > 0 {
			rank = fmt.Sprintf("rank %d", b.Rank())
		}
		fmt.Fprintf(&out, "%s %s: tick %d, %s: %s, %d leads (%s)\n",
			b.World, b.Name, b.Truth.Tick, b.Truth.System, rank, len(b.Leads), b.Path)
		fmt.Fprintf(&out, "  bug: %s\n", b.Text)
		writeLeads(&out, b.Leads)
	}
	for _, h := range r.Healthy {
		if len(h.Leads) > 0 {
			fmt.Fprintf(&out, "%s, healthy: %d leads (%s)\n", h.World, len(h.Leads), h.Path)
			writeLeads(&out, h.Leads)
		}
	}
	return out.String() + r.totals()
}

func writeLeads(out *strings.Builder, leads []Lead) {
	for i, lead := range leads[:min(len(leads), countedLeads)] {
		fmt.Fprintf(out, "  %d. tick %d, %s: %s\n", i+1, lead.Tick, lead.System, lead.Text)
	}
}

func (r Report) totals() string {
	var out strings.Builder
	fmt.Fprintf(&out, "Of %d bugs, the first %d leads have:\n", len(r.Bugs), countedLeads)
	fmt.Fprintf(&out, "  the right system and tick for %d\n", r.Found())
	fmt.Fprintf(&out, "  the right system within %d ticks for %d\n", nearTicks, r.Near())
	fmt.Fprintf(&out, "  the right system at any tick for %d\n", r.RightSystem())
	out.WriteString("Leads in healthy runs:")
	for i, h := range r.Healthy {
		if i == 0 || h.World != r.Healthy[i-1].World {
			fmt.Fprintf(&out, "\n  %s", h.World)
		}
		fmt.Fprintf(&out, " %d", len(h.Leads))
	}
	return out.String() + "\n"
}
