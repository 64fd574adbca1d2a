package debugcore_test

import (
	"math"
	"math/rand/v2"
	"slices"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

// The components of a random world: each layout of position and UID that has its own code path.
type (
	packed  struct{ X, Y, Z float32 }
	layouts struct {
		Flat32  struct{ X, Y float32 }
		Flat64  [2]float64
		Solid64 struct{ X, Y, Z float64 }
		Spaced  drawq.Vec3
		Cell    struct{ X, Y int16 }
		Far     *drawq.Vec3
	}
	narrowID struct{ ID int32 }
	pairID   struct{ Other, ID uint32 }
	longID   struct{ ID uint64 }
	wideID   struct {
		Small  int8
		Medium uint16
		Long   int64
		Far    *int32
	}
	status struct {
		Bits  uint64
		Small uint8
		Word  uint32
		Held  int16
		Score float32
		Level float64
	}
	// script says what the test layer does with an entity.
	script struct {
		Shapes, Dropped uint8
		Panics          bool
		Friend          arche.Entity
	}
	redTag   struct{}
	blueTag  struct{}
	memberOf struct{ arche.Relation }
)

var (
	positionPaths = []string{"packed", "packed", "packed", "layouts.Flat32", "layouts.Flat64", "layouts.Solid64", "layouts.Spaced", "layouts.Cell", "layouts.Far"}
	uidPaths      = []string{"", "narrowID.ID", "narrowID.ID", "pairID.ID", "longID.ID", "wideID.Small", "wideID.Medium", "wideID.Long", "wideID.Far"}
	rankPaths     = []string{
		"status.Score", "status.Level", "status.Held", "status.Bits", "longID.ID", "wideID.Far",
		"-status.Score", "status.Level * status.Score", "abs(status.Held - 3)", "status.Bits & 6", "len(packed)",
	}
	searches = []string{"status.Score > 0", "status.Held == 3 && !has(blueTag)", "nan(packed)"}
)

type randomWorld struct {
	arche.World
	rng      *rand.Rand
	entities []arche.Entity
	nextUID  func() uint64
	// One in so many entities draws nothing, or has a fault. 0 is none.
	silent, faulty int
	uniform        bool
	uids           []drawq.UID
	// kept holds on to what components point to. Arche moves rows with no write barrier, so a collection
	// during a move can free what only a component refers to.
	kept []any
}

func pick[T any](rng *rand.Rand, from ...T) T { return from[rng.IntN(len(from))] }

func (w *randomWorld) oneIn(n int) bool { return n > 0 && w.rng.IntN(n) == 0 }

func newRandomWorld(seed uint64) *randomWorld {
	rng := rand.New(rand.NewPCG(seed, 0))
	w := &randomWorld{World: arche.NewWorld(), rng: rng, silent: pick(rng, 0, 0, 1000, 3, -50), faulty: pick(rng, 0, 0, 2000, 20), uniform: rng.IntN(2) == 0}
	count := uint64(0)
	w.nextUID = pick(rng,
		func() uint64 { count++; return count },
		func() uint64 { count--; return count + 3000 },
		func() uint64 { return rng.Uint64N(1 << 20) },
		func() uint64 { return rng.Uint64() },
		func() uint64 { return rng.Uint64N(40) },
		func() uint64 { return 0 },
		func() uint64 { count++; return (100000 - count) * min(count%256, 1) },
		func() uint64 {
			return pick[uint64](rng, 0, 1<<7, 1<<15, 1<<31, 1<<32, 1<<63) + rng.Uint64N(3) - 2
		},
	)
	for range 1 + rng.IntN(6) {
		w.spawn(rng.IntN(1 << pick(rng, 2, 6, 10, 12, 13)))
	}
	return w
}

// spawn adds entities with one random set of components.
func (w *randomWorld) spawn(n int) {
	world := &w.World
	ids := slices.DeleteFunc([]arche.ID{
		arche.ComponentID[packed](world), arche.ComponentID[layouts](world), arche.ComponentID[narrowID](world),
		arche.ComponentID[pairID](world), arche.ComponentID[longID](world), arche.ComponentID[wideID](world),
		arche.ComponentID[status](world), arche.ComponentID[script](world), arche.ComponentID[redTag](world),
	}, func(arche.ID) bool { return w.oneIn(7) })
	blue, member := arche.ComponentID[blueTag](world), arche.ComponentID[memberOf](world)
	if w.oneIn(2) {
		ids = append(ids, blue)
	}
	related := len(w.entities) > 0 && w.oneIn(3)
	if related {
		ids = append(ids, member)
	}
	for range n {
		e := w.NewEntity(ids...)
		if related {
			w.Relations().Set(e, member, w.entities[w.rng.IntN(min(len(w.entities), 30))])
		}
		w.entities = append(w.entities, e)
		w.fill(e)
	}
}

func set[T any](w *arche.World, e arche.Entity, value T) {
	if p := (*T)(w.Get(e, arche.ComponentID[T](w))); p != nil {
		*p = value
	}
}

func (w *randomWorld) fill(e arche.Entity) {
	rng, world, uid := w.rng, &w.World, w.nextUID()
	at := drawq.Vec3{X: float32(rng.IntN(201) - 100), Y: float32(rng.IntN(201) - 100), Z: float32(rng.IntN(3))}
	if w.oneIn(w.faulty) {
		at.Y = float32(pick(rng, math.NaN(), math.Inf(1)))
	}
	l := layouts{Spaced: at, Flat64: [2]float64{float64(at.X), float64(at.Y)}}
	l.Flat32.X, l.Flat32.Y = at.X, at.Y
	l.Solid64.X, l.Solid64.Y, l.Solid64.Z = float64(at.X), float64(at.Y), float64(at.Z)
	l.Cell.X, l.Cell.Y = int16(rng.IntN(100)), int16(rng.IntN(100))
	wide := wideID{Small: int8(uid), Medium: uint16(uid), Long: int64(uid)}
	if !w.oneIn(10) {
		l.Far, wide.Far = &at, new(int32(uid))
		w.kept = append(w.kept, l.Far, wide.Far)
	}
	score := pick(rng, 100, 100, rng.NormFloat64(), rng.NormFloat64(), 0, math.Copysign(0, -1), math.NaN(), math.Inf(-1))
	s := script{Shapes: 3, Friend: pick(rng, w.entities...), Panics: w.oneIn(w.faulty)}
	if !w.uniform {
		s.Shapes = uint8(1 + rng.IntN(7))
	}
	if w.oneIn(w.silent) || w.silent < 0 && !w.oneIn(-w.silent) {
		s.Shapes = 0
	}
	if w.oneIn(w.faulty) {
		s.Dropped = 2
	}

	set(world, e, packed(at))
	set(world, e, l)
	set(world, e, narrowID{int32(uid)})
	set(world, e, pairID{rng.Uint32(), uint32(uid)})
	set(world, e, longID{uid})
	set(world, e, wide)
	set(world, e, status{rng.Uint64() | rng.Uint64(), uint8(rng.Uint32()), rng.Uint32(), int16(rng.IntN(9) - 2), float32(score), score})
	set(world, e, s)
	w.uids = append(w.uids, drawq.UintUID(uid), drawq.IntUID(int64(int32(uid))), drawq.UintUID(uint64(e.ID())))
}

// change makes last frame's guesses wrong, a little or a lot.
func (w *randomWorld) change() {
	switch w.rng.IntN(5) {
	case 0:
		w.spawn(w.rng.IntN(1 << pick(w.rng, 4, 13)))
	case 1:
		for _, e := range w.entities {
			w.fill(e)
		}
	case 2:
		oldest := w.rng.IntN(len(w.entities)/2 + 1)
		for _, e := range w.entities[:oldest] {
			w.RemoveEntity(e)
		}
		w.entities = w.entities[oldest:]
	}
}

func drawScript(p *debugcore.Pen, s *script) {
	at, up := p.Position(), drawq.Vec3{Z: 2}
	for i := range s.Shapes {
		switch i {
		case 0:
			p.Sphere(at, 1, drawq.Red)
		case 1:
			var text [24]byte
			p.TextBytes(at, p.UID().Append(text[:0]), drawq.White)
		case 2:
			p.Arrow(at, at.Add(up), drawq.Blue)
		case 3:
			p.Capsule(at, up, 1, 4, drawq.Green)
		case 4:
			p.Sector(at, 3, 1, 2, drawq.Cyan)
		case 5:
			p.Circle(at, 2, drawq.Purple)
		default:
			if s := debugcore.Get[status](p); s != nil {
				p.Sphere(at, s.Score, drawq.Silver)
			}
		}
	}
	for range s.Dropped {
		p.Sphere(at, float32(math.NaN()), drawq.Red)
	}
	if s.Panics {
		panic("scripted")
	}
}

// vocabulary declares overlapping categories with every kind of condition.
func (w *randomWorld) vocabulary() debugcore.Option {
	uid := debugcore.WithoutUID()
	if path := pick(w.rng, uidPaths...); path != "" {
		uid = debugcore.WithUID(path)
	}
	return debugcore.Options(
		uid, debugcore.WithPosition(pick(w.rng, positionPaths...)), debugcore.WithUnit(100), debugcore.WithUpAxis(drawq.YUp),
		debugcore.WithAnchor(pick(w.rng, "script.Friend", "memberOf")),
		debugcore.WithMaxItems(pick(w.rng, 1<<23, 1<<23, 1<<23, 700)),
		debugcore.WithHeadHeight(func(p *debugcore.Pen) float32 {
			if s := debugcore.Get[status](p); s != nil {
				return float32(s.Held)
			}
			return 0
		}),
		debugcore.WithCategories(
			debugcore.Category{Key: "Red", With: []string{"redTag"}, Active: debugcore.Flag("status.Bits", pick[uint64](w.rng, 1, 3, 1<<40)), Hosted: "status.Held"},
			debugcore.Category{Key: "Blue", With: []string{"blueTag"}, Active: debugcore.Not(debugcore.Is("status.Held", -1))},
			debugcore.Category{Key: "Plain", Without: []string{"blueTag"}},
		),
		debugcore.WithStates(slices.Concat(
			debugcore.FlagStates("Red", "status.Bits", append(make([]string, 29), "a", "b", "c", "d", "e")...),
			debugcore.FlagStates("Blue", "status.Small", "f", "", "g"),
			debugcore.FlagStates("Plain", "status.Word", "h", "i"),
			debugcore.EnumStates("Red", "status.Held", "j", "k"),
			debugcore.TagStates("Plain", "redTag", "memberOf"),
			[]debugcore.State{{Key: "Far", Category: "Red", When: debugcore.Flag("wideID.Far", 2)}},
		)...),
		debugcore.WithLayers(
			debugcore.Layer{Name: "RedScript", Category: "Red", Draw: debugcore.Draw1(drawScript)},
			debugcore.Layer{Name: "RedFriend", Category: "Red", Draw: debugcore.Link("script.Friend", drawq.Cyan), Off: true},
			debugcore.Layer{Name: "BlueScript", Category: "Blue", Draw: debugcore.Draw1(drawScript)},
			debugcore.Layer{Name: "BlueScore", Category: "Blue", Draw: debugcore.Circle("status.Score", drawq.Red), Off: true},
			debugcore.Layer{Name: "BlueArrow", Category: "Blue", Draw: debugcore.Arrow("layouts.Spaced", 2, drawq.Green), Off: true},
			debugcore.Layer{Name: "PlainGroup", Category: "Plain", Draw: debugcore.Link("memberOf", drawq.Cyan)},
			debugcore.Layer{Name: "PlainMarker", Category: "Plain", Draw: debugcore.Marker(), Off: true},
		),
	)
}

// view returns planes of small whole numbers, so that many positions lie exactly on one.
func (w *randomWorld) view() (planes []drawq.Plane) {
	number := func(most int) float32 { return float32(w.rng.IntN(2*most+1) - most) }
	for range pick(w.rng, 0, 0, 0, 1, 4, 6) {
		planes = append(planes, drawq.Plane{Normal: drawq.Vec3{X: number(2), Y: number(2), Z: number(2)}, Offset: 60 + number(70)})
	}
	return planes
}

func (w *randomWorld) settings() (debugcore.DrawSettings, debugcore.OverlaySettings) {
	rng := w.rng
	s := debugcore.DrawSettings{
		Enable:              true,
		Layers:              map[string]bool{pick(rng, "RedScript", "RedFriend", "BlueScore", "PlainMarker"): rng.IntN(3) > 0},
		MaxCountPerCategory: pick(rng, 0, 1, 5, 30, 200, 200, 3000),
		MaxDrawDistance:     pick[float32](rng, 0, 0, 5, 50),
		DrawPooledDimmed:    rng.IntN(2) == 0,
		Camera:              drawq.Camera{Position: drawq.Vec3{X: 3, Y: 4}, Up: drawq.Vec3{Y: 2}},
		Rank:                pick(rng, debugcore.LowestUID, debugcore.LowestUID, debugcore.LowestUID, debugcore.Nearest, debugcore.Highest, debugcore.Lowest, debugcore.Sample, debugcore.Sample),
		RankField:           pick(rng, rankPaths...),
	}
	if w.oneIn(3) { // only layers that run on blocks
		s.Layers = map[string]bool{"BlueScript": false, "BlueArrow": true, "BlueScore": w.oneIn(2), "PlainGroup": false, "PlainMarker": true}
	}
	s.View = w.view()
	if w.oneIn(5) {
		s.Where = pick(rng, searches...)
	}
	if w.oneIn(6) && len(w.uids) > 0 {
		for range pick(rng, 1, 9, 90) {
			s.UIDFilter = append(s.UIDFilter, pick(rng, w.uids...))
		}
	}
	return s, debugcore.OverlaySettings{
		Enable: true, MaxCount: s.MaxCountPerCategory, MaxDist: s.MaxDrawDistance, LineStepScale: 1, UIDFilter: s.UIDFilter,
		Camera: s.Camera, View: s.View, Where: s.Where, Rank: s.Rank, RankField: s.RankField,
		Overlays: []debugcore.Overlay{
			{Category: "Red", Fragment: "status", Property: "Held"},
			{Category: pick(rng, "Red", "Blue", "Plain"), Fragment: pick(rng, "wideID", "", "nothing"), Property: "Far"},
		},
	}
}
