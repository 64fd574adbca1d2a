package record

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/base/printable"
)

// The text of an Info lists at most so many of each. A panic and the latest run are always among them.
const (
	maxListed      = 10 // runs, costs, and gaps and marks in each run
	maxFields      = 40 // of one type
	maxSystems     = 100
	maxStackFrames = 5
	maxTypeBytes   = 80
)

// String returns a summary and then the types with their fields. It is safe to print to a terminal.
func (info Info) String() string {
	var text infoText
	text.addf("%s, recorded on %s", info.Name, info.Platform)
	if info.Build != (Build{}) {
		text.addf("build: %v", info.Build)
	}
	for _, name := range slices.Sorted(maps.Keys(info.Labels)) {
		text.addf("label %s = %q", name, info.Labels[name])
	}
	hasPanic := func(run RunInfo) bool { return slices.ContainsFunc(run.Marks, isPanic) }
	runs := listed(info.Runs, func(i int) bool { return i == len(info.Runs)-1 || hasPanic(info.Runs[i]) })
	for _, run := range runs {
		text.addRun(run, run.Run > 1 || len(info.Runs) > 1)
	}
	text.addMore(len(info.Runs)-len(runs), "runs")
	if len(info.Systems) > 0 {
		how := "systems, timed only"
		if info.EachSystem {
			how = "recorded after each system"
		}
		text.addf("%s: %s", how, strings.Join(info.Systems[:min(len(info.Systems), maxSystems)], ", "))
		text.addMore(len(info.Systems)-maxSystems, "systems")
	}
	if len(info.NotRecorded) > 0 {
		text.addf("not recorded: %s", strings.Join(info.NotRecorded, ", "))
	}
	if len(info.RecordedAnyway) > 0 {
		text.addf("  apart from: %s", strings.Join(info.RecordedAnyway, ", "))
	}
	if info.Damage != "" {
		text.addf("it ends early: %s", info.Damage)
	}
	text.addCost(info.Cost)
	text.addTypes("components", info.Components)
	text.addTypes("resources", info.Resources)
	return strings.Join(text.lines, "\n")
}

func isPanic(mark Mark) bool { return mark.Kind == PanicMark }

// listed returns the first maxListed of a list, and the last maxListed of the rest that must show.
func listed[T any](list []T, mustShow func(i int) bool) []T {
	first := list[:min(len(list), maxListed)]
	var rest []T
	for i := len(first); i < len(list); i++ {
		if mustShow(i) {
			rest = append(rest, list[i])
		}
	}
	return slices.Concat(first, rest[max(len(rest)-maxListed, 0):])
}

type infoText struct{ lines []string }

func (t *infoText) addf(format string, args ...any) {
	t.lines = append(t.lines, printable.Clean(fmt.Sprintf(format, args...)))
}

func (t *infoText) addMore(count int, what string) {
	if count > 0 {
		t.addf("  and %s more %s", human.Count(count), what)
	}
}

func (t *infoText) addRun(run RunInfo, numbered bool) {
	prefix := ""
	if numbered {
		prefix = fmt.Sprintf("run %d: ", run.Run)
	}
	if run.Recorded == 0 {
		// The host may well have finished some, which were then forgotten, skipped or trimmed away.
		t.addf("%sthe recording holds no finished tick", prefix)
	} else {
		t.addf("%sticks %d to %d, %s recorded", prefix, run.First, run.Last, human.Count(run.Recorded))
	}
	if run.Start != nil {
		t.addf("  tick %d is the starting state", *run.Start)
	}
	for _, gap := range run.Gaps[:min(len(run.Gaps), maxListed)] {
		t.addf("  skipped between ticks %d and %d, since %s", gap.After, gap.Before, gap.Reason)
	}
	t.addMore(len(run.Gaps)-maxListed, "gaps")
	marks := listed(run.Marks, func(i int) bool { return isPanic(run.Marks[i]) })
	for _, mark := range marks {
		t.addMark(mark)
	}
	t.addMore(len(run.Marks)-len(marks), "marks")
	if run.Unfinished != nil {
		t.addf("  it ends in the middle of tick %d", *run.Unfinished)
	}
}

func (t *infoText) addMark(mark Mark) {
	switch {
	case !isPanic(mark):
		t.addf("  at tick %d: %s", mark.Tick, mark.Text)
	case mark.System == "":
		t.addf("  after tick %d: %s", mark.Tick, mark.Text)
	default:
		t.addf("  in tick %d, in %s: %s", mark.Tick+1, mark.System, mark.Text)
	}
	// Go prints a frame as two lines: the call, and then its file and line after a tab.
	lines := strings.Split(mark.Stack, "\n")
	for i := 0; i+1 < len(lines) && i < 2*maxStackFrames; i += 2 {
		function := lines[i][:max(strings.LastIndex(lines[i], "("), 0)]
		place, _, _ := strings.Cut(strings.TrimSpace(lines[i+1]), " +0x")
		t.addf("    %s at %s", cmp.Or(function, lines[i]), place)
	}
}

func (t *infoText) addCost(cost Cost) {
	if cost.Ticks <= 0 {
		return
	}
	perTick := func(d time.Duration) string { return human.Duration(d / time.Duration(cost.Ticks)) }
	t.addf("recording took %s a tick:", perTick(cost.Time))
	var rows [][]string
	for _, of := range cost.Types[:min(len(cost.Types), maxListed)] {
		rows = append(rows, []string{"", printable.CleanWithin(of.Name, maxTypeBytes), human.Bytes(of.Bytes), perTick(of.Time)})
	}
	if len(rows) > 0 {
		t.lines = append(t.lines, human.Table(rows, "llrr"))
	}
	t.addMore(len(cost.Types)-maxListed, "types")
}

// addTypes adds a line for each field, and one for each type that has none.
func (t *infoText) addTypes(title string, list []TypeInfo) {
	if len(list) == 0 {
		return
	}
	var rows [][]string
	for _, described := range list {
		if described.Relation {
			rows = append(rows, []string{"", described.Name, "a relation"})
		} else if len(described.Fields) == 0 {
			rows = append(rows, []string{"", described.Name, ""})
		}
		for _, field := range described.Fields[:min(len(described.Fields), maxFields)] {
			rows = append(rows, []string{"", field.Path, printable.CleanWithin(field.Type, maxTypeBytes)})
		}
		if more := len(described.Fields) - maxFields; more > 0 {
			rows = append(rows, []string{"", fmt.Sprintf("and %s more of %s", human.Count(more), described.Name), ""})
		}
	}
	t.lines = append(t.lines, title+":", human.Table(rows, "lll"))
}
