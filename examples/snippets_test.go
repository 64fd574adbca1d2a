package examples

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const module = "github.com/massdebug/massdebug/"

// packages are those that a snippet may use without importing them.
var packages = map[string]string{
	"fmt": "fmt", "log": "log", "os": "os", "testing": "testing",
	"ark": "github.com/mlange-42/ark/ecs", "model": "github.com/mlange-42/arche-model/model",
	"system": "github.com/mlange-42/arche-model/system",
	"app":    "github.com/mlange-42/ark-tools/app", "arksystem": "github.com/mlange-42/ark-tools/system",
	"appdebug": module + "appdebug", "record": module + "record",
	"arkdebug": module + "arkdebug", "massdebug": strings.TrimSuffix(module, "/"),
	"debugcore": module + "debugcore", "debugtest": module + "debugtest", "drawq": module + "drawq",
	"modeldebug": module + "modeldebug", "panel": module + "panel", "render": module + "render",
}

var (
	goBlock  = regexp.MustCompile("(?ms)^```go\n(.*?)^```")
	declared = regexp.MustCompile(`(?m)^(\w+(?:, \w+)*) :=`)
)

// TestSnippets pastes each Go block of the pages beside testdata/stranger, and runs it as a test.
func TestSnippets(t *testing.T) {
	if testing.Short() {
		t.Skip("builds a program")
	}
	var source strings.Builder
	for _, page := range []struct {
		path      string
		firstOnly bool
	}{{"README.md", true}, {"docs/guides/start.md", false}, {"docs/reference/drawing.md", false}, {"docs/reference/hosts.md", false}, {"docs/guides/testing.md", false}} {
		text, err := os.ReadFile(filepath.Join("..", page.path))
		require.NoError(t, err)
		blocks := goBlock.FindAllStringSubmatch(strings.ReplaceAll(string(text), "\r\n", "\n"), -1)
		require.NotEmpty(t, blocks, page.path)
		if page.firstOnly {
			blocks = blocks[:1]
		}
		for i, block := range blocks {
			source.WriteString(asTest(fmt.Sprint(strings.TrimSuffix(filepath.Base(page.path), ".md"), i+1), block[1]))
		}
	}

	binary := build(t, withImports(source.String()))
	// The first run writes the golden files that the second compares with.
	dir := t.TempDir()
	for _, update := range []string{"1", "0"} {
		run := exec.CommandContext(t.Context(), binary, "-test.v", "-test.timeout=1m")
		run.Dir, run.Env = dir, append(os.Environ(), "MASSDEBUG_UPDATE="+update)
		output, err := run.CombinedOutput()
		require.NoError(t, err, "%s", output)
		require.Contains(t, string(output), "--- PASS: Test_README1")
	}
}

// asTest wraps statements in a test. They have a debugger d unless they make their own, and if
// they declare err, it must end up nil.
func asTest(name, snippet string) string {
	if strings.HasPrefix(snippet, "func ") {
		return snippet
	}
	before, after := "", ""
	if !strings.Contains(snippet, "d, err :=") {
		before = "d := debugtest.Attach(t, &world)\n_ = d\n"
	}
	if strings.Contains(snippet, "for running") && strings.Contains(snippet, "127.0.0.1:8080") {
		before += "visit()\n"
	}
	for _, names := range declared.FindAllStringSubmatch(snippet, -1) {
		for name := range strings.SplitSeq(names[1], ", ") {
			if name == "err" {
				after += "if err != nil { t.Fatal(err) }\n"
			} else {
				after += "_ = " + name + "\n"
			}
		}
	}
	snippet = strings.ReplaceAll(snippet, `"127.0.0.1:8080"`, "addr")
	return fmt.Sprintf("func Test_%s(t *testing.T) {\nrestart()\n%s%s%s}\n", name, before, snippet, after)
}

func withImports(source string) string {
	head := "package main\n"
	for name, path := range packages {
		if regexp.MustCompile(`\b` + name + `\.[A-Z]`).MatchString(source) {
			head += fmt.Sprintf("import %s %q\n", name, path)
		}
	}
	return head + source
}

// build compiles the stranger's tests with one more file, which an overlay keeps out of the tree.
func build(t *testing.T, source string) (binary string) {
	dir := t.TempDir()
	file, overlay, binary := filepath.Join(dir, "snippets.go"), filepath.Join(dir, "overlay.json"), filepath.Join(dir, "snippets.exe")
	place, err := filepath.Abs("testdata/stranger/snippets_test.go")
	require.NoError(t, err)
	mapping, err := json.Marshal(map[string]any{"Replace": map[string]string{place: file}})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(file, []byte(source), 0o600))
	require.NoError(t, os.WriteFile(overlay, mapping, 0o600))

	output, err := exec.CommandContext(t.Context(), "go", "test", "-c", "-vet=off", "-overlay", overlay, "-o", binary, "./testdata/stranger").CombinedOutput()
	require.NoError(t, err, "%s\nin\n%s", output, source)
	return binary
}
