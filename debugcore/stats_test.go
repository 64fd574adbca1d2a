package debugcore_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
)

func tableOf(t *testing.T, d *debugcore.Debugger) string {
	var out strings.Builder
	require.NoError(t, debugcore.WriteStats(&out, d.CollectStats(nil)))
	return "\n" + out.String()
}

func TestStatsTable(t *testing.T) {
	bothPipelines(t, func(t *testing.T, s *squad, attachWith attacher) {
		for i, e := range s.soldiers(1, 2, 3, 4) {
			*get[vitals](s, e) = vitals{Flags: []uint16{7, 3, 1, 6}[i], Stance: uint8(i % 2), Carried: 10, Alive: i > 0}
		}
		rows := debugcore.Options(
			debugcore.WithStates(debugcore.FlagStates("Soldier", "vitals.Flags", "", "Hit", "Stunned", "Burning")...),
			debugcore.WithStates(debugcore.EnumStates("Soldier", "vitals.Stance", "Prone")...),
			debugcore.WithCategories(debugcore.Category{Key: "Porter", Active: debugcore.Is("vitals.Alive", true), Hosted: "vitals.Carried"}),
			debugcore.WithObjectPool(debugcore.ObjectPool{Key: "Crate", HeldBy: "Porter"}),
			debugcore.WithDisplayNames(map[string]string{"Soldier": "士兵", "Porter": "a\x1b[2J"}),
		)
		require.Equal(t, `
Name          Total  Active  Pooled  Hosted  PoolSize  FromPool  Fresh
士兵              4       3       1       —         —         —      —
Flying drone      0       0       0       —         —         —      —
Hit               2       2       0       —         —         —      —
Stunned           1       1       0       —         —         —      —
Burning           0       0       0       —         —         —      —
Prone             2       2       0       —         —         —      —
a\x1b[2J          4       3       1      30         —         —      —
`, tableOf(t, attachWith(rows)))

		table := tableOf(t, attachWith(rows, debugcore.WithPoolSource(func(key string) (debugcore.PoolStats, bool) {
			if key == "Drone" {
				panic("no drones")
			}
			return debugcore.PoolStats{FromPool: 5, Idle: 7}, key != "Porter"
		})))
		require.Contains(t, table, "Fresh  Note\n士兵              4       3       1       —         —         5      0\n")
		require.Contains(t, table, "—  the pool source: panic: no drones\n")
		require.Contains(t, table, "30         —         —      —\nCrate            37      30       7       —         —         5      0\n")
	})
}

func TestHiddenCellsAreNullInJSON(t *testing.T) {
	row := debugcore.Row{Key: "A", Fresh: debugcore.Cell{Shown: true}}
	data, err := json.Marshal(row)
	require.NoError(t, err)
	require.Contains(t, string(data), `"from_pool":null,"fresh":0`)
	var back debugcore.Row
	require.NoError(t, json.Unmarshal(data, &back))
	require.Equal(t, row, back)
}

func TestUndeclaredWorldsGetARowPerType(t *testing.T) {
	type All struct{}
	s := newSquad()
	entities := s.soldiers(1, 2)
	d := attach(t, &s.World, debugcore.WithComponents(drone{}), debugcore.WithStates(debugcore.TagStates("", "drone")...))
	totals := func() map[string]int {
		found := map[string]int{}
		for _, row := range d.CollectStats(make([]debugcore.Row, 3)) {
			found[row.Key] = row.Total
		}
		return found
	}
	want := map[string]int{"All": 2, "All.drone": 0, "soldier": 2, "badge": 2, "spot": 2, "vitals": 2}
	require.Equal(t, want, totals())
	add(s, entities[0], drone{})
	add(s, entities[0], All{})
	want["All.drone"], want["drone"], want["debugcore_test.All"] = 1, 1, 1
	require.Equal(t, want, totals())
}
