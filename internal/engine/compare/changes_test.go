package compare

import (
	"sync"
	"testing"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/omit"
)

func TestChangesOfOneEntityOrResource(t *testing.T) {
	a, _ := build(1, 6)
	b, all := build(1, 6)
	arche.AddResource(a, &Settings{Mult: 1, Clock: 1})
	arche.AddResource(b, &Settings{Mult: 2, Clock: 3})
	add(b, all[2], Tag{})
	b.Relations().Set(all[2], arche.ComponentID[ChildOf](b), all[4])
	get[Rich](b, all[2]).Name, get[Rich](b, all[2]).Path, get[Padded](b, all[2]).C = "new", nil, 4
	before, after, entity := look(t, a, 1).Snapshot, look(t, b, 1).Snapshot, *(*ecs.Handle)(unsafe.Pointer(&all[2]))

	only := func(paths ...string) (fields []Watched) {
		for _, path := range paths {
			f, err := Watch(before.Schema, path, nil)
			require.NoError(t, err)
			fields = append(fields, f)
		}
		return fields
	}
	lines := func(r Result) (lines []string) {
		for _, d := range r.List {
			lines = append(lines, d.Component+"|"+d.Field+"|"+d.A+"|"+d.B)
		}
		return lines
	}
	first := new(ChangeFinder).EntityChanges(before, after, entity, nil, 3)
	assert.Equal(t, []string{"ChildOf|(target)|#2|#3", "Padded|C|3|4", "Rich|Name|unit 2|new"}, lines(first))
	assert.True(t, first.Truncated)
	assert.Equal(t, []string{"Rich|Path[1].A|0|absent", "Tag||absent|present"},
		lines(new(ChangeFinder).EntityChanges(before, after, entity, only("Tag", "Rich.Path[1].A", "Rich.Path[5]", "Padded.B"), 9)))
	assert.Equal(t, []string{"Settings|Mult|1|2", "Settings|Clock|1|3"}, lines(new(ChangeFinder).ResourceChanges(before, after, nil, 9)))
	assert.Equal(t, []string{"Settings|Clock|1|3"}, lines(new(ChangeFinder).ResourceChanges(before, after, only("Settings.Clock"), 9)))
}

func TestChangesSayWhatTheyPassOver(t *testing.T) {
	type (
		Guarded struct {
			sync.Mutex
			Items []int
		}
		Store struct {
			Count int
			Own   *Guarded
			Any   any
		}
	)
	s := look(t, worldOf(Store{Any: new(Guarded)}), 1).Snapshot
	locked := omit.List{{Kind: omit.Locked, Text: "compare.Guarded.Items is behind a lock"}}
	for path, want := range map[string]omit.List{"Store": locked, "Store.Own": locked, "Store.Any": locked, "Store.Count": nil} {
		only := []Watched{must(Watch(s.Schema, path, nil))}
		assert.Equal(t, want, new(ChangeFinder).EntityChanges(s, s, s.Storage.Entity(0, 0), only, 9).Omitted, path)
	}
}
