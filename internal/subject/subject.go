// Package subject parses a user's name for an entity, such as "#42" or "7.0", and finds that entity in
// successive snapshots.
package subject

import (
	"fmt"
	"strings"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/parse"
)

// Subject refers to an entity by its UID, by its handle (index and generation), or by both.
type Subject struct {
	uid               drawq.UID
	index, generation uint32
	byUID, byHandle   bool

	last search.Hit // where Locate last found the entity
}

// Of returns a subject that matches only this entity. It does not match another entity that shares just
// the UID or just the handle.
func Of(e debugcore.Entity) *Subject {
	return &Subject{uid: e.UID, index: e.Index, generation: e.Generation, byUID: true, byHandle: true}
}

// IsName reports whether text is meant to name an entity. It tests only the first character, since no
// type name starts with any of these.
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

// Locate finds the entity in a snapshot. Call it inside a pass of the workspace. If several entities have
// the UID, it returns the one with the lowest index.
func (who *Subject) Locate(w *loop.Workspace, s *snapshot.Snapshot) (hit search.Hit, alive bool, err error) {
	key, possible := s.KeyOfUID(who.uid)
	// An entity usually keeps its row from tick to tick, so try that row before scanning the world.
	if who.byHandle && who.isAt(s, who.last) {
		who.last.Key = s.UIDs(who.last.Table).Key(who.last.Row)
	} else {
		_, hits, err := w.Finder.Find(s, w.Driver, search.ByIndex(who.index), 1)
		if !who.byHandle {
			_, hits, err = w.Finder.FindLabel(s, w.Driver, who.uid, 1)
		}
		if len(hits) == 0 || (who.byHandle && !who.isAt(s, hits[0])) {
			return search.Hit{}, false, err
		}
		who.last = hits[0]
	}
	hasUID := possible && who.last.Key == key
	return who.last, !who.byUID || hasUID, nil
}

// isAt reports whether a row exists and holds the entity with the subject's index and generation.
func (who *Subject) isAt(s *snapshot.Snapshot, at search.Hit) bool {
	if at.Table >= len(s.Tables) || at.Row >= s.Tables[at.Table].Len {
		return false
	}
	index, generation := s.Storage.Split(s.Storage.Entity(at.Table, at.Row))
	return index == who.index && generation == who.generation
}
