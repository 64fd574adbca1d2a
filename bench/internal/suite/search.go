package suite

import (
	"unsafe"

	"github.com/massdebug/massdebug/battle"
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
