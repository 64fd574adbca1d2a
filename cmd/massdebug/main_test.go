package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/arkdebug"
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/testtool"
	"github.com/massdebug/massdebug/record"
)

type findResult struct {
	Tick int64 `json:"tick,string"`
	debugcore.Table
}

func TestInfo(t *testing.T) {
	file := depot{}.record(t)
	text := output(t, "info", file)
	for _, want := range []string{"depot", "ticks 1 to 40", `at tick 12: tripwire "weightless"`, "Convey, Scan, Deliver"} {
		assert.Contains(t, text, want)
	}
	assert.Equal(t, 40, decoded[record.Info](t, "info", file).Runs[0].Recorded)
}

func TestFindShowsWhatItReads(t *testing.T) {
	file := depot{again: true}.record(t)
	assert.Equal(t, "tick 12: 1 matched parcel.Weight < 0 && position.X > 1\nUID   entity  parcel.Weight  position.X\n#107  9.0     -2             12\n",
		output(t, "find", file, "parcel.Weight < 0 && position.X > 1", "-tick", "12", "-run", "1"))
	assert.Equal(t, "tick 11: 0 matched parcel.Weight < 0\n", output(t, "find", file, "parcel.Weight < 0", "-tick", "11", "-run", "1"))
	assert.Equal(t, "tick 3: 29 matched parcel.Label != \"\"\nUID   entity  parcel.Label\n#100  2.0     fragile\\x1b[2J\nand 28 more; -limit and -offset list them\n",
		output(t, "find", file, `parcel.Label != ""`, "-limit", "1"))

	all := decoded[findResult](t, "find", file, "position.X > 0", "-run", "1", "-limit", "1k")
	assert.Equal(t, []int{40, 29, 29}, []int{int(all.Tick), all.Matched, len(all.Rows)})
	assert.Equal(t, "40", all.Rows[28].Values[0].Text)
	assert.Contains(t, output(t, "find", file, "has(parcel)", "-limit", "0", "-json"), `"rows": []`)
}

func TestATypeThatComesLaterIsNotInAnEarlierTick(t *testing.T) {
	file := recordTicks(t, "run", 2, func(world *ecs.World, tick int) {
		ecs.NewMap1[position](world).NewEntity(&position{})
		if tick == 2 {
			ecs.NewMap1[parcel](world).NewEntity(&parcel{})
		}
	})
	fails(t, 2, `"parcel" is not in the recording at this tick`, "find", file, "has(parcel)", "-tick", "1")
	assert.Contains(t, output(t, "find", file, "has(parcel)"), "1 matched")
}

func TestFindSearchesTheWorldAsAPanicLeftIt(t *testing.T) {
	world, path := ecs.NewWorld(), filepath.Join(t.TempDir(), "crash.mdrec")
	parcels := ecs.NewMap1[parcel](world)
	box := parcels.NewEntity(&parcel{Weight: 1})
	d, err := arkdebug.Attach(world)
	require.NoError(t, err)
	defer d.Close()
	require.Panics(t, func() {
		recorder, err := record.Start(d, record.Options{Path: path, Log: io.Discard})
		require.NoError(t, err)
		defer recorder.Close()
		d.Tick()
		d.BeginSystem("Scan")
		parcels.Get(box).Weight = -5
		panic("spoilt")
	})
	assert.Regexp(t, `^tick 2: 1 matched .*\n.*\n.* -5\n$`, output(t, "find", path, "parcel.Weight < 0"))
	assert.Regexp(t, `\n"crash",0,.*,1.0,`, output(t, "export", path, "-o", "-", "-tick", "0"), "the starting state is a tick")
}

func TestFindsFlagsReadLikeTheOthers(t *testing.T) {
	help := output(t, "find", "-help")
	assert.NotContains(t, help, "`")
	assert.Regexp(t, `-descending +list the highest first`, help)
	assert.Empty(t, decoded[findResult](t, "find", depot{}.record(t), "has(parcel)", "-offset", "1k").Rows)
}

func TestFlagsStandAnywhere(t *testing.T) {
	const where = "-parcel.Weight > 0"
	file := depot{}.record(t)
	want := output(t, "find", file, where, "-tick", "12", "-json")
	assert.Contains(t, want, `"matched": 1,`)
	for _, args := range [][]string{
		{"find", "-json", "-tick", "12", file, where},
		{"find", file, "--tick=12", where, "--json"},
		{"-tick", " 12", "-json", "Find", file, where},
		{"find", "-json", "-tick=12", "--", file, where},
	} {
		assert.Equal(t, want, output(t, args...), args)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	file := depot{}.record(t)
	fails(t, 2, `did you mean "find"`, "fnd", file)
	fails(t, 2, `want "open", "suspects"`, "replay", file)
	fails(t, 2, "massdebug open '"+file+"'", file)
	fails(t, 2, "name a command", "-json")
	fails(t, 2, "FILE is missing; for example: massdebug info run.mdrec", "info")
	fails(t, 2, "EXPR is missing", "find", file)
	fails(t, 2, "info takes one FILE; if a pattern matched several, name one", "info", file, file)
	fails(t, 2, "in quotes", "find", file, "parcel.Code", "==", "3")
	fails(t, 2, `unknown flag -tik; did you mean "-tick"`, "find", file, "true", "-tik", "3")
	fails(t, 2, "needs an argument: -tick", "find", file, "true", "-tick")
	fails(t, 2, "want a tick's number", "find", file, "true", "-tick", "soon")
	fails(t, 2, "the first is 1", "find", file, "true", "-run", "0")
	fails(t, 2, "from 0 to 10000", "find", file, "true", "-limit", "-1")
	fails(t, 2, `it is already "3", and takes only one value`, "find", file, "true", "-tick", "3", "-tick", "4")
	fails(t, 2, `did you mean "find"`, "help", "fnd")
	fails(t, 2, `"percel" is not in the recording; did you mean "parcel"`, "find", file, "has(percel)")
	fails(t, 2, `column 8: `, "find", file, "parcel.Wieght < 0")

	fails(t, 1, "tick 1000 is not in the recording, which has ticks 1 to 40", "find", file, "has(parcel)", "-tick", "1,000")
	fails(t, 1, "run 2 is not in the recording", "open", file, "-run", "2")
	fails(t, 2, "want host:port", "open", file, "-serve", "8080")
	fails(t, 1, `cannot open "no\nsuch"`, "info", "no\nsuch")
	fails(t, 1, "not a file", "info", t.TempDir())
	fails(t, 1, "does not start as a massdebug recording", "info", "main.go")
}

func TestHelpHasExamplesThatParse(t *testing.T) {
	words := regexp.MustCompile(`'[^']*'|\S+`)
	manual, err := os.ReadFile("../../docs/reference/command.md")
	require.NoError(t, err)
	for _, command := range commands() {
		assert.Contains(t, output(t, "-help"), command.summary)
		help := output(t, command.name, "-help")
		assert.Equal(t, help, output(t, "help", command.name))
		assert.Equal(t, help, output(t, command.name, "some.mdrec", "-h"))
		for _, example := range command.examples {
			assert.Contains(t, help, example.Args)
			params, _ := command.declare(&call{})
			_, err := command.parse(params, words.FindAllString(example.Args, -1))
			assert.NoError(t, err, example.Args)
			for _, value := range params.Flags() {
				assert.Contains(t, string(manual), "`-"+value.Flag)
			}
		}
	}
	for _, word := range []string{"help", "-help", "-h", "version"} {
		assert.Equal(t, output(t, "help"), output(t, "help", word))
	}
	assert.Equal(t, 2, massdebug().code)
	assert.Contains(t, massdebug().stderr, "Examples:")
	assert.Regexp(t, `^massdebug .*go1`, output(t, "--version"))
}

func TestADamagedFileWorksWithAWarning(t *testing.T) {
	whole, err := os.ReadFile(depot{}.record(t))
	require.NoError(t, err)
	file := filepath.Join(t.TempDir(), "damaged.mdrec")
	right := regexp.MustCompile(`^tick (\d+): (?:29|30) matched .*\n.*\n.* (\d+)\n`)
	warnings := ""
	search := func(content []byte) {
		require.NoError(t, os.WriteFile(file, content, 0o600))
		got := massdebug("find", file, "position.X > 0")
		require.Zero(t, got.code, got.stderr)
		parts := right.FindStringSubmatch(got.stdout)
		require.NotNil(t, parts, got.stdout)
		require.Equal(t, parts[1], parts[2])
		if warnings += got.stderr; parts[1] != "40" {
			require.Contains(t, got.stderr, "warning")
			// A file may end in the middle of the tick after the one that is searched.
			searched, err := strconv.Atoi(parts[1])
			require.NoError(t, err)
			require.Regexp(t, fmt.Sprintf(`tick %d\b|ends early, at tick %d:`, searched, searched+1), got.stderr)
		}
	}
	for at := len(whole) / 3; at < len(whole); at += len(whole) / 41 {
		search(whole[:at])
		whole[at] ^= 4
		search(whole)
		whole[at] ^= 4
	}
	assert.Contains(t, warnings, "ends early")
	assert.Contains(t, warnings, "the later ones cannot be read")
}

// serve runs the command open. Interrupting it gives its exit code.
func serve(t *testing.T, args ...string) (address string, interrupt func() int) {
	ctx, cancel := context.WithCancel(t.Context())
	t.Cleanup(cancel)
	printed, stdout := io.Pipe()
	code := make(chan int)
	go func() {
		defer stdout.Close()
		code <- run(ctx, append([]string{"open"}, args...), stdout, os.Stderr)
	}()
	line, err := bufio.NewReader(printed).ReadString('\n')
	require.NoError(t, err)
	return regexp.MustCompile(`http://\S+`).FindString(line), func() int {
		cancel()
		return <-code
	}
}

func TestOpenServesUntilInterrupted(t *testing.T) {
	file, other := depot{}.record(t), depot{}.record(t)
	fails(t, 2, "is named twice", "open", file, file)
	address, interrupt := serve(t, file, other, "-tick", "25")
	for path, want := range map[string]string{
		"/":                                   `id="timeline"`,
		"/api/find?where=has(parcel)":         `"matched":29,"tick":"25"`,
		"/api/find?where=has(parcel)&tick=19": `"matched":30,"tick":"19"`,
		"/api/frame.svg?tick=3":               ", tick 3",
		"/api/diff?with=" + url.QueryEscape(other): `"equal":40`,
	} {
		response, err := http.Get(address + path)
		require.NoError(t, err)
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		assert.Contains(t, string(body), want)
	}
	assert.Zero(t, interrupt())
}

type writerFunc func(text string) error

func (w writerFunc) Write(text []byte) (int, error) { return len(text), w(string(text)) }

func TestSlowWorkIsReportedAndCanBeInterrupted(t *testing.T) {
	defer func(usual time.Duration) { logInterval = usual }(logInterval)
	logInterval = time.Millisecond
	ctx, interrupt := context.WithTimeout(t.Context(), 20*time.Second)
	defer interrupt()
	c := &call{ctx: ctx, stderr: writerFunc(func(text string) error {
		if strings.HasPrefix(text, "massdebug: sorting: 25%, ") {
			interrupt()
		}
		return nil
	})}
	_, err := await(c, "sorting", func(p *progress) (int, error) {
		p.set(1, 4)
		<-t.Context().Done()
		return 0, nil
	})
	assert.ErrorIs(t, err, context.Canceled)

	var stderr strings.Builder
	assert.Equal(t, 130, run(ctx, []string{"info", "any"}, io.Discard, &stderr))
	assert.Equal(t, "massdebug: interrupted\n", stderr.String())
}

func TestOutputThatFailsIsAFailure(t *testing.T) {
	args := []string{"info", depot{}.record(t)}
	for cause, want := range map[error]int{syscall.EPIPE: 141, syscall.ENOSPC: 1} {
		assert.Equal(t, want, run(t.Context(), args, writerFunc(func(string) error { return cause }), io.Discard))
	}
}

func TestOpenBehindAProxy(t *testing.T) {
	file := depot{}.record(t)
	for flags, want := range map[string]int{"": 403, "-token key": 200, "-trust-proxy": 200} {
		ctx, interrupt := context.WithCancel(t.Context())
		printed, stdout := io.Pipe()
		code := make(chan int)
		go func() {
			defer stdout.Close()
			code <- run(ctx, append([]string{"open", file, "-host", testtool.PublicName}, strings.Fields(flags)...), stdout, os.Stderr)
		}()
		line, err := bufio.NewReader(printed).ReadString('\n')
		require.NoError(t, err)
		proxy := testtool.Proxy(t, regexp.MustCompile(`http://\S+`).FindString(line), true)
		assert.Equal(t, want, testtool.Status(t, proxy+"/api/stats?token=key"), flags)
		interrupt()
		assert.Zero(t, <-code)
	}
}
