package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/arkdebug"
	"github.com/massdebug/massdebug/record"
)

func TestFlagsNameThePositionAndTheUID(t *testing.T) {
	type cell struct{ Col, Row int }
	type bee struct {
		Pixel [2]float32
		Band  int
	}
	world := ecs.NewWorld()
	ecs.NewMap2[position, bee](world).NewEntity(&position{1, 2}, &bee{[2]float32{100, 200}, 77})
	ecs.NewMap1[cell](world).NewEntity(&cell{3, 4})
	file := recordForOpening(t, world)

	assert.Contains(t, output(t, "show", file, "2.0"), "#2 (entity 2.0) at (1, 2, 0)")
	assert.Contains(t, output(t, "show", file, "77", "-position", "bee.Pixel", "-uid", "bee.Band"), "#77 (entity 2.0) at (100, 200, 0)")
	assert.Contains(t, output(t, "first", file, "has(bee)", "-position", "bee.Pixel"), "at (100, 200, 0)")
	assert.Contains(t, output(t, "show", file, "3.0", "-position", "bee.Pixel", "-position", "cell"), "at (3, 4, 0)")
	assert.Contains(t, output(t, "history", file, "77", "-uid", "bee.Band"), "#77 (entity 2.0)")

	fails(t, 2, `did you mean "Pixel"`, "open", file, "-position", "bee.Pixl")
	fails(t, 2, `did you mean "Band"`, "history", file, "77", "-uid", "bee.Bend")
	fails(t, 2, "want a field", "find", file, "has(bee)", "-position", "")
}

func recordForOpening(t *testing.T, world *ecs.World) string {
	d, err := arkdebug.Attach(world)
	require.NoError(t, err)
	defer d.Close()
	path := filepath.Join(t.TempDir(), "tick.mdrec")
	recorder, err := record.Start(d, record.Options{Path: path})
	require.NoError(t, err)
	d.Tick()
	require.NoError(t, recorder.Close())
	return path
}

func TestJoinedRecordingsGiveAWarning(t *testing.T) {
	whole, err := os.ReadFile(depot{}.record(t))
	require.NoError(t, err)
	const endRecordBytes = 24
	t.Chdir(t.TempDir())
	for _, c := range []struct {
		first, second []byte
		warning       string
	}{
		{whole, whole, "another recording follows at byte %d"},
		{whole[:len(whole)-endRecordBytes], whole, "another recording follows at byte %d"},
		{whole, []byte("log"), "more bytes follow its end at byte %d"},
	} {
		require.NoError(t, os.WriteFile("joined.mdrec", slices.Concat(c.first, c.second), 0o600))
		got := massdebug("find", "joined.mdrec", "has(parcel)", "-limit", "0")
		assert.Equal(t, result{stdout: "tick 40: 29 matched has(parcel)\n", stderr: got.stderr}, got)
		assert.Contains(t, got.stderr, fmt.Sprintf(c.warning, len(c.first)))
	}
}

func TestAGzippedFileAndAPipeAreNamed(t *testing.T) {
	var packed bytes.Buffer
	require.NoError(t, gzip.NewWriter(&packed).Close())
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("run.mdrec.gz", packed.Bytes(), 0o600))
	fails(t, 1, "compressed with gzip", "info", "run.mdrec.gz")
	fails(t, 1, "standard input is not read", "info", "-")

	if runtime.GOOS == "windows" {
		return // a pipe has no path there
	}
	in, out, err := os.Pipe()
	require.NoError(t, err)
	defer in.Close()
	defer out.Close()
	fails(t, 1, "it is a pipe", "info", fmt.Sprint("/dev/fd/", in.Fd()))
}

func TestTheLogTheWarningAndTheAnswerNameTheTickThatOutgrewMemory(t *testing.T) {
	type atlas struct{ Cells [16 << 20]byte }
	world := ecs.NewWorld()
	positions := ecs.NewMap1[position](world)
	d, err := arkdebug.Attach(world)
	require.NoError(t, err)
	defer d.Close()
	var log strings.Builder
	path := filepath.Join(t.TempDir(), "run.mdrec")
	recorder, err := record.Start(d, record.Options{Path: path, Memory: 12 << 20, EachSystem: true, Log: &log})
	require.NoError(t, err)
	for tick := 1; tick <= 5; tick++ {
		d.BeginSystem("Spawn")
		positions.NewEntity(&position{})
		d.BeginSystem("Load")
		if tick == 4 {
			ecs.AddResource(world, &atlas{})
		}
		d.BeginSystem("Rest")
		d.Tick()
	}
	require.Error(t, recorder.Close())

	assert.Contains(t, log.String(), "at tick 4, nothing is recorded until the world fits")
	first := massdebug("first", path, "position.X > 0")
	assert.Contains(t, first.stdout, "ends early, at tick 4:")
	assert.Contains(t, first.stderr, "ends early, at tick 4:")
	export := massdebug("export", path, "-o", filepath.Join(t.TempDir(), "run.csv"))
	assert.Contains(t, export.stderr, "ends early, at tick 4:")
}
