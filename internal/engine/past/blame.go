package past

import (
	"cmp"

	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// Blame says after which systems some entities began to match a search, and went on matching.
type Blame struct {
	// Systems has an entry for each entity, and System is the one of them that ran first. A system that is not
	// known is "".
	Systems []string
	System  string
	// FromStart means that one of the entities matched before the tick's first recorded system.
	FromStart bool
}

// suspect is an entity that has matched at every moment that blame has gone back to.
type suspect struct {
	Follower
	identity snapshot.Identity
	number   int // in Blame.Systems
}

// Blame walks back from a moment at which some entities match a search, as far as the start of its tick. For a
// search that reads only resources and counts, pass the zero identity.
func (c *Cursor) Blame(t Timeline, where string, at Moment, entities []snapshot.Identity) (Blame, error) {
	blame := Blame{Systems: make([]string, len(entities))}
	suspects := make([]suspect, len(entities))
	for i, id := range entities {
		suspects[i] = suspect{Follower: Follower{Handle: id.Handle}, identity: id, number: i}
	}
	for len(suspects) > 0 {
		before, ok := t.MadeFrom(at)
		if !ok && at.afterReset && at.System != "" {
			// The system that reset the world has also made all that is in it.
			for _, made := range suspects {
				blame.Systems[made.number] = at.System
			}
			blame.System = at.System
			suspects = nil
		}
		if !ok {
			break
		}
		if at.Step == 1 {
			// The end of the tick before stands for the start of this one, so it is its own previous tick.
			before.Within = true
			before.Previous = before.Seq
		}
		var matching []suspect
		err := c.Read(before, func(s *snapshot.Snapshot) error {
			program, err := c.Program(where)
			for i := 0; i < len(suspects) && err == nil; i++ {
				var matches bool
				matches, err = c.stillMatches(s, program, &suspects[i])
				if matches {
					matching = append(matching, suspects[i])
				} else {
					blame.Systems[suspects[i].number] = at.System
					blame.System = cmp.Or(at.System, blame.System)
				}
			}
			return err
		})
		if err != nil {
			return Blame{}, err
		}
		suspects = matching
		if at.Step == 1 {
			break
		}
		at = before
	}
	blame.FromStart = len(suspects) > 0
	return blame, nil
}

func (c *Cursor) stillMatches(s *snapshot.Snapshot, program *search.Program, who *suspect) (bool, error) {
	if !program.OfWorld {
		earlier, alive, err := who.Locate(c.Workspace, s)
		if !alive || !earlier.ContinuesAs(who.identity) {
			return false, err
		}
		who.identity = earlier
	}
	return program.Holds(s, c.Driver, who.Hit), nil
}
