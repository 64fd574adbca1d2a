package record

import (
	"context"
	"math/rand/v2"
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

func TestAPartOfManyRunsDoesNotRepeatWhatTheyShare(t *testing.T) {
	const runs = 30
	p := newPasture(t, 5)
	terrain := make([]byte, 100_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(terrain)
	p.barn.Stock = map[string]int16{string(terrain): 1}
	rec := p.start(Options{Path: p.path("run.mdrec")})
	var looks []map[int64]string
	for run := range runs {
		p.reset(5 + run%7)
		p.run(5)
		p.spawn(run % 3 * 5000) // the ticks that are left out have more chunks than those on either side
		p.run(1)
		looks = append(looks, p.looks)
	}
	require.NoError(t, rec.Stop())

	for _, whole := range []*Recording{rec.Recording, p.open("run.mdrec")} {
		_, err := whole.Between(3, 4).Trim(t.Context(), p.path("part.mdrec"))
		require.NoError(t, err)
		file, err := os.Stat(p.path("part.mdrec"))
		require.NoError(t, err)
		require.Less(t, file.Size(), int64(2*len(terrain)))
		part := p.open("part.mdrec")
		for _, i := range p.Perm(runs) {
			run, err := part.Run(i + 1)
			require.NoError(t, err)
			p.looks = looks[i]
			p.requireTicks(run, 2, 4)
		}
	}
}

func TestAPartStoresTheWorldAgainAfterLeavingOutMuch(t *testing.T) {
	p := newPasture(t, 3000)
	rec := p.start(Options{})
	var looks []map[int64]string
	for run := range 4 {
		p.reset(3000 + run%2*8000) // so that streams shrink and grow from key to key
		p.run(40)
		looks = append(looks, p.looks)
	}
	_, err := rec.Between(3, 4).Trim(t.Context(), p.path("part.mdrec"))
	require.NoError(t, err)

	file, err := os.ReadFile(p.path("part.mdrec"))
	require.NoError(t, err)
	keysAlone := 0
	for _, r := range splitFile(t, file) {
		if r.kind == 'M' && little.Uint32(r.payload[flagsAt:])&deltaFlag == 0 {
			keysAlone++
		}
	}
	require.Equal(t, len(looks), keysAlone)
	part := p.open("part.mdrec")
	for i := range looks {
		run, err := part.Run(i + 1)
		require.NoError(t, err)
		p.looks = looks[i]
		p.requireTicks(run, 2, 4)
	}
}
