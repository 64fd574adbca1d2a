package printable

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestClean(t *testing.T) {
	assert.Equal(t, "héllo 世界 \ufffd", Clean("héllo 世界 \ufffd"))
	assert.Equal(t, `\x1b[2J\r\u009b\xc3`, Clean("\x1b[2J\r\u009b\xc3"))
}

func TestCleanWithinCutsAtACharacter(t *testing.T) {
	for limit, want := range map[int]string{2: "", 3: "…", 5: "…", 6: "世…", 8: "世…", 9: "世界界"} {
		assert.Equal(t, want, CleanWithin("世界界", limit), limit)
	}
}
