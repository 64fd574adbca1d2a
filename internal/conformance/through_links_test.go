package conformance

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
)

// spawnChain makes #3 follow #2, which is a child of #1.
func spawnChain(w world) {
	parent := w.spawn(Identity{1}, Health{1, 2})
	child := w.spawn(Identity{2}, Health{3, 4})
	w.setParent(child, parent)
	w.spawn(Identity{3}, w.follows(child))
}

func TestARelationBehindALinkPrintsAsItsTarget(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		spawnChain(w)
		for _, d := range liveAndFromAFile(t, attach(t, w, byIdentity)) {
			want := show(t, d, "#2", "ChildOf").Entities[0].Components[0].Text
			assert.Regexp(t, `^\d+\.0$`, want)
			assert.Equal(t, want, show(t, d, "#3", "Follows.Target.ChildOf").Entities[0].Components[0].Text)
			table, err := d.Select(debugcore.Query{Where: "Follows.Target.ChildOf.Health.Max == 2", Limit: 1})
			require.NoError(t, err)
			assert.Contains(t, table.String(), "Follows.Target.ChildOf ")
			assert.NotContains(t, table.String(), "{}")
		}
	})
}

func TestATotalRefusesSelf(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		spawnChain(w)
		d := attach(t, w, byIdentity)
		for _, where := range []string{
			"has(Health) && count(ChildOf == self) == 0",
			"sum(Health.Max where ChildOf == self) > 0",
			"(sum(Health.Max) where ChildOf == self) > 0",
		} {
			_, err := d.Find(where, 1)
			require.ErrorContains(t, err, "cannot use self", where)
		}
		assert.Equal(t, []string{"1"}, found(t, d, "count(ChildOf == #1) == 1 && self == #1"))
	})
}

func TestAHistorySaysThatItFollowsNoLink(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		spawnChain(w)
		file := fileOfOneTick(t, attach(t, w, byIdentity))
		_, err := file.History(t.Context(), "#2", "ChildOf.Health.Max")
		require.ErrorContains(t, err, "ChildOf is a link")
		_, err = file.History(t.Context(), "#3", "Follows.Target.Health")
		require.ErrorContains(t, err, "Follows.Target is a link")
	})
}
