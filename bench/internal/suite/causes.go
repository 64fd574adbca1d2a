package suite

import (
	"context"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

// Neither search matches anything in the battle, so each one scans every row of every tick.
const (
	teleport = "len(Locating.Location - prev(Locating.Location)) > 1e9"
	farAway  = "Locating.Location.X > 1e9"
)

func (c *catalogue) addCauses() {
	c.add("Prev", Million, "", "floor", func(w *Worlds) Job {
		return copyJob(w.scene(battleConfig(Million)).World(), "Locating", new([]byte))
	})
	c.add("Prev", Million, "", "tuned", func(w *Worlds) Job {
		s := newScene(battleConfig(Million))
		d := w.own(debugcore.Attach(s.World(), s.Options()))
		check(d.AddTripwire(debugcore.Tripwire{Where: teleport, OnTrip: func(trip debugcore.Trip) { panic(trip) }}))
		return Job{between: s.Step, Run: d.Tick}
	})

	// The cases below search every tick in memory, and report the time per tick.
	findFirst := func(where string) func(*Worlds) Job {
		return func(w *Worlds) Job {
			r := w.record(Million, record.Options{}).fill().recorder.Recording
			first, last := r.Ticks()
			return Job{calls: int(last - first + 1), Run: func() {
				if onset := must(r.First(context.Background(), where)); onset.Found {
					panic(onset)
				}
			}}
		}
	}
	c.add("First", Million, "search=field", "replay", findFirst(farAway))
	c.add("First", Million, "search=prev", "replay", findFirst(teleport))
	c.add("History", Million, "", "replay", func(w *Worlds) Job {
		r := w.record(Million, record.Options{}).fill().recorder.Recording
		first, last := r.Ticks()
		lastTick := must(r.At(last))
		movers := must(lastTick.Find("has(Health) && changed(Locating)", 1)).Entities
		return Job{calls: int(last - first + 1), Run: func() {
			must(r.History(context.Background(), movers[0].UID.String()))
		}}
	})
}
