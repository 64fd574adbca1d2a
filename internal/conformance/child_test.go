package conformance

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

const childMark = "MASSDEBUG_TEST_IN_CHILD"

// inChild runs a top-level test's body in a process of its own, since a failure would end the process.
func inChild(t *testing.T, body func()) {
	if os.Getenv(childMark) != "" {
		body()
		return
	}
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=2m", "-test.v")
	cmd.Env = append(os.Environ(), childMark+"=1")
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%.8000s", output)
	require.Contains(t, string(output), "--- PASS: "+t.Name())
}
