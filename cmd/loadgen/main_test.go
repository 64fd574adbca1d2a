package main

import (
	"bytes"
	"context"
	"encoding/json"
	"image/png"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/internal/base/cli"
)

// outcome is what a user sees of a command.
type outcome struct {
	code           int
	stdout, stderr string
}

// words splits a command line at spaces. A ~ stands for a space inside a word.
func words(line string) []string {
	args := strings.Fields(line)
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], "~", " ")
	}
	return args
}

// scene is the battle, or agents where the battle's types do not fit.
func scene() string {
	if arche.MaskTotalBits == 64 {
		return "agents"
	}
	return "battle"
}

func needBattle(t *testing.T) {
	if scene() != "battle" {
		t.Skip("the battle needs more than 64 component types")
	}
}

// loadgenUntil runs a command line on a small world, unless the line gives another.
func loadgenUntil(ctx context.Context, line string) outcome {
	var stdout, stderr bytes.Buffer
	code := run(ctx, words("-entities 1500 -scene "+scene()+" "+line), &stdout, &stderr)
	return outcome{code, stdout.String(), stderr.String()}
}

func execute(line string) outcome {
	return loadgenUntil(context.Background(), line)
}

type timing struct{ P50, P99, Max int64 }

// report is the JSON as a user's script would read it.
type report struct {
	Kernel         string
	Workers        int
	Frames, Items  int
	Interrupted    bool
	FrameHash      string `json:"frame_hash"`
	WorldHash      string `json:"world_hash"`
	AllocsPerFrame *int   `json:"allocs_per_frame"`
	Draw           timing `json:"draw_ns"`
	Matched        *int
	Rows           []struct {
		Key           string
		Total, Active int
	}
	Categories []struct {
		Key   string
		Drawn int
	}
	Soak struct {
		Windows []struct{ Frames int }
		Drift   map[string]int64
	}
}

func (o outcome) report(t *testing.T, code int) (r report) {
	t.Helper()
	require.Equal(t, code, o.code, o.stderr)
	require.NoError(t, json.Unmarshal([]byte(o.stdout), &r))
	return r
}

func measure(t *testing.T, line string) report {
	t.Helper()
	return execute("-json "+line).report(t, 0)
}

func TestASearchOfCountsIsTrueOrFalse(t *testing.T) {
	assert.Contains(t, execute("-frames 1 -where count()>0").stdout, "\n-where is true\n")
	assert.Contains(t, execute("-frames 1 -where count()<0").stdout, "\n-where is false\n")
	failed := execute("-frames 1 -fail-on count()>0")
	assert.Equal(t, cli.ExitCheckFailed, failed.code)
	assert.Contains(t, failed.stderr, "was true at tick 0")
}

func TestJSON(t *testing.T) {
	r := measure(t, "-frames 7 -workers 3 -kernel go -budget 5")
	assert.Equal(t, "go", r.Kernel)
	assert.Equal(t, 3, r.Workers)
	assert.Equal(t, 7, r.Frames)
	assert.Regexp(t, "^[0-9a-f]{16}$", r.FrameHash)
	assert.Regexp(t, "^[0-9a-f]{16}$", r.WorldHash)
	assert.True(t, r.Draw.P50 <= r.Draw.P99 && r.Draw.P99 <= r.Draw.Max && r.Draw.Max > 0, r.Draw)
	assert.Nil(t, r.Matched)
	assert.Equal(t, 5, r.Categories[0].Drawn)
	total := 0
	for _, row := range r.Rows {
		if !strings.HasPrefix(row.Key, "AgentState.") && row.Key != "AudioComponent" {
			total += row.Total
		}
	}
	assert.Equal(t, 1500, total)
}

// Scripts and stored reports rely on these names. A later release may only add to them.
func TestJSONFormat1(t *testing.T) {
	var fields map[string]any
	require.NoError(t, json.Unmarshal([]byte(execute("-json -frames 1 -seed 18446744073709551615 -where has(Health)").stdout), &fields))
	for _, name := range strings.Fields(`scene pipeline kernel workers entities frames measured_frames elapsed_ns
		interrupted frame_hash world_hash allocs_per_frame allocs tick_ns stats_ns draw_ns overlay_ns search_ns serve_ns
		debugger_ns rows items labels categories warnings matched matches`) {
		assert.NotNil(t, fields[name], name)
	}
	assert.EqualValues(t, 1, fields["format"])
	assert.Equal(t, "18446744073709551615", fields["seed"])
}

func TestText(t *testing.T) {
	o := execute("-frames 3 -lang zh -watch Agent:Health.Current -where Determinism.UniqueID<=20")
	require.Equal(t, outcome{0, o.stdout, ""}, o)
	for _, want := range []string{
		"1,500 entities, 3 frames", "障碍物", `-where matched \d+ entities: #`, `p50 +p99 +max\ntick .*\nstats .*\nshapes .*\noverlays .*s\n`,
		"allocations per frame", `kernel \w+, workers \d`,
	} {
		assert.Regexp(t, want, o.stdout)
	}
}

func TestWhereCountsAndFilters(t *testing.T) {
	r := measure(t, "-scene agents -frames 2 -where Determinism.UniqueID~>~1470")
	assert.Equal(t, 30, *r.Matched)
	assert.Equal(t, 30, r.Categories[0].Drawn)
	assert.Equal(t, 10, *measure(t, "-scene agents -frames 1 -where Determinism.UniqueID>1470 -where Determinism.UniqueID<=1480").Matched)
	assert.Zero(t, *measure(t, "-frames 1 -where nan(Locating.Location)").Matched)
}

func TestFailOnStopsAtTheFirstMatch(t *testing.T) {
	needBattle(t)
	o := execute("-json -fail-on has(Dying)")
	tick := o.report(t, cli.ExitCheckFailed).Frames
	assert.Regexp(t, `^loadgen: -fail-on "has\(Dying\)" matched \d+ entit\w+ at tick \d+\n$`, o.stderr)
	require.Greater(t, tick, 1)
	before, _ := json.Marshal(tick - 1)
	assert.Zero(t, *measure(t, "-fail-on has(Dying) -where has(Dying) -frames "+string(before)).Matched)
	assert.Zero(t, execute("-frames 60 -fail-on Health.Current<0&&!has(Dying)").code)
}

func TestFailOnNeverPassesUnchecked(t *testing.T) {
	for _, both := range []string{"-fail-on count()>0 -fail-on count()<0", "-fail-on count()<0 -fail-on count()>0"} {
		assert.Equal(t, cli.ExitCheckFailed, execute("-frames 1 "+both).code, both)
	}

	// The run is too short for this to be seen.
	const held = "-fail-on held(nan(Locating.Location),5) "
	short := execute(held + "-frames 2")
	assert.Equal(t, cli.ExitCheckFailed, short.code)
	assert.Contains(t, short.stderr, "could not be checked")
	assert.Zero(t, execute(held+"-frames 8").code)

	needBattle(t)
	assert.Contains(t, execute("-frames 1 -fail-on LootRuntime.State==Redy").stdout, "warning: -fail-on matched nothing, but")
}

func TestFlagsWithNoEffectAreReported(t *testing.T) {
	o := execute("-frames 1 -watch Agent:LootRuntime.State -watch Agent:Health.Current")
	assert.Contains(t, o.stdout, `warning: -watch "Agent:LootRuntime.State" labels nothing`)
	assert.Equal(t, 1, strings.Count(o.stdout, "warning"))
	assert.Contains(t, execute("-frames 1 -pipeline off -watch Agent:Health.Current").stdout, "checked, and not used")
}

func TestMaxP99(t *testing.T) {
	o := execute("-frames 4 -max-p99 1ns")
	assert.Equal(t, cli.ExitCheckFailed, o.code)
	assert.Contains(t, o.stderr, "is over -max-p99 1ns")
	assert.Contains(t, o.stdout, "p99")
	assert.Zero(t, execute("-frames 4 -max-p99 1h").code)
}

func TestDurationReportsDrift(t *testing.T) {
	r := measure(t, "-entities 60 -duration 600ms -churn 0.01")
	assert.False(t, r.Interrupted)
	require.NotEmpty(t, r.Soak.Windows)
	assert.LessOrEqual(t, len(r.Soak.Windows), 10)
	assert.Equal(t, len(r.Soak.Windows) > 1, len(r.Soak.Drift) == 4)
	assert.Equal(t, 3, measure(t, "-duration 1h -frames 3").Frames)
}

func TestFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	o := execute("-frames 2 -budget 5 -watch Agent:Team.Index -png a.png -svg a.svg -cpuprofile cpu -memprofile heap -trace trace")
	require.Zero(t, o.code, o.stderr)
	written, _ := filepath.Glob("*")
	assert.Equal(t, []string{"a.png", "a.svg", "cpu", "heap", "trace"}, written)
	picture, _ := os.ReadFile("a.png")
	_, err := png.DecodeConfig(bytes.NewReader(picture))
	assert.NoError(t, err)
	svg, _ := os.ReadFile("a.svg")
	assert.Regexp(t, `#\d+ [01]<`, string(svg))
	trace, _ := os.ReadFile("trace")
	assert.True(t, bytes.Contains(trace, []byte("overlays")))
}

func TestSweep(t *testing.T) {
	t.Chdir(t.TempDir())
	o := execute("-sweep -frames 2 -target 1h -json -csv runs.csv -svg chart.svg")
	require.Zero(t, o.code, o.stderr)
	var r struct {
		Capacity int
		Checked  bool
		AtLeast  bool `json:"at_least"`
	}
	require.NoError(t, json.Unmarshal([]byte(o.stdout), &r))
	assert.True(t, r.Capacity == 1500 && r.Checked && r.AtLeast, r)
	runs, _ := os.ReadFile("runs.csv")
	assert.Regexp(t, `^entities,.*\n1000,.*,true,false\n1500,.*,true,false\n1500,.*,true,true\n$`, string(runs))
	chart, _ := os.ReadFile("chart.svg")
	assert.Contains(t, string(chart), "At least 1,500 entities fit")

	assert.Contains(t, execute("-sweep -frames 1 -target 1ns").stdout, "No size that was measured fits in 1 ns")
}

func TestHelpVersionAndList(t *testing.T) {
	assert.Regexp(t, `^loadgen \S+, go1`, execute("-version").stdout)
	list := execute("-list").stdout
	assert.Regexp(t, `\* AgentCollider\n +AgentPBDInflated\n(?s).*Host\.FxCPU.*Health +Current Maximum\n`, list)

	help := execute("-help")
	require.Equal(t, outcome{0, help.stdout, ""}, help)
	manual, err := os.ReadFile("../../docs/reference/loadgen.md")
	require.NoError(t, err)
	flags := regexp.MustCompile(`(?m)^  (-[\w-]+)`).FindAllStringSubmatch(help.stdout, -1)
	require.Greater(t, len(flags), 30)
	for _, flag := range flags {
		assert.True(t, regexp.MustCompile("`"+flag[1]+"[` ]").Match(manual), "the manual lacks %s", flag[1])
	}
}

func TestCounts(t *testing.T) {
	for text, want := range map[string]cli.Count{"7": 7, "010": 10, "1_000": 1000, "1e6": 1e6, "250k": 250_000, "1.5M": 1_500_000} {
		var got cli.Count
		require.NoError(t, got.Set(text))
		assert.Equal(t, want, got)
	}
}
