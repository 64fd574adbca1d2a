package record

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLabelsComeBack(t *testing.T) {
	p := newPasture(t, 3)
	labels := map[string]string{"seed": "42", "note": "a {dry}\nyear", "variant": ""}
	path := filepath.Join(p.dir, "run.mdrec")
	rec, err := Start(p.d, Options{Path: path, Labels: labels})
	require.NoError(t, err)
	labels["seed"] = "changed after the start"
	rec.Info().Labels["seed"] = "changed in an answer"
	p.run(2)
	saved := filepath.Join(p.dir, "saved.mdrec")
	require.NoError(t, rec.Save(saved))

	want := map[string]string{"seed": "42", "note": "a {dry}\nyear", "variant": ""}
	require.Equal(t, want, rec.Info().Labels)
	require.NoError(t, rec.Close())
	for _, name := range []string{path, saved} {
		file, err := Open(name)
		require.NoError(t, err)
		require.Equal(t, want, file.Info().Labels)
		require.Contains(t, file.Info().String(), `label note = "a {dry}\nyear"`+"\n"+`label seed = "42"`)
		require.NoError(t, file.Close())
	}
}

func TestLabelsThatCannotBeStoredAreRefused(t *testing.T) {
	p := newPasture(t, 3)
	for cause, labels := range map[string]map[string]string{
		"without a name":      {"": "42"},
		"is not UTF-8":        {"seed": "\xff"},
		"the limit is 64 KiB": {"config": strings.Repeat("x", 64<<10)},
	} {
		_, err := Start(p.d, Options{Labels: labels})
		require.ErrorContains(t, err, cause)
	}
}
