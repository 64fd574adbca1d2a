package human

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestFormats(t *testing.T) {
	for want, got := range map[string]string{
		"0": Count(0), "999": Count(999), "1,000": Count(1000), "-100,000": Count(-100_000), "12,345,678": Count(12_345_678),
		"0 ns": Duration(0), "1.25 ms": Duration(1_250_000), "1 ms": Duration(999_700), "3600 s": Duration(time.Hour),
		"512 B": Bytes(512), "-1.5 KiB": Bytes(-1536), "381 MiB": Bytes(400e6),
	} {
		assert.Equal(t, want, got)
	}
}
