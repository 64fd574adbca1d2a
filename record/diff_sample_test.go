package record

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// The sample was recorded on amd64, so on any other architecture this compares two machines.
func TestDiffOfTheSampleAndANewRun(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new.mdrec")
	recordSample(t, path)
	var runs []*Recording
	for _, path := range []string{samplePath, path} {
		r, err := Open(path)
		require.NoError(t, err)
		defer r.Close()
		r, err = r.Run(1)
		require.NoError(t, err)
		runs = append(runs, r)
	}
	result, err := Diff(t.Context(), runs[0], runs[1], DiffOptions{})
	require.NoError(t, err)
	require.Nil(t, result.Parting, result)
	require.Empty(t, result.Schema)
	require.Equal(t, runs[0].Info().Runs[0].Recorded, result.Equal)
}
