package frame

import (
	"math"

	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// guessBound starts a shortlist from a sample of the rows, which spares the scan half of its picks,
// and more under a large budget. A bound that proves too low costs another scan. With filters there
// is no telling how many rows it would take, and small tables cost more to sample than that saves.
func (t *tuned) guessBound(w *window) {
	const least, most, rowsEach = 96, 2048, 64
	wanted, n := w.wanted, min(max(w.wanted/16, least), most)
	if w.mode != shortlists || t.request.filters() || w.rows < n*rowsEach || len(t.snapshot.Tables) > 4*n {
		return
	}
	t.sampleRows(w, n)
	// The number of samples below a given key varies by its square root.
	expected := float64(wanted) / float64(w.rows) * float64(n)
	w.wanted = int(expected + 4*math.Sqrt(expected) + 2.5)
	w.trim(0)
	w.wanted, w.picks = wanted, w.picks[:0]
}

// sampleRows picks n rows of a window's category, less those that are candidates already. Each is from a
// scrambled spot in its own stretch, so that a pattern in the rows cannot hide from all of them.
func (t *tuned) sampleRows(w *window, n int) {
	spot := func(i int) int {
		return int((int64(i)*int64(w.rows) + int64(kernel.Scramble(uint32(i+1)))*int64(w.rows)>>32) / int64(n))
	}
	pen, block, scratch := &t.pens[0].Pen, t.driver.Block(0, t.snapshot), &t.workers[0]
	i, passed := 0, 0
	for _, s := range t.strata {
		run := &t.snapshot.Runs[s.run]
		for table := run.First; s.group == w.group && table < run.End; table++ {
			end := passed + t.snapshot.Tables[table].Len
			for i < n && spot(i) < end {
				rows := scratch.rows[:0]
				for ; i < n && spot(i) < end && len(rows) < cap(rows); i++ {
					rows = append(rows, uint32(spot(i)-passed))
				}
				pen.open(s.group, table)
				block.Table = table
				block.UIDKeys(pen.uids, rows, scratch.keys[:])
				for k, row := range rows {
					if key := pen.rank(int(row), scratch.keys[k]); !t.resumed || w.from.less(key) {
						w.picks = append(w.picks, pick{key: key})
					}
				}
			}
			passed = end
		}
	}
}
