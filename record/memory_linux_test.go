//go:build !race

package record_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

// The race detector maps far more memory than these limits allow.
func TestTheDefaultMemoryFitsALimit(t *testing.T) {
	if os.Getenv("MASSDEBUG_TEST_CHILD") != "" {
		fillMemory(t)
		return
	}
	if testing.Short() {
		t.Skip("fills memory")
	}
	for _, limit := range []string{"ulimit -d 400000", "ulimit -v 2000000", "export GOMEMLIMIT=360MiB"} {
		child := exec.CommandContext(t.Context(), "sh", "-c", limit+` && exec "$0" -test.run="$1"`, os.Args[0], t.Name())
		// Each thread's stack counts against ulimit too.
		child.Env = append(os.Environ(), "MASSDEBUG_TEST_CHILD=1", "GOMAXPROCS=2", "MALLOC_ARENA_MAX=1")
		output, err := child.CombinedOutput()
		require.NoError(t, err, "%s: %.500s", limit, output)
		peak := int64(child.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) << 10 //nolint:unconvert // It may have 32 bits.
		t.Logf("%s: %s, peak %d MB", limit, strings.Fields(string(output))[0], peak/1e6)
		require.Less(t, peak, int64(400e6), limit)
	}
}

var garbage []byte

// fillMemory records 600 MB of changes, in a host that also makes garbage.
func fillMemory(t *testing.T) {
	type Noise struct{ Words [128]uint64 }
	world := ecs.NewWorld()
	noises := generic.NewMap1[Noise](&world)
	var rows []ecs.Entity
	for range 4000 {
		rows = append(rows, noises.New())
	}
	d, err := debugcore.Attach(&world)
	require.NoError(t, err)
	defer d.Close()
	rec, err := record.Start(d, record.Options{})
	require.NoError(t, err)
	for range 150 {
		for _, row := range rows {
			words := &noises.Get(row).Words
			for i := range words {
				words[i] = rand.Uint64()
			}
			garbage = make([]byte, 2048)
		}
		d.Tick()
	}
	first, last := rec.Ticks()
	require.EqualValues(t, 150, last)
	require.Less(t, first, int64(145))
	fmt.Println(rec.Status().MemoryBytes / 1e6)
	require.NoError(t, rec.Close())
}
