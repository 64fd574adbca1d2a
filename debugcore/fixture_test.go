package debugcore_test

import (
	"slices"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

func attach(t testing.TB, world *arche.World, options ...debugcore.Option) *debugcore.Debugger {
	t.Helper()
	d, err := debugcore.Attach(world, options...)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, d.Close()) })
	return d
}

func draw(t testing.TB, d *debugcore.Debugger, s debugcore.DrawSettings) drawq.Frame {
	t.Helper()
	frame, err := d.DrawWorld(s)
	require.NoError(t, err)
	return frame
}

func label(t testing.TB, d *debugcore.Debugger, s debugcore.OverlaySettings) drawq.Frame {
	t.Helper()
	frame, err := d.DrawTextOverlays(s)
	require.NoError(t, err)
	return frame
}

// uidsOf lists the UID of each entity in a frame.
func uidsOf(frame drawq.Frame) []string {
	var uids []string
	for _, it := range slices.CompactFunc(slices.Clone(frame.Items), func(a, b drawq.Item) bool {
		return a.Entity == b.Entity && a.Category == b.Category
	}) {
		uids = append(uids, it.UID().String())
	}
	return uids
}

func textsOf(frame drawq.Frame) []string {
	var texts []string
	for i := range frame.Items {
		texts = append(texts, string(frame.Text(&frame.Items[i])))
	}
	return texts
}

// The components of a squad.
type (
	spot   struct{ X, Y, Z float32 }
	badge  struct{ Number int64 }
	vitals struct {
		Health  float32
		Stance  uint8
		Flags   uint16
		Alive   bool
		Name    string
		Carried int32
	}
	follows struct{ Leader arche.Entity }
	soldier struct{}
	drone   struct{}
)

const awake = 1

// squad is a small world in centimetres, whose entities are placed one by one.
type squad struct{ arche.World }

func newSquad() *squad { return &squad{arche.NewWorld()} }

// soldiers adds one awake soldier for each UID, at X = UID.
func (s *squad) soldiers(uids ...int64) (entities []arche.Entity) {
	for _, uid := range uids {
		e := s.NewEntity()
		add(s, e, soldier{})
		add(s, e, badge{uid})
		add(s, e, spot{X: float32(uid)})
		add(s, e, vitals{Health: 100, Flags: awake})
		entities = append(entities, e)
	}
	return entities
}

func add[T any](s *squad, e arche.Entity, value T) {
	s.Add(e, arche.ComponentID[T](&s.World))
	set(&s.World, e, value)
}

func get[T any](s *squad, e arche.Entity) *T { return (*T)(s.Get(e, arche.ComponentID[T](&s.World))) }

func squadVocabulary() debugcore.Option {
	return debugcore.Options(
		debugcore.WithComponents(spot{}, badge{}, vitals{}, follows{}, soldier{}, drone{}),
		debugcore.WithPosition("spot"), debugcore.WithUID("badge.Number"), debugcore.WithUnit(100), debugcore.WithUpAxis(drawq.ZUp),
		debugcore.WithCategories(
			debugcore.Category{Key: "Soldier", With: []string{"soldier"}, Active: debugcore.Flag("vitals.Flags", awake)},
			debugcore.Category{Key: "Drone", DisplayName: "Flying drone", With: []string{"drone"}, Fragments: []string{"follows", "badge"}},
		),
	)
}

// bothPipelines runs a test on the reference, which the expected values hold, and on the tuned path.
func bothPipelines(t *testing.T, test func(t *testing.T, s *squad, attachWith func(...debugcore.Option) *debugcore.Debugger)) {
	for name, pipeline := range map[string]debugcore.Option{"reference": debugcore.WithReferencePipeline(), "tuned": {}} {
		t.Run(name, func(t *testing.T) {
			s := newSquad()
			test(t, s, func(options ...debugcore.Option) *debugcore.Debugger {
				return attach(t, &s.World, squadVocabulary(), pipeline, debugcore.Options(options...))
			})
		})
	}
}

type attacher = func(...debugcore.Option) *debugcore.Debugger

func soldierLayer(drawer debugcore.Drawer) debugcore.Option {
	return debugcore.WithLayers(debugcore.Layer{Name: "Test", Category: "Soldier", Draw: drawer})
}

func budget(n int) debugcore.DrawSettings {
	s := debugcore.DefaultDrawSettings()
	s.Enable, s.MaxCountPerCategory = true, n
	return s
}

func watch(rows ...debugcore.Overlay) debugcore.OverlaySettings {
	s := debugcore.DefaultOverlaySettings()
	s.Enable, s.Overlays = true, rows
	return s
}

func upTo(n int64) (uids []int64) {
	for uid := range n {
		uids = append(uids, n-uid)
	}
	return uids
}
