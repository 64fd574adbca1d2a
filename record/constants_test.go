package record

import (
	"path/filepath"
	"testing"

	"github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// constantsOnly is a source that gives the same constants to every type, and has no statements.
type constantsOnly []Constant

func (c constantsOnly) Constants(string, string) []Constant       { return c }
func (constantsOnly) Statements(SourceQuery) (Statements, string) { return Statements{}, "no lines" }

func TestSuspectsAreTheSameIfOnlyOneRunHasTheNamesOfConstants(t *testing.T) {
	type (
		Stage int
		Book  struct {
			Stage Stage
			Wear  int
		}
	)
	path := filepath.Join(t.TempDir(), "run.mdrec")
	world := ecs.NewWorld()
	books := ecs.NewMap[Book](world)
	var shelf []ecs.Entity
	for range 50 {
		shelf = append(shelf, books.NewEntity(&Book{}))
	}
	d, rec := startOn(t, world, 1, Options{Path: path, EachSystem: true})
	for tick := range 200 {
		d.BeginSystem("Lend")
		book := books.Get(shelf[tick%len(shelf)])
		book.Stage = 1 - book.Stage
		book.Wear = tick % 7
		d.Tick()
	}
	require.NoError(t, rec.Close())

	open := func(source constantsOnly) *Recording {
		file, err := Open(path)
		require.NoError(t, err)
		t.Cleanup(func() { file.Close() })
		file.UseSource(source)
		return file
	}
	named := open(constantsOnly{{"Shelved", 0}, {"Lent", 1}})
	unnamed := open(make(constantsOnly, 2))
	for run, healthy := range map[*Recording]*Recording{named: unnamed, unnamed: named} {
		found, err := run.Suspects(t.Context(), SuspectOptions{Against: healthy})
		require.NoError(t, err)
		assert.Empty(t, found.List)
	}

	last, err := unnamed.At(200)
	require.NoError(t, err)
	_, err = last.Find("Book.Stage == Took", 0)
	assert.ErrorContains(t, err, "has no names for its values", "Took is not taken for a misspelt Book")
}
