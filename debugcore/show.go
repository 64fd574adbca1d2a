package debugcore

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/past"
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

// Show returns all of an entity or a resource, or only some fields, such as "Route.Points". The argument who is a name
// as for [Debugger.EntityByRef], or a resource's name or a path in it.
//
// Each component or field is listed as at most limit values. Unlike in [Debugger.Inspect], one list or map may take all
// of those. If no such entity is alive, the error wraps [ErrGone].
func (d *Debugger) Show(who string, limit int, fields ...string) (Shown, error) {
	return read(d, loop.Search, func(s *snapshot.Snapshot) (Shown, error) {
		if limit < 1 {
			return Shown{}, fmt.Errorf("the limit is %d; it must be 1 or more", limit)
		}
		sh := shower{snapshot: s, limit: limit}
		var err error
		if past.LooksLikeRef(who) {
			err = sh.addEntities(d.workspace, who, fields)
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
	snapshot *snapshot.Snapshot
	limit    int
	omitted  omit.List
}

func (sh *shower) addEntities(w *loop.Workspace, name string, paths []string) error {
	s := sh.snapshot
	ref, err := past.ParseRef(name)
	if err != nil {
		return err
	}
	fields, err := entityFields(s, paths)
	if err != nil {
		return err
	}
	hits, err := ref.Find(w, s, past.MaxLives+1)
	if len(hits) == 0 {
		return fmt.Errorf("%s: %w", ref, cmp.Or(err, ErrGone))
	}
	if len(hits) > past.MaxLives {
		hits = hits[:past.MaxLives]
		sh.omitted.Addf(omit.OverLimit, "only %d of the entities that go by %s are shown", len(hits), ref)
	}
	for _, hit := range hits {
		handle := s.Storage.Entity(hit.Table, hit.Row)
		entity := Entity(inspect.EntityAt(s, hit))
		for _, f := range fields {
			if len(paths) > 0 && !s.Get(handle, f.Component).Present() {
				sh.omitted.Addf(omit.Failed, "%s has no %s", entity.Ref(), f.Component.Name)
			}
		}
		sh.Entities = append(sh.Entities, Inspection{
			Entity:     entity,
			Category:   inspect.CategoryOf(s, handle),
			Components: sh.values(handle, fields),
		})
	}
	return nil
}

// entityFields resolves some paths in components. If there are none, it returns every component, sorted by name.
func entityFields(s *snapshot.Snapshot, paths []string) ([]snapshot.Field, error) {
	var fields []snapshot.Field
	if len(paths) == 0 {
		for _, c := range s.Components {
			fields = append(fields, c.Whole())
		}
		slices.SortFunc(fields, func(a, b snapshot.Field) int { return cmp.Compare(a.Component.Name, b.Component.Name) })
	}
	for _, path := range paths {
		f, err := s.Field(path)
		if err != nil {
			return nil, err
		}
		if f.Component.Resource {
			return nil, fmt.Errorf("%s is a resource, and no part of an entity", f.Component.Name)
		}
		fields = append(fields, f)
	}
	return fields, nil
}

func (sh *shower) addResource(name string, paths []string) error {
	s := sh.snapshot
	whole, err := resourceField(s, name)
	if err != nil {
		return err
	}
	if !s.Resource(whole.Component).Present() {
		return fmt.Errorf("the world holds no %s at this moment", whole.Component.Name)
	}
	var fields []snapshot.Field
	for _, path := range paths {
		f, err := s.Field(path)
		if err != nil || f.Component != whole.Component { // the path may leave out the resource's name
			f, err = whole.Component.Field(types.Join(whole.Text, path))
		}
		if err != nil {
			return err
		}
		fields = append(fields, f)
	}
	if len(paths) == 0 {
		fields = append(fields, whole)
	}
	sh.Resource = sh.values(0, fields)
	return nil
}

// resourceField resolves a resource's name, even if a component has it too, or else a path in a resource.
func resourceField(s *snapshot.Snapshot, name string) (snapshot.Field, error) {
	resources := slices.DeleteFunc(s.AllNamed(name), func(c *snapshot.Component) bool { return !c.Resource })
	if len(resources) == 1 {
		return resources[0].Whole(), nil
	}
	f, err := s.Field(name)
	if err == nil && !f.Component.Resource {
		err = fmt.Errorf("%s is a component; put a UID before it, to say whose", f.Component.Name)
	}
	return f, err
}

func (sh *shower) values(entity ecs.Handle, fields []snapshot.Field) []Value {
	nodes := inspect.Trees(sh.snapshot, entity, fields, sh.limit)
	for _, node := range nodes {
		if !node.IsWhole() {
			sh.omitted.Addf(omit.OverLimit, "%s is cut short at each %q; name a field of it, or raise the limit",
				node.Name, printable.Ellipsis)
		}
	}
	return convert(nodes, valueOf)
}
