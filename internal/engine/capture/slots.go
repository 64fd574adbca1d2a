package capture

import (
	"fmt"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/ring"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// slots gives each table the same slot in every listing, going by its
// [snapshot.Snapshot.TableKey]. A collision would only make a larger delta.
type slots struct {
	all     []slot
	byKey   map[uint64]uint32
	free    []uint32
	byTable []uint32 // as of the last listing, which the next one mostly repeats
	listing int64
}

type slot struct {
	key    uint64
	listed int64 // 0 if it is free
	table  int
}

func (s *slots) begin() {
	if s.listing++; s.byKey == nil {
		s.byKey = map[uint64]uint32{}
	}
}

// of returns the slot of the next table in the listing.
func (s *slots) of(table int, key uint64) uint32 {
	if table == len(s.byTable) {
		s.byTable = append(s.byTable, s.find(key))
	} else if last := &s.all[s.byTable[table]]; last.key != key || last.listed != s.listing-1 {
		s.byTable[table] = s.find(key)
	}
	found := &s.all[s.byTable[table]]
	found.listed, found.table = s.listing, table
	return s.byTable[table]
}

func (s *slots) find(key uint64) uint32 {
	number, known := s.byKey[key]
	for known && s.all[number].listed == s.listing { // some ECSs have several tables of a kind
		key++
		number, known = s.byKey[key]
	}
	if known {
		return number
	}
	if last := len(s.free) - 1; last >= 0 {
		number, s.free = s.free[last], s.free[:last]
	} else {
		number, s.all = uint32(len(s.all)), append(s.all, slot{})
	}
	s.all[number].key, s.byKey[key] = key, number
	return number
}

// end frees the slots of the tables that have long been gone.
func (s *slots) end() error {
	for number, unused := range slices.Backward(s.all) {
		if unused.listed != 0 && s.listing-unused.listed > ring.Patience {
			delete(s.byKey, unused.key)
			s.all[number], s.free = slot{}, append(s.free, uint32(number))
		}
	}
	if len(s.all) > tape.MaxSlots {
		return fmt.Errorf("the world is over the limit of %d tables", tape.MaxSlots)
	}
	return nil
}

func (s *slots) table(slot uint32) int { return s.all[slot].table }

func (s *slots) bytes() int64 { return 72 * int64(cap(s.all)) }
