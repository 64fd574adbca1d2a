package suite

import (
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug/battle"
	"github.com/massdebug/massdebug/ecs"
)

func (c *catalogue) addSearches() {
	const n, limit = Million, 100
	crowd := agents(n)
	c.add("Search", n, "", "floor", readFloor(n*int(unsafe.Sizeof(battle.Health{}))))
	for _, search := range [][2]string{{"none", "Health.Current < 0"}, {"all", "Health.Current >= 0"}} {
		c.add("Search", n, "matching="+search[0], "tuned", func(w *Worlds) Job {
			d := w.attach(crowd)
			return Job{Run: func() { Sink += uint64(must(d.Find(search[1], limit)).Matched) }}
		})
	}

	c.add("Fingerprint", n, "", "floor", func(w *Worlds) Job {
		return readFloor(ColumnBytes(w.scene(crowd).World(), ""))(w)
	})
	c.add("Fingerprint", n, "", "tuned", func(w *Worlds) Job {
		d := w.attach(crowd)
		return Job{Run: func() { Sink += must(d.Fingerprint()) }}
	})
}

// ColumnBytes returns the size of a component's columns, or of all columns if the name is empty.
func ColumnBytes(world *arche.World, component string) (bytes int) {
	storage := ecs.FromArche(world)
	for _, table := range storage.Tables(nil) {
		for id := range table.Mask.All() {
			if t := storage.Components()[id].Type; component == "" || t.Name() == component {
				bytes += table.Len * int(t.Size())
			}
		}
	}
	return bytes
}
