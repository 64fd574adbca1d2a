package conformance

import (
	"maps"

	"github.com/stretchr/testify/require"
)

// work is what a system has done in all.
type work struct {
	ticks, created, removed, changed int
	// seasonTicks counts the ticks in which it has written the resource.
	seasonTicks int
}

func (q *inquiry) askSystems(sc scope) {
	want := map[string]work{}
	wroteSeason := map[string]bool{} // by tick and system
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
			did := q.addWork(want[m.system], m.before.scene, m.scene)
			if when := event(m.tick, m.system, ""); m.day != m.before.day && !wroteSeason[when] {
				wroteSeason[when] = true
				did.seasonTicks++
			}
			want[m.system] = did
		}
	}
	maps.DeleteFunc(want, func(_ string, did work) bool { return did == work{} })

	systems, err := sc.Systems(q.t.Context())
	require.NoError(q.t, err, sc.name)
	require.Equal(q.t, q.story.plot.eachSystem, systems.Counted)
	got := map[string]work{}
	for _, system := range systems.List {
		did := work{system.Ticks, int(system.Created), int(system.Removed), int(system.Changed), 0}
		for _, write := range system.Writes {
			if write.Field == "Season.Day" {
				did.seasonTicks = write.Ticks
			}
		}
		got[system.Name] = did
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
