package conformance

import (
	"maps"

	"github.com/stretchr/testify/require"
)

// work is what a system has done in all.
type work struct{ ticks, created, removed, changed int }

func (q *inquiry) askSystems(sc scope) {
	want := map[string]work{}
	for _, m := range sc.moments() {
		if m.isState && m.finished {
			for _, system := range storySystems {
				did := want[system]
				did.ticks++
				want[system] = did
			}
		}
		// To build the starting state is no system's work.
		if m.system != "" && m.before != nil && m.kind != startingState {
			want[m.system] = q.addWork(want[m.system], m.before.scene, m.scene)
		}
	}
	maps.DeleteFunc(want, func(_ string, did work) bool { return did == work{} })

	systems, err := sc.Systems(q.t.Context())
	require.NoError(q.t, err, sc.name)
	require.Equal(q.t, q.story.plot.eachSystem, systems.Counted)
	got := map[string]work{}
	for _, system := range systems.List {
		got[system.Name] = work{system.Ticks, int(system.Created), int(system.Removed), int(system.Changed)}
	}
	require.Equal(q.t, want, got, sc.name)
	q.seen.note("Systems counts a change in a pause", want["Edit"].changed > 0)
	q.seen.note("Systems counts under a guessed UID", systems.Counted && q.hasUID && !q.declared)
}

func (n naming) addWork(did work, before, now *scene) work {
	survivors := 0
	for _, is := range now.byHandle {
		was := n.earlier(is, before)
		if was == nil {
			did.created++
			continue
		}
		survivors++
		if !was.equals(*is) {
			did.changed++
		}
	}
	did.removed += len(before.cast) - survivors
	return did
}
