package suite

import (
	"unsafe"

	"github.com/massdebug/massdebug/battle"
	"github.com/massdebug/massdebug/debugcore"
)

func (c *catalogue) addSearches() {
	const n, limit = Million, 100
	crowd := agents(n)
	c.addReadFloor("Search", n, "", n*int(unsafe.Sizeof(battle.Health{})))
	c.addInPlace("Search", "", crowd, "Health")
	for _, search := range [][2]string{{"none", "Health.Current < 0"}, {"all", "Health.Current >= 0"}} {
		c.add("Search", n, "matching="+search[0], "tuned", func(w *Worlds) Job {
			d := w.attach(crowd)
			return Job{Run: func() { Sink += uint64(must(d.Find(search[1], limit)).Matched) }}
		})
	}

	c.addColumnFloor("Fingerprint", "", crowd, "")
	c.add("Fingerprint", n, "", "tuned", func(w *Worlds) Job {
		d := w.attach(crowd)
		return Job{Run: func() { Sink += must(d.Fingerprint()) }}
	})
}

// addAnalyses has the questions that compute with every row, on the battle.
func (c *catalogue) addAnalyses() {
	const limit, cells = 100, 512
	war := war(Million)
	add := func(form, component string, run func(*debugcore.Debugger)) {
		c.addColumnFloor("Compute", "form="+form, war, component)
		c.add("Compute", Million, "form="+form, "tuned", func(w *Worlds) Job {
			d := w.attach(war)
			return Job{Run: func() { run(d) }}
		})
	}
	find := func(where string) func(*debugcore.Debugger) {
		return func(d *debugcore.Debugger) { Sink += uint64(must(d.Find(where, limit)).Matched) }
	}
	add("arithmetic", "Health", find("Health.Current > 2 * Health.Maximum"))
	add("length", "Locating", find("len(Locating.Location) > 1e9"))
	add("byte", "Team", find("Team.Index > 1"))
	add("summary", "Health", func(d *debugcore.Debugger) { Sink += uint64(must(d.Summarize("Agent", "Health.Current")).Count) })
	add("bounds", "Locating", func(d *debugcore.Debugger) {
		_, _, _, err := d.Bounds()
		check(err)
	})
	c.addColumnFloor("Compute", "form=density", war, "Locating")
	c.add("Compute", Million, "form=density", "tuned", func(w *Worlds) Job {
		d, radius := w.attach(war), w.scene(war).Radius()
		field := debugcore.DensitySettings{Left: -radius, Bottom: -radius, Width: 2 * radius, Height: 2 * radius, Columns: cells, Rows: cells}
		return Job{Run: func() { Sink += uint64(len(must(d.Density(field)).Counts)) }}
	})
}
