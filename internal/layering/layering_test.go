// Package layering has the test that holds the direction of imports.
package layering

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const module = "github.com/massdebug/massdebug/"

// layers lists the packages from the top down. One may import only those on later lines.
var layers = []string{
	"cmd/loadgen cmd/massdebug bench bench/report examples examples/ark examples/ark-tools examples/couriers examples/arche-model examples/flock examples/sink internal/conformance internal/layering panel/browser/host",
	"cmd/loadgen/internal/loadgen cmd/massdebug/internal/export bench/internal/suite",
	"cmd/loadgen/internal/sweep bench/internal/floor",
	". modeldebug appdebug",
	"internal/scheduler",
	"internal/run",
	"debugtest arkdebug pprof",
	"panel",
	"render record",
	"internal/parse",
	"internal/sim",
	"battle",
	"debugcore",
	"internal/engine/series",
	"internal/engine/past",
	"internal/engine/loop",
	"internal/engine/inspect internal/engine/census internal/engine/capture internal/engine/replay",
	"internal/engine/ring internal/engine/mdrec internal/engine/timing",
	"internal/engine/tape internal/engine/flatten",
	"internal/engine/frame internal/engine/stats internal/engine/search internal/engine/density internal/engine/guess",
	"internal/engine/compare internal/engine/previous",
	"internal/engine/scan internal/engine/radix",
	"internal/engine/snapshot",
	"internal/engine/spec internal/engine/walk",
	"internal/engine/types",
	"internal/engine/kernel internal/engine/omit",
	"ecs/ecstest",
	"drawq ecs parallel",
	"internal/base/cli",
	"internal/base/human",
	"internal/base/bulk internal/base/goroutine internal/base/resets internal/base/suggest internal/base/outfile internal/base/printable internal/base/sysmem internal/base/testtool",
}

func layerOf(pkg string) int {
	return slices.IndexFunc(layers, func(line string) bool { return slices.Contains(strings.Fields(line), pkg) })
}

// list returns a field of go list, such as Imports, for each of our packages.
func list(t *testing.T, field string) map[string][]string {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .`+field+` " "}}`, module+"...").Output()
	require.NoError(t, err)
	packages := map[string][]string{}
	for line := range strings.Lines(strings.ReplaceAll(string(out), module, "./")) {
		names := strings.Fields(strings.Replace(line, strings.TrimSuffix(module, "/"), ".", 1))
		packages[strings.TrimPrefix(names[0], "./")] = names[1:]
	}
	return packages
}

func TestImportsRunDownwards(t *testing.T) {
	packages := list(t, "Imports")
	for pkg, imports := range packages {
		require.NotEqual(t, -1, layerOf(pkg), "give %s a layer", pkg)
		for _, name := range imports {
			if own, ours := strings.CutPrefix(name, "./"); ours {
				require.Less(t, layerOf(pkg), layerOf(own), "%s imports %s", pkg, own)
			}
		}
	}
	for _, name := range packages["battle"] {
		require.NotContains(t, name, "internal", "the battle stands on the public API alone")
	}
}

func TestAHostCompilesOnlyWhatItUses(t *testing.T) {
	const ark, model = "github.com/mlange-42/ark/ecs", "github.com/mlange-42/arche-model/model"
	dependencies := list(t, "Deps")
	require.Contains(t, dependencies["arkdebug"], ark)
	require.Contains(t, dependencies["modeldebug"], model)
	compression := func(pkg string) []string {
		return slices.DeleteFunc(slices.Clone(dependencies[pkg]), func(name string) bool { return !strings.Contains(name, "compress") })
	}
	require.Contains(t, compression("record"), "github.com/klauspost/compress/s2") // which minlz brings
	require.Subset(t, []string{"compress/flate", "compress/gzip"}, compression("debugcore"), "only what runtime/pprof brings, for the workers' labels")
	for pkg, banned := range map[string][]string{
		"drawq":       {"github.com/mlange-42/arche/ecs", "./ecs"},
		"debugcore":   {"net/http", "image", "./battle", ark, model},
		"debugtest":   {"net/http", ark, model},
		"panel":       {"./battle", ark, model},
		"cmd/loadgen": {ark, model},
	} {
		require.NotEmpty(t, dependencies[pkg])
		for _, name := range banned {
			require.NotContains(t, dependencies[pkg], name, pkg)
		}
	}
}
