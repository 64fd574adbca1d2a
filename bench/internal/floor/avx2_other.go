//go:build !amd64

package floor

func hasAVX2() bool { return false }

func readAVX2(*byte, *byte, int) uint64 { return 0 }
func writeAVX2(*uint64, int, uint64)    {}
