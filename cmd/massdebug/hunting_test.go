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
	spaces       = regexp.MustCompile(` +`)
)

// TestHuntingABug runs each command of the page and of the README, and holds it to the output below it.
// There, "…" stands for anything.
func TestHuntingABug(t *testing.T) {
	if testing.Short() {
		t.Skip("builds a program")
	}
	var page []byte
	for _, path := range []string{"../../docs/hunting.md", "../../README.md"} {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		page = append(page, text...)
	}
	couriers := filepath.Join(t.TempDir(), "couriers.exe")
	built, err := exec.CommandContext(t.Context(), "go", "build", "-o", couriers, "../../examples/couriers").CombinedOutput()
	require.NoError(t, err, "%s", built)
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
}
