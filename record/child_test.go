package record

import (
	"os"
	"os/exec"
	"testing"
)

const childDirectory = "MASSDEBUG_TEST_CHILD"

// child returns the command that runs this test again, with a directory in childDirectory.
func child(t *testing.T, dir string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=1m")
	cmd.Env = append(os.Environ(), childDirectory+"="+dir, "TMPDIR="+t.TempDir())
	return cmd
}
