package census

import (
	"bytes"
	"reflect"
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/compare"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// A field is the unit in which writes are reported. Structs are split into their members, and anything else is one
// field with all that it holds or leads to.
type field struct {
	plan   *plan
	name   Field
	offset uintptr
	// before and after are its types in the two worlds, since each moment of a recording may have its own.
	before, after *types.Type
	// mayShare says that it may lead to the data of another owner.
	mayShare bool
	// set has its one bit, if it is hashed.
	set fieldSet
}

// in returns the field in a value or a column of its component.
func (f *field) in(component ecs.Column) ecs.Column { return kernel.Field(component, f.offset) }

// A plan lists the fields of a component or a resource.
type plan struct {
	before, after *snapshot.Component
	name          Field
	plain         []*field // those that are compared as bytes
	hashed        []*field
	hashedSet     fieldSet
}

// usePlans makes the plans for the schemas of the two worlds. It reports whether those have changed.
func (c *ChangeCounter) usePlans() bool {
	schemas := [2]*snapshot.Schema{c.before.Schema, c.after.Schema}
	if schemas == c.schemas {
		return false
	}
	c.schemas = schemas
	c.components = newPlans(c.before.Components, c.after.Components)
	c.resources = newPlans(c.before.Resources, c.after.Resources)
	count := 0
	for _, plans := range [...][]plan{c.components, c.resources} {
		for i := range plans {
			for _, f := range plans[i].hashed {
				f.set = setOf(count)
				f.plan.hashedSet |= f.set
				count++
			}
		}
	}
	return true
}

func newPlans(before, after []*snapshot.Component) []plan {
	plans := make([]plan, len(after))
	for id, c := range after {
		p := &plans[id]
		*p = plan{before: c, after: c, name: Field{c.Name, c.Resource}}
		if id < len(before) {
			p.before = before[id]
		}
		p.add(field{plan: p, name: p.name, before: p.before.Type, after: c.Type})
	}
	return plans
}

func (p *plan) add(f field) {
	t := f.after
	switch {
	case len(t.Parts) == 0 || len(f.before.Parts) == 0 || t.Size != f.before.Size:
		// There is nothing that both worlds have.
	case t.Kind == reflect.Struct && t.Role == types.Ordinary && t.Standard == types.NotStandard:
		p.addMembers(f)
	case t.Solid || t.Role == types.Entity:
		p.plain = append(p.plain, &f)
	default:
		f.mayShare = compare.MayShare(t)
		p.hashed = append(p.hashed, &f)
	}
}

func (p *plan) addMembers(outer field) {
	for _, m := range outer.after.Members {
		isSame := func(other types.Field) bool { return other.Name == m.Name && other.Offset == m.Offset }
		i := slices.IndexFunc(outer.before.Members, isSame)
		if i < 0 {
			continue
		}
		p.add(field{
			plan:   p,
			name:   Field{types.Join(outer.name.Path, m.Name), outer.name.Resource},
			offset: outer.offset + m.Offset,
			before: outer.before.Members[i].Type,
			after:  m.Type,
		})
	}
}

// hasSameBytes reports whether the field's own bytes are equal in two values of its component.
func (f *field) hasSameBytes(earlier, later ecs.Column) bool {
	return bytes.Equal(kernel.Bytes(f.in(earlier), 0, f.after.Size), kernel.Bytes(f.in(later), 0, f.after.Size))
}
