package compare

// This file hashes which entity is meant. Between two worlds that is its UID, or else its index. Between two
// snapshots of one world it is its snapshot.Identity, in which a guessed UID has no part.

import (
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// mixesUIDs reports whether some entities of a world have a UID while others may have only an index.
func mixesUIDs(s *snapshot.Snapshot) bool {
	if s.UID == nil {
		return false
	}
	holders := s.Holders(s.UID.Component)
	return holders > 0 && (holders < s.Entities || !s.UID.Direct())
}

// hashLink hashes a link by the identity of its target. All dead targets have the same hash.
func (h *valueHasher) hashLink(handle ecs.Handle) uint64 {
	switch {
	case handle == 0:
		return emptyHash
	case h.snapshot == nil || h.rawLinks:
		return scramble(uint64(handle))
	case !h.snapshot.Storage.Alive(handle):
		return opaqueHash
	case h.earliest != nil:
		return h.hashOverTime(handle)
	case h.rules.IgnoreIndex:
		id := h.rules.identityOf(h.snapshot, handle)
		hash := id.hash(0)
		h.sawAnonymous = h.sawAnonymous || hash == anonymous
		return hash
	}
	if uid, ok := h.snapshot.OwnUIDOf(handle); ok {
		return hashUID(uid)
	}
	index, _ := h.snapshot.Storage.Split(handle)
	return h.hashIndex(index)
}

// hashOverTime hashes a live entity by its handle, and by whether it is still the entity that had that handle
// in the earliest snapshot.
func (h *valueHasher) hashOverTime(handle ecs.Handle) uint64 {
	hash := scramble(uint64(handle))
	if h.earliest.Storage.Alive(handle) && !h.earliest.IdentityOf(handle).ContinuesAs(h.snapshot.IdentityOf(handle)) {
		return scramble(hash)
	}
	return hash
}

// hashRowUID hashes a row's UID, or else its index.
func (h *valueHasher) hashRowUID(uids snapshot.UIDs, row int) uint64 {
	if !h.marksIndices {
		return hashUID(uids.At(row))
	}
	if uid, ok := uids.Own(row); ok {
		return hashUID(uid)
	}
	index, _ := uids.At(row).Uint64()
	return h.hashIndex(uint32(index))
}

// hashIndex hashes an entity that has no UID.
func (h *valueHasher) hashIndex(index uint32) uint64 {
	hash := scramble(uint64(index))
	if h.marksIndices {
		return scramble(hash)
	}
	return hash
}
