package suite

import (
	"github.com/massdebug/massdebug/debugcore"
)

func (c *catalogue) addSearches() {
	const n, limit = Million, 100
	crowd := movingConfig(n)
	// A search lists the matches with the lowest UIDs, so it must read the UIDs of all matches.
	c.addReadFloor("Search", "matching=none", crowd, "Health")
	c.addReadFloor("Search", "matching=all", crowd, "Health", "Determinism")
	searches := []struct{ matching, where string }{
		{"none", "Health.Current < 0"},
		{"all", "Health.Current >= 0"},
	}
	for _, search := range searches {
		c.add("Search", n, "matching="+search.matching, "tuned", func(w *Worlds) Job {
			d := w.attach(crowd)
			return Job{Run: func() { Sink += uint64(must(d.Find(search.where, limit)).Matched) }}
		})
	}

	c.addReadFloor("Fingerprint", "", crowd, "")
	c.add("Fingerprint", n, "", "tuned", func(w *Worlds) Job {
		d := w.attach(crowd)
		return Job{Run: func() { Sink += must(d.Fingerprint()) }}
	})
}

// addAnalyses lists the queries that compute something for every row of the battle, with each form of search that
// takes its own path.
func (c *catalogue) addAnalyses() {
	const limit, cells = 100, 512
	scene := battleConfig(Million)
	add := func(form, component string, run func(*debugcore.Debugger)) {
		c.addReadFloor("Compute", "form="+form, scene, component)
		c.add("Compute", Million, "form="+form, "tuned", func(w *Worlds) Job {
			d := w.attach(scene)
			return Job{Run: func() { run(d) }}
		})
	}
	find := func(where string) func(*debugcore.Debugger) {
		return func(d *debugcore.Debugger) { Sink += uint64(must(d.Find(where, limit)).Matched) }
	}
	add("constant", "Health", find("Health.Current < 0"))
	add("two-fields", "Health", find("Health.Current > Health.Maximum"))
	add("arithmetic", "Health", find("Health.Current > 2 * Health.Maximum"))
	add("coordinate", "Locating", find("Locating.Location.Z < -1e6"))
	add("length", "Locating", find("len(Locating.Location) > 1e9"))
	add("nan", "Locating", find("nan(Locating.Location)"))
	add("state", "EntityFlags", find("AgentState.Launching"))
	add("byte", "Team", find("Team.Index > 1"))
	add("sum", "Health", find("sum(Health.Current) < 0"))
	add("sum-of-integers", "Determinism", find("sum(Determinism.UniqueID) < 0"))
	add("summary", "Health", func(d *debugcore.Debugger) {
		Sink += uint64(must(d.Summarize("Agent", "Health.Current")).Count)
	})
	add("fingerprint", "", func(d *debugcore.Debugger) { Sink += must(d.Fingerprint()) })
	add("bounds", "Locating", func(d *debugcore.Debugger) {
		_, _, _, err := d.Bounds()
		check(err)
	})
	c.addReadFloor("Compute", "form=density", scene, "Locating")
	c.add("Compute", Million, "form=density", "tuned", func(w *Worlds) Job {
		d := w.attach(scene)
		radius := w.scene(scene).Radius()
		field := debugcore.DensitySettings{
			Left:    -radius,
			Bottom:  -radius,
			Width:   2 * radius,
			Height:  2 * radius,
			Columns: cells,
			Rows:    cells,
		}
		return Job{Run: func() { Sink += uint64(len(must(d.Density(field)).Counts)) }}
	})
}
