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

// tracer works out a history from its end back, with a cursor on each side of a moment.
type tracer struct {
	*Recording
	ctx           context.Context //nolint:containedctx // It lives for one call.
	moments       []moment
	before, after *cursor
	fields        []string

	history History // with its changes in reverse
	entity  ecs.Handle
}

func (t *tracer) trace(name string) error {
	t.history.Changes = []Change{}
	last := len(t.moments) - 1
	err := t.after.read(t.moments[last].number, func(s *snapshot.Snapshot) error { return t.choose(s, name) })
	if err == nil && t.history.Resource == "" {
		last, err = t.findLast(name)
	}
	for i := last; i >= 0 && err == nil; i-- {
		if t.history.Cut = len(t.history.Changes) >= maxChanges; t.history.Cut {
			break
		}
		if err = t.reportProgress(t.ctx, len(t.moments)-1-i, len(t.moments)); err == nil {
			err = atTick(t.moments[i], t.traceMoment(i))
		}
	}
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

// choose checks the fields. Those of a resource may leave out its name.
func (t *tracer) choose(s *snapshot.Snapshot, name string) error {
	if !subject.IsName(name) {
		f, err := s.Field(name)
		if err != nil {
			return fmt.Errorf("%w; give a UID such as 42, an entity such as 7.0, or a resource", err)
		}
		if !f.Component.Resource {
			return fmt.Errorf("%s is a component; put a UID before it, to say whose", f.Component.Name)
		}
		given := t.fields
		if t.history.Resource, t.fields = f.Component.Name, nil; len(given) == 0 {
			t.fields = []string{f.String()}
		}
		for _, path := range given {
			if whole, err := s.Field(path); err != nil || whole.Component != f.Component {
				path = types.Join(f.String(), path)
			}
			t.fields = append(t.fields, path)
		}
	}
	_, err := t.resolve(s)
	return err
}

func (t *tracer) resolve(s *snapshot.Snapshot) (fields []snapshot.Field, err error) {
	for _, path := range t.fields {
		f, err := s.Field(path)
		if err == nil {
			err = f.Readable()
		}
		if err == nil && f.Component.Resource && t.history.Resource == "" {
			err = fmt.Errorf("%s is a resource, which has a history of its own", f.Component.Name)
		}
		if err != nil {
			return nil, err
		}
		fields = append(fields, f)
	}
	return fields, nil
}

// findLast returns the last moment at which an entity is alive, and notes its removal after that.
func (t *tracer) findLast(name string) (int, error) {
	who, err := subject.Parse(name)
	last := len(t.moments) - 1
	for ; last >= -1 && err == nil; last-- {
		at := t.moments[max(last, 0)]
		if last < 0 { // the first moment may be the one that removed it
			if at.number--; !at.follows {
				break
			}
		}
		if err = t.reportProgress(t.ctx, len(t.moments)-1-last, len(t.moments)); err != nil {
			break
		}
		err = atTick(at, t.after.read(at.number, func(s *snapshot.Snapshot) error {
			hit, alive, err := who.Locate(t.after.reader, s)
			if alive {
				t.entity, t.history.Entity = s.Storage.Entity(hit.Table, hit.Row), new(debugcore.Entity(inspect.EntityAt(s, hit)))
			}
			return err
		}))
		if t.history.Entity != nil && err == nil {
			return last, t.noteRemoval(last + 1)
		}
	}
	if err == nil || errors.Is(err, ring.ErrForgotten) && last < len(t.moments)-2 { // which is not the first that it tried
		err = fmt.Errorf("%s is in no tick from %d to %d: %w", who, t.moments[min(max(last+1, 0), len(t.moments)-1)].tick, t.moments[len(t.moments)-1].tick, debugcore.ErrGone)
	}
	return 0, err
}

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

// add puts the changes of a moment before those so far.
func (t *tracer) add(at moment, changes ...Change) {
	for _, change := range slices.Backward(changes) {
		change.Tick, change.System = at.tick, at.system
		t.history.Changes = append(t.history.Changes, change)
	}
}

// traceMoment adds the changes that lead to a moment. It returns errEnough at the birth or the start.
func (t *tracer) traceMoment(i int) error {
	at, born := t.moments[i], false
	err := t.after.read(at.number, func(after *snapshot.Snapshot) error {
		fields, err := t.resolve(after)
		if err != nil {
			return err
		}
		if at.follows {
			err = t.before.read(at.number-1, func(before *snapshot.Snapshot) error {
				if born = t.entity != 0 && (!before.Storage.Alive(t.entity) || before.UIDOf(t.entity) != t.history.Entity.UID); !born {
					t.add(at, t.changes(before, after, fields)...)
				}
				return nil
			})
			if err == nil && !born && i > 0 || err != nil && !errors.Is(err, ring.ErrForgotten) {
				return err
			}
			if err == nil && !born {
				return errEnough
			}
		}
		event := Created
		if !born {
			event, at.system = Existed, ""
		}
		t.add(at, t.values(after, fields, event)...)
		return errEnough
	})
	if errors.Is(err, ring.ErrForgotten) && len(t.history.Changes) > 0 {
		t.history.Cut, err = true, errEnough
	}
	return err
}

func (t *tracer) changes(before, after *snapshot.Snapshot, fields []snapshot.Field) (changes []Change) {
	var result compare.Result
	if t.entity == 0 {
		result = compare.ResourceChanges(before, after, fields, maxChangesInMoment)
	} else {
		result = compare.EntityChanges(before, after, t.entity, fields, maxChangesInMoment)
	}
	for _, d := range result.List {
		change := Change{Event: Changed, Field: types.Join(d.Component, d.Field), Old: d.A, New: d.B}
		if d.Field == "" {
			old, had := t.valueOf(before, d.Component, d.A)
			if now, has := t.valueOf(after, d.Component, d.B); had != has {
				change.Old, change.New = old, now
			}
		}
		changes = append(changes, change)
	}
	if result.Cut {
		changes = append(changes, Change{Event: Changed, Field: "(more fields)"})
	}
	return changes
}

// valueOf returns the text of a whole component or resource, and whether it is there. For a tag, and
// for one that is not there, the text is otherwise.
func (t *tracer) valueOf(s *snapshot.Snapshot, component, otherwise string) (text string, present bool) {
	c, err := s.Lookup(component)
	if err != nil {
		return otherwise, false
	}
	values := inspect.Fields(s, t.entity, []snapshot.Field{c.Whole()})
	if len(values) == 0 || c.Type.Size == 0 && !c.Relation {
		return otherwise, len(values) > 0
	}
	return values[0].Text, true
}

func (t *tracer) values(s *snapshot.Snapshot, fields []snapshot.Field, event Event) (changes []Change) {
	for i := 0; len(t.fields) == 0 && i < len(s.Components); i++ {
		fields = append(fields, s.Components[i].Whole())
	}
	for _, value := range inspect.Fields(s, t.entity, fields) {
		changes = append(changes, Change{Event: event, Field: value.Name, New: value.Text})
	}
	if len(changes) == 0 && t.entity != 0 {
		return []Change{{Event: event}}
	}
	return changes
}
