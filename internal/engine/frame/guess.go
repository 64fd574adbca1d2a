package frame

import (
	"math"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// guessBound estimates a shortlist's first bound from a sample of the rows. That saves the scan most of its picks. If
// the bound proves too low, it costs another scan.
//
// Reaching a row costs a page walk, but its neighbours then cost next to nothing. So each sample is the lowest key of
// a cluster of neighbouring rows, and the bound is one that enough clusters reach. Each of those holds at least one
// entity, so the guess is as safe for UIDs in order as for shuffled ones.
//
// It makes no guess if the request has filters, since there is no telling how many rows would pass them, or if ranks
// are computed a block at a time.
func (t *tuned) guessBound(w *window) {
	const (
		minSamples, maxSamples = 32, 2048
		maxClusterRows         = 16
		maxRankedClusterRows   = 4 // a rank is worked out for one row at a time
		minRowsPerSample       = 64
		clustersPerPick        = 4
	)
	if w.mode != modeShortlist || t.request.hasFilters() || t.request.Ranking.Computed != nil {
		return
	}
	wanted := w.wanted
	clusterRows := min(max(w.rows/(clustersPerPick*wanted), 1), maxClusterRows)
	samples := min(max(wanted/16, minSamples), maxSamples)
	if !t.request.Ranking.byUID() {
		clusterRows = min(clusterRows, maxRankedClusterRows)
	}
	if w.rows < samples*minRowsPerSample {
		return
	}
	t.sampleClusters(w, samples, clusterRows)
	// The number of samples below a given key has a standard deviation of about its square root. Trim
	// the sample to four deviations more than expected, and keep only the resulting bound.
	expected := float64(wanted) / float64(w.rows/clusterRows) * float64(samples)
	w.wanted = int(expected + 4*math.Sqrt(expected) + 2.5)
	w.trim(0)
	w.wanted = wanted
	w.picks = w.picks[:0]
}

// sampleClusters adds a pick to a window for each of n clusters of its category's rows. It divides the rows into n
// equal parts and starts one cluster in each, at a pseudo-random offset, so that a periodic pattern in the rows cannot
// escape every sample. A cluster ends early at the end of its table.
func (t *tuned) sampleClusters(w *window, n, clusterRows int) {
	// startOf returns the first row of sample i, counting through all of the category's tables.
	startOf := func(i int) int {
		jitter := (int64(kernel.Scramble(uint32(i+1))) * int64(w.rows)) >> 32
		return int((int64(i)*int64(w.rows) + jitter) / int64(n))
	}
	// The picks first hold where the clusters start, so that the cache misses at those rows can overlap.
	pen := &t.pens[0].Pen
	start := startOf(0)
	tableStart := 0
	for _, gr := range t.groupRuns {
		if gr.group != w.group {
			continue
		}
		run := &t.snapshot.TableRuns[gr.run]
		for table := run.First; table < run.End; table++ {
			tableEnd := tableStart + t.snapshot.Tables[table].Len
			for ; start < tableEnd; start = startOf(len(w.picks)) {
				row := start - tableStart
				w.picks = append(w.picks, pick{table: uint32(table), row: uint32(row)})
				pen.open(w.group, table)
				t.driver.Kernels.PrefetchHead(kernel.From(pen.uids.Column, row), min(clusterRows, tableEnd-start))
			}
			tableStart = tableEnd
		}
	}
	for i := range w.picks {
		p := &w.picks[i]
		p.key = t.lowestKey(w, int(p.table), int(p.row), clusterRows)
	}
}

// lowestKey returns the lowest sort key among some rows of a table, leaving out those that are already candidates.
func (t *tuned) lowestKey(w *window, table, start, n int) sortKey {
	pen := &t.pens[0].Pen
	block := t.driver.Block(0, t.snapshot)
	scratch := &t.workers[0]
	rows := scratch.rows[:min(n, t.snapshot.Tables[table].Len-start)]
	for i := range rows {
		rows[i] = uint32(start + i)
	}
	pen.open(w.group, table)
	block.Table = table
	block.UIDKeys(pen.uids, rows, scratch.keys[:])
	if t.request.Ranking.byUID() && !t.resumed {
		return sortKey{uid: slices.Min(scratch.keys[:len(rows)])}
	}
	lowest := lastKey
	for i, row := range rows {
		key := pen.rank(int(row), scratch.keys[i])
		if key.less(lowest) && (!t.resumed || w.from.less(key)) {
			lowest = key
		}
	}
	return lowest
}
