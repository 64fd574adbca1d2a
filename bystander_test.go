package massdebug

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func output(t *testing.T, program string, args ...string) string {
	text, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput()
	require.NoError(t, err, "%s", text)
	return string(text)
}

func TestAProcessIsLeftAsItWas(t *testing.T) {
	if testing.Short() {
		t.Skip("builds a program")
	}
	program := filepath.Join(t.TempDir(), "bystander.exe")
	output(t, "go", "build", "-o", program, "./testdata/bystander")
	idle := output(t, program, "idle")
	assert.Contains(t, idle, "random: 5577006791947779410\ncollector:", "importing adds no flag and no route")
	assert.Equal(t, idle, output(t, program, t.TempDir()))
}

// Go cannot list the signals that a process handles, so this looks for the only package that can ask for one.
func TestTheLibraryHandlesNoSignal(t *testing.T) {
	packages := output(t, "go", "list", "-deps", ".", "./appdebug", "./modeldebug", "./battle", "./pprof")
	require.Contains(t, strings.Fields(packages), "net/http")
	assert.NotContains(t, strings.Fields(packages), "os/signal")
}
