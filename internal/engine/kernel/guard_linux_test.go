package kernel

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// guardedBytes returns n bytes followed by a page that faults when read.
func guardedBytes(t *testing.T, n int) []byte {
	memory, err := syscall.Mmap(-1, 0, n+syscall.Getpagesize(), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, syscall.Munmap(memory)) })
	require.NoError(t, syscall.Mprotect(memory[n:], syscall.PROT_NONE))
	return memory[:n]
}
