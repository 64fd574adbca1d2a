package search

import (
	"fmt"
	"go/ast"
	"go/token"
	"math"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// This file compiles entities as values: one that is named, as in #42, and the one that is being matched.

// selfName stands for the entity that is being matched.
const selfName = "self"

// maxNamedEntities limits the entities in one expression, since each takes a pass over the world.
const maxNamedEntities = 16

// nobody is the handle of a name that no entity has. It equals no link, not even one that is not set.
const nobody ecs.Handle = math.MaxUint64

// namedEntity is an entity that an expression names. Like a resource, it is the same for every entity.
type namedEntity struct {
	ref    snapshot.EntityRef
	column *snapshot.Component
	// asValue is true if the name must stand for one entity. As a condition, it matches all that have the UID.
	asValue bool
	unknown omit.Omission // for a UID that nobody has
	asIndex omit.Omission // for such a UID, if it is the index of an entity that has none

	// These belong to the snapshot that the program was last prepared for.
	handle [1]ecs.Handle
	byUID  uidFilter
	// tookIndex is true if the world has UIDs, and yet the number found an entity by its index.
	tookIndex bool
	finder    Finder
}

// isPlaceholder reports whether an identifier stands for text that Go cannot parse.
func (s *source) isPlaceholder(e ast.Expr) bool {
	ident, ok := e.(*ast.Ident)
	return ok && ident.Name != s.textOf(e)
}

// entityIn returns the entity that an expression names, if it is such a name.
func (s *source) entityIn(e ast.Expr) (snapshot.EntityRef, bool) {
	if !s.isPlaceholder(e) {
		return snapshot.EntityRef{}, false
	}
	ref, err := snapshot.ParseRef(s.textOf(e))
	return ref, err == nil
}

func (c *compiler) addEntity(at ast.Expr, ref snapshot.EntityRef) (*namedEntity, error) {
	if ref.Run != 0 {
		return nil, c.errorf(at, "a search reads one moment, so leave out \"in run %d\" and choose that run", ref.Run)
	}
	for _, old := range c.entities {
		if old.ref == ref {
			return old, nil
		}
	}
	if len(c.entities) == maxNamedEntities {
		return nil, c.errorf(at, "the expression is over the limit of %d named entities", maxNamedEntities)
	}
	n := &namedEntity{ref: ref, column: c.derive(ref.String(), types.Handle)}
	n.unknown = omit.Omission{Kind: omit.UnseenName, Text: fmt.Sprintf(
		"%s means nothing while no entity has that UID; name one that is gone as links print it, as in 7.0", ref)}
	n.asIndex = TakenAsIndex(ref)
	c.entities = append(c.entities, n)
	return n, nil
}

// namedEntity compiles the name of an entity as a field that links to it.
func (c *compiler) namedEntity(at ast.Expr, ref snapshot.EntityRef) (snapshot.Field, error) {
	n, err := c.addEntity(at, ref)
	if err != nil {
		return snapshot.Field{}, err
	}
	n.asValue = true
	c.ofWorld = true
	return n.column.Whole(), nil
}

// isEntity compiles the name of an entity as the condition that only it passes.
func (c *compiler) isEntity(at ast.Expr, ref snapshot.EntityRef) (condition, error) {
	n, err := c.addEntity(at, ref)
	if err != nil {
		return nil, err
	}
	if ref.HasHandle {
		return c.compare(operandOf(c.self()), token.EQL, operandOf(n.column.Whole())), nil
	}
	c.perEntity = true
	return (*hasUID)(n), nil
}

// hasUID passes the same entities as [Finder.FindLabel].
type hasUID namedEntity

func (c *hasUID) narrow(e *evaluator, rows *kernel.Bits) {
	if e.frame.ownerRow < 0 {
		c.byUID.narrowRows(e.Block, rows)
		return
	}
	uids := e.Snapshot.UIDs(e.Table)
	row := e.Start + e.frame.ownerRow
	_, hasOwn := uids.Own(row)
	always(uids.At(row) == c.byUID.uid && hasOwn != c.byUID.byIndex).narrow(e, rows)
}

// asEntity returns an operand as an entity if it can mean one: a relation means its target, and 7.0 means the
// entity that a link prints so. It returns any other operand unchanged.
func (c *compiler) asEntity(o operand, e ast.Expr) (operand, error) {
	if o.field != nil && c.isRelation(*o.field) {
		return operandOf(c.targetOf(*o.field)), nil
	}
	literal, ok := ast.Unparen(e).(*ast.BasicLit)
	if !ok || literal.Kind != token.FLOAT {
		return o, nil
	}
	ref, err := snapshot.ParseRef(literal.Value)
	if err != nil {
		return o, nil //nolint:nilerr // It is an ordinary number.
	}
	f, err := c.namedEntity(e, ref)
	if err != nil {
		return o, err
	}
	return operandOf(f), nil
}

// self returns a field that links each entity to itself. Inside a total, that is the entity that is being counted.
func (c *compiler) self() snapshot.Field {
	c.perEntity = true
	return c.compute(selfName, types.Handle, func(e *evaluator, _ *kernel.Bits, scratch *columnScratch) ecs.Column {
		cells := scratch.cells()
		if e.Table == noTable {
			return ecs.Column{}
		}
		if row := e.frame.ownerRow; row >= 0 {
			*kernel.At[ecs.Handle](cells, 0) = e.Snapshot.Storage.Entity(e.Table, e.Start+row)
			return ecs.Column{Base: cells.Base}
		}
		e.Snapshot.Storage.Entities(e.Table, e.Start, kernel.SliceOf[ecs.Handle](cells, e.N))
		return cells
	})
}

func (n *namedEntity) cell() ecs.Column { return ecs.Column{Base: kernel.ColumnOf(n.handle[:]).Base} }

// find looks the entity up in a snapshot.
func (n *namedEntity) find(s *snapshot.Snapshot, driver *scan.Driver) error {
	if n.ref.HasHandle {
		return n.findByHandle(s, driver)
	}
	n.handle[0] = nobody
	n.byUID = uidFilter{uid: n.ref.UID, byIndex: s.UID == nil}
	holders, hits, err := n.finder.Find(s, driver, &n.byUID, 1)
	if err == nil && holders == 0 && !n.byUID.byIndex {
		n.byUID.byIndex = true
		holders, hits, err = n.finder.Find(s, driver, &n.byUID, 1)
	}
	n.tookIndex = holders > 0 && n.byUID.byIndex && s.UID != nil
	if err != nil || holders == 0 {
		return err
	}
	n.handle[0] = s.Storage.Entity(hits[0].Table, hits[0].Row)
	if holders > 1 && n.asValue {
		index, generation := s.Storage.Split(n.handle[0])
		return fmt.Errorf("%d entities are %s; name one, as in entity %d.%d", holders, n.ref, index, generation)
	}
	return nil
}

func (n *namedEntity) findByHandle(s *snapshot.Snapshot, driver *scan.Driver) error {
	handle, found, err := n.finder.HandleOf(s, driver, n.ref.Index, n.ref.Generation)
	// A pool may have given the handle to another entity.
	isReused := found && n.ref.HasUID && s.DeclaredUID() != nil && s.Storage.Alive(handle) &&
		!s.IdentityOf(handle).ContinuesAs(snapshot.Identity{Handle: handle, UID: n.ref.UID})
	if !found || isReused {
		handle = nobody
	}
	n.handle[0] = handle
	return err
}

// HandleOf returns the handle with an index and a generation, which need not be alive. Most ECSs pack the two side
// by side. For any other, it scans the world, and finds only an entity that is alive.
func (f *Finder) HandleOf(
	s *snapshot.Snapshot, driver *scan.Driver, index, generation uint32,
) (_ ecs.Handle, found bool, _ error) {
	matches := func(handle ecs.Handle) bool {
		i, g := s.Storage.Split(handle)
		return i == index && g == generation
	}
	if packed := ecs.Handle(generation)<<32 | ecs.Handle(index); matches(packed) {
		return packed, true, nil
	}
	_, hits, err := f.Find(s, driver, ByIndex(index), 1)
	if err != nil || len(hits) == 0 {
		return 0, false, err
	}
	handle := s.Storage.Entity(hits[0].Table, hits[0].Row)
	return handle, matches(handle), nil
}
