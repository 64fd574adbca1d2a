package record

import (
	"fmt"
	"strings"

	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/base/printable"
)

// String returns a few lines for each suspect.
func (s Suspects) String() string {
	ticks := fmt.Sprintf("ticks %d to %d", s.From, s.To)
	if s.HealthyTicks > 0 {
		ticks += ", against " + human.Plural(s.HealthyTicks, "healthy tick", "healthy ticks")
	}
	if len(s.List) == 0 && s.HealthyTicks > 0 {
		return withLeftOut(ticks+": nothing broke what was usual. What the healthy run does too is usual.", s.LeftOut)
	}
	if len(s.List) == 0 {
		return withLeftOut(ticks+": nothing broke what was usual. A fault that is there from the start is usual, "+
			"and shows only against a healthy run.", s.LeftOut)
	}
	lines := []string{ticks + ": what broke the usual, best first. These are leads, not verdicts."}
	for i, suspect := range s.List {
		lines = append(lines, "", fmt.Sprintf("%d. %s", i+1, suspect))
	}
	if s.Unlisted > 0 {
		lines = append(lines, "", "and "+human.Count(s.Unlisted)+" weaker; a range of ticks lists others")
	}
	return withLeftOut(strings.Join(lines, "\n"), s.LeftOut)
}

// String returns the tick and the system, and then the evidence on lines of its own.
func (s Suspect) String() string {
	lines := []string{s.when()}
	if s.Weak {
		lines[0] += " (weak)"
	}
	lines = append(lines, s.Text)
	for _, also := range s.Also {
		lines = append(lines, also.Text)
	}
	lines = append(lines, s.Statements.brief()...)
	if s.Field != "" && s.Search != "" {
		lines = append(lines, "search: "+printable.Clean(s.Search))
	}
	for i, symptom := range s.Symptoms {
		if i > 0 && s.OtherSymptoms > 0 {
			lines = append(lines, "then "+human.Count(s.OtherSymptoms)+" more")
		}
		lines = append(lines, "then "+symptom.when()+": "+firstSentence(symptom.Text))
	}
	return strings.Join(lines, "\n   ")
}

// String returns one line.
func (l Lead) String() string { return l.when() + ": " + l.Text }

func (l Lead) when() string {
	text := fmt.Sprintf("tick %d", l.Tick)
	if l.Run != 0 {
		text = fmt.Sprintf("run %d, %s", l.Run, text)
	}
	if l.System != "" {
		text += ", " + printable.Clean(l.System)
	}
	return text
}

// firstSentence passes over a full stop in a key, as in Towns["St. Ives"].
func firstSentence(text string) string {
	depth := 0
	for i, letter := range text {
		switch {
		case letter == '[':
			depth++
		case letter == ']':
			depth--
		case depth == 0 && strings.HasPrefix(text[i:], ". "):
			return text[:i+1]
		}
	}
	return text
}
