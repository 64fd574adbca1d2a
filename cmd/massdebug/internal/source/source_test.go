package source

import (
	"fmt"
	"io/fs"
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

const (
	folder   = "cmd/massdebug/internal/source/"
	testdata = "github.com/massdebug/massdebug/" + folder + "testdata/"
)

func worldOf(pkg string, names ...string) map[string]TypeName {
	world := map[string]TypeName{}
	for _, name := range names {
		world[name] = TypeName{pkg, name}
	}
	return world
}

func farm() Program {
	world := worldOf("main", "Position", "Velocity", "Plot", "Route", "Buffer[int]", "Ripe", "Barn", "Dice")
	world["Buffer[Crop]"] = TypeName{"main", "Buffer[main.Crop]"}
	return Program{Package: testdata + "farm", World: world}
}

func newSource(t *testing.T, dir string, program Program) *Source {
	return New(t.Context(), dir, func() (Program, error) { return program, nil })
}

func places(found record.Statements) []string {
	var list []string
	for _, line := range found.Lines {
		list = append(list, fmt.Sprintf("%s:%d", line.File, line.Line))
	}
	return list
}

var mark = regexp.MustCompile(`^(.+?) (write|create|add component|remove component|remove)(?: (.+))?$`)

// marks reads the comments that start with "=", and returns the lines that each question must list.
func marks(t *testing.T, dir string) map[record.SourceQuery][]string {
	wanted := map[record.SourceQuery][]string{}
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(path)
		for i, line := range strings.Split(string(text), "\n") {
			_, comment, marked := strings.Cut(line, "// = ")
			if !marked {
				continue
			}
			for question := range strings.SplitSeq(comment, "; ") {
				parts := mark.FindStringSubmatch(question)
				require.NotNil(t, parts, question)
				q := record.SourceQuery{System: parts[1], Action: record.Action(parts[2]), Field: parts[3]}
				wanted[q] = append(wanted[q], fmt.Sprintf("%s%s:%d", folder, filepath.ToSlash(path), i+1))
			}
		}
		return err
	}))
	require.NotEmpty(t, wanted)
	return wanted
}

func TestEachQuestionListsExactlyItsStatements(t *testing.T) {
	bees, wasps := testdata+"hive/bees", testdata+"hive/wasps"
	for name, program := range map[string]Program{
		"farm":   farm(),
		"harbor": {World: worldOf("main", "Hull", "Moored", "Flag", "Tide")},
		"mill":   {World: worldOf("main", "Wheel")},
		"hive": {
			World:   worldOf(bees, "Honey", "Bee"),
			Systems: map[string]Origin{"Feed": {Type: TypeName{bees, "Feed"}}, "Feed 2": {Type: TypeName{wasps, "Feed"}}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join("testdata", name)
			s := newSource(t, dir, program)
			for q, want := range marks(t, dir) {
				found, warning := s.Statements(q)
				require.Empty(t, warning)
				assert.Equal(t, want, places(found), "%+v", q)
				if len(want) == 1 {
					assert.Empty(t, found.Note, "%+v", q)
				} else {
					assert.Equal(t, fmt.Sprintf("any of %d statements", len(want)), found.Note, "%+v", q)
				}
			}
		})
	}
}

func TestTheBugsOfCouriersAreFoundFromTheModulesRoot(t *testing.T) {
	s := newSource(t, "../../../..", Program{
		World:   worldOf("main", "Serial", "Position", "Battery", "Job", "Shop", "Parcel", "Chime", "Till", "Dice"),
		Systems: map[string]Origin{"Avoid": {}, "Fade": {}},
	})
	for q, want := range map[record.SourceQuery][]string{
		{System: "Price", Action: record.Writes, Field: "Shop.Price"}: {
			"ecs.NewMap1[Shop](t.world).Get(shop).Price = t.dice.Int32N(1000)",
		},
		{System: "Avoid", Action: record.Writes, Field: "Position.Y"}:         {"at.Y = speed"},
		{System: "Service", Action: record.Writes, Field: "Battery.Capacity"}: {"battery.Capacity = battery.Capacity * 175 / 100"},
		{System: "Cancel", Action: record.Removes}:                            {"t.world.RemoveEntity(parcel)"},
		{System: "Fade", Action: record.Writes, Field: "Chime.Left"}:          {"chime.Left--", "chime.Left -= 2"},
		{System: "Assign", Action: record.Writes, Field: "Job.At.X"}:          {"*idle[0] = Job{Parcel: query.Entity(), At: *at}"},
		{System: "Deliver", Action: record.Writes, Field: "Till.Takings"}: {
			"t.till.Takings += ecs.NewMap1[Parcel](t.world).Get(parcel).Fee",
		},
		{System: "Deliver", Action: record.Creates, Field: "Chime"}: {
			"ecs.NewMap2[Serial, Chime](t.world).NewEntity(t.nextSerial(), &Chime{Left: 10})",
		},
		{System: "Nobody", Action: record.Writes, Field: "Position.X"}: {"at.X += min(max(job.At.X-at.X, -speed), speed)"},
	} {
		found, warning := s.Statements(q)
		require.Empty(t, warning)
		var texts []string
		for _, line := range found.Lines {
			assert.Equal(t, "examples/couriers/systems.go", line.File)
			texts = append(texts, line.Text)
		}
		assert.Equal(t, want, texts, "%+v", q)
		assert.Equal(t, q.System == "Nobody", strings.Contains(found.Note, "function was not found"), found.Note)
	}
}

func TestWhatCannotBeNarrowedDownSaysSo(t *testing.T) {
	s := newSource(t, "testdata/hive", Program{World: worldOf(testdata+"hive/bees", "Honey", "Bee")})
	ask := func(system string, betweenTicks bool, field string) record.Statements {
		found, _ := s.Statements(record.SourceQuery{System: system, BetweenTicks: betweenTicks, Action: record.Writes, Field: field})
		return found
	}
	namesakes := ask("Feed 2", false, "Honey.Cells[1]")
	assert.Len(t, namesakes.Lines, 2)
	assert.Contains(t, namesakes.Note, "may be theirs")

	assert.Contains(t, ask("Feed", true, "Honey.Cells[0]").String(), "s.cells[0] = 1")
	assert.Contains(t, ask("", false, "Honey.Cells[0]").Note, "no system is known")
	assert.Equal(t, "Wax is no component or resource", ask("Feed", false, "Wax").Note)
}

func TestNamesInAListOfTheirOwnAreNotPairedWithFunctions(t *testing.T) {
	s := newSource(t, "testdata/harbor", Program{World: worldOf("main", "Hull", "Tide")})
	found, _ := s.Statements(record.SourceQuery{System: "Hoist", Action: record.Writes, Field: "Tide.Level"})
	assert.Len(t, found.Lines, 2)
	assert.Contains(t, found.Note, "may be theirs")
}

func TestConstantsAreListedInOrderUnlessThereIsOnlyOne(t *testing.T) {
	s := newSource(t, "testdata/farm", farm())
	crops, err := s.Names(TypeName{"main", "Crop"})
	require.NoError(t, err)
	assert.Equal(t, []record.Constant{
		{Name: "Weed", Value: 1<<64 - 1}, {Name: "Fallow"}, {Name: "Wheat", Value: 1}, {Name: "Rye", Value: 2}, {Name: "Default", Value: 1},
	}, crops.Constants)
	coins, err := s.Names(TypeName{"main", "Coins"})
	require.NoError(t, err)
	assert.Empty(t, coins.Constants)
}

// tiny is a program that needs no other module.
const tiny = `package main

type Clock struct{ Time int }

func Advance(c *Clock) { c.Time++ }

func main() {}
`

func writeModule(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	if files["go.mod"] == "" {
		files["go.mod"] = "module example.test/tiny\n\ngo 1.24\n"
	}
	for name, text := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func askTiny(t *testing.T, dir string, program Program) (record.Statements, string) {
	program.World = worldOf("main", "Clock")
	return newSource(t, dir, program).Statements(record.SourceQuery{Action: record.Writes, Field: "Clock.Time"})
}

func TestOneLineSaysWhyThereAreNoStatements(t *testing.T) {
	for want, dir := range map[string]string{
		"is in no Go module":                     t.TempDir(),
		"does not have the recorded program":     writeModule(t, map[string]string{"main.go": "package main\n\nfunc main() {}\n"}),
		"does not compile: main.go:8:13: undefi": writeModule(t, map[string]string{"main.go": tiny + "var wrong = missing\n"}),
		"does not compile: main.go:8:":           writeModule(t, map[string]string{"main.go": tiny + "func {\n"}),
		"requires go >= 1.999":                   writeModule(t, map[string]string{"main.go": tiny, "go.mod": "module m\n\ngo 1.999\n"}),
	} {
		found, warning := askTiny(t, dir, Program{})
		assert.Empty(t, found.Lines)
		assert.Contains(t, warning, want)
		assert.NotContains(t, warning, "\n")
	}
}

func TestTheUsersFlagsCannotMakeItWrite(t *testing.T) {
	t.Setenv("GOFLAGS", "-mod=mod -tags=extra")
	const incomplete = "module example.test/tiny\n" // -mod=mod would add a go line
	dir := writeModule(t, map[string]string{"go.mod": incomplete, "main.go": "//go:build extra\n\n" + tiny})
	found, _ := askTiny(t, dir, Program{})
	assert.Equal(t, []string{"main.go:7"}, places(found))
	after, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	require.NoError(t, err)
	assert.Equal(t, incomplete, string(after))
}

func TestAProgramWithCgoIsReadWithoutACompiler(t *testing.T) {
	t.Setenv("CGO_ENABLED", "1")
	t.Setenv("CC", filepath.Join(t.TempDir(), "absent"))
	withC := "package main\n\n// int one() { return 1; }\nimport \"C\"\n\nfunc one() int { return int(C.one()) }\n"
	found, warning := askTiny(t, writeModule(t, map[string]string{"main.go": tiny, "c.go": withC}), Program{})
	assert.Empty(t, warning)
	assert.Equal(t, []string{"main.go:5"}, places(found))
}

func TestATestsOwnFilesAreRead(t *testing.T) {
	dir := writeModule(t, map[string]string{"main.go": tiny, "main_test.go": "package main\n\nfunc Rewind(c *Clock) { c.Time = 0 }\n"})
	s := newSource(t, dir, Program{Package: "example.test/tiny.test", World: worldOf("example.test/tiny", "Clock")})
	found, warning := s.Statements(record.SourceQuery{Action: record.Writes, Field: "Clock.Time"})
	assert.Empty(t, warning)
	assert.Equal(t, []string{"main.go:5", "main_test.go:3"}, places(found))
}

func TestSourceOfAnotherBuildIsNoticed(t *testing.T) {
	dir := writeModule(t, map[string]string{"main.go": tiny})
	warningFor := func(program Program) string {
		found, warning := askTiny(t, dir, program)
		assert.Len(t, found.Lines, 1)
		return warning
	}
	longAgo := time.Now().Add(-time.Hour)
	assert.Empty(t, warningFor(Program{Recorded: time.Now().Add(time.Hour)}))
	assert.Contains(t, warningFor(Program{Recorded: longAgo}), "main.go is newer than the recording")
	assert.Contains(t, warningFor(Program{Fields: map[TypeName][]string{{"main", "Clock"}: {"Hour"}}}), "Clock has other fields")

	older := farm()
	older.Recorded = time.Unix(1, 0)
	crops, err := newSource(t, "testdata/farm", older).Names(TypeName{"main", "Crop"})
	require.NoError(t, err)
	assert.Contains(t, crops.Warning, "main.go is newer than the recording")

	moved := farm()
	moved.Systems = map[string]Origin{"Blow": {File: "main.go", Line: 1}}
	_, warning := newSource(t, "testdata/farm", moved).Statements(record.SourceQuery{Action: record.Removes})
	assert.Contains(t, warning, "main.go:1 no longer begins Blow")

	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not on PATH")
	}
	git := func(args ...string) string {
		settings := []string{"-C", dir, "-c", "user.name=test", "-c", "user.email=test@invalid", "-c", "commit.gpgSign=false"}
		out, err := exec.CommandContext(t.Context(), "git", append(settings, args...)...).Output()
		require.NoError(t, err)
		return strings.TrimSpace(string(out))
	}
	git("init")
	git("add", ".")
	git("commit", "-m", "Start")
	committed := Program{Commit: git("rev-parse", "HEAD"), Recorded: longAgo}
	assert.Empty(t, warningFor(committed), "a fresh clone is newer, but the same")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "main.go"), []byte("\n"+tiny), 0o600))
	assert.Contains(t, warningFor(committed), "main.go differs from commit "+committed.Commit[:7])
}
