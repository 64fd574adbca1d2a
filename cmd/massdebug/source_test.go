package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/record"
)

// The other tests record themselves, and their answers should not depend on their own source.
func init() { defaultSource = noSource }

// recordProgram runs one of the programs that package source is tested on, and returns its recording.
func recordProgram(t *testing.T, name string) string {
	if testing.Short() {
		t.Skip("builds a program")
	}
	path := filepath.Join(t.TempDir(), "run.mdrec")
	printed, err := exec.CommandContext(t.Context(), "go", "run", "./internal/source/testdata/"+name, path).CombinedOutput()
	require.NoError(t, err, "%s", printed)
	return path
}

// statementsIn maps each system, action and field to the text of its lines.
func statementsIn(list []record.Statements) map[string][]string {
	found := map[string][]string{}
	for _, s := range list {
		key := s.System + " " + string(s.Action) + " " + s.Field
		for _, line := range s.Lines {
			found[key] = append(found[key], line.Text)
		}
	}
	return found
}

func TestFirstAndHistoryNameTheStatements(t *testing.T) {
	path := recordProgram(t, "farm")
	for where, want := range map[string]map[string][]string{
		"Plot.Kind == Rye && Plot.Layers[2] == 0": {"Sow write Plot.Kind": {"plot.Kind = Rye", "*plot = copied"}},
		"has(Ripe)":            {"Reap 1 add component Ripe": {"ripe.Add(f.plot, &Ripe{})"}},
		"count(has(Ripe)) > 0": {"Reap 1 create Ripe": {"ripe.Add(f.plot, &Ripe{})"}},
		// The write of the age is missed in one tick.
		"Barn.Manager.Age < Barn.Wet[0][0]": {
			"Store write Barn.Wet[0][0]":   {"row[0]++"},
			"Store write Barn.Manager.Age": {"barn.Manager.Age++"},
		},
		"Barn.Manager.Age > 3": {"Store write Barn.Manager.Age": {"barn.Manager.Age++"}},
	} {
		onset := decoded[record.Onset](t, "first", path, where, "-source", ".")
		assert.Equal(t, want, statementsIn(onset.Statements), where)
	}
	assert.Regexp(t, `Plot.Kind = Rye
where Sow writes Plot.Kind \(any of 2 statements\):
  cmd/massdebug/internal/source/testdata/farm/main.go:\d+: plot.Kind = Rye
`, output(t, "first", path, "Plot.Kind == 2", "-source", "."))

	history := decoded[record.History](t, "history", path, "Barn", "Dry", "-source", ".")
	assert.Equal(t, map[string][]string{"Store write Barn.Dry[*][*]": {"barn.Dry[0] = append(barn.Dry[0], 1)"}},
		statementsIn(history.Statements))

	assert.Contains(t, output(t, "find", path, "Plot.Kind != Default && Plot.Kind > Weed", "-tick", "6", "-source", "."), "1 matched")
	fails(t, 2, `did you mean "Rye"`, "find", path, "Plot.Kind == Rey", "-source", ".")

	nowhere := t.TempDir()
	without := massdebug("first", path, "Plot.Kind == 2", "-source", nowhere)
	assert.Equal(t, output(t, "first", path, "Plot.Kind == 2", "-source", "off"), without.stdout)
	assert.Regexp(t, "^massdebug: warning: no source lines: .* is in no Go module.*\n$", without.stderr)
	assert.Contains(t, massdebug("find", path, "Plot.Kind == Rye", "-source", nowhere).stderr, "constants have no names")
}

func TestOnlyANameThatMayBeAConstantGetsTheWarningAboutThem(t *testing.T) {
	type (
		crop int8
		cell struct {
			Kind crop
			Row  int
		}
		plot struct {
			Kind   crop
			Age    int
			Yields map[crop]int
			Cells  map[cell]int
		}
	)
	file := recordOne(t, "run", plot{})
	defaultSource = t.TempDir()
	t.Cleanup(func() { defaultSource = noSource })
	check := func(warns bool, args ...string) {
		got := massdebug(args...)
		assert.Equal(t, 2, got.code, args)
		assert.Equal(t, warns, strings.Contains(got.stderr, "constants have no names"), "%q: %s", args, got.stderr)
	}
	for where, warns := range map[string]bool{
		"plot.Kind == Rye":                     true,
		`"Rye" != plot.Kind`:                   true,
		"plot.Kind == Plow":                    true, // it looks like a misspelt plot
		"plot.Kind & (Rye|Oat) != 0":           true,
		"count(prev(plot.Kind) > Rye) > 0":     true,
		"plot.Yields[Rye] > 0":                 true,
		`plot.Cells["{Kind:Rye Row:1}"] > 0`:   true,
		"plot.Knd == 1":                        false,
		"plot.Age == Rye":                      false,
		"plot.Kind ==":                         false,
		"has(plod)":                            false,
		"plot.Kind == 1 && plot.Yields[1] > x": false,
	} {
		check(warns, "find", file, where)
		check(warns, "first", file, where)
	}
	check(true, "history", file, "2.0", "plot.Yields[Rye]")
	check(false, "history", file, "2.0", "plot.Yelds")
}

func TestAChangedSourceNamesNoConstantsUnlessItIsChosen(t *testing.T) {
	path := recordProgram(t, "farm")
	defaultSource = "."
	t.Cleanup(func() { defaultSource = noSource })
	assert.Contains(t, output(t, "find", path, "Plot.Kind == Rye", "-tick", "6"), "Rye\n")

	longAgo := time.Unix(1, 0)
	require.NoError(t, os.Chtimes(path, longAgo, longAgo))
	byName := massdebug("find", path, "Plot.Kind == Rye", "-tick", "6")
	assert.Equal(t, 2, byName.code)
	assert.Contains(t, byName.stderr, "is newer than the recording; to use the names of its constants anyway, give -source .")
	assert.NotContains(t, massdebug("find", path, "Plot.Kind == 2", "-tick", "6").stdout, "Rye")

	chosen := massdebug("find", path, "Plot.Kind == Rye", "-tick", "6", "-source", ".")
	assert.Contains(t, chosen.stdout, "1 matched")
	assert.Contains(t, chosen.stderr, "is newer than the recording\n")
}

func TestASchedulersSystemsAreFoundByTheirRecordedTypes(t *testing.T) {
	path := recordProgram(t, "hive")
	history := decoded[record.History](t, "history", path, "Honey", "-source", ".")
	assert.Equal(t, map[string][]string{
		"Feed add component Honey":    {"ecs.AddResource(w, honey)"},
		"Feed write Honey.Cells[1]":   {"s.cells[1] += 2"},
		"Feed 2 write Honey.Cells[1]": {"ecs.GetResource[bees.Honey](w).Cells[1]--"},
	}, statementsIn(history.Statements))

	history = decoded[record.History](t, "history", path, "1.0", "-source", ".")
	assert.Equal(t, map[string][]string{"Feed create ": {"s.bees.New()"}}, statementsIn(history.Statements), "in Initialize")
	assert.Contains(t, output(t, "history", path, "Termination", "-source", "."), "arche-model/system/")
}

func TestTheBugsOfCouriersHaveTheirLines(t *testing.T) {
	if testing.Short() {
		t.Skip("builds a program")
	}
	path := filepath.Join(t.TempDir(), "run.mdrec")
	require.Error(t, exec.CommandContext(t.Context(), "go", "run", "../../examples/couriers", path).Run(), "it is meant to panic")
	onset := decoded[record.Onset](t, "first", path, "dangling(Job.Parcel)", "-source", ".")
	assert.Equal(t, map[string][]string{"Cancel remove ": {"t.world.RemoveEntity(parcel)"}}, statementsIn(onset.Statements))

	listed := output(t, "suspects", path, "-source", ".")
	for _, statement := range []string{"at.Y = speed", "battery.Capacity = battery", "t.world.RemoveEntity(parcel)", "chime.Left -= 2"} {
		assert.Regexp(t, `examples/couriers/systems.go:\d+: `+regexp.QuoteMeta(statement), listed)
	}
	for _, suspect := range decoded[record.Suspects](t, "suspects", path, "-source", ".").List {
		require.NotNil(t, suspect.Statements, suspect.Text)
		assert.False(t, suspect.Statements.WholeProgram, suspect.Text)
	}
}
