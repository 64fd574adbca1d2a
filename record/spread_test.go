package record

import (
	"bytes"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

// recordLargePasture writes a world whose keys are spread. Its tables grow and shrink meanwhile.
func recordLargePasture(t *testing.T, ticks int) (*pasture, []byte) {
	p := newPasture(t, 150_000)
	rec := p.start(Options{Path: p.path("all.mdrec"), Memory: 64 << 20})
	for range ticks {
		p.remove(p.IntN(20_000))
		p.spawn(p.IntN(20_000))
		p.run(1)
	}
	require.NoError(t, rec.Close())
	file, err := os.ReadFile(p.path("all.mdrec"))
	require.NoError(t, err)
	return p, file
}

func TestALargeWorldsKeysAreSpreadAndGiveEveryTick(t *testing.T) {
	p, file := recordLargePasture(t, 32)
	records := splitFile(t, file)
	var wholeKeys, parts, spreadKeys int
	for _, r := range records {
		switch {
		case r.kind == 'M' && little.Uint32(r.payload[flagsAt:])&keyFlag != 0:
			wholeKeys++
		case r.kind == 'P':
			parts++
		case r.kind == 'D' && bytes.Contains(r.payload, []byte(`"spread_keys":[[[`)):
			spreadKeys++
		}
	}
	require.Equal(t, 1, wholeKeys)
	require.GreaterOrEqual(t, spreadKeys, 2)
	require.GreaterOrEqual(t, parts, 3*spreadKeys)
	p.requireTicks(p.open("all.mdrec"), 1, 32)

	// With a damaged delta early on, the later ticks can be reached only from the parts.
	moments := 0
	for _, r := range records {
		if r.kind == 'M' {
			moments++
		}
		if r.kind == 'B' && moments == 3 {
			file[r.end-1]++
		}
	}
	r, err := Open(writeBytes(t, file))
	require.NoError(t, err)
	defer r.Close()
	for _, tick := range []int64{32, 2, 20, 3} {
		look, err := lookAt(r, tick)
		require.Equal(t, p.looks[tick], look, "tick %d: %v", tick, err)
	}
}
