package snapshot

import (
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
)

// Identity says which entity is meant, from one snapshot of a world to the next. Everything that follows an
// entity through time goes by it: prev, blame, histories, series and the panel's selection.
//
// An entity is its handle and its declared UID. A pool keeps the handle and gives out a new UID, and so makes
// a new entity. A guessed UID is only a label, since the field may be anything, such as a seat number that
// entities exchange. Identities mean nothing across a reset, after which the ECS issues the same handles
// again; see [Snapshot.Resets].
type Identity struct {
	Handle ecs.Handle
	// UID is the declared UID. It is 0 if none is declared, or the entity has none yet.
	UID drawq.UID
}

// ContinuesAs reports whether an entity is still the same in a later snapshot. To gain a UID is not to be
// born, whether the component was missing or held 0.
func (id Identity) ContinuesAs(later Identity) bool {
	return id.Handle == later.Handle && (id.UID == later.UID || id.UID == drawq.UID{})
}

// DeclaredUID returns the UID field if the user has declared it, and nil if it is guessed or there is none.
func (s *Schema) DeclaredUID() *Number { return s.declared.UID }

// IdentityAt returns the identity of the entity in a row.
func (s *Snapshot) IdentityAt(table, row int) Identity {
	id := Identity{Handle: s.Storage.Entity(table, row)}
	if s.DeclaredUID() != nil {
		id.UID, _ = s.UIDs(table).Own(row)
	}
	return id
}

// IdentityOf returns the identity of a live entity.
func (s *Snapshot) IdentityOf(entity ecs.Handle) Identity {
	id := Identity{Handle: entity}
	if s.DeclaredUID() != nil {
		id.UID, _ = s.OwnUIDOf(entity)
	}
	return id
}

// Resets returns a number that changes whenever the live world is reset. It is always 0 for a recording,
// which marks its resets itself, and for an ECS that cannot tell. Call it on the goroutine that owns the world.
func (s *Snapshot) Resets() int { return resetsOf(s.Storage) }

// Resets is [Snapshot.Resets], without taking a snapshot.
func (s *Source) Resets() int { return resetsOf(s.storage) }

func resetsOf(storage ecs.Storage) int {
	if counter, ok := storage.(ecs.ResetCounter); ok {
		return counter.Resets()
	}
	return 0
}
