package conformance

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	ark "github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
)

func TestAPositionPrintsAsItIsStored(t *testing.T) {
	type Spot struct{ X, Y float32 }
	type Cell struct{ X, Y int64 }
	onEach(t, func(t *testing.T, w world) {
		carrier := w.spawn(Identity{1}, Position{5_400_000.125, 0.1})
		w.spawn(Identity{2}, Position{5_400_000.25, 1e300})
		w.spawn(Identity{3}, Spot{0.1, 2})
		w.spawn(Identity{4}, Cell{1<<24 + 1, 0})
		w.spawn(Identity{5}, w.follows(carrier))
		want := []string{"5400000.125, 0.1, 0", "5400000.25, 1e+300, 0", "0.1, 2, 0", "16777217, 0, 0", "5400000.125, 0.1, 0"}

		live := attach(t, w, byIdentity, debugcore.WithPosition("Position"), debugcore.WithExtraPosition("Spot"),
			debugcore.WithExtraPosition("Cell"), debugcore.WithAnchor("Follows.Target"))
		for _, d := range liveAndFromAFile(t, live) {
			matches, err := d.Find("has(Identity)", 10)
			require.NoError(t, err)
			require.Len(t, matches.Entities, len(want))
			for i, e := range matches.Entities {
				assert.Equal(t, e.Ref()+" at ("+want[i]+")", e.String())
				inspection, err := d.Inspect(e)
				require.NoError(t, err)
				assert.Equal(t, e, inspection.Entity)
			}

			text, err := json.Marshal(matches.Entities[0])
			require.NoError(t, err)
			assert.Contains(t, string(text), `"position":[5400000.125,0.1,0]`)
			var decoded debugcore.Entity
			require.NoError(t, json.Unmarshal(text, &decoded))
			assert.Equal(t, matches.Entities[0], decoded)
		}
		shifted := attach(t, w, byIdentity, debugcore.WithPosition("Position"), debugcore.WithOrigin(5_000_000, 0, 0))
		assert.Contains(t, inspect(t, shifted, carrier).Entity.String(), "at (400000.125, 0.1, 0)")
	})
}

func TestTextsThatDifferPrintDifferently(t *testing.T) {
	type Sign struct{ Text string }
	onEach(t, func(t *testing.T, w world) {
		for i, text := range []string{"", "?", `""`, "a", "a ", "<nil>"} {
			w.spawn(Identity{int32(i)}, Sign{text})
		}
		for _, d := range liveAndFromAFile(t, attach(t, w, byIdentity)) {
			table, err := d.Select(debugcore.Query{Columns: []string{"Sign.Text"}, Limit: 10})
			require.NoError(t, err)
			var got []string
			for _, row := range table.Rows {
				got = append(got, row.Values[0].Text)
			}
			assert.Equal(t, []string{`""`, "?", `"\"\""`, "a", `"a "`, `"<nil>"`}, got)
		}
	})
}

func nameOf(w world, e entity) string { return fmt.Sprintf("%d.%d", e.ID(), w.generation(e)) }

func TestADeadLinkIsMarkedInsideAValue(t *testing.T) {
	type Party struct{ Members []any }
	onEach(t, func(t *testing.T, w world) {
		alive, dead := w.spawn(Identity{1}), w.spawn(Identity{2})
		w.spawn(Identity{3}, Position{}, Party{[]any{w.follows(alive), w.follows(dead), w.follows(nil)}})
		w.despawn(dead)
		want := fmt.Sprintf("[{Target:%s} {Target:%s (dead)} {Target:none}]", nameOf(w, alive), nameOf(w, dead))
		for _, d := range liveAndFromAFile(t, attach(t, w, byIdentity)) {
			table, err := d.Select(debugcore.Query{Where: "has(Party)", Columns: []string{"Party.Members"}, Limit: 1})
			require.NoError(t, err)
			assert.Equal(t, strings.ReplaceAll(want, "{", "Follows{"), table.Rows[0].Values[0].Text)
			assert.Equal(t, []string{"#3 " + want}, texts(watch(t, d, "Party", "Members")))
		}
	})
}

// namedLinks returns a component that is defined from the ECS's entity type, and one with fields that are defined from
// that in turn.
func namedLinks(target entity) []any {
	switch target := target.(type) {
	case arche.Entity:
		type Target arche.Entity
		type Prey Target
		type Hunt struct{ Herd []Prey }
		return []any{Target(target), Hunt{[]Prey{Prey(target)}}}
	case ark.Entity:
		type Target ark.Entity
		type Prey Target
		type Hunt struct{ Herd []Prey }
		return []any{Target(target), Hunt{[]Prey{Prey(target)}}}
	}
	return nil
}

func TestATypeDefinedFromAnEntityIsALink(t *testing.T) {
	type Lookalike struct{ id, gen uint32 }
	onEach(t, func(t *testing.T, w world) {
		alive, dead := w.spawn(Identity{1}), w.spawn(Identity{2})
		w.spawn(append(namedLinks(alive), Identity{3}, Lookalike{1, 2})...)
		w.spawn(append(namedLinks(dead), Identity{4})...)
		w.despawn(dead)
		for _, d := range liveAndFromAFile(t, attach(t, w, byIdentity)) {
			assert.Equal(t, []string{"4"}, found(t, d, "dangling(Target)"))
			assert.Equal(t, []string{"4"}, found(t, d, "dangling(Hunt.Herd)"))
			link := nameOf(w, alive) + " (#1)"
			assert.Contains(t, show(t, d, "3", "Target", "Hunt.Herd[0]", "Lookalike").String(),
				"\n  Target: "+link+"\n  Hunt.Herd[0]: "+link+"\n  Lookalike: {id:1 gen:2}")
		}
	})
}
