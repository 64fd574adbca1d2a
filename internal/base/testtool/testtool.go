// Package testtool gives tests the other party: a program that reads what we write, or a proxy.
package testtool

import (
	"os"
	"os/exec"
	"testing"
)

// Find returns the path of a program. If the program is missing, Find skips the test, or fails it when
// CI=true. It always skips a short test.
func Find(t testing.TB, program string) string {
	t.Helper()
	if testing.Short() {
		t.Skip("runs", program)
	}
	path, err := exec.LookPath(program)
	if err != nil {
		if os.Getenv("CI") == "true" {
			t.Fatal(err)
		}
		t.Skip(err)
	}
	return path
}
