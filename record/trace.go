package record

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/compare"
	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/ring"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
	"github.com/massdebug/massdebug/internal/subject"
)

// tracer builds a history by walking backwards through the moments. It has two cursors, so that it can
// compare each moment with the one before.
type tracer struct {
	*Recording
	ctx           context.Context //nolint:containedctx // It lives for one call.
	moments       []moment
	before, after *cursor
	fields        []string

	history History    // its Changes are newest first until the walk is done
	entity  ecs.Handle // 0 for a resource
}

// trace fills in t.history for the entity or resource with the given name.
func (t *tracer) trace(name string) error {
	t.history.Changes = []Change{}
	last := len(t.moments) - 1
	err := t.after.read(t.moments[last].number, func(s *snapshot.Snapshot) error { return t.chooseFields(s, name) })
	if err != nil {
		return err
	}
	if t.history.Resource == "" {
		last, err = t.findLast(name)
		if err != nil {
			return err
		}
	}
	for i := last; i >= 0; i-- {
		if len(t.history.Changes) >= maxChanges {
			t.history.Cut = true
			return nil
		}
		if err := t.reportProgress(t.ctx, len(t.moments)-1-i, len(t.moments)); err != nil {
			return err
		}
		err := t.traceMoment(i)
		if errors.Is(err, errStop) {
			return nil
		}
		if err != nil {
			return atTick(t.moments[i], err)
		}
	}
	return nil
}

// chooseFields decides whether name is an entity or a resource, and validates the fields.
func (t *tracer) chooseFields(s *snapshot.Snapshot, name string) error {
	if !subject.IsName(name) {
		if err := t.chooseResource(s, name); err != nil {
			return err
		}
	}
	_, err := t.resolve(s)
	return err
}

// chooseResource makes the history that of a resource. The user may leave the resource's name out of a
// field, so chooseResource rewrites t.fields as full paths.
func (t *tracer) chooseResource(s *snapshot.Snapshot, name string) error {
	f, err := s.Field(name)
	if err != nil {
		return fmt.Errorf("%w; give a UID such as 42, an entity such as 7.0, or a resource", err)
	}
	if !f.Component.Resource {
		return fmt.Errorf("%s is a component; put a UID before it, to say whose", f.Component.Name)
	}
	t.history.Resource = f.Component.Name
	if len(t.fields) == 0 {
		t.fields = []string{f.String()}
		return nil
	}
	var paths []string
	for _, path := range t.fields {
		if asGiven, err := s.Field(path); err != nil || asGiven.Component != f.Component {
			path = types.Join(f.String(), path)
		}
		paths = append(paths, path)
	}
	t.fields = paths
	return nil
}

// resolve looks up t.fields in a snapshot.
func (t *tracer) resolve(s *snapshot.Snapshot) ([]snapshot.Field, error) {
	var fields []snapshot.Field
	for _, path := range t.fields {
		f, err := s.Field(path)
		if err != nil {
			return nil, err
		}
		if err := f.Readable(); err != nil {
			return nil, err
		}
		if f.Component.Resource && t.history.Resource == "" {
			return nil, fmt.Errorf("%s is a resource, which has a history of its own", f.Component.Name)
		}
		fields = append(fields, f)
	}
	return fields, nil
}

// findLast returns the index of the last moment at which the named entity is alive, and adds its removal
// to the history if a later moment follows. The index is -1 if the very first moment removed the entity.
func (t *tracer) findLast(name string) (int, error) {
	who, err := subject.Parse(name)
	if err != nil {
		return 0, err
	}
	newest := len(t.moments) - 1
	notFoundSince := func(oldest int) error {
		from := t.moments[oldest].tick
		to := t.moments[newest].tick
		return fmt.Errorf("%s is in no tick from %d to %d: %w", who, from, to, debugcore.ErrGone)
	}
	for i := newest; i >= -1; i-- {
		at := t.moments[max(i, 0)]
		if i < 0 { // look just before the first moment, which may be the one that removed the entity
			if !at.hasPrevious {
				break
			}
			at.number--
		}
		if err := t.reportProgress(t.ctx, newest-i, len(t.moments)); err != nil {
			return 0, err
		}
		err := t.locate(who, at)
		if errors.Is(err, ring.ErrForgotten) && i < newest {
			return 0, notFoundSince(max(i, 0)) // every moment that is still in memory has been searched
		}
		if err != nil {
			return 0, atTick(at, err)
		}
		if t.history.Entity != nil {
			return i, t.noteRemoval(i + 1)
		}
	}
	return 0, notFoundSince(0)
}

// locate sets t.entity and t.history.Entity if who is alive at a moment.
func (t *tracer) locate(who *subject.Subject, at moment) error {
	return t.after.read(at.number, func(s *snapshot.Snapshot) error {
		hit, alive, err := who.Locate(t.after.workspace, s)
		if alive {
			t.entity = s.Storage.Entity(hit.Table, hit.Row)
			t.history.Entity = new(debugcore.Entity(inspect.EntityAt(s, hit)))
		}
		return err
	})
}

// noteRemoval adds the entity's removal at t.moments[i], unless i is past the last moment.
func (t *tracer) noteRemoval(i int) error {
	if i == len(t.moments) {
		return nil
	}
	return t.after.read(t.moments[i].number, func(s *snapshot.Snapshot) error {
		removal := Change{Event: Removed}
		if s.Storage.Alive(t.entity) {
			removal.New = "#" + s.UIDOf(t.entity).String()
		}
		t.add(t.moments[i], removal)
		return nil
	})
}

// add adds the changes of a moment, which is earlier than all moments that have been added so far.
func (t *tracer) add(at moment, changes ...Change) {
	for _, change := range slices.Backward(changes) {
		change.Tick, change.System = at.tick, at.system
		t.history.Changes = append(t.history.Changes, change)
	}
}

// traceMoment adds the changes that led to t.moments[i]. It returns errStop if there is nothing earlier to
// trace, because the entity was created at this moment or the moments start here.
func (t *tracer) traceMoment(i int) error {
	at := t.moments[i]
	err := t.after.read(at.number, func(after *snapshot.Snapshot) error {
		fields, err := t.resolve(after)
		if err != nil {
			return err
		}
		created := false
		if at.hasPrevious {
			err := t.before.read(at.number-1, func(before *snapshot.Snapshot) error {
				created = !t.existsIn(before)
				if !created {
					t.add(at, t.changes(before, after, fields)...)
				}
				return nil
			})
			if err != nil && !errors.Is(err, ring.ErrForgotten) {
				return err
			}
			if err == nil && !created {
				if i == 0 {
					return errStop
				}
				return nil
			}
		}
		// There is no earlier value to compare with, so the history starts with the current values.
		event := Created
		if !created {
			event = Existed
			at.system = ""
		}
		t.add(at, t.values(after, fields, event)...)
		return errStop
	})
	if errors.Is(err, ring.ErrForgotten) && len(t.history.Changes) > 0 {
		t.history.Cut = true
		return errStop
	}
	return err
}

// existsIn reports whether the traced entity is alive in a snapshot, with the same UID. It is always true
// for a resource.
func (t *tracer) existsIn(s *snapshot.Snapshot) bool {
	if t.entity == 0 {
		return true
	}
	return s.Storage.Alive(t.entity) && s.UIDOf(t.entity) == t.history.Entity.UID
}

// changes lists what changed in the entity or the resource between two snapshots.
func (t *tracer) changes(before, after *snapshot.Snapshot, fields []snapshot.Field) []Change {
	var result compare.Result
	if t.entity == 0 {
		result = compare.ResourceChanges(before, after, fields, maxChangesInMoment)
	} else {
		result = compare.EntityChanges(before, after, t.entity, fields, maxChangesInMoment)
	}
	var changes []Change
	for _, d := range result.List {
		change := Change{Event: Changed, Field: types.Join(d.Component, d.Field), Old: d.A, New: d.B}
		if d.Field == "" {
			// If a whole component was added or removed, show its value.
			old, had := t.componentText(before, d.Component, d.A)
			now, has := t.componentText(after, d.Component, d.B)
			if had != has {
				change.Old, change.New = old, now
			}
		}
		changes = append(changes, change)
	}
	if result.Truncated {
		changes = append(changes, Change{Event: Changed, Field: "(more fields)"})
	}
	return changes
}

// componentText returns the text of a whole component or resource, and whether it is present. It returns
// fallback for a tag or a missing component.
func (t *tracer) componentText(s *snapshot.Snapshot, component, fallback string) (text string, present bool) {
	c, err := s.Lookup(component)
	if err != nil {
		return fallback, false
	}
	values := inspect.Fields(s, t.entity, []snapshot.Field{c.Whole()})
	if len(values) == 0 {
		return fallback, false
	}
	if isTag := c.Type.Size == 0 && !c.Relation; isTag {
		return fallback, true
	}
	return values[0].Text, true
}

// values returns a Created or Existed event with the current value of each field, or of each component if
// the user named no fields.
func (t *tracer) values(s *snapshot.Snapshot, fields []snapshot.Field, event Event) []Change {
	if len(t.fields) == 0 {
		for i := range s.Components {
			fields = append(fields, s.Components[i].Whole())
		}
	}
	var changes []Change
	for _, value := range inspect.Fields(s, t.entity, fields) {
		changes = append(changes, Change{Event: event, Field: value.Name, New: value.Text})
	}
	if len(changes) == 0 && t.entity != 0 {
		return []Change{{Event: event}}
	}
	return changes
}
