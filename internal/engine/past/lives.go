package past

import (
	"fmt"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// MaxLives is how many entities a question tells apart under one name.
const MaxLives = 20

// Life is the moments of a timeline at which one entity exists.
type Life struct {
	// First and Last may be the moment just before the timeline's range.
	First, Last Moment
	// Identity and Entity describe the entity at Last.
	Identity snapshot.Identity
	Entity   inspect.Entity
}

// Includes reports whether the entity exists at a moment of the timeline that the life was found on.
func (l *Life) Includes(m Moment) bool { return l.First.Seq <= m.Seq && m.Seq <= l.Last.Seq }

// Lives returns every entity that a reference stands for at some moment of a timeline, the latest first. If
// there is none, the error wraps [inspect.ErrGone].
func (c *Cursor) Lives(walk Walk, t Timeline, ref EntityRef) ([]*Life, omit.List, error) {
	f := lifeFinder{cursor: c, timeline: t, ref: ref}
	cutShort, err := walk.Backward(t, f.visit)
	if err == nil && len(f.lives) == 0 && f.sawLackOfUID {
		f.byIndex = true
		cutShort, err = walk.Backward(t, f.visit)
	}
	if err != nil {
		return nil, nil, err
	}
	if len(f.lives) == 0 {
		last, _ := t.Last()
		return nil, nil, fmt.Errorf("%s is in no tick from %d to %d: %w", ref, f.earliest.Tick, last.Tick, inspect.ErrGone)
	}
	if cutShort {
		f.omitted.Addf(omit.Forgotten, "the recorder forgot the ticks before %d while they were read", f.earliest.Tick)
	}
	return f.lives, f.omitted, nil
}

// Worlds returns a life for each stretch of the timeline between two resets, the latest first. That is the life of
// a resource.
func (t Timeline) Worlds() ([]*Life, omit.List) {
	var lives []*Life
	var open *Life
	for m := range t.Backward() {
		if open == nil && len(lives) == MaxLives {
			return lives, omit.List{{Kind: omit.OverLimit, Text: fmt.Sprintf("only the last %d runs are shown", MaxLives)}}
		}
		if open == nil {
			open = &Life{Last: m}
			lives = append(lives, open)
		}
		before, hasBefore := t.Before(m)
		open.First = m
		if hasBefore {
			open.First = before
		}
		if !hasBefore || !t.Has(before) {
			open = nil
		}
	}
	return lives, nil
}

// lifeFinder walks backwards. At each moment it first follows the lives that it knows to their births, and then
// looks for other entities that go by the name.
type lifeFinder struct {
	cursor   *Cursor
	timeline Timeline
	ref      EntityRef
	// byIndex lets an entity without a UID answer to its index. That is tried only if no entity ever has the
	// UID, and sawLackOfUID says that there are such entities.
	byIndex, sawLackOfUID bool

	lives    []*Life
	unborn   []*openLife // the lives whose births have not been reached
	earliest Moment      // that has been read
	// sawBirth says that a reference's handle was seen to be born in this world, so it cannot be older there.
	sawBirth bool
	omitted  omit.List
}

// openLife is a life that is being followed. identity is the entity's at the moment that has been reached.
type openLife struct {
	*Life
	Follower
	identity snapshot.Identity
}

func (f *lifeFinder) visit(m Moment) error {
	if err := f.read(m); err != nil {
		return err
	}
	before, hasBefore := f.timeline.Before(m)
	if hasBefore && f.timeline.Has(before) {
		return nil
	}
	// The range or the run starts here. Its first moment may be the one that removed the entity.
	if hasBefore {
		if err := f.read(before); err != nil {
			return err
		}
	}
	f.unborn = nil
	f.sawBirth = false
	return nil
}

func (f *lifeFinder) read(m Moment) error {
	if f.ref.Run != 0 && f.ref.Run != m.Run || f.sawBirth {
		f.earliest = m
		return nil
	}
	known := len(f.unborn)
	err := f.cursor.Read(m, func(s *snapshot.Snapshot) error {
		if err := f.followBack(m, s); err != nil {
			return err
		}
		known = len(f.unborn)
		return f.addNew(m, s)
	})
	if err != nil {
		return err
	}
	f.earliest = m
	for _, life := range f.unborn[known:] {
		if err := f.followForward(*life); err != nil {
			return err
		}
	}
	return nil
}

// followBack extends the open lives to a moment, and closes those that began after it.
func (f *lifeFinder) followBack(m Moment, s *snapshot.Snapshot) error {
	open := f.unborn[:0]
	for _, life := range f.unborn {
		earlier, alive, err := life.Locate(f.cursor.Workspace, s)
		if err != nil {
			return err
		}
		if alive && earlier.ContinuesAs(life.identity) {
			life.First = m
			life.identity = earlier
			open = append(open, life)
		} else if !alive && f.ref.HasHandle {
			f.sawBirth = true
		}
	}
	f.unborn = open
	return nil
}

// addNew starts a life for each entity that goes by the name, and is not being followed.
func (f *lifeFinder) addNew(m Moment, s *snapshot.Snapshot) error {
	hits, err := f.find(s)
	for _, hit := range hits {
		id := s.IdentityAt(hit.Table, hit.Row)
		if slices.ContainsFunc(f.unborn, func(life *openLife) bool { return life.Handle == id.Handle }) {
			continue
		}
		if len(f.lives) == MaxLives {
			f.omitted.Addf(omit.OverLimit, "over %d entities have been %s, and only the latest are shown", MaxLives, f.ref)
			break
		}
		life := &Life{First: m, Last: m, Identity: id, Entity: inspect.EntityAt(s, hit)}
		f.lives = append(f.lives, life)
		f.unborn = append(f.unborn, &openLife{Life: life, Follower: Follower{id.Handle, hit}, identity: id})
	}
	return err
}

func (f *lifeFinder) find(s *snapshot.Snapshot) ([]search.Hit, error) {
	c := f.cursor
	switch {
	case f.ref.HasHandle && len(f.unborn) > 0:
		return nil, nil
	case f.byIndex:
		return Find(c.Workspace, s, f.ref, MaxLives+1)
	case f.ref.HasHandle:
		return f.findHandle(s)
	}
	if s.UID != nil && (!s.UID.Direct() || s.Holders(s.UID.Component) < s.Entities) {
		f.sawLackOfUID = true
	}
	// To count the holders needs only the column of the UID, and usually all of them are being followed.
	holders, _, err := c.Finder.FindUID(s, c.Driver, f.ref.UID, 0)
	if err != nil || holders == f.followedHolders(s) {
		return nil, err
	}
	_, hits, err := c.Finder.FindUID(s, c.Driver, f.ref.UID, MaxLives+1)
	return hits, err
}

// findHandle passes over an entity that lacks the declared UID of the reference, even if that is its index.
func (f *lifeFinder) findHandle(s *snapshot.Snapshot) ([]search.Hit, error) {
	hits, err := Find(f.cursor.Workspace, s, f.ref, 1)
	if len(hits) == 0 || !f.ref.HasUID || s.DeclaredUID() == nil {
		return hits, err
	}
	if _, hasUID := s.UIDs(hits[0].Table).Own(hits[0].Row); !hasUID {
		f.sawLackOfUID = true
		return nil, nil
	}
	return hits, nil
}

// followedHolders counts the open lives whose entities have the reference's UID in a snapshot.
func (f *lifeFinder) followedHolders(s *snapshot.Snapshot) int {
	holders := 0
	for _, life := range f.unborn {
		uids := s.UIDs(life.Hit.Table)
		_, hasOwn := uids.Own(life.Hit.Row)
		if (hasOwn || s.UID == nil) && uids.At(life.Hit.Row) == f.ref.UID {
			holders++
		}
	}
	return holders
}

// followForward extends a new life to its end. The entity may outlive its name, if that is a guessed UID.
func (f *lifeFinder) followForward(life openLife) error {
	for {
		next, ok := f.timeline.After(life.Last)
		if !ok || !f.timeline.Has(next) {
			return nil
		}
		err := f.cursor.Read(next, func(s *snapshot.Snapshot) error {
			later, alive, err := life.Locate(f.cursor.Workspace, s)
			if alive && life.Identity.ContinuesAs(later) {
				life.Last = next
				life.Identity = later
				life.Entity = inspect.EntityAt(s, life.Hit)
			}
			return err
		})
		if err != nil || life.Last.Seq != next.Seq {
			return err
		}
	}
}
