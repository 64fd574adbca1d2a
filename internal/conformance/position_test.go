package conformance

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/record"
	"github.com/massdebug/massdebug/render"
)

// spatialAnswers puts every question to a debugger that positions bear on.
func spatialAnswers(t *testing.T, d *debugcore.Debugger) map[string]string {
	q := question{shapes: shapeSettings(), overlays: overlaySettings(debugcore.Overlay{Category: "All"}), indices: []uint32{2, 3, 4}}
	all := q.answers(d)
	all["bulk"], all["bounds"] = fmt.Sprint(bulkOf(t, d)), fmt.Sprint(d.Bounds())
	return all
}

// recorded saves one more tick, and returns its file.
func recorded(t *testing.T, d *debugcore.Debugger, options record.Options) string {
	t.Helper()
	options.Path, options.Log = filepath.Join(t.TempDir(), "world.mdrec"), io.Discard
	rec, err := record.Start(d, options)
	require.NoError(t, err)
	d.Describe() // so that the recorder takes over the guesses
	d.Tick()
	require.NoError(t, rec.Close())
	return options.Path
}

func lastTickOf(t *testing.T, path string, options ...debugcore.Option) *debugcore.Debugger {
	t.Helper()
	r, err := record.Open(path, options...)
	require.NoError(t, err)
	t.Cleanup(func() { r.Close() })
	_, last := r.Ticks()
	past, err := r.At(last)
	require.NoError(t, err)
	return past
}

// requireReplaysAlike opens the recording with no options, as another program would.
func requireReplaysAlike(t *testing.T, d *debugcore.Debugger) {
	t.Helper()
	past := lastTickOf(t, recorded(t, d, record.Options{}))
	requireSameAnswers(t, spatialAnswers(t, d), spatialAnswers(t, past))
}

func bulkOf(t *testing.T, d *debugcore.Debugger) debugcore.Bulk {
	t.Helper()
	most, err := d.Bulk()
	require.NoError(t, err)
	return most
}

func placesIn(frame *drawq.Frame) (all []drawq.Vec3) {
	for i := range frame.Items {
		all = append(all, frame.Items[i].Pos)
	}
	return all
}

func xy(x, y float32) drawq.Vec3 { return drawq.Vec3{X: x, Y: y} }

func TestWorldCoordinatesBeatLocalOnes(t *testing.T) {
	type (
		LocalTransform  struct{ Position vec }
		WorldTransform  struct{ Position vec }
		Transform       struct{ Translation vec }
		GlobalTransform struct{ Translation vec }
		LocalToWorld    struct{ Position vec }
		LocalPosition   vec
		WorldPos        vec
		Position        vec
		Pose            struct{ Local, World vec }
		Node            struct{ RelativePos, AbsolutePos vec }
		WorldTile       vec
	)
	offset, place := vec{1, 1}, vec{30, 40}
	for want, components := range map[string][]any{
		"WorldTransform.Position":     {LocalTransform{offset}, WorldTransform{place}},
		"GlobalTransform.Translation": {Position(offset), Transform{offset}, GlobalTransform{place}},
		"LocalToWorld.Position":       {LocalTransform{offset}, LocalToWorld{place}},
		"WorldPos":                    {Position(offset), WorldPos(place)},
		"Transform.Translation":       {LocalPosition(offset), Transform{place}},
		"Pose.World":                  {Pose{offset, place}},
		"Node.AbsolutePos":            {Node{offset, place}},
		"Position":                    {WorldTile(offset), Position(place)},
		"LocalPosition":               {LocalPosition(place)},
	} {
		t.Run(want, func(t *testing.T) {
			onEach(t, func(t *testing.T, w world) {
				w.spawn(components...)
				d := attach(t, w)
				assert.Equal(t, want, d.Describe().Position)
				assert.Empty(t, d.Describe().OtherPositions)
				assert.Equal(t, []drawq.Vec3{xy(30, 40)}, placesIn(draw(t, d)))
				requireReplaysAlike(t, d)
			})
		})
	}
}

type (
	MothPosition struct{ X, Y, Z float32 }
	Orbit        struct{ Radius, Turns float32 }
	Perch        struct{ Twig vec }
)

func (o *Orbit) at() drawq.Vec3 { return xy(o.Radius, -o.Turns) }

func TestEachEntityUsesTheBestPositionThatItHas(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		w.spawn(Position{1, 2})
		both := w.spawn(Position{3, 4}, MothPosition{5, 6, 7})
		d := attach(t, w)
		assert.Empty(t, d.Describe().OtherPositions)

		w.unset(both, Position{}) // no new component, and no more entities
		about := d.Describe()
		assert.Equal(t, []any{"Position", []string{"MothPosition"}, false}, []any{about.Position, about.OtherPositions, about.Space.Flat})
		assert.Contains(t, about.String(), "guessed other positions: MothPosition")
		moth := drawq.Vec3{X: 5, Y: 6, Z: 7}
		assert.Equal(t, []drawq.Vec3{xy(1, 2), moth}, placesIn(draw(t, d)))
		assert.Empty(t, draw(t, d).Warnings)
		assert.Equal(t, moth, inspect(t, d, both).Entity.Position)
		assert.Equal(t, debugcore.Bulk{Lo: xy(1, 2), Hi: moth, Inside: 2}, bulkOf(t, d))
		requireReplaysAlike(t, d)

		past := lastTickOf(t, recorded(t, d, record.Options{Except: []string{"MothPosition"}}))
		assert.Len(t, draw(t, past).Items, 1, "a guess does not bring back what is excepted")
	})
}

func TestOneLampLeavesAWorldFlat(t *testing.T) {
	type Lamp struct{ Position drawq.Vec3 }
	onEach(t, func(t *testing.T, w world) {
		for i := range 30 {
			w.spawn(Position{float64(i), float64(i % 7)})
		}
		w.spawn(Lamp{drawq.Vec3{Z: 5}})
		frame := draw(t, attach(t, w))
		assert.Equal(t, []any{31, true, drawq.YDown}, []any{len(frame.Items), frame.Space.Flat, frame.Space.Up})
	})
}

func TestTheScreenIsNoPartOfTheWorld(t *testing.T) {
	type ScreenPos struct{ X, Y float32 }
	onEach(t, func(t *testing.T, w world) {
		for i := range 30 {
			w.spawn(Position{float64(3 * i), float64(i % 7)})
			w.spawn(ScreenPos{1800, float32(-i)})
		}
		frame := draw(t, attach(t, w))
		assert.Equal(t, []any{30, float32(1), drawq.YDown}, []any{len(frame.Items), frame.Space.Unit, frame.Space.Up})
	})
}

func TestSeveralPositionsCanBeDeclared(t *testing.T) {
	tree, moth, orbit, perch := xy(1, 2), xy(3, 4), xy(5, -6), xy(7, 8)
	onPerch := func(p *Perch) drawq.Vec3 { return xy(p.Twig.X, p.Twig.Y) }
	for name, c := range map[string]struct {
		options []debugcore.Option
		want    []drawq.Vec3
	}{
		"guessed": {nil, []drawq.Vec3{tree, moth}},
		"the second replaces the first": {
			[]debugcore.Option{debugcore.WithPosition("Position"), debugcore.WithPosition("MothPosition")}, []drawq.Vec3{moth},
		},
		"beside guesses": {[]debugcore.Option{debugcore.WithExtraPosition("Perch.Twig")}, []drawq.Vec3{tree, moth, perch, perch}},
		"in order": {
			[]debugcore.Option{debugcore.WithExtraPosition("Perch.Twig"), debugcore.WithExtraPositionFunc((*Orbit).at), debugcore.WithPosition("Position")},
			[]drawq.Vec3{tree, orbit, perch, perch},
		},
		"two functions": {
			[]debugcore.Option{debugcore.WithPosition("Position"), debugcore.WithExtraPositionFunc(onPerch), debugcore.WithPositionFunc((*Orbit).at)},
			[]drawq.Vec3{orbit, perch, orbit},
		},
	} {
		t.Run(name, func(t *testing.T) {
			onEach(t, func(t *testing.T, w world) {
				w.spawn(Position{1, 2})
				w.spawn(MothPosition{3, 4, 0})
				w.spawn(Orbit{5, 6})
				w.spawn(Perch{vec{7, 8}})
				w.spawn(Orbit{5, 6}, Perch{vec{7, 8}})
				d := attach(t, w, c.options...)
				frame, unplaced := draw(t, d), 5-len(c.want)
				assert.Equal(t, c.want, placesIn(frame))
				assert.Equal(t, []drawq.Warning{{Kind: drawq.Unplaced, Category: "All", Count: unplaced}}, frame.Warnings)
				assert.Equal(t, unplaced, bulkOf(t, d).Unplaced)
				assert.Contains(t, d.Describe().String(), fmt.Sprint("entities with no position component: ", unplaced))
				requireReplaysAlike(t, d)
			})
		})
	}
}

func TestAnExtraPositionCanBeGivenToARecording(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		w.spawn(Position{1, 2})
		w.spawn(Perch{vec{7, 8}}, Orbit{})
		path := recorded(t, attach(t, w), record.Options{})
		assert.Equal(t, []drawq.Vec3{xy(1, 2), xy(7, 8)}, placesIn(draw(t, lastTickOf(t, path, debugcore.WithExtraPosition("Perch.Twig")))))
		r, err := record.Open(path, debugcore.WithExtraPositionFunc((*Orbit).at))
		require.NoError(t, err)
		defer r.Close()
		_, err = r.At(1)
		assert.ErrorContains(t, err, "must be given where the world is recorded")
	})
}

func TestMixedPositionsSelectFirstAndAllocateNothing(t *testing.T) {
	type Cell struct{ Row, Col int16 }
	onEach(t, func(t *testing.T, w world) {
		rng := rand.New(rand.NewPCG(1, 2))
		for _, uid := range rng.Perm(20_000) {
			x, y := rng.IntN(300), rng.IntN(300)
			kinds := []any{Position{float64(x), float64(y)}, MothPosition{float32(x), float32(y), 1}, Cell{int16(y), int16(x)}, Orbit{float32(x), float32(-y)}, Enemy{}}
			w.spawn(Identity{int32(uid)}, kinds[rng.IntN(len(kinds))])
		}
		for _, origin := range []float64{0, 100} {
			var painted atomic.Int64
			options := debugcore.Options(debugcore.WithExtraPositionFunc((*Orbit).at), debugcore.WithOrigin(origin, origin, 0),
				debugcore.WithLayers(debugcore.Layer{Name: "count", Draw: debugcore.Draw(func(*debugcore.Pen) { painted.Add(1) })}))
			d, reference := attach(t, w, options), attach(t, w, options, debugcore.WithReferencePipeline())
			require.Len(t, d.Describe().OtherPositions, 3)
			near := shapeSettings()
			near.Camera, near.MaxDrawDistance = drawq.Camera{Position: xy(50, 50), Up: xy(0, 1)}, 90
			for _, settings := range []debugcore.DrawSettings{shapeSettings(), near} {
				want, err := reference.DrawWorld(settings)
				require.NoError(t, err)
				painted.Store(0)
				got, err := d.DrawWorld(settings)
				require.NoError(t, err)
				require.Len(t, got.Items, 200)
				assert.Equal(t, want.Items, got.Items)
				assert.Less(t, painted.Load(), int64(2000))
			}
			passes := func() {
				for range 20 { // past the samples that only some passes take
					_, _ = d.DrawWorld(near)
					_, _, _, _ = d.Bounds()
					_, _ = d.Bulk()
					_, _ = d.Density(debugcore.DensitySettings{Width: 300, Height: 300, Columns: 9, Rows: 9})
				}
			}
			if !raceIsOn() {
				assert.Zero(t, testing.AllocsPerRun(2, passes))
			}
		}
	})
}

func TestAnyPlainPairOfAxesIsFound(t *testing.T) {
	type (
		Location struct{ Lat, Lon float64 }
		GPS      struct{ Latitude, Longitude, Altitude float32 }
		Survey   struct{ Northing, Easting float64 }
		Hex      struct{ Q, R, S int }
		Cell     struct{ Row, Col uint8 }
		Position struct{ X, Z float32 }
		Coord    struct{ I, J int32 }
		Ant      struct{ VelX, VelY, PosX, PosY float64 }
		Wind     struct{ East, North float64 }
		Gene     struct{ A, B float64 }
	)
	for _, c := range []struct {
		component any
		up        drawq.Axis
	}{
		{Location{Lat: 52, Lon: 13}, drawq.YUp},
		{GPS{52, 13, 900}, drawq.YUp},
		{Survey{52, 13}, drawq.YUp},
		{Hex{13, 52, -65}, drawq.YDown},
		{Cell{52, 13}, drawq.YDown},
		{Position{13, 52}, drawq.YDown},
		{Coord{13, 52}, drawq.YDown},
		{Ant{1, 1, 13, 52}, drawq.YDown},
	} {
		name := fmt.Sprintf("%T", c.component)
		t.Run(name, func(t *testing.T) {
			onEach(t, func(t *testing.T, w world) {
				w.spawn(Wind{1, 1}, Gene{1, 1})
				w.spawn(Wind{1, 1}, Gene{1, 1}, c.component)
				for _, d := range []*debugcore.Debugger{attach(t, w), attach(t, w, debugcore.WithPosition(name))} {
					frame := draw(t, d)
					assert.Equal(t, []drawq.Vec3{xy(13, 52)}, placesIn(frame))
					assert.Equal(t, []any{c.up, true}, []any{frame.Space.Up, frame.Space.Flat})
					_, err := d.Find("len("+name+") > 0", 1)
					assert.Error(t, err, "a search takes only X and Y for a vector")
					requireReplaysAlike(t, d)
				}
			})
		})
	}
}

func TestAPlainPositionBeatsOtherAxesAndAnotherThingsPlace(t *testing.T) {
	type (
		Ant       struct{ X, Y, Heading float64 }
		Body      struct{ Center vec }
		Transform struct{ Position vec }
		Pos       vec
		Position  vec
		Sprite    struct{ Col, Row int }
		GridPos   struct{ Row, Col int }
		Location  struct{ Lat, Lon float64 }
		Minimap   struct{ WorldPos vec }
	)
	place := vec{30, 40}
	for want, components := range map[string][]any{
		"Ant":                {Sprite{1, 2}, Ant{30, 40, 0}},
		"Body.Center":        {GridPos{1, 2}, Body{place}},
		"Transform.Position": {GridPos{1, 2}, Transform{place}},
		"Pos":                {Location{1, 2}, Pos(place)},
		"Position":           {Minimap{vec{1, 2}}, Position(place)},
	} {
		t.Run(want, func(t *testing.T) {
			onEach(t, func(t *testing.T, w world) {
				w.spawn(components...)
				d := attach(t, w)
				assert.Equal(t, want, d.Describe().Position)
				assert.Equal(t, []drawq.Vec3{xy(30, 40)}, placesIn(draw(t, d)))
			})
		})
	}
}

func TestHintsOnAPositionLeadToWhatWorks(t *testing.T) {
	type Position struct{ Radius, Angle float32 }
	onEach(t, func(t *testing.T, w world) {
		w.spawn(Position{2, 0})
		d := attach(t, w)
		assert.Contains(t, d.Describe().String(), "Position is named like a position, but has no plain pair of axes; declare it with WithPositionFunc")
		assert.Contains(t, fmt.Sprint(draw(t, d).Warnings), "WithPositionFunc")
		_, err := w.attach(debugcore.WithPosition("Position"))
		assert.ErrorContains(t, err, "WithPositionFunc")
		_, err = w.attach(debugcore.WithExtraPosition("Posltion"))
		assert.ErrorContains(t, err, `"Position"`)
		_, err = w.attach(debugcore.WithOrigin(0, math.NaN(), 0))
		assert.ErrorContains(t, err, "WithOrigin takes")
	})
}

func TestEntitiesWithNoPlaceAreCounted(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		host := w.spawn(Body{&vec{1, 2}})
		w.spawn(Body{})
		w.spawn(Body{&vec{float32(math.NaN()), 2}})
		w.spawn(Health{})
		w.spawn(Health{}, w.follows(host))
		d := attach(t, w, debugcore.WithPosition("Body.state"), debugcore.WithAnchor("Follows.Target"))
		assert.Equal(t, debugcore.Bulk{Lo: xy(1, 2), Hi: xy(1, 2), Inside: 1, NonFinite: 1, Unplaced: 3}, bulkOf(t, d))
		assert.Contains(t, fmt.Sprint(draw(t, d).Warnings), "All: left out 2 entities with no position")
		assert.Equal(t, []drawq.Warning{{Kind: drawq.Unplaced, Category: "All", Count: 1}}, watch(t, d, "Health", "Max").Warnings)
		assert.Empty(t, watch(t, d, "Follows", "Target").Warnings, "an anchor is a place")
		requireReplaysAlike(t, d)
	})
}

func svgOf(t *testing.T, frames ...*drawq.Frame) string {
	t.Helper()
	var picture bytes.Buffer
	require.NoError(t, render.SVG(&picture, render.View{}, frames...))
	return picture.String()
}

func TestAFarSiteWarnsAndKeepsItsDetailWithAnOrigin(t *testing.T) {
	const east, north = 412_000, 5_612_000
	declared := debugcore.Options(debugcore.WithPosition("Position"), debugcore.WithoutUID(),
		debugcore.WithDimensions(2), debugcore.WithUpAxis(drawq.YUp), debugcore.WithUnit(1))
	for name, options := range map[string]debugcore.Option{"guessed": debugcore.WithUpAxis(drawq.YUp), "declared": declared} {
		t.Run(name, func(t *testing.T) {
			onEach(t, func(t *testing.T, w world) {
				d := attach(t, w, debugcore.WithComponents(Position{}), options)
				require.Empty(t, d.Describe().Warnings)
				for i := range 100 {
					w.spawn(Position{east + 10*float64(i%10) + 1.125, north + 10*float64(i/10) + 1.125})
				}
				frame := draw(t, d)
				assert.Equal(t, xy(east+1.125, north+1), frame.Items[0].Pos, "absolute, and rounded")
				require.Len(t, frame.Warnings, 1)
				assert.Equal(t, drawq.LostDetail, frame.Warnings[0].Kind)
				assert.Contains(t, frame.Warnings[0].String(), "WithOrigin(412000, 5612000, 0)")
				assert.Equal(t, frame.Warnings, d.Describe().Warnings)
				density, err := d.Density(debugcore.DensitySettings{Left: east, Bottom: north, Width: 100, Height: 100, Columns: 100, Rows: 100})
				require.NoError(t, err)
				for i := range 100 {
					require.EqualValues(t, 1, density.Counts[(i/10*10+1)*100+i%10*10+1], i)
				}
				requireReplaysAlike(t, d)

				origin := debugcore.WithOrigin(east, north, 0)
				near := attach(t, w, options, origin)
				for _, d := range []*debugcore.Debugger{near, lastTickOf(t, recorded(t, d, record.Options{}), origin)} {
					frame = draw(t, d)
					assert.Empty(t, frame.Warnings)
					assert.Equal(t, xy(1.125, 1.125), frame.Items[0].Pos)
					assert.Equal(t, [3]float64{east, north}, frame.Space.Origin)
					assert.Equal(t, debugcore.Bulk{Lo: xy(1.125, 1.125), Hi: xy(91.125, 91.125), Inside: 100}, bulkOf(t, d))
					assert.Equal(t, 10, count(t, d, "Position.X < 412002"))
					assert.Contains(t, svgOf(t, frame), ">5612040<")
				}
				requireReplaysAlike(t, near)

				frame = draw(t, lastTickOf(t, recorded(t, near, record.Options{}), debugcore.WithOrigin(0, 0, 0)))
				assert.Equal(t, xy(east+1.125, north+1), frame.Items[0].Pos, "a zero origin replaces the recording's")
				assert.Zero(t, frame.Space.Origin)
			})
		})
	}
}

func TestAnOriginIsSubtractedFromAFunctionOnce(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		w.spawn(Orbit{15, -26})
		d := attach(t, w, debugcore.WithPositionFunc((*Orbit).at), debugcore.WithOrigin(10, 20, 0))
		assert.Equal(t, []drawq.Vec3{xy(5, 6)}, placesIn(draw(t, d)))
		requireReplaysAlike(t, d)
	})
}

func TestAWorldThatLosesNoDetailHasNoWarning(t *testing.T) {
	type Tile struct{ X, Y int }
	for name, at := range map[string]func(i int) any{
		"wide":    func(i int) any { return Position{1e9 * float64(i) / 7, 0.1} },
		"whole":   func(i int) any { return Tile{5_000_000 + i, 7} },
		"float32": func(i int) any { return MothPosition{5e6 + float32(i), 0, 0} },
		"a point": func(int) any { return Position{5e6 + 0.1, 0} },
	} {
		onEach(t, func(t *testing.T, w world) {
			for i := range 50 {
				w.spawn(at(i))
			}
			assert.Empty(t, draw(t, attach(t, w)).Warnings, name)
		})
	}
}

func TestStraysDecideNeitherTheFitNorTheScale(t *testing.T) {
	for name, c := range map[string]struct {
		near, strays int
		at           func(i int) Position
	}{
		"one parked":    {99, 1, func(int) Position { return Position{-1e6, -1e6} }},
		"among few":     {5, 1, func(int) Position { return Position{-1e6, 0} }},
		"a parked pool": {60, 120, func(int) Position { return Position{-9999, -9999} }},
		"flung off":     {95, 5, func(i int) Position { return Position{math.Pow(-10, float64(4+i)), 3} }},
	} {
		t.Run(name, func(t *testing.T) {
			onEach(t, func(t *testing.T, w world) {
				for i := range c.near {
					w.spawn(Position{90 * float64(i) / float64(c.near-1), float64(i % 2 * 90)})
				}
				scaleBar := regexp.MustCompile(`>[^<]+ units<`)
				alone := attach(t, w)
				space, bar := alone.Describe().Space, scaleBar.FindString(svgOf(t, draw(t, alone)))
				require.NotEmpty(t, bar)
				assert.NotContains(t, svgOf(t, draw(t, alone)), "outside")
				for i := range c.strays {
					w.spawn(c.at(i))
				}
				d := attach(t, w)
				assert.Equal(t, space, d.Describe().Space)
				assert.Equal(t, debugcore.Bulk{Hi: xy(90, 90), Inside: c.near, Strays: c.strays}, bulkOf(t, d))
				lo, _, _, err := d.Bounds()
				require.NoError(t, err)
				assert.Less(t, lo.X, float32(-9000), "Bounds holds everything")

				picture := svgOf(t, draw(t, d), watch(t, d, "", ""))
				assert.Equal(t, bar, scaleBar.FindString(picture))
				assert.Contains(t, picture, "entities far outside the picture: "+strconv.Itoa(c.strays)+"<")
				requireReplaysAlike(t, d)
			})
		})
	}
}

func TestAGuessedUIDThatComesToRepeat(t *testing.T) {
	for _, n := range []int{100, 3000} {
		onEach(t, func(t *testing.T, w world) {
			entities := crowd(w, n)
			d := attach(t, w)
			renumber := func(id func(i int) int) debugcore.Description {
				for i, e := range entities {
					w.set(e, Identity{int32(id(i))})
				}
				for i := 0; n > 512 && i < 64; i++ { // a large world is sampled only now and then
					d.CollectStats(nil)
				}
				return d.Describe()
			}
			require.Contains(t, d.Describe().String(), "all differ")

			about := renumber(func(i int) int { return max(i, 1) })
			assert.Equal(t, "Identity.ID", about.UID)
			assert.NotContains(t, about.String(), "all differ")
			require.Len(t, about.Warnings, 1)
			assert.Equal(t, drawq.RepeatedUID, about.Warnings[0].Kind)
			assert.Equal(t, about.Warnings, draw(t, d).Warnings)
			requireReplaysAlike(t, d)
			assert.Empty(t, attach(t, w, byIdentity).Describe().Warnings)
			assert.Empty(t, renumber(func(i int) int { return i }).Warnings)

			about = renumber(func(i int) int { return 1 + i%7 })
			assert.Empty(t, about.UID)
			assert.Empty(t, about.Warnings)
			assert.Contains(t, about.String(), "sampled values of Identity.ID repeat")
		})
	}
}

func TestACategoryAnswersToItsAliases(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		crowd(w, 3)
		hurt := debugcore.Category{Key: "Unit.Hurt", Aliases: []string{"HurtUnit"}, With: []string{"Health"}}
		d := attach(t, w, debugcore.WithCategories(hurt), debugcore.WithDisplayNames(map[string]string{"HurtUnit": "Wounded"}))
		for _, d := range []*debugcore.Debugger{d, lastTickOf(t, recorded(t, d, record.Options{}))} {
			assert.Equal(t, "Wounded", d.CategoryDisplayName(" hurtunit "))
			labels, err := d.DrawTextOverlays(overlaySettings(debugcore.Overlay{Category: "HurtUnit"}))
			require.NoError(t, err)
			assert.Equal(t, []drawq.CategoryCount{{Key: "Unit.Hurt", Drawn: 3, Total: 3}}, labels.Categories)
		}
		_, err := w.attach(debugcore.WithCategories(hurt, debugcore.Category{Key: "HurtUnit"}))
		assert.ErrorContains(t, err, `the alias "HurtUnit"`)
	})
}

func TestBothKernelsMapAndBoundAlike(t *testing.T) {
	type Spot vec
	onEach(t, func(t *testing.T, w world) {
		rng := rand.New(rand.NewPCG(3, 4))
		for range 5000 {
			x, y := 40*rng.Float32()-20, 40*rng.Float32()-20
			w.spawn([]any{Position{float64(x), float64(y)}, MothPosition{x, y, x * y}, Spot{x, y}, Orbit{x, y}}[rng.IntN(4)])
		}
		for _, origin := range []float64{0, 0.1} {
			options := debugcore.Options(debugcore.WithExtraPosition("Spot"), debugcore.WithExtraPositionFunc((*Orbit).at),
				debugcore.WithUpAxis(drawq.ZUp), debugcore.WithOrigin(origin, 0, origin))
			for _, d := range []*debugcore.Debugger{attach(t, w, options), attach(t, w, options, debugcore.WithPortableKernels())} {
				settings := shapeSettings()
				settings.MaxCountPerCategory = 0
				frame, err := d.DrawWorld(settings)
				require.NoError(t, err)
				want, counts := debugcore.Bulk{Inside: 5000}, make([]uint32, 16*16)
				for _, p := range placesIn(&frame) {
					want.Lo = drawq.Vec3{X: min(want.Lo.X, p.X), Y: min(want.Lo.Y, p.Y), Z: min(want.Lo.Z, p.Z)}
					want.Hi = drawq.Vec3{X: max(want.Hi.X, p.X), Y: max(want.Hi.Y, p.Y), Z: max(want.Hi.Z, p.Z)}
					if min(p.X, p.Y) >= 0 && max(p.X, p.Y) < 16 {
						counts[int(p.Y)*16+int(p.X)]++
					}
				}
				assert.Equal(t, want, bulkOf(t, d))
				density, err := d.Density(debugcore.DensitySettings{Width: 16, Height: 16, Columns: 16, Rows: 16})
				require.NoError(t, err)
				assert.Equal(t, counts, density.Counts)
			}
		}
	})
}
