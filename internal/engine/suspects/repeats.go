package suspects

import (
	"fmt"
	"math/bits"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/writes"
)

const repeatRule = "repeat"

// repeats finds a value that occurs twice where none had: an entity twice in one list, or in two; a UID with two
// holders; a slice, a map or a pointer with two owners.
type repeats struct {
	selfContained
	anywhere, inOneList byID[uniqueValues]
}

// uniqueValues holds the values of a site, until one repeats.
type uniqueValues struct {
	habit
	present counter // by ownedValue.key
	// smallUIDs has a bit for each UID below maxSmallUID, which is then not in present.
	smallUIDs writes.BitSet
	isBroken  bool
}

// maxSmallUID limits the bit set of UIDs. Most come from a counter, and a hash table would miss the cache for each.
const maxSmallUID = 1 << 26

// ownedValue has no owner if values must be unique among all entities.
type ownedValue struct {
	owner ecs.Handle
	value writes.Value
}

// key is a single word, as a counter needs. With no owner, it is the value itself.
func (v ownedValue) key() uint64 {
	return uint64(v.value) + bits.RotateLeft64(uint64(v.owner)*kernel.Golden, 32)
}

func (r *repeats) observe(s *step) {
	if s.Restart {
		for _, lists := range [...]byID[uniqueValues]{r.anywhere, r.inOneList} {
			for _, u := range lists {
				if u != nil {
					u.present.clear()
					clear(u.smallUIDs)
				}
			}
		}
	}
	for _, c := range s.Changes {
		isInList := c.Kind == writes.Link && c.InList
		if isInList {
			r.inOneList.at(c.ID).check(s, c, true)
		}
		hasOneList := isInList && c.Resource
		if c.Kind == writes.Storage || c.Kind == writes.Link && !hasOneList || s.isUID(c.Site) {
			r.anywhere.at(c.ID).check(s, c, false)
		}
	}
}

func (s *step) isUID(site *writes.Site) bool {
	uid := s.After.UID
	return site.Kind == writes.Amount && uid != nil && uid.Component.Name == site.Component && uid.String() == site.Path
}

func (u *uniqueValues) check(s *step, c *writes.Changes, perOwner bool) {
	if u.isBroken {
		return
	}
	keyOf := func(w *writes.Write, value writes.Value) ownedValue {
		if perOwner {
			return ownedValue{s.Subjects[w.Subject].Handle, value}
		}
		return ownedValue{value: value}
	}
	for _, list := range [...][]writes.Write{c.Written, c.Vanished} {
		for i := range list {
			u.remove(c.Site, keyOf(&list[i], list[i].Old))
		}
	}
	for _, list := range [...][]writes.Write{c.Written, c.Appeared} {
		for i := range list {
			if list[i].New == 0 {
				continue
			}
			key := keyOf(&list[i], list[i].New)
			isRepeat := u.add(c.Site, key)
			if isRepeat {
				u.report(s, c.Site, list[i], key)
				*u = uniqueValues{isBroken: true}
				return
			}
			u.keep(s, 1)
		}
	}
}

// add reports whether the value was there already.
func (u *uniqueValues) add(site *writes.Site, v ownedValue) bool {
	uid, isSmall := smallUID(site, v.value)
	if isSmall {
		return !u.smallUIDs.Add(uid)
	}
	return u.present.add(v.key()) > 1
}

func (u *uniqueValues) remove(site *writes.Site, v ownedValue) {
	uid, isSmall := smallUID(site, v.value)
	if isSmall {
		u.smallUIDs.Remove(uid)
	} else {
		u.present.remove(v.key())
	}
}

func smallUID(site *writes.Site, value writes.Value) (int, bool) {
	x := value.Float()
	return int(x), site.Kind == writes.Amount && site.Whole && x >= 0 && x < maxSmallUID
}

func (u *uniqueValues) report(s *step, site *writes.Site, w writes.Write, key ownedValue) {
	// Two entities may well choose the same target. They are seldom meant to share memory, or to be listed twice.
	score := 2 + 0.7*u.strength()
	if site.Kind == writes.Link && !site.InList {
		score = 0.85 * u.strength()
	}
	if site.Kind == writes.Storage && site.Indirect && !site.InList {
		score = capped(score, weakLead) // the parts of a linked structure point at each other
	}
	if s.Fresh || !s.wants(score) {
		return
	}
	f := s.findingAt(site, w)
	for _, other := range s.Find(site, key.value, key.owner, 2) {
		if other.Handle == f.Handle && other.Path == f.Path {
			continue
		}
		twin := s.findingOf(site, other)
		f.related = append(f.related, other.Handle)
		f.Search = s.searchFor(f, site, w)
		switch site.Kind {
		case writes.Storage:
			f.Text = fmt.Sprintf("%s now shares its memory with %s. Each had had its own, %s.", f.what(), twin.what(), u.habit)
			f.Search = f.forEntity("has(" + site.Component + ")")
		case writes.Link:
			f.Text = fmt.Sprintf("%s leads to the same entity as %s. No two had, %s.", f.what(), twin.what(), u.habit)
			f.Search = f.forEntity(f.Path + " == " + twin.fullPath())
		default:
			if f.Entity.UID != other.Entity.UID {
				continue // they are too large for a float64 to tell them apart
			}
			f.Text = fmt.Sprintf("%s is the same as that of %s. No two had been, %s.", f.what(), twin.who(), u.habit)
			f.Search = site.Equals(f.Path, w.New.Float())
		}
		s.report(f, repeatRule, score)
		return
	}
}

// fullPath returns the path to the finding's value from any entity.
func (f *Finding) fullPath() string {
	if f.Handle == 0 {
		return f.Path
	}
	return f.self() + "." + f.Path
}
