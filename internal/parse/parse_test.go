package parse

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

func TestRank(t *testing.T) {
	for text, want := range map[string]debugcore.Rank{"uid": debugcore.LowestUID, "Nearest": debugcore.Nearest, "LOWEST": debugcore.Lowest} {
		got, err := Rank(" " + text)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	_, err := Rank("")
	assert.ErrorContains(t, err, "want uid")
	assert.Equal(t, []string{"highest", ""}, []string{RankName(debugcore.Highest), RankName(9)})
}

func TestTick(t *testing.T) {
	for text, want := range map[string]int64{"0": 0, "010": 10, "-3": -3, "1,053": 1053, "12_000_000": 12e6, "9223372036854775807": 1<<63 - 1} {
		got, err := Tick(" " + text)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	for _, text := range []string{"", "1,5", "1.5", "1,0000", "9223372036854775808"} {
		_, err := Tick(text)
		assert.ErrorContains(t, err, "a tick's number", text)
	}
}

func TestNames(t *testing.T) {
	assert.Equal(t, []string{"A", "Pair[B,C].X", "D[1,"}, Names(" A, ,Pair[B,C].X,D[1,"))
	assert.Equal(t, []string{"any(A, it > 0)", `B["\",)"]`, "`,`"}, Names(`any(A, it > 0), B["\",)"], `+"`,`"))
	assert.Empty(t, Names(""))
}

func TestPoint(t *testing.T) {
	got, err := Point("1, -2.5,3e3")
	require.NoError(t, err)
	assert.Equal(t, drawq.Vec3{X: 1, Y: -2.5, Z: 3000}, got)
	for _, text := range []string{"", "1,2", "1,2,3,4", "1,,3", "1,NaN,3", "1,2,1e99"} {
		_, err := Point(text)
		assert.ErrorContains(t, err, "3 finite numbers", text)
	}
}

func TestSearchesAreJoined(t *testing.T) {
	assert.Empty(t, AllOf("", " "))
	assert.Equal(t, "#42", AllOf("", "#42"))
	assert.Equal(t, "(a || b) && (c // why\n)", AllOf("a || b", "c // why"))
	assert.Equal(t, "(a) || (b)", AnyOf("a", "b"))
}
