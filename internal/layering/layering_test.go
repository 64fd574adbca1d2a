// Package layering has the tests that hold the layout of the code: the direction of imports, the ways round
// them, and plain statements.
package layering

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/massdebug/massdebug/"

// layers lists the packages from the top down. One may import only those on later lines. The root package is ".".
var layers = []string{
	// Programs and tests.
	"bench bench/report docs internal/conformance internal/layering internal/planted panel/browser panel/browser/host",
	"examples examples/ark examples/ark-tools examples/couriers examples/arche-model examples/flock examples/sink",
	"bench/internal/suite",
	"bench/internal/floor bench/internal/games",

	// What stands on the public API.
	"cmd/loadgen cmd/massdebug . appdebug modeldebug",
	"cmd/loadgen/internal/loadgen internal/scheduler",
	"internal/run",
	"panel cmd/massdebug/internal/export cmd/massdebug/internal/source debugtest",
	"internal/query cmd/loadgen/internal/sweep internal/sim",
	"record arkdebug render pprof battle internal/parse",

	"debugcore",

	// The engine: the past, the loop, recording, the passes, and what they read.
	"internal/engine/suspects internal/engine/census",
	"internal/engine/past internal/engine/writes",
	"internal/engine/loop",
	"internal/engine/inspect internal/engine/capture internal/engine/replay",
	"internal/engine/ring internal/engine/mdrec internal/engine/timing",
	"internal/engine/tape internal/engine/flatten",
	"internal/engine/frame internal/engine/stats internal/engine/search internal/engine/density internal/engine/guess",
	"internal/engine/compare internal/engine/previous",
	"internal/engine/scan internal/engine/radix",
	"internal/engine/snapshot",
	"internal/engine/spec internal/engine/walk",
	"internal/engine/types internal/engine/pages",
	"internal/engine/kernel internal/engine/omit",

	"ecs/ecstest",
	"drawq ecs parallel",
	"internal/base/cli internal/base/csvout",
	"internal/base/human",
	"internal/base/bulk internal/base/goroutine internal/base/resets internal/base/suggest internal/base/outfile internal/base/printable internal/base/sysmem internal/base/testtool internal/base/usage",
}

// engineUsers are the only packages outside the engine that may import it. All others go through these.
var engineUsers = []string{
	"debugcore",
	"record",
	"arkdebug",                      // marks a panic that the engine must not recover from
	"cmd/massdebug/internal/export", // reads whole columns of a file
	"cmd/massdebug/internal/source", // reads the definitions of a file
	"bench/internal/suite",          // times kernels and the file format by themselves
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
	for _, pkg := range strings.Fields(strings.Join(layers, " ")) {
		assert.Contains(t, packages, pkg, "take it out of the layers")
	}
	for _, name := range packages["battle"] {
		require.NotContains(t, name, "internal", "the battle stands on the public API alone")
	}
}

func TestNothingGoesRoundThePublicAPI(t *testing.T) {
	isEngine := func(name string) bool { return strings.HasPrefix(name, "./internal/engine/") }
	for pkg, imports := range list(t, "Imports") {
		if isEngine("./" + pkg) {
			continue
		}
		used := slices.DeleteFunc(imports, func(name string) bool { return !isEngine(name) })
		if slices.Contains(engineUsers, pkg) {
			assert.NotEmpty(t, used, "take %s out of the engine's users", pkg)
		} else {
			assert.Empty(t, used, "%s imports the engine", pkg)
		}
	}
}

func TestAHostCompilesOnlyWhatItUses(t *testing.T) {
	const ark, model = "github.com/mlange-42/ark/ecs", "github.com/mlange-42/arche-model/model"
	const parquet = "github.com/parquet-go/parquet-go"
	dependencies := list(t, "Deps")
	require.Contains(t, dependencies["cmd/massdebug"], parquet)
	require.Contains(t, dependencies["panel"], "net/http")
	require.Contains(t, dependencies["arkdebug"], ark)
	require.Contains(t, dependencies["modeldebug"], model)
	const tools = "golang.org/x/tools/go/ssa"
	for pkg, imports := range dependencies {
		isCommand := pkg == "cmd/massdebug" || pkg == "cmd/massdebug/internal/source"
		require.Equal(t, isCommand, slices.Contains(imports, tools), pkg)
	}
	compression := func(pkg string) []string {
		return slices.DeleteFunc(slices.Clone(dependencies[pkg]), func(name string) bool { return !strings.Contains(name, "compress") })
	}
	require.Contains(t, compression("record"), "github.com/klauspost/compress/s2") // which minlz brings
	require.Subset(t, []string{"compress/flate", "compress/gzip"}, compression("debugcore"), "only what runtime/pprof brings, for the workers' labels")
	for pkg, banned := range map[string][]string{
		"drawq":       {"github.com/mlange-42/arche/ecs", "./ecs"},
		"debugcore":   {"net/http", "image", "./battle", ark, model, parquet},
		"record":      {"net/http", ark, model, parquet},
		"debugtest":   {"net/http", ark, model, parquet},
		"panel":       {"./battle", ark, model, parquet},
		"cmd/loadgen": {ark, model},
	} {
		require.NotEmpty(t, dependencies[pkg])
		for _, name := range banned {
			require.NotContains(t, dependencies[pkg], name, pkg)
		}
	}
}
