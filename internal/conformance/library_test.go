package conformance

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Whose data a field is depends on modules, so this builds a game, its graphics library and its
// model, each as a module of its own. Under -race, any read of what the library's thread writes fails.
func TestALibrarysPrivateStateIsLeftAlone(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds a program")
	}
	const module = "github.com/massdebug/massdebug"
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/game")))
	root, err := filepath.Abs("../..")
	require.NoError(t, err)
	for _, name := range []string{"go.mod", "go.sum"} {
		content, err := os.ReadFile(filepath.Join(root, name))
		require.NoError(t, err)
		text := strings.Replace(string(content), "module "+module, "module game", 1)
		if name == "go.mod" {
			for path, folder := range map[string]string{module: root, "example.com/gfx": "./gfx", "example.com/colony": "./colony"} {
				text += fmt.Sprintf("require %s v0.0.0\nreplace %[1]s => %q\n", path, folder)
			}
		}
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	// These are written here, since a module's zip leaves out any folder that has a go.mod.
	for _, name := range []string{"gfx", "colony"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name, "go.mod"), []byte("module example.com/"+name+"\n\ngo 1.26\n"), 0o644))
	}
	goCommand := func(args ...string) string {
		command := exec.CommandContext(t.Context(), "go", args...)
		command.Dir = dir
		out, err := command.CombinedOutput()
		require.NoError(t, err, "%s", out)
		return string(out)
	}
	race := "-race=true"
	if _, err := exec.LookPath(strings.TrimSpace(goCommand("env", "CC"))); err != nil && os.Getenv("CI") == "" {
		t.Log("without -race, which needs a C compiler")
		race = "-race=false"
	}

	// The test binary of a main package lists the modules of the program, but not those that only its tests import.
	assert.Contains(t, goCommand("test", "-v", race, "./viewer"), `Nest {stores:{"honey":3}}`)

	for _, target := range []string{".", "main.go"} {
		out := goCommand("run", race, target)
		for _, want := range []string{
			`after Image {Name:"logo" frames:<private> atlas:<private> driver:<private>}`,
			`Big:77 Random:{src:PCG{hi:5 lo:6}} Matrix:{cells:[1 2]} Price:{cents:250}`,
			`Value:"job"`, `notes:{"a":1}`,
			"before Nest {stores:<private>}", `after Nest {stores:{"honey":3}}`,
			"after Index {Tree:{root:<private>}}", `after Opened {Tree:Tree{root:{keys:{"elm":1}}}}`, "after Secrets <closed>",
			"fingerprints 1\n",
			"no differences\nnot compared: gfx.Image has private fields; gfx.Tree has private fields; main.Secrets is closed\n",
			"main.Secrets was closed by WithClosed", "numbers of Image are private",
		} {
			assert.Contains(t, out, want, "go run %s", target)
		}
	}
}
