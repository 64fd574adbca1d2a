package debugcore_test

import (
	"path/filepath"
	"runtime/debug"
	"syscall"
	"testing"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

// mesh stands for a C library's object, whose memory has been freed.
type mesh struct{ Vertices []float32 }

// worldWithFreedMemory has enough entities to wake the workers.
func worldWithFreedMemory(t *testing.T) *arche.World {
	const size = 1 << 16
	// A page without access faults as an unmapped one does, and nothing else can be mapped there meanwhile.
	memory, err := syscall.Mmap(-1, 0, size, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, syscall.Munmap(memory)) })
	vertices := unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(memory))), size/4)

	world := new(arche.NewWorld())
	meshes := generic.NewMap2[Position, mesh](world)
	for range 50_000 {
		meshes.NewWith(&Position{}, &mesh{Vertices: vertices})
	}
	return world
}

func TestFreedMemoryGivesAnErrorAndDoesNotEndTheProcess(t *testing.T) {
	const advice = "points to freed memory; attach with WithClosed"
	world := worldWithFreedMemory(t)
	for _, workers := range []int{1, 4} {
		d := attach(t, world, debugcore.WithWorkers(workers))
		_, err := d.Find("nan(mesh)", 1)
		assert.ErrorContains(t, err, advice)
		_, err = d.Fingerprint()
		assert.ErrorContains(t, err, advice)
		_, err = d.Inspect(debugcore.Entity{Index: 1})
		assert.ErrorContains(t, err, advice)
		_, err = debugcore.Diff(d, attach(t, worldWithFreedMemory(t)), 1)
		assert.ErrorContains(t, err, advice)

		recorder, err := record.Start(d, record.Options{Path: filepath.Join(t.TempDir(), "run.mdrec")})
		if err == nil {
			d.Tick()
			err = recorder.Close()
		}
		assert.ErrorContains(t, err, advice)

		found, err := d.Find("Position.X == 0", 0)
		require.NoError(t, err)
		assert.Equal(t, 50_000, found.Matched, "the debugger goes on working")
	}
	assert.False(t, debug.SetPanicOnFault(false), "the host's goroutine is left as it was")

	_, err := attach(t, world, debugcore.WithClosed(mesh{})).Fingerprint()
	assert.NoError(t, err)
}
