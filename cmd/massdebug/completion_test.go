package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/internal/base/testtool"
)

// terminal is a zsh script that runs the shell $1 in a terminal. It types each further argument as a line, once the shell
// has shown its prompt.
const terminal = `
zmodload zsh/zpty
zpty shell "PS1='ready>' $1"
shift
for line in "$@" exit; do
	zpty -r shell shown '*ready>' || exit 1
	zpty -w shell "$line"
done
zpty -r shell shown
exit 0`

// completed types lines into an interactive shell, and returns the arguments that the command gets from each.
func completed(t *testing.T, shell, setUp string, lines []string) []string {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	log := filepath.Join(t.TempDir(), "log")
	args := append([]string{"-f", "-c", terminal, "zsh", shell, setUp, `massdebug() { echo "$*" >> "$LOG"; }`}, lines...)
	cmd := exec.CommandContext(ctx, testtool.Find(t, "zsh"), args...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "TERM=vt100", "LOG=" + log}
	printed, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", printed)
	logged, err := os.ReadFile(log)
	require.NoError(t, err)
	return strings.Split(strings.TrimSuffix(string(logged), "\n"), "\n")
}

func TestTabCompletesInRealShells(t *testing.T) {
	testtool.Find(t, "bash")
	t.Chdir(t.TempDir())
	require.NoError(t, os.Mkdir("scripts", 0o700))
	for name, text := range map[string]string{
		"scripts/bash":       output(t, "completion", "bash"),
		"scripts/_massdebug": output(t, "completion", "zsh"),
		"run.mdrec":          "",
		"two words.mdrec":    "",
		"finder.mdrec":       "",
	} {
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
	cases := [][2]string{
		{"sus\t", "suspects"},
		{"-json hi\t", "-json history"},
		{"help fir\t", "help first"},
		{"help show -he\t", "help show -he"},
		{"completion z\t", "completion zsh"},
		{"info ru\t", "info run.mdrec"},
		{"info fin\t", "info finder.mdrec"},
		{"diff run.mdrec tw\t", "diff run.mdrec two words.mdrec"},
		{"diff run.mdrec -tol\t", "diff run.mdrec -tolerance"},
		{"diff run.mdrec --pa\t", "diff run.mdrec -pair-by"},
		{"find run.mdrec -tol\t", "find run.mdrec -tol"},
		{"find run.mdrec -after show -des\t", "find run.mdrec -after show -descending"},
		{"suspects -against ru\t", "suspects -against run.mdrec"},
		{"suspects -against=ru\t", "suspects -against=run.mdrec"},
		{"export -fo\t", "export -format"},
		{"open -tr\t", "open -trust-proxy"},
	}
	var typed, want []string
	for _, c := range cases {
		typed = append(typed, "massdebug "+c[0])
		want = append(want, c[1])
	}
	const compinit = "autoload compinit; compinit -D -u"
	assert.Equal(t, want, completed(t, "bash --norc", `eval "$(cat scripts/bash)"`, typed))
	assert.Equal(t, want, completed(t, "zsh -f", compinit+`; eval "$(cat scripts/_massdebug)"`, typed))
	assert.Equal(t, want, completed(t, "zsh -f", "fpath+=$PWD/scripts; "+compinit, typed))
}

func TestCompletionNamesItsShells(t *testing.T) {
	fails(t, 2, `no completion for "fish"; want bash or zsh`, "completion", "fish")
	fails(t, 2, "SHELL is missing", "completion")
}
