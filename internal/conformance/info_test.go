package conformance

import (
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

func TestInfoListsThePathsThatASearchTakes(t *testing.T) {
	type Stop struct {
		Position
		Next *Stop
	}
	type Tour struct {
		Stops [][]Stop
		Began time.Time
		Fares map[string]int
		rest  struct {
			deep struct{ deeper struct{ days int8 } }
		}
	}
	type Mood uint8
	type Vault struct{ Key string }
	onEach(t, func(t *testing.T, w world) {
		tour := Tour{Stops: [][]Stop{{{Next: &Stop{}}}}}
		tour.rest.deep.deeper.days = 1
		w.setParent(w.spawn(tour, Mood(1), Enemy{}, w.follows(nil)), w.spawn())
		w.addResource(&Health{})
		w.addResource(&Vault{})
		file := fileOfOneTick(t, attach(t, w, debugcore.WithClosed(Vault{})))
		info := file.Info()
		assert.Equal(t, []string{"github.com/massdebug/massdebug", runtime.Version()}, []string{info.Build.Module, info.Build.Go})

		last, err := file.Last()
		require.NoError(t, err)
		paths := func(list []record.TypeInfo) (lines []string) {
			for _, described := range list {
				lines = append(lines, described.Name+":")
				for _, field := range described.Fields {
					lines = append(lines, field.Path)
					_, err := last.Find("changed("+field.Path+")", 1)
					assert.NoError(t, err)
				}
			}
			return lines
		}
		assert.Equal(t, []string{
			"ChildOf:", "Enemy:", "Follows:", "Follows.Target", "Mood:", "Mood",
			"Tour:", "Tour.Stops", "Tour.Began", "Tour.Fares", "Tour.rest.deep.deeper.days",
			"Tour.Stops[0][0].Position.X", "Tour.Stops[0][0].Position.Y", "Tour.Stops[0][0].Next",
		}, paths(info.Components))
		assert.Equal(t, []string{"Health:", "Health.Current", "Health.Max", "Vault:"}, paths(info.Resources))
		assert.Regexp(t, `(?s)\ncomponents:\n  ChildOf +a relation\n  Enemy\n.*\nresources:\n  Health.Current +float32\n`, info.String())
	})
}
