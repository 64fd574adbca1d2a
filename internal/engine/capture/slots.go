package capture

import (
	"fmt"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/ring"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// slots gives each table the same slot in every listing of the tables. It recognizes a table by its
// [snapshot.Snapshot.TableKey]. A collision between keys would only make a delta larger.
type slots struct {
	all     []slot
	byKey   map[uint64]uint32
	free    []uint32
	byTable []uint32 // each table's slot in the last listing, which the next listing mostly repeats
	listing int64    // the number of the current listing, from 1
}

type slot struct {
	key      uint64
	listedIn int64 // the last listing that used the slot, or 0 if the slot is free
	table    int
}

// begin starts a new listing.
func (s *slots) begin() {
	s.listing++
	if s.byKey == nil {
		s.byKey = map[uint64]uint32{}
	}
}

// assign returns the slot of a table. It must be called for each table of a listing, in order.
func (s *slots) assign(table int, key uint64) uint32 {
	if table == len(s.byTable) {
		s.byTable = append(s.byTable, s.findOrAdd(key))
	} else if last := &s.all[s.byTable[table]]; last.key != key || last.listedIn != s.listing-1 {
		s.byTable[table] = s.findOrAdd(key)
	}
	number := s.byTable[table]
	assigned := &s.all[number]
	assigned.listedIn = s.listing
	assigned.table = table
	return number
}

func (s *slots) findOrAdd(key uint64) uint32 {
	number, known := s.byKey[key]
	// In some ECSs, several tables can have the same key. If its slot is taken, try the next key.
	for known && s.all[number].listedIn == s.listing {
		key++
		number, known = s.byKey[key]
	}
	if known {
		return number
	}
	if last := len(s.free) - 1; last >= 0 {
		number = s.free[last]
		s.free = s.free[:last]
	} else {
		number = uint32(len(s.all))
		s.all = append(s.all, slot{})
	}
	s.all[number].key = key
	s.byKey[key] = number
	return number
}

// end finishes a listing. It frees the slots of tables that have been gone for longer than [ring.Patience].
func (s *slots) end() error {
	for number, entry := range slices.Backward(s.all) {
		if entry.listedIn != 0 && s.listing-entry.listedIn > ring.Patience {
			delete(s.byKey, entry.key)
			s.all[number] = slot{}
			s.free = append(s.free, uint32(number))
		}
	}
	if len(s.all) > tape.MaxSlots {
		return fmt.Errorf("the world is over the limit of %d tables", tape.MaxSlots)
	}
	return nil
}

// table returns the index of the table that has a slot in the current listing.
func (s *slots) table(slot uint32) int { return s.all[slot].table }

func (s *slots) bytes() int64 {
	const perSlot = 72
	return perSlot * int64(cap(s.all))
}
