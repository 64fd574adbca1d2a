package inspect

import (
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// RowFinder finds the table and the row of each active entity in a frame. It scans the world's entity
// indices once.
type RowFinder struct {
	wanted []uint64       // a bit set of the frame's entity indices
	found  [][]search.Hit // by worker
	hits   []search.Hit
}

// Find skips the items of pooled entities. Its result is valid until the next call.
func (f *RowFinder) Find(s *snapshot.Snapshot, driver *scan.Driver, items []drawq.Item) ([]search.Hit, error) {
	if len(items) == 0 {
		return nil, nil
	}
	f.wanted = f.wanted[:0]
	for i := range items {
		if items[i].Color == drawq.DarkGrey {
			continue
		}
		index := items[i].Entity
		if missing := int(index/64) + 1 - len(f.wanted); missing > 0 {
			f.wanted = append(f.wanted, make([]uint64, missing)...)
		}
		f.wanted[index/64] |= 1 << (index % 64)
	}
	if len(f.found) != driver.Workers() {
		f.found = make([][]search.Hit, driver.Workers())
	}
	workers := driver.PlanAll(s).Workers(scan.KernelRowsPerWorker)
	err := driver.Run(s, nil, f, workers)
	f.hits = f.hits[:0]
	for worker, hits := range f.found {
		f.hits = append(f.hits, hits...)
		f.found[worker] = hits[:0]
	}
	return f.hits, err
}

// Visit implements scan.Visitor.
func (f *RowFinder) Visit(b *scan.Block) {
	wanted := f.wanted
	for row, index := range b.Indices() {
		if word := int(index / 64); word < len(wanted) && wanted[word]>>(index%64)&1 != 0 {
			f.found[b.Worker] = append(f.found[b.Worker], search.Hit{Table: b.Table, Row: b.Start + row})
		}
	}
}
