// Package testtool finds the programs that tests use as independent readers of what we write.
package testtool

import (
	"os"
	"os/exec"
	"testing"
)

// Find returns the path of a program. Without it the test is skipped, or with CI=true fails.
func Find(t testing.TB, program string) string {
	t.Helper()
	if testing.Short() {
		t.Skip("runs", program)
	}
	path, err := exec.LookPath(program)
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	return path
}
