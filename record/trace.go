package record

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/base/usage"
	"github.com/massdebug/massdebug/internal/engine/compare"
	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// tracer builds histories by walking backwards through the moments. It has a second cursor, so that it can
// compare each moment with the one before.
type tracer struct {
	*question
	before *past.Cursor
	finder compare.ChangeFinder
	fields []string
	// resolved has the fields in each schema that has been met.
	resolved map[*snapshot.Schema][]compare.Watched
	// hasValue says, for each of the fields that leads through a map or an interface, whether it has led to a value.
	hasValue map[string]bool
	// resource is the name of the resource that is traced, or "" for entities.
	resource string
	// changesLeft is how many more changes all histories together may have.
	changesLeft int
	source      historySource

	history History    // in progress; its Changes are newest first until the walk is done
	entity  ecs.Handle // of that history, or 0 for a resource
}

func newTracer(q *question, fields []string) *tracer {
	t := &tracer{question: q, before: q.recording.past.NewCursor(), fields: fields, changesLeft: maxChanges}
	t.resolved = map[*snapshot.Schema][]compare.Watched{}
	t.hasValue = map[string]bool{}
	t.source.recording = q.recording
	t.before.Head.Sparse = true
	t.cursor.Head.Sparse = true
	return t
}

// traceAll returns at least one history, the latest first.
func (t *tracer) traceAll(name string) ([]History, error) {
	last, _ := t.timeline.Last()
	if err := t.cursor.Read(last, func(s *snapshot.Snapshot) error { return t.chooseFields(s, name) }); err != nil {
		return nil, err
	}
	lives, err := t.findLives(name)
	if err != nil {
		return nil, err
	}
	var histories []History
	for _, life := range lives {
		if err := t.trace(life); err != nil {
			return nil, err
		}
		slices.Reverse(t.history.Changes)
		histories = append(histories, t.history)
	}
	t.noteAbsentFields()
	return histories, nil
}

// noteAbsentFields names the paths through a map or an interface that never led to a value, as one with a misspelt
// key does not.
func (t *tracer) noteAbsentFields() {
	for _, path := range slices.Sorted(maps.Keys(t.hasValue)) {
		if !t.hasValue[path] {
			t.omitted.Addf(omit.UnseenName, "%s has no value in these ticks", path)
		}
	}
}

// findLives returns those of the named entities. A resource has one life in each run.
func (t *tracer) findLives(name string) ([]*past.Life, error) {
	if t.resource != "" {
		lives, omitted := t.timeline.Worlds()
		t.omitted.Add(omitted...)
		return lives, nil
	}
	ref, err := snapshot.ParseRef(name)
	if err != nil {
		return nil, err
	}
	lives, omitted, err := t.cursor.Lives(t.walk, t.timeline, ref)
	t.omitted.Add(omitted...)
	return lives, err
}

// trace fills in t.history for one life.
func (t *tracer) trace(life *past.Life) error {
	t.history = History{Resource: t.resource, Run: t.runOf(life.Last), Changes: []Change{}}
	t.entity = life.Identity.Handle
	t.finder = compare.ChangeFinder{}
	if t.resource == "" {
		t.history.Entity = new(debugcore.Entity(life.Entity))
		if err := t.noteRemoval(life); err != nil {
			return err
		}
	}
	for at, more := life.Last, true; more && t.timeline.Has(at); {
		if t.changesLeft <= 0 {
			t.history.Cut = true
			return nil
		}
		if err := t.walk.Report(int(life.Last.Seq-at.Seq), int(life.Last.Seq-life.First.Seq+1)); err != nil {
			return err
		}
		before, hasBefore := t.timeline.Before(at)
		more = hasBefore && life.Includes(before)
		var err error
		if more {
			err = t.addChanges(before, at)
		}
		if !more || errors.Is(err, tape.ErrForgotten) {
			more = false
			err = t.addFirstValues(at, hasBefore && err == nil && !t.omitted.Has(omit.Forgotten))
		}
		if errors.Is(err, tape.ErrForgotten) && len(t.history.Changes) > 0 {
			t.history.Cut = true
			return nil
		}
		if err != nil {
			return err
		}
		at = before
	}
	return nil
}

// chooseFields decides whether name is an entity or a resource, and validates the fields.
func (t *tracer) chooseFields(s *snapshot.Snapshot, name string) error {
	if !snapshot.LooksLikeRef(name) {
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
	f, err := compare.Watch(s.Schema, name, search.ParseKey)
	// A resource that the recording lacks is a failure, as a missing entity is. Any other error is a mistake in the name.
	if !errors.Is(err, snapshot.ErrNotRegistered) {
		err = usage.Mark(err)
	}
	if err != nil {
		return fmt.Errorf("%w; give a UID such as 42, an entity such as 7.0, or a resource", err)
	}
	if !f.Component.Resource {
		return usage.Errorf("%s is a component; put a UID before it, to say whose", f.Component.Name)
	}
	t.resource = f.Component.Name
	if len(t.fields) == 0 {
		t.fields = []string{f.String()}
		return nil
	}
	var paths []string
	for _, path := range t.fields {
		asGiven, err := compare.Watch(s.Schema, path, search.ParseKey)
		if err != nil || asGiven.Component != f.Component {
			path = types.Join(f.String(), path)
		}
		paths = append(paths, path)
	}
	t.fields = paths
	return nil
}

// resolve looks up t.fields in a snapshot.
func (t *tracer) resolve(s *snapshot.Snapshot) ([]compare.Watched, error) {
	fields, known := t.resolved[s.Schema]
	if known {
		return fields, nil
	}
	for _, path := range t.fields {
		f, err := compare.Watch(s.Schema, path, search.ParseKey)
		if err != nil {
			return nil, usage.Mark(err)
		}
		if f.Component.Resource && t.resource == "" {
			return nil, usage.Errorf("%s is a resource, which has a history of its own", f.Component.Name)
		}
		fields = append(fields, f)
	}
	t.resolved[s.Schema] = fields
	return fields, nil
}

// noteRemoval adds the entity's removal, unless it is still alive where the timeline ends.
func (t *tracer) noteRemoval(life *past.Life) error {
	next, ok := t.timeline.After(life.Last)
	if !ok || !t.timeline.Has(next) {
		return nil
	}
	return t.cursor.Read(next, func(s *snapshot.Snapshot) error {
		removal := Change{Event: Removed}
		if s.Storage.Alive(t.entity) {
			removal.New = successorOf(s, t.entity)
		}
		t.add(next, removal)
		return nil
	})
}

// successorOf names the entity that a pool has made of a handle. It returns "" if the pool has only taken the UID away.
func successorOf(s *snapshot.Snapshot, handle ecs.Handle) string {
	uid := s.IdentityOf(handle).UID
	if uid == (drawq.UID{}) {
		return ""
	}
	return past.EntityRef{UID: uid, HasUID: true}.String()
}

// add adds the changes of a moment, which is earlier than all moments that have been added so far.
func (t *tracer) add(at past.Moment, changes ...Change) {
	for _, change := range slices.Backward(changes) {
		change.Tick = at.Tick
		change.Step = at.Step
		change.System = at.System
		t.history.Changes = append(t.history.Changes, change)
	}
	t.changesLeft -= len(changes)
	t.source.note(at, changes, t.entity != 0)
}

// addChanges adds the changes that led from one moment to the next.
func (t *tracer) addChanges(earlier, at past.Moment) error {
	return t.cursor.Read(at, func(after *snapshot.Snapshot) error {
		fields, err := t.resolve(after)
		if err != nil {
			return err
		}
		return t.before.Read(earlier, func(before *snapshot.Snapshot) error {
			t.lookForValues(after, fields)
			t.add(at, t.changes(before, after, fields)...)
			return nil
		})
	})
}

// addFirstValues starts the history with the values at a moment, since there are no earlier ones to compare with.
func (t *tracer) addFirstValues(at past.Moment, created bool) error {
	event := Created
	if !created {
		event = Existed
		at.System = ""
	}
	return t.cursor.Read(at, func(s *snapshot.Snapshot) error {
		fields, err := t.resolve(s)
		if err == nil {
			t.lookForValues(s, fields)
			t.add(at, t.values(s, fields, event)...)
		}
		return err
	})
}

func (t *tracer) lookForValues(s *snapshot.Snapshot, fields []compare.Watched) {
	for _, f := range fields {
		if f.Rest != "" && !f.HasGap() && !t.hasValue[f.String()] {
			_, t.hasValue[f.String()] = t.finder.Text(s, t.entity, f)
		}
	}
}

// changes lists what changed in the entity or the resource between two snapshots.
func (t *tracer) changes(before, after *snapshot.Snapshot, fields []compare.Watched) []Change {
	var result compare.Result
	if t.entity == 0 {
		result = t.finder.ResourceChanges(before, after, fields, maxChangesInMoment)
	} else {
		result = t.finder.EntityChanges(before, after, t.entity, fields, maxChangesInMoment)
	}
	t.omitted.Add(result.Omitted...)
	var changes []Change
	for _, d := range result.List {
		change := Change{Event: Changed, Field: types.Join(d.Component, d.Field), Old: d.A, New: d.B, Edit: d.Edit}
		if d.Field == "" {
			// If a whole component was added or removed, show its value.
			old, had := t.componentText(before, d.Component, d.A)
			now, has := t.componentText(after, d.Component, d.B)
			if had != has && old != now {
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
func (t *tracer) values(s *snapshot.Snapshot, fields []compare.Watched, event Event) []Change {
	if len(t.fields) == 0 {
		for i := range s.Components {
			fields = append(fields, compare.Watched{Field: s.Components[i].Whole()})
		}
	}
	var changes []Change
	for _, f := range fields {
		if f.Rest == "" {
			for _, value := range inspect.Fields(s, t.entity, []snapshot.Field{f.Field}) {
				changes = append(changes, Change{Event: event, Field: value.Name, New: value.Text})
			}
			continue
		}
		if text, exists := t.finder.Text(s, t.entity, f); exists {
			changes = append(changes, Change{Event: event, Field: f.String(), New: text})
		}
	}
	if len(changes) == 0 && t.entity != 0 {
		return []Change{{Event: event}}
	}
	return changes
}
