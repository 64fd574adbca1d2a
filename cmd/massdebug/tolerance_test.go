package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/massdebug/massdebug/record"
)

func TestDiffTakesATolerance(t *testing.T) {
	plain, nudged := depot{}.record(t), depot{nudgeAt: 7}.record(t) // from 5 to 5.5
	assert.Contains(t, output(t, "diff", plain, nudged, "-tolerance", "0.1"), "no differences")
	assert.Equal(t, 3, massdebug("diff", plain, nudged, "-tolerance", "1e-6").code)
	for _, wrong := range []string{"-1", "NaN", "2", "small"} {
		fails(t, 2, "such as 1e-6", "diff", plain, nudged, "-tolerance", wrong)
	}
}

func TestSystemsPrintsWhatEachWrites(t *testing.T) {
	file := depot{}.record(t)
	assert.Regexp(t, `Convey +40 +position.X\nScan +1 +parcel.Weight\nDeliver +1 +ledger.Delivered\n`, output(t, "systems", file))
	assert.Equal(t, []record.Write{{Field: "ledger.Delivered", Resource: true, Ticks: 1}},
		decoded[record.Systems](t, "systems", file).List[2].Writes)
}
