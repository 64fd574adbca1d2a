package frame

import (
	"math"

	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// guessBound estimates a shortlist's first bound from a sample of the rows. That saves the scan half of
// its picks, and more under a large budget. If the bound proves too low, it costs another scan.
//
// It makes no guess if the request has filters, since there is no telling how many rows would pass them.
// Nor does it if the tables are small, since sampling those costs more than it saves, or if ranks are computed a
// block at a time.
func (t *tuned) guessBound(w *window) {
	const (
		minSamples       = 96
		maxSamples       = 2048
		minRowsPerSample = 64
	)
	wanted := w.wanted
	samples := min(max(wanted/16, minSamples), maxSamples)
	if w.mode != modeShortlist || t.request.hasFilters() || t.request.Ranking.Computed != nil {
		return
	}
	if w.rows < samples*minRowsPerSample || len(t.snapshot.Tables) > 4*samples {
		return
	}
	t.sampleRows(w, samples)
	// The number of samples below a given key has a standard deviation of about its square root. Trim
	// the sample to four deviations more than expected, and keep only the resulting bound.
	expected := float64(wanted) / float64(w.rows) * float64(samples)
	w.wanted = int(expected + 4*math.Sqrt(expected) + 2.5)
	w.trim(0)
	w.wanted = wanted
	w.picks = w.picks[:0]
}

// sampleRows adds n rows of a window's category to its picks, leaving out any that are already
// candidates. It divides the rows into n equal parts and takes one row from each, at a pseudo-random
// offset, so that a periodic pattern in the rows cannot escape every sample.
func (t *tuned) sampleRows(w *window, n int) {
	// rowOf returns the row of sample i, counting through all of the category's tables.
	rowOf := func(i int) int {
		jitter := (int64(kernel.Scramble(uint32(i+1))) * int64(w.rows)) >> 32
		return int((int64(i)*int64(w.rows) + jitter) / int64(n))
	}
	pen := &t.pens[0].Pen
	block := t.driver.Block(0, t.snapshot)
	scratch := &t.workers[0]
	i := 0
	tableStart := 0
	for _, gr := range t.groupRuns {
		if gr.group != w.group {
			continue
		}
		run := &t.snapshot.TableRuns[gr.run]
		for table := run.First; table < run.End; table++ {
			tableEnd := tableStart + t.snapshot.Tables[table].Len
			for i < n && rowOf(i) < tableEnd {
				rows := scratch.rows[:0]
				for ; i < n && rowOf(i) < tableEnd && len(rows) < cap(rows); i++ {
					rows = append(rows, uint32(rowOf(i)-tableStart))
				}
				pen.open(gr.group, table)
				block.Table = table
				block.UIDKeys(pen.uids, rows, scratch.keys[:])
				for k, row := range rows {
					key := pen.rank(int(row), scratch.keys[k])
					if !t.resumed || w.from.less(key) {
						w.picks = append(w.picks, pick{key: key})
					}
				}
			}
			tableStart = tableEnd
		}
	}
}
