package compare

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// Rules says what is compared in the snapshots of one schema. The zero value compares all entities,
// by UID or else by index.
type Rules struct {
	Excluded Exclusions
	// Resources makes them count. Otherwise a diff only mentions those that differ.
	Resources bool
	// Skip, unless it is nil, chooses the entities that are left out.
	Skip scan.Filter
	// PairBy, unless it is nil, is from [PairBy]. It takes the place of the UID where an entity has it.
	PairBy *snapshot.Field
	// IgnoreIndex says that the worlds give out indices differently. An entity that has no other
	// identity then goes by its values. PairBy needs it.
	IgnoreIndex bool
}

// PairBy resolves the field that names entities.
func PairBy(schema *snapshot.Schema, path string) (*snapshot.Field, error) {
	f, err := schema.Field(path)
	if err == nil {
		f.Path = f.Followed()
		err = f.Readable()
	}
	switch {
	case err != nil:
	case f.Component.Resource:
		err = fmt.Errorf("%s is a resource, and so the same for all entities", f.Component.Name)
	case f.Type.Kind != reflect.String && (!f.Type.Solid || f.Type.Size == 0):
		err = fmt.Errorf("it is a %s; name a field of text or of numbers", f.Type)
	default:
		return &f, nil
	}
	return nil, fmt.Errorf("cannot pair by %.80q: %w", path, err)
}

// identities tells the entities of one table apart, under IgnoreIndex.
type identities struct {
	snapshot    *snapshot.Snapshot
	pairBy      *snapshot.Field
	names, uids ecs.Column
}

// anonymous is the identity of all entities that have neither a name nor a UID.
const anonymous = golden

func (r *Rules) identitiesIn(s *snapshot.Snapshot, table int) identities {
	ids := identities{snapshot: s, pairBy: r.PairBy, uids: s.UIDs(table).Column}
	if r.PairBy != nil {
		ids.names = s.Column(table, r.PairBy.Component)
	}
	return ids
}

// identityOf has one live entity in row 0.
func (r *Rules) identityOf(s *snapshot.Snapshot, entity ecs.Handle) identities {
	ids := identities{snapshot: s, pairBy: r.PairBy}
	if r.PairBy != nil {
		ids.names = s.Get(entity, r.PairBy.Component)
	}
	if s.UID != nil {
		ids.uids = s.Get(entity, s.UID.Component)
	}
	return ids
}

// name returns the value that a row is paired by, if it has one.
func (ids *identities) name(row int) types.Value {
	if !ids.names.Present() {
		return types.Value{}
	}
	return ids.pairBy.At(ids.names, row)
}

func (ids *identities) hash(row int) uint64 {
	switch name := ids.name(row); {
	case !name.Exists():
	case name.Type.Kind == reflect.String:
		return hashBytes(name.Contents())
	case name.Type.IsInteger(): // of any width, and never the same as a UID
		return scramble(scramble(name.Type.Format().Widen(name.Bits())))
	default:
		return hashBytes(name.Bytes())
	}
	if s := ids.snapshot; ids.uids.Present() {
		if key, ok := s.UID.Key(ids.uids, row); ok {
			return hashUID(s.UIDOfKey(key))
		}
	}
	return anonymous
}

// unless is the filter that keeps what another removes.
type unless struct{ scan.Filter }

func (u *unless) Narrow(b *scan.Block) {
	all := b.Rows
	u.Filter.Narrow(b)
	all.AndNot(&b.Rows)
	b.Rows = all
}

// schedulers hold wall-clock times, and so differ between any two runs.
var schedulers = []string{"github.com/mlange-42/arche-model/model model.Systems", "github.com/mlange-42/ark-tools/app app.Systems"}

// typesOf returns components or resources as they are compared, with nil for those left out.
func (r *Rules) typesOf(components []*snapshot.Component) []*types.Type {
	list := make([]*types.Type, len(components))
	for id, c := range components {
		if !isScheduler(c) {
			list[id] = r.Excluded.apply(c.Type)
		}
	}
	return list
}

func isScheduler(c *snapshot.Component) bool {
	return c.Resource && slices.Contains(schedulers, c.Type.FullName())
}
