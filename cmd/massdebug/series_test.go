package main

import (
	"os"
	"strings"
	"testing"

	"github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSeriesPutsFilesSideBySide(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, ticks := range map[string]int{"short.mdrec": 3, "long.mdrec": 6, "no suffix": 2} {
		path := recordTicks(t, "run", ticks, func(world *ecs.World, _ int) {
			ecs.NewMap1[late](world).NewEntity(&late{Level: float64(ticks)})
		})
		require.NoError(t, os.Rename(path, name))
	}
	table := func(args ...string) string {
		return strings.Join(strings.Fields(output(t, append([]string{"series"}, args...)...)), " ")
	}
	assert.Equal(t, "tick short.mdrec: count() short.mdrec: sum(late.Level) long.mdrec: count() long.mdrec: sum(late.Level) "+
		"2 2 6 2 12 4 - - 4 24 6 - - 6 36", table("short.mdrec", "long.mdrec", "count()", "sum(late.Level)", "-every", "2"))
	assert.Equal(t, "tick long.mdrec: count() 5 5 no suffix: the ticks that were asked for are not in the recording, which has ticks 1 to 2",
		table("long.mdrec", "no suffix", "count()", "-tick", "5"))
	assert.Equal(t, "tick count() 3 3 6 6", table("long.mdrec", "count()", "-every", "3"))

	require.NoError(t, os.WriteFile("late.Level", []byte("a file with the name of a field"), 0o600))
	assert.Equal(t, `{"ticks":["3"],"lines":[{"name":"min late.Level","values":[3]},{"name":"mean late.Level","values":[3]},`+
		`{"name":"max late.Level","values":[3]},{"name":"count()","values":[3]}]}`+"\n",
		output(t, "series", "short.mdrec", "late.Level", "count()", "-tick", "3", "-json"))

	fails(t, 2, "EXPR is missing", "series", "short.mdrec", "long.mdrec")
	fails(t, 1, `cannot open "lung.mdrec"`, "series", "short.mdrec", "lung.mdrec", "count()")
	fails(t, 1, "not in the recording", "series", "short.mdrec", "long.mdrec", "count()", "-from", "7")
	fails(t, 2, "the depot.mdrec", "series", "short.mdrec", depot{}.record(t), "late.Level")
}
