package debugcore_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

// serveOnce has ServeViewers answer one request of a viewer.
func serveOnce(t *testing.T, v *debugcore.Viewer, d *debugcore.Debugger, read func(*debugcore.Debugger)) {
	done := make(chan error, 1)
	go func() { done <- v.Do(t.Context(), d, read) }()
	for len(done) == 0 {
		d.ServeViewers()
		time.Sleep(time.Millisecond)
	}
	require.NoError(t, <-done)
}

func TestAViewerIsServedWithinItsLimits(t *testing.T) {
	s := newSquad()
	s.soldiers(upTo(10)...)
	d := attach(t, &s.World, squadVocabulary(), soldierLayer(debugcore.Marker()))

	var frame drawq.Frame
	serveOnce(t, &debugcore.Viewer{TimeLimit: time.Minute, MaxItems: 3}, d, func(d *debugcore.Debugger) { frame = draw(t, d, budget(0)) })
	assert.Len(t, frame.Items, 3)
	assert.Len(t, draw(t, d, budget(0)).Items, 10, "the host has no such limit")

	var err error
	serveOnce(t, &debugcore.Viewer{TimeLimit: time.Nanosecond, MaxItems: 3}, d, func(d *debugcore.Debugger) {
		time.Sleep(20 * time.Millisecond)
		_, err = d.Find("vitals.Health > 0", 1)
	})
	assert.ErrorIs(t, err, debugcore.ErrTimeLimit)
	assert.Zero(t, d.TickNumber(), "ServeViewers counts no tick")
	assert.GreaterOrEqual(t, d.Costs().Viewers, 20*time.Millisecond)
}

func TestCostsAgreeWithSystems(t *testing.T) {
	d := attach(t, &newSquad().World)
	for tick := range 5 {
		d.BeginSystem("Move")
		if tick%2 == 0 {
			d.BeginSystem("Fight")
		}
		d.Tick()
	}
	costs := d.Costs()
	assert.Equal(t, d.Systems(), costs.Recent())
	require.Len(t, costs.Systems, 2)
	assert.Equal(t, []any{"Fight", int64(3)}, []any{costs.Systems[1].Name, costs.Systems[1].Ticks})
	assert.GreaterOrEqual(t, costs.Systems[1].Time, costs.Recent()[1].Max)
}

func TestGroupsDescribeTheEntitiesOfAFrame(t *testing.T) {
	s := newSquad()
	soldiers := s.soldiers(1, 2, 3, 4)
	get[vitals](s, soldiers[0]).Name = "Ann"
	get[vitals](s, soldiers[0]).Alive = true
	get[vitals](s, soldiers[1]).Flags = 0 // pooled
	add(s, soldiers[2], follows{})
	d := attach(t, &s.World, squadVocabulary(), soldierLayer(debugcore.Marker()),
		debugcore.WithStates(debugcore.State{Key: "Living", Category: "Soldier", When: debugcore.Is("vitals.Alive", true)}))
	settings := budget(3)
	settings.DrawPooledDimmed = true
	items := draw(t, d, settings).Items
	require.Len(t, items, 3)

	var groups debugcore.Groups
	for by, want := range map[string]string{
		debugcore.ByArchetype: `["badge, soldier, spot, vitals" "badge, follows, soldier, spot, vitals"] []`,
		debugcore.ByState:     `["Living" ""] []`,
		"vitals.Alive":        `["true" "false"] []`,
		"spot.X * 2":          `[] [2 6]`,
	} {
		var err error
		groups, err = d.Group(groups, items, by)
		require.NoError(t, err)
		assert.Equal(t, []uint32{soldiers[0].ID(), soldiers[2].ID()}, groups.Entities, by)
		assert.Equal(t, want, fmt.Sprintf("%q %v", groups.Names, groups.Numbers), by)
		assert.Equal(t, len(groups.Numbers) > 0, groups.Numeric, by)
	}
	_, err := d.Group(groups, items, "spot.Q")
	assert.ErrorAs(t, err, new(*debugcore.SearchError))
}

func TestAnEntityWithoutAUIDGoesByItsHandle(t *testing.T) {
	s := newSquad()
	flag := s.NewEntity()
	add(s, flag, spot{})
	add(s, s.soldiers(7)[0], follows{Leader: flag})
	d := attach(t, &s.World, squadVocabulary())

	for name, category := range map[string]string{"#7": "Soldier", "1.0": ""} {
		entity, err := d.EntityByRef(name)
		require.NoError(t, err)
		inspection, err := d.Inspect(entity)
		require.NoError(t, err)
		assert.Equal(t, category, inspection.Category)
		assert.NotContains(t, inspection.String(), "#1")

		parsed, err := debugcore.ParseEntity(entity.Ref())
		require.NoError(t, err)
		entity.Position, entity.HasPosition = drawq.Vec3{}, false
		assert.Equal(t, entity, parsed)
	}
	_, err := debugcore.ParseEntity("#7")
	assert.ErrorContains(t, err, "want index.generation")
}

func TestTheZeroViewerHasNoLimits(t *testing.T) {
	s := newSquad()
	s.soldiers(upTo(10)...)
	d := attach(t, &s.World, squadVocabulary(), soldierLayer(debugcore.Marker()))
	var frame drawq.Frame
	serveOnce(t, new(debugcore.Viewer), d, func(d *debugcore.Debugger) { frame = draw(t, d, budget(0)) })
	assert.Len(t, frame.Items, 10)
}

// pausable is a host that can only be paused.
type pausable struct{ paused bool }

func (h *pausable) Paused() bool          { return h.paused }
func (h *pausable) SetPaused(paused bool) { h.paused = paused }
func (h *pausable) Step()                 {}

func TestAnyTripOfATickCanPauseTheHost(t *testing.T) {
	for name, want := range map[string]bool{"first": true, "second": true, "neither": false} {
		host := new(pausable)
		resumesAfter := func(tripped string, _ bool) bool { return tripped == name }
		d := attach(t, guards(1), debugcore.WithControls(host), debugcore.WithTripHandler(resumesAfter))
		require.NoError(t, d.AddTripwire(debugcore.Tripwire{Name: "first", Where: "has(Guard)"}))
		require.NoError(t, d.AddTripwire(debugcore.Tripwire{Name: "second", Where: "has(Guard)"}))
		d.Tick()
		assert.Equal(t, want, host.paused, name)
	}
}
