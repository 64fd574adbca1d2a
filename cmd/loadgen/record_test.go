package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/internal/base/cli"
	"github.com/massdebug/massdebug/record"
)

// recordReport is what a script would read of the systems and the recorder.
type recordReport struct {
	Tick     timing `json:"tick_ns"`
	Record   timing `json:"record_ns"`
	Debugger timing `json:"debugger_ns"`
	Systems  []struct {
		Name  string
		Ticks int
		Share float64
	}
	Recording *struct {
		Ticks       int
		EachSystem  bool  `json:"each_system"`
		MemoryBytes int64 `json:"memory_bytes"`
		MemoryLimit int64 `json:"memory_limit"`
		FirstTick   int   `json:"first_tick"`
		LastTick    int   `json:"last_tick"`
		FileBytes   int64 `json:"file_bytes"`
	}
}

func decode[T any](t *testing.T, o outcome) (value T) {
	t.Helper()
	require.Zero(t, o.code, o.stderr)
	require.NoError(t, json.Unmarshal([]byte(o.stdout), &value))
	return value
}

// executeAlone runs a command line as it is.
func executeAlone(line string) outcome {
	var stdout, stderr bytes.Buffer
	code := run(context.Background(), words(line), &stdout, &stderr)
	return outcome{code, stdout.String(), stderr.String()}
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

func TestSystemsAreTimed(t *testing.T) {
	r := decode[recordReport](t, execute("-json -scene agents -churn 0.1 -frames 6"))
	require.Len(t, r.Systems, 2)
	assert.Equal(t, []any{"Walk", "Churn", 6}, []any{r.Systems[0].Name, r.Systems[1].Name, r.Systems[1].Ticks})
	assert.InDelta(t, 1, r.Systems[0].Share+r.Systems[1].Share, 1e-9)
	assert.Nil(t, r.Recording)
	assert.Zero(t, r.Record)
	assert.Regexp(t, `\nsystem +p50 +p99 +share\nWalk .* 100.0%\n`, execute("-scene agents -frames 2").stdout)
	assert.Contains(t, execute("-json -frames 2 -pipeline off").stdout, `"systems": []`)
}

func TestRecordingIsReportedAndChangesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	plain := measure(t, "-frames 12")
	for _, more := range []string{"", "-each-system", "-each-system -fail-on nan(Locating.Location)"} {
		o := execute("-json -frames 12 -record a.mdrec " + more)
		hashes, r := o.report(t, 0), decode[recordReport](t, o)
		assert.Equal(t, []string{plain.FrameHash, plain.WorldHash}, []string{hashes.FrameHash, hashes.WorldHash})
		assert.Equal(t, []int{13, 0, 12}, []int{r.Recording.Ticks, r.Recording.FirstTick, r.Recording.LastTick})
		assert.EqualValues(t, len(readFile(t, "a.mdrec")), r.Recording.FileBytes)
		assert.GreaterOrEqual(t, r.Debugger.Max, r.Record.Max)
		if runtime.GOOS != "windows" { // whose clock is too coarse
			assert.True(t, r.Record.P50 > 0 && r.Tick.P50 > 0, r)
		}

		file, err := record.Open("a.mdrec")
		require.NoError(t, err)
		info := file.Info()
		require.NoError(t, file.Close())
		assert.Equal(t, []bool{more != "", more != ""}, []bool{info.EachSystem, r.Recording.EachSystem})
		assert.Contains(t, info.Systems, "Walk")
		assert.Empty(t, info.Damage)
	}
	assert.Regexp(t, `\nrecord .*s\ndebugger .*\n\nrecorded 4 ticks\n  memory: .* of 512 MiB, which holds ticks 0 to 3\n  file: 'a b', .* a tick\n  waited`,
		execute("-frames 3 -record a~b").stdout)
}

func TestHistoryKeepsTheLatestTicks(t *testing.T) {
	r := decode[recordReport](t, execute("-json -scene agents -entities 10k -frames 150 -history 12MiB")).Recording
	assert.EqualValues(t, 12<<20, r.MemoryLimit)
	assert.LessOrEqual(t, r.MemoryBytes, r.MemoryLimit)
	assert.Equal(t, 150, r.LastTick)
	assert.True(t, r.FirstTick > 0 && r.FirstTick < r.LastTick, r.FirstTick)
}

// The size that a refusal names must be enough, whatever the shape of the world.
func TestTheHistoryThatIsAskedForIsEnough(t *testing.T) {
	for _, world := range []string{"-entities 1", "-entities 60k", "-scene agents -entities 66k", "-scene agents -entities 20k -tables 4k", "-workers 64"} {
		need := regexp.MustCompile(`needs about ([\d.]+) MiB`).FindStringSubmatch(execute("-history 1k " + world).stderr)
		require.NotNil(t, need, world)
		o := execute("-frames 3 -history " + need[1] + "MiB " + world)
		assert.Zero(t, o.code, "%s: %s", world, o.stderr)
	}
}

func TestAFullDiskEndsTheRun(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs /dev/full")
	}
	o := execute("-frames 1e9 -record /dev/full")
	assert.Equal(t, cli.ExitError, o.code)
	assert.Regexp(t, `^loadgen: .*no space left on device\n$`, o.stderr)
}

func TestOutputsReplaceTheirOwnKindAndKeepARecording(t *testing.T) {
	t.Chdir(t.TempDir())
	const once = "-frames 2 -record run.mdrec -png png -svg svg -cpuprofile cpu -memprofile heap -trace trace"
	const sweep = "-sweep -scene agents -entities 20k -frames 1 -target 1h -record run.mdrec -csv csv -svg svg"
	require.Empty(t, execute(once).stderr)
	for i, line := range []string{once, sweep, sweep} {
		earlier := readFile(t, "run.mdrec")
		o := execute(line)
		kept := fmt.Sprintf("run-old%d.mdrec", i+1)
		assert.Equal(t, outcome{0, o.stdout, "loadgen: kept the earlier recording as " + kept + "\n"}, o)
		assert.Equal(t, earlier, readFile(t, kept))
	}
	assert.NoFileExists(t, "run-old4.mdrec", "a sweep keeps none of its own runs")
}

func TestSweepCountsRecording(t *testing.T) {
	o := execute("-sweep -scene agents -entities 1M -frames 2 -target 1h -history 10MiB")
	require.Zero(t, o.code, o.stderr)
	assert.Regexp(t, `^agents, .*, recording\n(?s).*The sweep ends at \d,\d00 entities: -history has room for no more`, o.stdout)
}

func TestReplayDrawsWhatTheRunDid(t *testing.T) {
	t.Chdir(t.TempDir())
	require.Zero(t, execute("-frames 40 -record a.mdrec").code)
	const look = " -json -layers all -budget 20 -watch Agent:Health.Current -where Determinism.UniqueID>9 -lang zh"
	for frames, tick := range map[int]string{40: "", 25: " -tick 25"} {
		live := decode[map[string]any](t, execute(fmt.Sprint("-svg live.svg -frames ", frames, look)))
		past := decode[map[string]any](t, executeAlone("-svg past.svg -replay a.mdrec"+tick+look))
		assert.Equal(t, string(readFile(t, "live.svg")), string(readFile(t, "past.svg")))
		for _, field := range []string{"format", "scene", "entities", "rows", "items", "labels", "categories", "warnings", "matched", "matches"} {
			require.Contains(t, past, field)
			assert.Equal(t, live[field], past[field], field)
		}
		assert.Equal(t, []any{float64(frames), 0.0, 40.0}, []any{past["tick"], past["first_tick"], past["last_tick"]})
	}
	assert.Contains(t, executeAlone("-replay a.mdrec -tick 0").stdout, ", tick 0: 1,500 entities; a.mdrec has ticks 0 to 40\n")

	whole := readFile(t, "a.mdrec")
	require.NoError(t, os.WriteFile("cut.mdrec", whole[:len(whole)*3/4], 0o600))
	assert.Contains(t, executeAlone("-replay cut.mdrec").stdout, "warning: the recording ends early")
}

func TestReplayRefusals(t *testing.T) {
	foreign := readFile(t, "../../record/testdata/v1.mdrec")
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("farm.mdrec", foreign, 0o600))
	require.Zero(t, execute("-frames 3 -record a.mdrec").code)
	before := readFile(t, "a.mdrec")
	require.NoError(t, os.WriteFile("notes.txt", []byte("some notes"), 0o600))
	for line, want := range map[string]string{
		"missing.mdrec":                      `-replay: cannot open "missing.mdrec"`,
		"notes.txt":                          "does not start as a massdebug recording does",
		"farm.mdrec":                         "try massdebug open farm.mdrec",
		"a.mdrec -tick 4":                    "-tick: tick 4 is not in the recording, which has ticks 0 to 3",
		"a.mdrec -tick soon":                 "-tick",
		"a.mdrec -entities 5":                "-entities is for a run",
		"a.mdrec -record b.mdrec":            "-record is for a run",
		"a.mdrec -pipeline off":              "-replay needs the debugger",
		"a.mdrec -png ./a.mdrec":             "that is the recording",
		"a.mdrec -layers AgentColider":       `did you mean "AgentCollider"`,
		"a.mdrec -watch Agent:Health.Currnt": `did you mean "Current"`,
		"a.mdrec -where Helth.Current<0":     `did you mean "Health"`,
		"a.mdrec -serve 8080 -svg a.svg":     "want host:port",
	} {
		o := executeAlone("-replay " + line)
		assert.Equal(t, outcome{cli.ExitUsage, "", o.stderr}, o, line)
		assert.Contains(t, o.stderr, want)
	}
	assert.Equal(t, before, readFile(t, "a.mdrec"))
	assert.NoFileExists(t, "a.svg")
}

func TestReplayServesThePanel(t *testing.T) {
	t.Chdir(t.TempDir())
	require.Zero(t, execute("-scene agents -frames 3 -record a.mdrec").code)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	stderr, writer := io.Pipe()
	code := make(chan int, 1)
	go func() {
		defer writer.Close()
		code <- run(ctx, words("-replay a.mdrec -json -serve 127.0.0.1:0"), io.Discard, writer)
	}()
	announcement, err := bufio.NewReader(stderr).ReadString('\n')
	require.NoError(t, err)

	response, err := http.Get(regexp.MustCompile(`http://\S+`).FindString(announcement) + "/api/find?where=has(Health)")
	require.NoError(t, err)
	defer response.Body.Close()
	var found struct{ Matched int }
	require.NoError(t, json.NewDecoder(response.Body).Decode(&found))
	assert.Equal(t, 1500, found.Matched)
	stop()
	assert.Zero(t, <-code)
}

func TestSizes(t *testing.T) {
	for text, want := range map[string]size{
		"4096": 4096, "10B": 10, "1_000": 1000, "1e9": 1e9, "64k": 64 << 10, "512M": 512 << 20, "512MiB": 512 << 20, "512Mi": 512 << 20,
		"512 mib": 512 << 20, "200MB": 200e6, "2gb": 2e9, "1.5G": 3 << 29, ".5g": 1 << 29, "1TiB": 1 << 40,
	} {
		var got size
		require.NoError(t, got.Set(text), text)
		assert.Equal(t, want, got, text)
	}
	for _, text := range []string{"", "M", "0", "0.1", "-1G", "1,5G", "1.2.3M", "5 bits", "2GG", "1iB", "NaN", "1e999"} {
		assert.Error(t, new(size).Set(text), text)
	}
}
