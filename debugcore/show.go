package debugcore

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/base/usage"
	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// Shown is the result of [Debugger.Show].
type Shown struct {
	// Entities has each entity that goes by the name, up to 20. It is empty for a resource.
	Entities []Inspection `json:"entities,omitempty"`
	// Resource has the resource, or each of its fields that was asked for.
	Resource []Value `json:"resource,omitempty"`
	// LeftOut names the values that are cut short, and the fields that an entity lacks.
	LeftOut string `json:"left_out,omitempty"`
}

// String returns each entity as [Inspection.String] does, or the resource. It does not include LeftOut.
func (s Shown) String() string {
	lines := appendLines(nil, s.Resource, "")
	for _, entity := range s.Entities {
		lines = append(lines, entity.String())
	}
	return strings.Join(lines, "\n")
}

// Show returns all of an entity or a resource, or up to 32 fields, which are written as the Columns of a [Query] are.
// The argument who is a name as for [Debugger.EntityByRef], or a resource's name or a path in it.
//
// Each component or field is listed as at most limit values. Unlike in [Debugger.Inspect], one list or map may take all
// of those. If no such entity is alive, the error wraps [ErrGone].
func (d *Debugger) Show(who string, limit int, fields ...string) (Shown, error) {
	return read(d, loop.Search, func(s *snapshot.Snapshot) (Shown, error) {
		if limit < 1 {
			return Shown{}, fmt.Errorf("the limit is %d; it must be 1 or more", limit)
		}
		if len(fields) > maxQueryColumns {
			return Shown{}, usage.Errorf("%d fields are over the limit of %d", len(fields), maxQueryColumns)
		}
		sh := shower{workspace: d.workspace, snapshot: s, limit: limit}
		var err error
		if snapshot.LooksLikeRef(who) {
			err = sh.addEntities(who, fields)
		} else {
			err = sh.addResource(who, fields)
		}
		if err != nil {
			return Shown{}, err
		}
		sh.LeftOut = sh.omitted.String()
		return sh.Shown, nil
	})
}

// shower builds a [Shown].
type shower struct {
	Shown
	workspace *loop.Workspace
	snapshot  *snapshot.Snapshot
	limit     int
	omitted   omit.List
}

func (sh *shower) addEntities(name string, paths []string) error {
	ref, err := snapshot.ParseRef(name)
	if err != nil {
		return err
	}
	hits, err := past.Find(sh.workspace, sh.snapshot, ref, past.MaxLives+1)
	if len(hits) == 0 {
		return fmt.Errorf("%s: %w", ref, cmp.Or(err, ErrGone))
	}
	if !ref.HasHandle && sh.snapshot.UID != nil {
		_, hasUID := sh.snapshot.UIDs(hits[0].Table).Own(hits[0].Row)
		if !hasUID {
			sh.omitted.Add(search.TakenAsIndex(ref))
		}
	}
	if len(hits) > past.MaxLives {
		hits = hits[:past.MaxLives]
		sh.omitted.Addf(omit.OverLimit, "only %d of the entities that go by %s are shown", len(hits), ref)
	}
	for _, hit := range slices.Clone(hits) { // an expression may search again
		if err := sh.addEntity(hit, paths); err != nil {
			return err
		}
	}
	return nil
}

func (sh *shower) addEntity(hit search.Hit, paths []string) error {
	s := sh.snapshot
	handle := s.Storage.Entity(hit.Table, hit.Row)
	entity := Entity(inspect.EntityAt(s, hit))
	var nodes []inspect.Node
	if len(paths) == 0 {
		for _, c := range s.Components {
			if node, has := inspect.Tree(s, handle, c.Whole(), sh.limit); has {
				nodes = append(nodes, node)
			}
		}
		slices.SortFunc(nodes, func(a, b inspect.Node) int { return cmp.Compare(a.Name, b.Name) })
	}
	for _, path := range paths {
		node, has, err := sh.entityValue(hit, path)
		if err != nil {
			return err
		}
		if has {
			nodes = append(nodes, node)
		} else {
			sh.omitted.Addf(omit.Failed, "%s has no %s", entity.Ref(), printable.Clean(path))
		}
	}
	inspection := Inspection{Entity: entity, Category: inspect.CategoryOf(s, handle), Components: sh.values(nodes)}
	sh.Entities = append(sh.Entities, inspection)
	return nil
}

func (sh *shower) entityValue(hit search.Hit, path string) (node inspect.Node, has bool, err error) {
	s := sh.snapshot
	f, isField := search.PlainField(s.Schema, path)
	if !isField {
		return sh.evaluate(path, &hit)
	}
	node, has = inspect.Tree(s, s.Storage.Entity(hit.Table, hit.Row), f, sh.limit)
	return node, has, nil
}

// evaluate is for a path that only an expression can follow, as through a map's key. hit is nil for a resource.
func (sh *shower) evaluate(path string, hit *search.Hit) (node inspect.Node, has bool, err error) {
	program, err := sh.workspace.ColumnProgram(path)
	if err != nil {
		return node, false, exportError(err)
	}
	if hit == nil && !program.OfWorld {
		return node, false, needsEntity(path)
	}
	hits := []search.Hit{*cmp.Or(hit, &search.Hit{})}
	err = program.Show(sh.snapshot, sh.workspace.Driver, hits, func(_ int, v types.Value) {
		node = inspect.TreeOfValue(sh.snapshot, printable.Clean(path), v, sh.limit)
		has = true
	})
	sh.omitted.Add(program.Omissions()...)
	return node, has, err
}

func needsEntity(name string) error {
	return usage.Errorf("%.80s is a component or a part of one; put a UID before it, to say whose", name)
}

func (sh *shower) addResource(name string, fields []string) error {
	name = sh.preferResource(name)
	paths := []string{name}
	if len(fields) > 0 {
		paths = nil
	}
	for _, field := range fields {
		if !strings.HasPrefix(field, name+".") { // the field may leave out the resource's name
			field = types.Join(name, field)
		}
		paths = append(paths, field)
	}
	var nodes []inspect.Node
	for _, path := range paths {
		node, has, err := sh.resourceValue(path)
		if err != nil {
			return err
		}
		if !has {
			return fmt.Errorf("the world holds no %.80s at this moment", path)
		}
		nodes = append(nodes, node)
	}
	sh.Resource = sh.values(nodes)
	return nil
}

// preferResource returns the resource's own name for a name that a component may have too.
func (sh *shower) preferResource(name string) string {
	resources := slices.DeleteFunc(sh.snapshot.AllNamed(name), func(c *snapshot.Component) bool { return !c.Resource })
	if len(resources) == 1 {
		return resources[0].Name
	}
	return strings.TrimSpace(name)
}

func (sh *shower) resourceValue(path string) (node inspect.Node, has bool, err error) {
	f, err := sh.snapshot.Field(path)
	switch {
	case err != nil && strings.ContainsAny(path, ".["):
		return sh.evaluate(path, nil)
	case err != nil:
		return node, false, err
	case !f.Component.Resource:
		return node, false, needsEntity(path)
	}
	node, has = inspect.Tree(sh.snapshot, 0, f, sh.limit)
	return node, has, nil
}

// values converts some trees, and notes those that are cut short.
func (sh *shower) values(nodes []inspect.Node) []Value {
	for _, node := range nodes {
		if !node.IsWhole() {
			sh.omitted.Addf(omit.OverLimit, "%s is cut short at each %q; name a field of it, or raise the limit",
				node.Name, printable.Ellipsis)
		}
	}
	return convert(nodes, valueOf)
}
