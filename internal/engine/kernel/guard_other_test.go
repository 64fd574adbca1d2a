//go:build !linux

package kernel

import "testing"

func guardedBytes(_ *testing.T, n int) []byte { return make([]byte, n) }
