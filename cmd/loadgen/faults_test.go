package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/internal/base/cli"
	"github.com/massdebug/massdebug/internal/base/outfile"
	"github.com/massdebug/massdebug/internal/base/testtool"
)

// Were a refusal to come after the work, these runs of a billion frames would never end.
func TestRefusalsAreOneLineBeforeAnyWork(t *testing.T) {
	t.Chdir(t.TempDir())
	earlier := map[string]string{
		"old.png":     outfile.PNG.Signature,
		"old.mdrec":   outfile.RecordingMagic,
		"config.yaml": "speed: 3\n",
	}
	for name, content := range earlier {
		require.NoError(t, os.WriteFile(name, []byte(content), 0o600))
	}
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer taken.Close()

	for line, want := range map[string]string{
		"-entitys 5":                       `unknown flag -entitys; did you mean "-entities"`,
		"-\x1b[2J":                         `unknown flag -\x1b[2J`,
		"-entities many":                   "want a whole number",
		"-entities 1e99":                   "too large",
		"-entities 0":                      "-entities 0: want 1 to 100000000",
		"-entities 100000001":              "want 1 to 100000000",
		"-seed":                            "needs an argument",
		"battle":                           `unexpected argument "battle"`,
		"-scene batle":                     `did you mean "battle"`,
		"-workers 65":                      "-workers 65: want 0 to 64",
		"-workers -1":                      "-workers -1",
		"-budget -1":                       "-budget -1: want 0 or more",
		"-frames 0":                        "would never end",
		"-distance NaN":                    "-distance NaN",
		"-duration 5":                      "want a time with its unit",
		"-seed -1":                         "want a number",
		"-churn 1.01":                      "-churn 1.01: want 0 to 1",
		"-camera 1,2":                      "3 finite numbers",
		"-camera 1,2,inf":                  "3 finite numbers",
		"-kernel avx512":                   "want one of auto, go",
		"-layers default,AgentColider":     `unknown layer "AgentColider"; did you mean "AgentCollider"`,
		"-watch Agent:Helth.Current":       `did you mean "Health"`,
		"-watch Agent:Health.Currnt":       `did you mean "Current"`,
		"-watch Agnt:Health.Current":       `did you mean "Agent"`,
		"-watch Health.Current":            "Category:Fragment.Property",
		"-pipeline off -watch Agent:Helth": `did you mean "Health"`,
		"-where Health.Currnt<0":           `did you mean "Current"`,
		"-fail-on Health.Current<":         "-fail-on: ",
		"-fail-on=":                        "want a search",
		"-max-p99 0":                       "-max-p99 0s: want a time",
		"-rank best":                       "want uid, nearest",
		"-rank lowest:Helth.Current":       `did you mean "Health"`,
		"-scene battle -tables 2":          "only the agents scene",
		"-pipeline off -max-p99 1ms":       "-max-p99 needs the debugger",
		"-sweep -png a.png":                "does not go with -sweep",
		"-csv a.csv":                       "need -sweep",
		"-png old.png -svg missing/a.svg":  `cannot write "missing/a.svg"`,
		"-png old.png -trace .":            `cannot write "."`,
		"-png new -svg new":                "two outputs",
		"-png old.mdrec":                   "is a recording, not a PNG picture",
		"-svg old.png":                     "is a PNG picture, not an SVG picture",
		"-record config.yaml":              "is not a recording",
		"-cpuprofile old.mdrec":            "not a profile",
		"-memprofile old.mdrec":            "not a profile",
		"-trace old.mdrec":                 "not an execution trace",
		"-sweep -csv config.yaml":          "not a CSV file",
		"-history lots":                    "want a size above 0, such as 512MiB",
		"-history 0":                       "want a size above 0",
		"-history 512":                     "-history 512 B is too little: recording 1,500 entities needs about",
		"-history 1e9T":                    "too large",
		"-record=":                         "-record needs the name of a file",
		"-record missing/a.mdrec":          `cannot write "missing/a.mdrec"`,
		"-record new -png new":             "two outputs",
		"-record old.mdrec -history 1M":    "too little",
		"-record old.mdrec -serve " + taken.Addr().String(): "-serve: ",
		"-pipeline off -each-system":                        "-each-system needs the debugger",
		"-tick 5":                                           "-tick needs -replay",
		"-replay old.png":                                   "does not go with -replay",
		"-serve 8080":                                       "want host:port",
		"-png old.png -serve " + taken.Addr().String():      "-serve: ",
		strings.Repeat("-watch Agent:Team.Index ", 257):     "256",
	} {
		o := execute("-frames 1e9 " + line)
		assert.Equal(t, outcome{cli.ExitUsage, "", o.stderr}, o, line)
		assert.Contains(t, o.stderr, want)
		assert.Regexp(t, `^loadgen: [^\n\x1b]+\n$`, o.stderr)
	}
	for name, content := range earlier {
		assert.Equal(t, content, string(readFile(t, name)))
	}
	left, _ := filepath.Glob("*")
	assert.Len(t, left, len(earlier))
}

// onWrite calls a function when something is written.
type onWrite func()

func (f onWrite) Write(p []byte) (int, error) {
	f()
	return len(p), nil
}

func TestInterruptReportsWhatThereIs(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var stdout bytes.Buffer
	// The URL is printed once the world is built, just before the first frame.
	soon := onWrite(func() { time.AfterFunc(150*time.Millisecond, interrupt) })
	code := run(ctx, words("-scene agents -entities 500 -json -frames 1e9 -max-p99 1h -serve 127.0.0.1:0"), &stdout, soon)
	r := outcome{code: code, stdout: stdout.String()}.report(t, cli.ExitInterrupted)
	assert.True(t, r.Interrupted)
	assert.Equal(t, 500, r.Rows[0].Total)

	assert.Equal(t, cli.ExitInterrupted, loadgenUntil(ctx, "").code)
	assert.Equal(t, cli.ExitInterrupted, loadgenUntil(ctx, "-sweep").code)
}

func TestClosedPipeIsQuietAndLosesNothing(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no EPIPE")
	}
	t.Chdir(t.TempDir())
	reader, closed, err := os.Pipe()
	require.NoError(t, err)
	defer closed.Close()
	require.NoError(t, reader.Close())

	const line = "-scene agents -entities 50 -frames 2 "
	var stderr bytes.Buffer
	assert.Equal(t, cli.ExitClosedPipe, run(t.Context(), words(line+"-svg a.svg"), closed, &stderr))
	assert.Empty(t, stderr.String())
	assert.FileExists(t, "a.svg")
	assert.Equal(t, cli.ExitCheckFailed, run(t.Context(), words(line+"-max-p99 1ns"), closed, &stderr))
}

func TestServeRunsUntilStopped(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	stdout, writer := io.Pipe()
	code := make(chan int, 1)
	go func() {
		defer writer.Close()
		code <- run(ctx, words("-scene agents -entities 500 -serve 127.0.0.1:0"), writer, io.Discard)
	}()
	lines := bufio.NewReader(stdout)
	announcement, err := lines.ReadString('\n')
	require.NoError(t, err)

	find := regexp.MustCompile(`http://\S+`).FindString(announcement) + "/api/find?where=has(Health)"
	response, err := http.Get(find)
	require.NoError(t, err)
	defer response.Body.Close()
	var found struct{ Matched int }
	require.NoError(t, json.NewDecoder(response.Body).Decode(&found))
	assert.Equal(t, 500, found.Matched)

	stop()
	rest, _ := io.ReadAll(lines)
	assert.Contains(t, string(rest), "world hash")
	assert.Zero(t, <-code)
}

func TestServeBehindAProxy(t *testing.T) {
	for flags, want := range map[string]int{"": 403, "-token key": 200, "-trust-proxy": 200} {
		ctx, stop := context.WithCancel(t.Context())
		stderr, writer := io.Pipe()
		code := make(chan int, 1)
		go func() {
			defer writer.Close()
			code <- run(ctx, words("-scene agents -json -serve 127.0.0.1:0 -host "+testtool.PublicName+" "+flags), io.Discard, writer)
		}()
		announcement, err := bufio.NewReader(stderr).ReadString('\n')
		require.NoError(t, err)
		proxy := testtool.Proxy(t, regexp.MustCompile(`http://\S+`).FindString(announcement), true)
		assert.Equal(t, want, testtool.Status(t, proxy+"/api/stats?token=key"), flags)
		stop()
		_, _ = io.Copy(io.Discard, stderr)
		assert.Zero(t, <-code)
	}
}
