package record

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAPartKeepsWhatMadeTheWhole(t *testing.T) {
	p := newPasture(t, 20_000) // several chunks and blocks
	path := filepath.Join(p.dir, "run.mdrec")
	rec, err := Start(p.d, Options{Path: path, Labels: map[string]string{"seed": "42"}})
	require.NoError(t, err)
	p.run(14)
	_, err = rec.Trim(t.Context(), path)
	require.ErrorContains(t, err, "the recorder's Path")
	require.NoError(t, rec.Close())

	whole := p.open("run.mdrec")
	_, err = whole.Between(3, 12).Trim(t.Context(), filepath.Join(p.dir, "part.mdrec"))
	require.NoError(t, err)
	part := p.open("part.mdrec")
	require.Equal(t, map[string]string{"seed": "42"}, part.Info().Labels)
	require.Equal(t, thisBuild(), part.Info().Build)
	for _, tick := range []int64{12, 2, 7, 3} {
		past, err := part.At(tick)
		require.NoError(t, err)
		require.Equal(t, p.looks[tick], p.look(past))
	}

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = whole.Trim(cancelled, filepath.Join(p.dir, "cancelled.mdrec"))
	require.ErrorIs(t, err, context.Canceled)
	require.NoFileExists(t, filepath.Join(p.dir, "cancelled.mdrec"))
}

func TestAPartEndsEarlyOnlyWhereTheWholeDoes(t *testing.T) {
	p := newPasture(t, 100)
	path := filepath.Join(p.dir, "run.mdrec")
	rec, err := Start(p.d, Options{Path: path})
	require.NoError(t, err)
	p.run(20)
	require.NoError(t, rec.Close())
	require.NoError(t, os.Truncate(path, rec.Status().FileBytes*3/4))

	whole := p.open("run.mdrec")
	for to, endsEarly := range map[int64]bool{5: false, 20: true} {
		_, err := whole.Between(2, to).Trim(t.Context(), filepath.Join(p.dir, "part.mdrec"))
		require.NoError(t, err)
		require.Equal(t, endsEarly, p.open("part.mdrec").Info().Damage != "", to)
	}
}
