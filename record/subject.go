package record

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// subject is an entity, by its UID, by its index and generation, or by both.
type subject struct {
	uid               drawq.UID
	index, generation uint32
	byUID, byHandle   bool
}

func subjectOf(e debugcore.Entity) subject { return subject{e.UID, e.Index, e.Generation, true, true} }

// namesEntity reports whether some text is meant as an entity. No type's name starts so.
func namesEntity(text string) bool { return strings.IndexAny(text, "#+-0123456789") == 0 }

// parseSubject reads "42" or "#42" as a UID, and "7.0" as an index and a generation.
func parseSubject(text string) (subject, error) {
	if index, generation, dotted := strings.Cut(text, "."); dotted {
		i, errIndex := strconv.ParseUint(index, 10, 32)
		g, errGeneration := strconv.ParseUint(generation, 10, 32)
		if errIndex == nil && errGeneration == nil {
			return subject{index: uint32(i), generation: uint32(g), byHandle: true}, nil
		}
	} else if uid, err := drawq.ParseUID(strings.ReplaceAll(strings.TrimPrefix(text, "#"), ",", "")); err == nil {
		return subject{uid: uid, byUID: true}, nil
	}
	return subject{}, fmt.Errorf("%.80q is no entity; write a UID such as 42, or an index and a generation such as 7.0", text)
}

func (who subject) String() string {
	if who.byUID {
		return "#" + who.uid.String()
	}
	return fmt.Sprintf("entity %d.%d", who.index, who.generation)
}

// locate finds a subject in a pass. Of several with one UID, it takes that with the lowest index.
func (c *cursor) locate(s *snapshot.Snapshot, who subject) (hit search.Hit, alive bool, err error) {
	key, possible := s.KeyOfUID(who.uid)
	filter := scan.Filter(search.ByUID(key))
	if who.byHandle {
		filter = search.ByIndex(who.index)
	}
	_, hits, err := c.reader.Finder.Find(s, c.reader.Driver, filter, 1)
	if len(hits) == 0 {
		return hit, false, err
	}
	_, generation := s.Storage.Split(s.Storage.Entity(hits[0].Table, hits[0].Row))
	return hits[0], (!who.byHandle || generation == who.generation) && (!who.byUID || possible && hits[0].Key == key), nil
}
