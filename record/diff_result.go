package record

import (
	"fmt"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/timing"
)

// DiffResult is the result of [Diff]. It calls the two recordings A and B.
type DiffResult struct {
	// Parting is nil if the runs agree.
	Parting *Parting `json:"parting"`
	// Equal counts the ticks that were found equal, and From and To are the first and last of them.
	// They are all the ticks that both recordings have, or those before the Parting.
	Equal int   `json:"equal"`
	From  int64 `json:"from,string"`
	To    int64 `json:"to,string"`
	// Schema lists how the types of the two recordings differ, each change once. The types and fields
	// that both have are still compared.
	Schema []string `json:"schema"`
	// LeftOut says which values could not be compared. Notes has anything else that affects the
	// answer, such as ticks that only one recording has, or rows and systems that were in another order.
	LeftOut []string `json:"left_out"`
	Notes   []string `json:"notes"`
}

// Parting is where two runs first differ.
type Parting struct {
	Tick int64 `json:"tick,string"`
	// Unfinished reports that a recording ends within that tick, as at a panic.
	Unfinished bool `json:"unfinished"`
	// Panic is set if one run panics in that tick and the other goes on. That is a parting even with no Differences.
	Panic string `json:"panic,omitempty"`
	// System is the system after which the runs differ, or empty if that is not known. If it could be
	// any of several systems, Suspects lists them instead.
	System   string   `json:"system"`
	Suspects []string `json:"suspects"`
	// Differences holds the first differences at that point: resources first, then entities by UID.
	// Cut reports that there are more.
	Differences []debugcore.Difference `json:"differences"`
	Cut         bool                   `json:"cut"`
	// Spread measures the difference at the end of Tick, of the 1st, 10th, 100th and so on tick after
	// it, and of the last tick.
	Spread []Spread `json:"spread"`
	// Stretches has the first 1,000 stretches of ticks in which the runs differ, starting with the one from Tick.
	// The runs are equal between two of them. MoreStretches counts the rest.
	Stretches     []Stretch `json:"stretches"`
	MoreStretches int       `json:"more_stretches,omitempty"`
}

// Stretch is some ticks in a row at whose ends two runs differ.
type Stretch struct {
	From int64 `json:"from,string"`
	To   int64 `json:"to,string"`
	// Heals reports that the runs are equal in the next tick that was compared.
	Heals bool `json:"heals"`
	// System is the system after which they began to differ, if that is known, and Difference is the first difference
	// there. Only the first 10 stretches have them.
	System     string                `json:"system,omitempty"`
	Difference *debugcore.Difference `json:"difference,omitempty"`
}

// String returns text such as "ticks 7 to 16, after Tire: #2 Spot.Y: 0 != 0.5".
func (s Stretch) String() string {
	text := fmt.Sprintf("ticks %d to %d", s.From, s.To)
	if s.From == s.To {
		text = fmt.Sprintf("tick %d", s.From)
	}
	if !s.Heals {
		text += " (the last compared)"
	}
	text += timing.After(s.System)
	if s.Difference != nil {
		text += ": " + s.Difference.String()
	}
	return text
}

// stretchLines returns nothing for runs that part and stay apart.
func (p *Parting) stretchLines() []string {
	if len(p.Stretches) == 0 || !p.Stretches[0].Heals {
		return nil
	}
	lines := texts(p.Stretches[:min(len(p.Stretches), describedStretches)])
	if more := len(p.Stretches) + p.MoreStretches - len(lines); more > 0 {
		lines = append(lines, "and "+human.Plural(more, "more stretch", "more stretches"))
	}
	return lines
}

// Spread is how much of two worlds differs at the end of a tick.
type Spread struct {
	Tick int64 `json:"tick,string"`
	// Entities counts the entities that differ. That includes OnlyA and OnlyB, which count the
	// entities that only one recording has.
	Entities int `json:"entities"`
	OnlyA    int `json:"only_a"`
	OnlyB    int `json:"only_b"`
	// Components counts, for each component, the entities that differ in it. The largest count is first.
	Components []ComponentSpread `json:"components"`
	// Resources names the resources that differ.
	Resources []string `json:"resources"`
}

// ComponentSpread is the number of entities that differ in one component.
type ComponentSpread struct {
	Name     string `json:"name"`
	Entities int    `json:"entities"`
}

// String returns a report for a terminal.
func (r DiffResult) String() string {
	var lines []string
	section := func(title string, items []string) {
		if len(items) > 0 {
			lines = append(lines, title)
		}
		for _, item := range items {
			lines = append(lines, "  "+item)
		}
	}
	equal := r.equalTicks()
	if p := r.Parting; p == nil {
		lines = append(lines, "no differences in "+equal)
	} else {
		differences := texts(p.Differences)
		if p.Panic != "" {
			differences = slices.Insert(differences, 0, p.Panic)
		}
		if p.Cut {
			differences = append(differences, "and more")
		}
		section(p.headline()+":", differences)
		if r.Equal > 0 {
			lines = append(lines, "they agree in "+equal)
		}
		section("when they differ:", p.stretchLines())
		section("how it spreads:", texts(p.Spread))
	}
	section("the types differ:", r.Schema)
	section("not compared:", r.LeftOut)
	section("notes:", r.Notes)
	for i, line := range lines {
		lines[i] = printable.Clean(line)
	}
	return strings.Join(lines, "\n")
}

func (r DiffResult) equalTicks() string {
	switch r.Equal {
	case 0:
		return "what comes before the end of the first tick"
	case 1:
		return fmt.Sprintf("tick %d", r.From)
	}
	return fmt.Sprintf("the %s from %d to %d", human.Plural(r.Equal, "tick", "ticks"), r.From, r.To)
}

func (p *Parting) headline() string {
	text := fmt.Sprintf("the runs part at tick %d", p.Tick)
	switch {
	case strings.HasPrefix(p.System, "("): // a placeholder, such as "(outside any system)"
		return text + " " + p.System
	case p.System != "":
		return text + ", in system " + p.System
	case len(p.Suspects) > 0:
		return text + ", in one of the systems " + strings.Join(p.Suspects, ", ")
	}
	return text
}

// String returns text such as "tick 12: 3 entities (Position 3, Health 1); resource Rand".
func (s Spread) String() string {
	var details, parts []string
	const maxComponents = 5
	for _, c := range s.Components[:min(len(s.Components), maxComponents)] {
		details = append(details, c.Name+" "+human.Count(c.Entities))
	}
	if more := len(s.Components) - maxComponents; more > 0 {
		details = append(details, human.Plural(more, "more component", "more components"))
	}
	for side, only := range [...]int{s.OnlyA, s.OnlyB} {
		if only > 0 {
			details = append(details, human.Count(only)+" only in "+sideNames[side])
		}
	}
	if s.Entities > 0 {
		parts = append(parts, human.Plural(s.Entities, "entity", "entities")+" ("+strings.Join(details, ", ")+")")
	}
	for _, name := range s.Resources {
		parts = append(parts, "resource "+name)
	}
	if len(parts) == 0 {
		parts = []string{"equal again"}
	}
	return fmt.Sprintf("tick %d: %s", s.Tick, strings.Join(parts, "; "))
}

var sideNames = [2]string{"A", "B"}

func texts[T fmt.Stringer](list []T) []string {
	var lines []string
	for _, item := range list {
		lines = append(lines, item.String())
	}
	return lines
}
