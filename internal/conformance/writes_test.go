package conformance

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSystemsListTheFieldsThatTheyWrite(t *testing.T) {
	type (
		Bag struct {
			Items []string
			Grid  [300]int8
		}
		Climate struct {
			Wind, Rain float32
			Log        map[int]bool
		}
	)
	onEach(t, func(t *testing.T, w world) {
		all := crowd(w, 5000)
		items := []string{"rope"}
		w.set(all[70], Bag{Items: items})
		w.setParent(all[1], all[2])
		climate := &Climate{Log: map[int]bool{}}
		w.addResource(climate)
		move := act{"Move", func(int) { get[Position](w, all[4500]).Y++ }}
		r := perform(t, w, 4, []act{move, move,
			{"Blow", func(tick int) {
				climate.Wind = float32(tick / 2)
				climate.Log[tick] = true
			}},
			{"Shuffle", func(tick int) { // moves rows, and leaves the values as they were
				w.despawn(all[10+tick])
				w.spawn(Position{1, 1})
			}},
			{"Event", func(tick int) {
				switch tick {
				case 1:
					w.set(all[0], Asleep{})
					get[Health](w, all[0]).Max++
				case 2:
					w.unset(all[0], Asleep{})
					items[0] = "a rope that is too long to be stored in place"
				case 3:
					w.setParent(all[1], all[3])
					get[Bag](w, all[70]).Grid[299]++
				}
			}},
		}, byIdentity)
		systems, err := r.Systems(t.Context())
		require.NoError(t, err)
		got := map[string]string{}
		for _, system := range systems.List {
			got[system.Name] = fmt.Sprint(system.Changed, system.Writes)
			for _, write := range system.Writes {
				who := map[bool]string{true: "Climate", false: "6000"}[write.Resource]
				traced(t, r, who, write.Field)
			}
		}
		assert.Equal(t, map[string]string{
			"Move":    "8 [{Position.Y false 4}]",
			"Blow":    "0 [{Climate.Log true 4} {Climate.Wind true 2}]",
			"Shuffle": "0 []",
			"Event":   "5 [{Asleep false 2} {Bag.Grid false 1} {Bag.Items false 1} {ChildOf false 1} {Health.Max false 1}]",
		}, got)
		assert.Contains(t, systems.String(), "\nEvent       1  Bag.Grid, Bag.Items, ChildOf, Health.Max")
	})
}
