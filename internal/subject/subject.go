// Package subject reads the name of an entity, and finds that entity in one snapshot after another.
package subject

import (
	"fmt"
	"strings"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/parse"
)

// Subject is an entity, by its UID, by its index and generation, or by both.
type Subject struct {
	uid               drawq.UID
	index, generation uint32
	byUID, byHandle   bool

	last search.Hit // where it was last found
}

// Of returns the subject that is just this entity, and no other that has or had one of its names.
func Of(e debugcore.Entity) *Subject {
	return &Subject{uid: e.UID, index: e.Index, generation: e.Generation, byUID: true, byHandle: true}
}

// IsName reports whether some text is meant as an entity. No type's name starts so.
func IsName(text string) bool { return strings.IndexAny(text, "#+-0123456789") == 0 }

// Parse reads "42" or "#42" as a UID, and "7.0" as an index and a generation.
func Parse(text string) (*Subject, error) {
	if uid, err := parse.UID(text); err == nil {
		return &Subject{uid: uid, byUID: true}, nil
	}
	if e, err := parse.Entity(text); err == nil {
		return &Subject{index: e.Index, generation: e.Generation, byHandle: true}, nil
	}
	return nil, fmt.Errorf("%.80q is no entity; write a UID such as 42, or an index and a generation such as 7.0", text)
}

func (who *Subject) String() string {
	if who.byUID {
		return "#" + who.uid.String()
	}
	return fmt.Sprintf("entity %d.%d", who.index, who.generation)
}

// Locate finds it in a reader's pass. Of several with one UID, it takes that with the lowest index.
func (who *Subject) Locate(r *loop.Workspace, s *snapshot.Snapshot) (hit search.Hit, alive bool, err error) {
	key, possible := s.KeyOfUID(who.uid)
	filter := scan.Filter(search.ByUID(key))
	if who.byHandle {
		filter = search.ByIndex(who.index)
	}
	// An entity mostly keeps its row from tick to tick, which saves a scan of the world.
	if who.byHandle && who.isAt(s, who.last) {
		who.last.Key = s.UIDs(who.last.Table).Key(who.last.Row)
	} else {
		_, hits, err := r.Finder.Find(s, r.Driver, filter, 1)
		if len(hits) == 0 || who.byHandle && !who.isAt(s, hits[0]) {
			return hit, false, err
		}
		who.last = hits[0]
	}
	return who.last, !who.byUID || possible && who.last.Key == key, nil
}

// isAt reports whether there is such a row, and it has the index and the generation.
func (who *Subject) isAt(s *snapshot.Snapshot, at search.Hit) bool {
	if at.Table >= len(s.Tables) || at.Row >= s.Tables[at.Table].Len {
		return false
	}
	index, generation := s.Storage.Split(s.Storage.Entity(at.Table, at.Row))
	return index == who.index && generation == who.generation
}
