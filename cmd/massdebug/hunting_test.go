package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	consoleBlock = regexp.MustCompile("(?ms)^```console\n(.*?)^```")
	shellWord    = regexp.MustCompile(`'[^']*'|\S+`)
	bugRow       = regexp.MustCompile("(?m)^\\| (\\d+) \\| `(\\w+)` \\|.*\\| `(.*)` \\|")
	spaces       = regexp.MustCompile(` +`)
)

// TestHuntingABug runs each command of the page and of the README, and holds it to the output below it.
// There, "…" stands for anything.
func TestHuntingABug(t *testing.T) {
	if testing.Short() {
		t.Skip("builds a program")
	}
	var page []byte
	for _, path := range []string{"../../docs/guides/hunting.md", "../../README.md"} {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		page = append(page, text...)
	}
	couriers := filepath.Join(t.TempDir(), "couriers.exe")
	built, err := exec.CommandContext(t.Context(), "go", "build", "-o", couriers, "../../examples/couriers").CombinedOutput()
	require.NoError(t, err, "%s", built)
	defaultSource, err = filepath.Abs("../..")
	require.NoError(t, err)
	t.Cleanup(func() { defaultSource = noSource })
	t.Chdir(filepath.Dir(couriers))

	commands := 0
	for _, block := range consoleBlock.FindAllStringSubmatch(strings.ReplaceAll(string(page), "\r\n", "\n"), -1) {
		for _, example := range strings.Split("\n"+block[1], "\n$ ")[1:] {
			line, shown, _ := strings.Cut(example, "\n")
			words := shellWord.FindAllString(line, -1)
			for i := range words {
				words[i] = strings.Trim(words[i], "'")
			}
			var printed string
			if words[0] == "couriers" {
				output, err := exec.CommandContext(t.Context(), couriers, words[1:]...).CombinedOutput()
				require.Error(t, err, "it is meant to panic")
				printed = string(output)
			} else {
				got := massdebug(words[1:]...)
				require.Equal(t, result{map[string]int{"diff": 3}[words[1]], got.stdout, ""}, got, line)
				printed = got.stdout
			}
			tidy := func(text string) string { return spaces.ReplaceAllString(strings.TrimSpace(text), " ") }
			require.Regexp(t, "^(?s)"+strings.ReplaceAll(regexp.QuoteMeta(tidy(shown)), "…", ".*")+"$", tidy(printed), line)
			commands++
		}
	}
	require.Greater(t, commands, 10)

	suspects := massdebug("suspects", "run.mdrec").stdout
	rows := bugRow.FindAllStringSubmatch(string(page), -1)
	require.Len(t, rows, 5)
	for _, row := range rows {
		lines := `(\n   .*)*`
		require.Regexp(t, `\d\. tick `+row[1]+", "+row[2]+lines+`\n +examples/couriers/systems.go:\d+: .*`+regexp.QuoteMeta(row[3]), suspects)
	}
}
