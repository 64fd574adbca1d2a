package sim

// uidsPerSkirmish is about five times what a skirmish has in use.
const uidsPerSkirmish = 256

// uidAllocator hands out distinct UIDs. Each skirmish has a block of UIDs, as the shards of a
// distributed simulation would, and freed UIDs are reused, so that no run overflows an int32.
// Skirmishes are numbered from the middle outwards. A budget that keeps the lowest UIDs therefore
// shows the whole middle of the field, whatever the size of the world.
type uidAllocator struct {
	used []uint64 // one bit for each UID
	// next is the offset in each skirmish's block at which the search for a free UID starts. It moves
	// on after every allocation, so that a freed UID is not reused at once.
	next []uint8
}

// newUIDAllocator makes room for every entity, even if all belong to the last skirmish.
func newUIDAllocator(skirmishes, entities int) uidAllocator {
	return uidAllocator{
		used: make([]uint64, (skirmishes*uidsPerSkirmish+entities)/64+1),
		next: make([]uint8, skirmishes),
	}
}

// take returns a free UID from a skirmish's block, or the first free UID above the block.
func (u *uidAllocator) take(skirmish int) int32 {
	uid := skirmish*uidsPerSkirmish + int(u.next[skirmish])
	for u.used[uid/64]&(1<<(uid%64)) != 0 {
		uid++
	}
	u.used[uid/64] |= 1 << (uid % 64)
	u.next[skirmish] = uint8((uid + 1) % uidsPerSkirmish)
	return int32(uid)
}

func (u *uidAllocator) free(uid int32) { u.used[uid/64] &^= 1 << (uid % 64) }
