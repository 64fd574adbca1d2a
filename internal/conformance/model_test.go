package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

// machine applies random changes to a world. After each, the tuned pipeline must equal the
// reference, both must agree with what the ECS itself says, and the world must be as it was.
type machine struct {
	*rand.Rand
	w                world
	declared         debugcore.Option
	tuned, reference *debugcore.Debugger
	shapes           debugcore.DrawSettings
	overlays         debugcore.OverlaySettings
	// issued holds every entity ever made, so links lead to the dead and to those before a reset.
	issued     []entity
	typesAdded int
	batch      int // the most entities created in one step
}

// lateTypes are not announced. They are written out because Ark fails checkptr on a type that is
// made at run time.
var lateTypes = []any{Gray{}, Box[int8]{}, Box[string]{}, Box[[3]byte]{}, Box[*int]{}, Box[struct{}]{}, Box[any]{}, mood(0)}

func TestRandomHistories(t *testing.T) {
	seeds := uint64(12)
	if testing.Short() {
		seeds = 3
	}
	onEachBackend(t, func(t *testing.T, newWorld func() world) {
		for seed := range seeds {
			t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
				m := newMachine(t, newWorld(), seed)
				steps := 60
				if seed == 11 { // one larger world
					m.batch, steps = 6000, 12
				}
				var history []string
				defer func() {
					if t.Failed() {
						t.Logf("after %v\nshapes %+v\noverlays %+v", history, m.shapes, m.overlays)
					}
				}()
				for range steps {
					history = append(history, m.change())
					m.check(t)
				}
			})
		}
	})
}

func pick[T any](m *machine, choices ...T) T { return choices[m.IntN(len(choices))] }

func newMachine(t *testing.T, w world, seed uint64) *machine {
	m := &machine{Rand: rand.New(rand.NewPCG(seed, 0)), w: w, batch: 30, shapes: shapeSettings(), overlays: overlaySettings()}
	m.declared = debugcore.Options(
		debugcore.WithComponents(Position{}, Identity{}, Health{}, Velocity{}, Enemy{}, Asleep{}, w.childOf(), w.follows(nil)),
		debugcore.WithPosition("Position"), debugcore.WithUnit(1), byIdentity, debugcore.WithAnchor("ChildOf"),
		debugcore.WithCategories(
			debugcore.Category{Key: "Foe", With: []string{"Enemy"}, Active: debugcore.Not(debugcore.Has("Asleep"))},
			debugcore.Category{Key: "Friend", Without: []string{"Enemy"}},
		),
		debugcore.WithLayers(
			debugcore.Layer{Name: "marker", Category: "Friend", Draw: debugcore.Marker()},
			debugcore.Layer{Name: "leader", Category: "Foe", Draw: debugcore.Link("Follows.Target", drawq.Cyan)},
			debugcore.Layer{Name: "parent", Category: "Foe", Draw: debugcore.Link("ChildOf", drawq.Green)},
			debugcore.Layer{Name: "speed", Draw: debugcore.Arrow("Velocity", 1, drawq.White)},
			debugcore.Layer{Name: "moody", Draw: debugcore.Draw1(moodyLayer)},
		),
	)
	kernels := pick(m, debugcore.Options(), debugcore.WithPortableKernels())
	m.tuned = attach(t, w, m.declared, kernels, debugcore.WithWorkers(pick(m, 1, 2, 64)))
	m.reference = attach(t, w, m.declared, debugcore.WithReferencePipeline())
	return m
}

// moodyLayer draws nothing, a dropped item or text, or panics, as the entity's health has it.
func moodyLayer(p *debugcore.Pen, h *Health) {
	switch int(h.Current) % 5 {
	case 0:
	case 1:
		p.Sphere(p.Position(), float32(math.Inf(1)), drawq.Red)
	case 2:
		p.Sphere(p.Position(), 1, drawq.Red)
		panic("moody")
	default:
		p.Text(p.Position(), "hurt", drawq.Red)
	}
}

func (m *machine) component() any {
	switch m.IntN(7) {
	case 0:
		return Position{pick(m, 0, 1, 3, -4, 20, math.NaN()), float64(m.IntN(9))}
	case 1:
		return Identity{pick(m, 0, 1, -1, math.MinInt32, math.MaxInt32, m.Int32N(50), m.Int32())}
	case 2:
		return Health{Current: float32(m.IntN(20))}
	case 3:
		return Velocity{X: float64(m.IntN(3))}
	case 4:
		return m.w.follows(pick(m, append(m.issued, nil)...))
	default:
		return pick[any](m, Enemy{}, Asleep{})
	}
}

// change does one random thing, and returns its name.
func (m *machine) change() string {
	live := m.w.entities()
	several := func(do func(entity)) {
		for _, i := range m.Perm(len(live))[:1+m.IntN(len(live))/2] {
			do(live[i])
		}
	}
	switch choice := m.IntN(30); {
	case len(live) == 0 || choice < 5 && len(live) < 3*m.batch:
		for range 1 + m.IntN(m.batch) {
			e := m.w.spawn(Position{float64(m.IntN(9)), 0}, Identity{m.Int32N(100)})
			for range m.IntN(6) {
				m.w.set(e, m.component())
			}
			m.issued = append(m.issued, e)
		}
		return "create"
	case choice < 8:
		several(m.w.despawn)
		return "remove"
	case choice < 13:
		several(func(e entity) { m.w.set(e, m.component()) })
		return "add"
	case choice < 16:
		several(func(e entity) { m.w.unset(e, pick(m, m.component(), m.component(), m.w.childOf())) })
		return "take away"
	case choice < 19:
		several(func(e entity) {
			// Arche itself panics on removing an entity that is its own target.
			if parent := pick(m, live...); parent != e {
				m.w.setParent(e, parent)
			}
		})
		return "relate"
	case choice < 21:
		m.w.set(pick(m, live...), lateTypes[m.typesAdded%len(lateTypes)])
		m.typesAdded++
		return "new type"
	case choice < 22:
		m.w.reset()
		return "reset"
	default:
		m.changeSettings()
		return "settings"
	}
}

func (m *machine) changeSettings() {
	s, o := &m.shapes, &m.overlays
	s.MaxCountPerCategory, s.MaxDrawDistance = pick(m, 0, 1, 2, 7, 200), pick[float32](m, 0, 0, 3, 5)
	s.DrawPooledDimmed, s.Layers = m.IntN(2) == 0, map[string]bool{}
	for _, name := range []string{"marker", "leader", "parent", "speed", "moody"} {
		s.Layers[name] = m.IntN(3) > 0
	}
	s.Camera = drawq.Camera{Position: drawq.Vec3{X: float32(m.IntN(5))}, Up: drawq.Vec3{Y: 1}}
	s.Where = pick(m, "", "", "Health.Current > 5", "!has(Velocity) || Identity.ID < 20")
	s.Rank, s.RankField = pick(m, debugcore.LowestUID, debugcore.LowestUID, debugcore.Nearest, debugcore.Highest, debugcore.Lowest), ""
	if s.Rank == debugcore.Highest || s.Rank == debugcore.Lowest {
		s.RankField = pick(m, "Health.Current", "Position.X")
	}

	o.MaxCount, o.MaxDist, o.Camera = s.MaxCountPerCategory, s.MaxDrawDistance, s.Camera
	o.Where, o.Rank, o.RankField = s.Where, s.Rank, s.RankField
	o.UIDFilter = pick(m, nil, nil, []drawq.UID{drawq.IntUID(-1), drawq.IntUID(1), drawq.IntUID(m.Int64N(100))})
	o.Overlays = nil
	for range 1 + m.IntN(3) {
		watched := pick(m, [2]string{"Health", "Current"}, [2]string{"Follows", "Target"}, [2]string{"Nope", "X"})
		o.Overlays = append(o.Overlays, debugcore.Overlay{Category: pick(m, "All", "Foe", "Friend"), Fragment: watched[0], Property: watched[1]})
	}
}

func (m *machine) check(t *testing.T) {
	before := stateOf(m.w)
	compare := func() {
		locked := m.w.locked()
		requireSame(t, m, func(d *debugcore.Debugger) (drawq.Frame, error) { return d.DrawWorld(m.shapes) })
		requireSame(t, m, func(d *debugcore.Debugger) (drawq.Frame, error) { return d.DrawTextOverlays(m.overlays) })
		require.Equal(t, locked, m.w.locked())
	}
	compare()
	if live := m.w.entities(); len(live) > 0 && m.IntN(4) == 0 {
		inside := pick(m, live...)
		m.w.each(func(e entity) {
			if e == inside {
				compare()
			}
		})
	}
	m.checkAgainstTheECS(t)
	require.Equal(t, before, stateOf(m.w))
}

func requireSame(t *testing.T, m *machine, pass func(*debugcore.Debugger) (drawq.Frame, error)) {
	t.Helper()
	want, err := pass(m.reference)
	require.NoError(t, err)
	got, err := pass(m.tuned)
	require.NoError(t, err)
	require.Equal(t, uids(&want), uids(&got))
	require.Equal(t, texts(&want), texts(&got))
	require.Equal(t, want.Categories, got.Categories)
	require.Equal(t, fmt.Sprint(want.Warnings), fmt.Sprint(got.Warnings))
	require.Equal(t, want.Hash(), got.Hash())
}

// checkAgainstTheECS catches a fault in reading the world, which both pipelines would share.
func (m *machine) checkAgainstTheECS(t *testing.T) {
	var foes, awake, hurt int
	var marked []int64
	for _, e := range m.w.entities() {
		if health := get[Health](m.w, e); health != nil && health.Current < 7 {
			hurt++
		}
		position := get[Position](m.w, e)
		switch {
		case get[Enemy](m.w, e) != nil:
			foes++
			if get[Asleep](m.w, e) == nil {
				awake++
			}
		case position != nil && !math.IsNaN(position.X):
			uid := int64(e.ID())
			if identity := get[Identity](m.w, e); identity != nil {
				uid = int64(identity.ID)
			}
			marked = append(marked, uid)
		}
	}
	stats := row(t, m.tuned, "Foe")
	require.Equal(t, []int{foes, awake, hurt}, []int{stats.Total, stats.Active, count(t, m.tuned, "Health.Current < 7")})

	slices.Sort(marked)
	marked = slices.Compact(marked)
	var want []string
	for _, uid := range marked[:min(len(marked), 5)] {
		want = append(want, strconv.FormatInt(uid, 10))
	}
	settings := shapeSettings()
	settings.MaxCountPerCategory = 5
	settings.Layers = map[string]bool{"leader": false, "parent": false, "speed": false, "moody": false}
	frame, err := m.tuned.DrawWorld(settings)
	require.NoError(t, err)
	require.Equal(t, want, uids(&frame))
}
