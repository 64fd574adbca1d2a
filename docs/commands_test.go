package docs

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/internal/base/cli"
	"github.com/massdebug/massdebug/internal/base/testtool"
)

// programs lists what a command may run, besides ownPrograms and the page's own program.
var programs = strings.Fields("go curl duckdb cat cmp cut echo grep head ls mkdir sort tail wc for done")

// substitutes lists the commands that cannot run in a test, each with what is checked in its place. The check
// gets the submatches of the pattern.
var substitutes = []struct {
	pattern string
	check   func(f *folder, match []string)
}{
	{`^make ([\w-]+)`, targetExists},
	{`^(\.ci/[\w-]+)`, pathsExist},
	{`^go install (.*)`, pathsExist},
	{`^go run (?:-C )?(\./bench/report|examples/ebitengine)`, pathsExist},
	{`^go test \./(\w[\w/]*)(.*)`, testsExist},
	{`^(?:\w+=\S+ )*(go get|go mod|go work|git config)\b`, runByInstallCheck},
	{`^\w+=\$\((go list)`, runByInstallCheck},
}

func targetExists(f *folder, match []string) {
	assert.Contains(f.t, readFile(f.t, "Makefile"), "\n"+match[1]+":", f.place)
}

func pathsExist(f *folder, match []string) {
	for _, name := range strings.Fields(match[1]) {
		name, _, _ = strings.Cut(strings.TrimPrefix(name, module+"/"), "@")
		_, err := fs.Stat(checkout, path.Clean(name))
		assert.NoError(f.t, err, f.place)
	}
}

// testsExist checks that a package of the repository has the tests and benchmarks that -run and -bench name.
func testsExist(f *folder, match []string) {
	files, err := fs.Glob(checkout, path.Join(match[1], "*_test.go"))
	require.NoError(f.t, err)
	require.NotEmpty(f.t, files, "%s: %s has no tests", f.place, match[1])
	var source string
	for _, file := range files {
		source += readFile(f.t, file)
	}
	for _, flag := range regexp.MustCompile(`-(?:run|bench)[ =]'?\^?([\w|]+)`).FindAllStringSubmatch(match[2], -1) {
		for name := range strings.SplitSeq(flag[1], "|") {
			exists := regexp.MustCompile(`(?m)^func \w*` + name + `\w*\(. \*testing`).MatchString(source)
			assert.True(f.t, exists, "%s: %s has no test or benchmark %s", f.place, match[1], name)
		}
	}
}

// runByInstallCheck checks that the install check reads the page, or has such a command of its own.
func runByInstallCheck(f *folder, match []string) {
	script := readFile(f.t, ".ci/install-check")
	isRun := strings.Contains(script, f.page.path) || strings.Contains(script, match[1])
	assert.True(f.t, isRun, "%s: .ci/install-check does not run %q", f.place, match[1])
}

// command is one command of a console or an sh block.
type command struct {
	line    string
	comment string
	// shown is the output that a console block gives.
	shown string
}

var quoted = regexp.MustCompile(`'[^']*'|"[^"]*"`)

// withoutQuotes blanks out what is in quotes, and keeps all else in its place.
func withoutQuotes(line string) string {
	return quoted.ReplaceAllStringFunc(line, func(text string) string { return strings.Repeat("_", len(text)) })
}

func parseCommand(line string) command {
	start := strings.Index(withoutQuotes(" "+line), " #")
	if start < 0 {
		return command{line: strings.TrimSpace(line)}
	}
	return command{line: strings.TrimSpace(line[:start]), comment: line[start:]}
}

func parseCommands(t *testing.T, b block) []command {
	var commands []command
	for line := range strings.Lines(strings.ReplaceAll(b.text, "\\\n", "")) {
		typed, hasPrompt := strings.CutPrefix(line, "$ ")
		if hasPrompt || b.language == "sh" {
			commands = append(commands, parseCommand(typed))
			continue
		}
		require.NotEmpty(t, commands, "line %d: a console block starts with a command", b.line)
		commands[len(commands)-1].shown += line
	}
	return slices.DeleteFunc(commands, func(c command) bool { return c.line == "" })
}

const showCode = "echo $?"

func (f *folder) runCommands(b block) {
	commands := parseCommands(f.t, b)
	for i, c := range commands {
		if f.checkWithoutRunning(c) {
			continue
		}
		if c.line == showCode {
			require.Equal(f.t, "console", b.language, "%s: an exit code belongs in a console block", f.place)
			f.checkOutput(c.line, c.shown, strconv.Itoa(f.lastCode))
			continue
		}
		script := f.script(c.line, b.language)
		if isServer(script) {
			f.startServer(script, c.shown)
			continue
		}
		printed, code := f.shell(script)
		assert.NotContains(f.t, printed, "testing: warning: no tests to run", "%s: %s", f.place, c.line)
		f.lastCode = code
		codeIsShown := i+1 < len(commands) && commands[i+1].line == showCode
		if !codeIsShown && !c.expects(code) {
			f.t.Errorf("%s: exit code %d from: %s\n%.6000s", f.place, code, c.line, printed)
		} else if b.language == "console" {
			f.checkOutput(c.line, c.shown, printed)
		}
	}
}

func (f *folder) checkWithoutRunning(c command) bool {
	for _, substitute := range substitutes {
		if match := regexp.MustCompile(substitute.pattern).FindStringSubmatch(c.line); match != nil {
			substitute.check(f, match)
			assert.Empty(f.t, strings.TrimSpace(c.shown), "%s: no test can check the output of: %s", f.place, c.line)
			assert.NotRegexp(f.t, `;|&&`, withoutQuotes(c.line), "%s: put each command on a line of its own", f.place)
			return true
		}
	}
	return false
}

var (
	goRun       = regexp.MustCompile(`\bgo run (\./(?:cmd|examples)/[\w-]+)`)
	programName = regexp.MustCompile(`(?:^|[|;&(]) *(?:do +)?(?:\w+=\S* +)*([a-zA-Z./][^\s;|&)]*)`)
	sizeFlag    = regexp.MustCompile(` -(entities|replay)\b`)
)

// curlOptions turns off the progress meter, as a terminal would. Where no output is compared, an error's status fails.
var curlOptions = map[string]string{
	"console": "silent\nshow-error\n",
	"sh":      "silent\nshow-error\nfail\n",
}

// script turns a command into what the shell runs. It ends the test if the command needs an unknown program.
func (f *folder) script(line, language string) string {
	for _, match := range programName.FindAllStringSubmatch(withoutQuotes(line), -1) {
		name := match[1]
		if ownPrograms[name] != "" || strings.HasPrefix(name, "./") {
			continue
		}
		require.Contains(f.t, programs, name, "%s: no test knows how to run: %s", f.place, line)
		if name == "curl" || name == "duckdb" {
			testtool.Find(f.t, name)
		}
		if name == "curl" {
			require.NotNil(f.t, f.server, "%s: no server is running for: %s", f.place, line)
			require.Contains(f.t, line, f.address, "%s: curl may ask only 127.0.0.1:8080", f.place)
			f.write(".curlrc", curlOptions[language])
		}
	}
	for _, match := range goRun.FindAllStringSubmatch(line, -1) {
		install(f.t, match[1])
		line = strings.Replace(line, match[0], path.Base(match[1]), 1)
	}
	if language == "sh" && strings.Fields(line)[0] == "loadgen" && !sizeFlag.MatchString(line) {
		line = strings.Replace(line, "loadgen", "loadgen -entities 5k", 1)
	}
	return line
}

var (
	namedCode      = regexp.MustCompile(`exit code (\d+)`)
	evidentFailure = regexp.MustCompile(`(?m)^(panic: |--- FAIL|FAIL|massdebug( \w+)?: |loadgen: |curl: )`)
)

// expects reports whether a reader would expect the command to end with an exit code.
func (c command) expects(code int) bool {
	if named := namedCode.FindStringSubmatch(c.comment); named != nil {
		return named[1] == strconv.Itoa(code)
	}
	switch {
	case code == 0, evidentFailure.MatchString(c.shown), strings.Contains(c.comment, "panic"):
		return true
	case strings.HasPrefix(c.line, "couriers "):
		return code == 2 // it ends in a panic
	case code == cli.ExitClosedPipe:
		return strings.Contains(c.line, "| head")
	default:
		return code == cli.ExitCheckFailed && strings.HasPrefix(c.line, "massdebug diff")
	}
}

func TestParseCommands(t *testing.T) {
	console := block{language: "console", text: "$ a '1 #2' \\\n  b # exit code 3\nout\n\n$ c\n"}
	commands := parseCommands(t, console)
	require.Equal(t, []command{{"a '1 #2'   b", "# exit code 3\n", "out\n\n"}, {line: "c"}}, commands)
	assert.True(t, commands[0].expects(3))
	assert.False(t, commands[0].expects(0))
	assert.False(t, commands[1].expects(1))
	assert.Equal(t, []command{{line: "a"}}, parseCommands(t, block{language: "sh", text: "# first\n\na\n"}))
}
