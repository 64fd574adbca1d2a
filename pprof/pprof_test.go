package pprof

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func filesIn(dir string) Files {
	return Files{CPU: filepath.Join(dir, "cpu"), Heap: filepath.Join(dir, "heap"), Trace: filepath.Join(dir, "trace")}
}

// unzip returns a profile's protocol buffer, in which names stand as plain text.
func unzip(t *testing.T, path string) string {
	file, err := os.ReadFile(path)
	require.NoError(t, err)
	reader, err := gzip.NewReader(bytes.NewReader(file))
	require.NoError(t, err)
	plain, err := io.ReadAll(reader)
	require.NoError(t, err)
	return string(plain)
}

func goroutineLabels(t *testing.T) string {
	var text bytes.Buffer
	require.NoError(t, pprof.Lookup("goroutine").WriteTo(&text, 1))
	return text.String()
}

var kept []byte

//go:noinline
func allocateInSetUp() { kept = make([]byte, 32<<20) }

//go:noinline
func allocateInLoop() { kept = make([]byte, 48) }

func TestCaptureHasTheLoopAndNotTheSetUp(t *testing.T) {
	defer func(rate int) { runtime.MemProfileRate = rate }(runtime.MemProfileRate)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // so that no processor can be missed
	files := filesIn(t.TempDir())
	PauseHeapProfile()
	allocateInSetUp()

	c, err := Start(files)
	require.NoError(t, err)
	c.Do("my-own-phase", func() {
		allocateInLoop()
		assert.Contains(t, goroutineLabels(t), `"phase":"my-own-phase"`)
	})
	require.NoError(t, c.Stop())

	assert.NotContains(t, goroutineLabels(t), "my-own-phase")
	assert.Zero(t, runtime.MemProfileRate)
	assert.Contains(t, unzip(t, files.CPU), "nanoseconds")
	heap := unzip(t, files.Heap)
	assert.True(t, strings.Contains(heap, "allocateInLoop"))
	assert.False(t, strings.Contains(heap, "allocateInSetUp"))
	trace, err := os.ReadFile(files.Trace)
	require.NoError(t, err)
	assert.True(t, bytes.Contains(trace, []byte("my-own-phase")))
}

func TestDoAllocatesNothing(t *testing.T) {
	c, err := Start(Files{Trace: filepath.Join(t.TempDir(), "trace")})
	require.NoError(t, err)
	calls := 0
	assert.Zero(t, testing.AllocsPerRun(100, func() { c.Do(Shapes, func() { calls++ }) }))
	assert.Equal(t, 101, calls)
	assert.NoError(t, c.Stop())
}

func TestFailedStartDamagesNothing(t *testing.T) {
	dir := t.TempDir()
	files := filesIn(dir)
	earlier, err := Start(Files{CPU: files.CPU})
	require.NoError(t, err)
	require.NoError(t, earlier.Stop())
	before, err := os.ReadFile(files.CPU)
	require.NoError(t, err)

	_, err = Start(Files{Trace: files.CPU})
	assert.ErrorContains(t, err, "is a profile, not an execution trace")
	_, err = Start(Files{CPU: files.CPU, Heap: filepath.Join(dir, "missing", "heap")})
	assert.ErrorContains(t, err, "cannot write")

	first, err := Start(Files{Trace: os.DevNull})
	require.NoError(t, err)
	_, err = Start(files)
	assert.ErrorContains(t, err, "cannot record")
	require.NoError(t, first.Stop())

	after, _ := os.ReadFile(files.CPU)
	assert.Equal(t, before, after)
	entries, _ := os.ReadDir(dir)
	assert.Len(t, entries, 1)

	again, err := Start(files)
	require.NoError(t, err, "the failed start left the CPU profiler running")
	assert.NoError(t, again.Stop())
}

// A second capture would take the first one's rate for the program's own, and leave every allocation sampled.
func TestOneHeapProfileAtATime(t *testing.T) {
	rate := runtime.MemProfileRate
	first, err := Start(Files{Heap: filepath.Join(t.TempDir(), "heap")})
	require.NoError(t, err)
	dir := t.TempDir()
	_, err = Start(filesIn(dir))
	require.ErrorContains(t, err, "another capture")
	entries, _ := os.ReadDir(dir)
	assert.Empty(t, entries)
	require.NoError(t, first.Stop())

	again, err := Start(filesIn(dir))
	require.NoError(t, err)
	require.NoError(t, again.Stop())
	assert.Equal(t, rate, runtime.MemProfileRate)
}

func TestNilAndStoppedCapturesOnlyDoTheWork(t *testing.T) {
	stopped, err := Start(Files{})
	require.NoError(t, err)
	require.NoError(t, stopped.Stop())
	for _, c := range []*Capture{nil, {}, stopped} {
		labels := ""
		c.Do("too-late", func() { labels = goroutineLabels(t) })
		assert.NotEmpty(t, labels)
		assert.NotContains(t, labels, "too-late")
		assert.NoError(t, c.Stop())
	}
}
