package record

import (
	"fmt"
	"strings"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/base/printable"
)

// DiffResult is the result of [Diff]. It calls the two recordings A and B.
type DiffResult struct {
	// Parting is nil if the runs agree.
	Parting *Parting `json:"parting"`
	// Equal counts the ticks that were found equal, between From and To: all that both have, or those
	// before the Parting.
	Equal int   `json:"equal"`
	From  int64 `json:"from,string"`
	To    int64 `json:"to,string"`
	// Schema says how the types of the two differ, each change once. What both have is compared.
	Schema []string `json:"schema"`
	// LeftOut says which values could not be compared, and Notes what else bears on the answer, such
	// as ticks that only one has.
	LeftOut []string `json:"left_out"`
	Notes   []string `json:"notes"`
}

// Parting is where two runs first differ.
type Parting struct {
	Tick int64 `json:"tick,string"`
	// Unfinished reports that a recording ends within that tick, as at a panic.
	Unfinished bool `json:"unfinished"`
	// System is the one after which they differ, or empty if that is not known. If it is one of
	// several, they are the Suspects.
	System   string   `json:"system"`
	Suspects []string `json:"suspects"`
	// Differences are the first at that moment: of resources, and then by UID. Cut reports more.
	Differences []debugcore.Difference `json:"differences"`
	Cut         bool                   `json:"cut"`
	// Spread has the end of that tick, of the 1st, 10th, 100th and so on after it, and of the last.
	Spread []Spread `json:"spread"`
}

// Spread is how much of two worlds differs at the end of a tick.
type Spread struct {
	Tick int64 `json:"tick,string"`
	// Entities counts those that differ, with those that only A or only B has.
	Entities int `json:"entities"`
	OnlyA    int `json:"only_a"`
	OnlyB    int `json:"only_b"`
	// Components counts the entities that differ in each, most first.
	Components []ComponentSpread `json:"components"`
	Resources  []string          `json:"resources"`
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
	equal := fmt.Sprintf("the %s from %d to %d", counted(r.Equal, "tick", "ticks"), r.From, r.To)
	if r.Equal == 1 {
		equal = fmt.Sprintf("tick %d", r.From)
	}
	if p := r.Parting; p == nil {
		lines = append(lines, "no differences in "+equal)
	} else {
		differences := texts(p.Differences)
		if p.Cut {
			differences = append(differences, "and more")
		}
		if section(p.headline()+":", differences); r.Equal > 0 {
			lines = append(lines, "they agree in "+equal)
		}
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

func (p *Parting) headline() string {
	text := fmt.Sprintf("the runs part at tick %d", p.Tick)
	switch {
	case strings.HasPrefix(p.System, "("):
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
	const most = 5
	for _, c := range s.Components[:min(len(s.Components), most)] {
		details = append(details, c.Name+" "+human.Count(c.Entities))
	}
	if more := len(s.Components) - most; more > 0 {
		details = append(details, counted(more, "more component", "more components"))
	}
	for side, only := range [...]int{s.OnlyA, s.OnlyB} {
		if only > 0 {
			details = append(details, human.Count(only)+" only in "+sideNames[side])
		}
	}
	if s.Entities > 0 {
		parts = append(parts, counted(s.Entities, "entity", "entities")+" ("+strings.Join(details, ", ")+")")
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

func counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return human.Count(n) + " " + many
}

func texts[T fmt.Stringer](list []T) (lines []string) {
	for _, item := range list {
		lines = append(lines, item.String())
	}
	return lines
}
