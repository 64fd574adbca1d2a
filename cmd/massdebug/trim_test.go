package main

import (
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/record"
)

func TestTrim(t *testing.T) {
	whole := depot{}.record(t)
	t.Chdir(t.TempDir())
	assert.Equal(t, result{stderr: "wrote part.mdrec\n"}, massdebug("trim", whole, "-from", "12", "-to", "20", "-o", "part.mdrec"))
	assert.Contains(t, output(t, "info", "part.mdrec"), "ticks 12 to 20, 9 recorded\n  tick 11 is the starting state\n  at tick 12: tripwire")
	for _, args := range [][]string{
		{"first", "parcel.Weight < 0", "-from", "12", "-to", "20"},
		{"find", "changed(parcel.Weight)", "-tick", "12"},
		{"history", "103", "-from", "12", "-to", "20"},
		{"show", "107", "-tick", "12", "-after", "Convey"},
	} {
		ask := func(file string) string { return output(t, slices.Insert(slices.Clone(args), 1, file)...) }
		assert.Equal(t, ask(whole), ask("part.mdrec"))
	}
	assert.Contains(t, output(t, "diff", whole, "part.mdrec", "-from", "12", "-to", "20"), "no differences")

	assert.Equal(t, result{stderr: "wrote part.mdrec, and kept the earlier recording as part-old1.mdrec\n"},
		massdebug("trim", whole, "-from", "13", "-o", "part.mdrec"))
	assert.Empty(t, decoded[record.Info](t, "info", "part.mdrec").Runs[0].Marks, "the trip is before it")

	require.NoError(t, os.WriteFile("notes.txt", []byte("mine"), 0o600))
	fails(t, 1, "notes.txt", "trim", whole, "-o", "notes.txt")
	fails(t, 1, "which has ticks 1 to 40", "trim", whole, "-from", "41", "-o", "none.mdrec")
	fails(t, 2, "name a file to write", "trim", whole)
	fails(t, 2, "is the file to trim", "trim", whole, "-o", whole)
	files, err := os.ReadDir(".")
	require.NoError(t, err)
	assert.Len(t, files, 3)
}
