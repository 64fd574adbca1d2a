//go:build !purego

package kernel

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// Without this, the other tests could pass by running the Go twins twice.
func TestTheBestKernelsAreNEON(t *testing.T) {
	require.Equal(t, "neon", Best().Name())
}
