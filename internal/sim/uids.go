package sim

// uidsPerSkirmish is about five times what a skirmish has in use.
const uidsPerSkirmish = 256

// uids hands out distinct UIDs. Each skirmish has a block of them, as the shards of a distributed
// simulation would. Skirmishes are numbered outwards, so a budget for the lowest UIDs shows the
// middle of the field whole, at any size, and no run is long enough to overflow an int32.
type uids struct {
	used []uint64
	// next is where in its block each skirmish looks first, so that a freed UID rests a while.
	next []uint8
}

// newUIDs makes room for every entity, even if all belong to the last skirmish.
func newUIDs(skirmishes, entities int) uids {
	return uids{
		used: make([]uint64, (skirmishes*uidsPerSkirmish+entities)/64+1),
		next: make([]uint8, skirmishes),
	}
}

// take returns a free UID from a skirmish's block, or from the nearest above it.
func (u *uids) take(skirmish int) int32 {
	uid := skirmish*uidsPerSkirmish + int(u.next[skirmish])
	for u.used[uid/64]&(1<<(uid%64)) != 0 {
		uid++
	}
	u.used[uid/64] |= 1 << (uid % 64)
	u.next[skirmish] = uint8((uid + 1) % uidsPerSkirmish)
	return int32(uid)
}

func (u *uids) free(uid int32) { u.used[uid/64] &^= 1 << (uid % 64) }
