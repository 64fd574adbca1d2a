package compare

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/base/usage"
	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// Rules says what is compared in the snapshots of one schema. The zero value compares all entities and
// resources, and pairs entities by UID, or by index if they have no UID.
type Rules struct {
	Excluded Exclusions
	// Skip, if not nil, selects the entities to leave out.
	Skip Filter
	// PairBy, if not nil, is a field from [PairBy]. It replaces the UID for the entities that have it.
	PairBy *snapshot.Field
	// IgnoreIndex says that the worlds assign entity indices differently. An entity that has no other
	// identity is then paired by its values. PairBy requires IgnoreIndex.
	IgnoreIndex bool
	// Tolerance is how far floats may be apart in a diff; see [isClose]. Hashes take no account of it.
	Tolerance float64
}

// A Filter is a compiled search.
type Filter interface {
	scan.Filter
	// Prepare must be called for each snapshot before a pass over it.
	Prepare(*snapshot.Snapshot, *scan.Driver) error
	// Omissions lists what the last pass has passed over.
	Omissions() omit.List
}

// PairBy resolves the path of the field that identifies entities.
func PairBy(schema *snapshot.Schema, path string) (*snapshot.Field, error) {
	f, err := identifyingField(schema, path)
	if err != nil {
		return nil, usage.Errorf("cannot pair by %.80q: %w", path, err)
	}
	return f, nil
}

func identifyingField(schema *snapshot.Schema, path string) (*snapshot.Field, error) {
	f, err := schema.Field(path)
	if err != nil {
		return nil, err
	}
	f.Path = f.Followed()
	if err := f.Readable(); err != nil {
		return nil, err
	}
	if f.Component.Resource {
		return nil, fmt.Errorf("%s is a resource, and so the same for all entities", f.Component.Name)
	}
	onlyNumbers := f.Type.Solid && f.Type.Size > 0
	if f.Type.Kind != reflect.String && !onlyNumbers {
		return nil, fmt.Errorf("it is a %s; name a field of text or of numbers", f.Type)
	}
	return &f, nil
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

// identityOf returns identities that have one live entity in row 0.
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

// hash hashes a row's identity: its name, or else its UID. A row that has neither is anonymous.
func (ids *identities) hash(row int) uint64 {
	switch name := ids.name(row); {
	case !name.Exists(): // fall back on the UID
	case name.Type.Kind == reflect.String:
		return hashBytes(name.Contents())
	case name.Type.IsInteger(): // widened, and scrambled twice so that it does not match an equal UID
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

// invertedFilter keeps the rows that another filter removes.
type invertedFilter struct{ scan.Filter }

func (f *invertedFilter) Narrow(b *scan.Block) {
	all := b.Rows
	f.Filter.Narrow(b)
	all.AndNot(&b.Rows)
	b.Rows = all
}

// schedulers names the resources that are never compared. They hold wall-clock times, and so differ
// between any two runs.
var schedulers = []string{
	"github.com/mlange-42/arche-model/model model.Systems",
	"github.com/mlange-42/ark-tools/app app.Systems",
}

// typesOf returns the types of components or resources with the exclusions applied. A type that is left
// out entirely is nil.
func (r *Rules) typesOf(components []*snapshot.Component, ignorer *types.Ignorer) []*types.Type {
	list := make([]*types.Type, len(components))
	for id, c := range components {
		if !IsScheduler(c) {
			list[id] = r.Excluded.apply(ignorer.Variant(c.Type))
		}
	}
	return list
}

// IsScheduler reports whether a resource is one of those that are never compared.
func IsScheduler(c *snapshot.Component) bool {
	return c.Resource && slices.Contains(schedulers, c.Type.FullName())
}
