package parallel

import (
	"os"
	"runtime"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAHelperSurvivesReadingUnmappedMemory(t *testing.T) {
	page, err := syscall.Mmap(-1, 0, os.Getpagesize(), syscall.PROT_NONE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, syscall.Munmap(page)) })
	var read byte
	readPage := func() { read = page[0] }

	p := newPool(t, 2)
	require.ErrorContains(t, onHelper(p, readPage), "invalid memory address")
	// Goexit makes the pool replace the helper's goroutine.
	require.Error(t, onHelper(p, runtime.Goexit))
	require.ErrorContains(t, onHelper(p, readPage), "invalid memory address")
	require.Zero(t, read)
}
