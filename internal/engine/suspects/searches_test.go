package suspects_test

import (
	"math"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	ark "github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

type (
	Bare       float64
	BareList   []float64
	BareMap    map[string]float64
	Inner      struct{ Level float64 }
	Box[T any] struct{ In T }
	Link       struct {
		Level float64
		Next  *Link
	}
	Season uint8
	Label  struct {
		Name string
		Row  int
	}
	Shelf[K comparable] struct{ Of map[K]float64 }
)

func (s Season) String() string { return [...]string{"early spring", "Summer"}[s%2] }

// A place is an awkward path to a number. It adds its component or resource to a world, and returns how to set the number.
type place func(a *abbey, isResource bool) (set func(x float64))

func placeIn[T any](set func(v *T, x float64)) place {
	return func(a *abbey, isResource bool) func(float64) {
		if isResource {
			v := new(T)
			ark.AddResource(a.World, v)
			return func(x float64) { set(v, x) }
		}
		e := ark.NewMap[T](a.World).NewEntity(new(T))
		return func(x float64) { set(get[T](a, e), x) }
	}
}

func underKey[K comparable](key K) place {
	return placeIn(func(v *Shelf[K], x float64) { v.Of = map[K]float64{key: x} })
}

func awkwardPlaces() map[string]place {
	type (
		Embeds        struct{ Inner }
		EmbedsPointer struct{ *Inner }
		EmbedsNumber  struct{ Bare }
		Shadows       struct {
			Inner
			Level bool
		}
		Cases struct {
			Level bool
			level float64
		}
		Private struct{ level float32 }
		Holder  struct{ Any any }
		Nested  struct{ Rows [][]map[int][]float64 }
		Grid    struct{ Cells [9][2]float64 }
		Pointer struct{ To **float64 }
		Counter struct{ N atomic.Int64 }
		Timer   struct{ Left time.Duration }
		Big     struct{ N int64 }
		Huge    struct{ N uint64 }
		Tiny    struct{ X float64 }
		Active  struct{ Level float64 }
		Self    struct{ Level float64 }
		None    struct{ Level float64 }
		Count   float64
		Größe   struct{ Höhe float64 }
		Monk    struct{ Level float64 }
		Type    struct{ Range, Func float64 }
	)
	chain := func(length int) place {
		return placeIn(func(v *Link, x float64) {
			for range length {
				if v.Next == nil {
					v.Next = new(Link)
				}
				v = v.Next
			}
			v.Level = x
		})
	}
	return map[string]place{
		"bare number":      placeIn(func(v *Bare, x float64) { *v = Bare(x) }),
		"bare list":        placeIn(func(v *BareList, x float64) { *v = BareList{x} }),
		"bare map":         placeIn(func(v *BareMap, x float64) { *v = BareMap{"a": x} }),
		"builtin":          placeIn(func(v *float64, x float64) { *v = x }),
		"unnamed list":     placeIn(func(v *[]float64, x float64) { *v = []float64{x} }),
		"pointer type":     placeIn(func(v **Inner, x float64) { *v = &Inner{x} }),
		"generic":          placeIn(func(v *Box[Inner], x float64) { v.In.Level = x }),
		"generic list":     placeIn(func(v *Box[[]float64], x float64) { v.In = []float64{x} }),
		"embedded":         placeIn(func(v *Embeds, x float64) { v.Level = x }),
		"embedded pointer": placeIn(func(v *EmbedsPointer, x float64) { v.Inner = &Inner{x} }),
		"embedded number":  placeIn(func(v *EmbedsNumber, x float64) { v.Bare = Bare(x) }),
		"shadowed":         placeIn(func(v *Shadows, x float64) { v.Inner.Level = x }),
		"letter case":      placeIn(func(v *Cases, x float64) { v.level = x }),
		"private":          placeIn(func(v *Private, x float64) { v.level = float32(x) / 10 }),
		"held number":      placeIn(func(v *Holder, x float64) { v.Any = x }),
		"held float32":     placeIn(func(v *Holder, x float64) { v.Any = float32(x) / 10 }),
		"held struct":      placeIn(func(v *Holder, x float64) { v.Any = Inner{x} }),
		"held pointer":     placeIn(func(v *Holder, x float64) { v.Any = &Inner{x} }),
		"held list":        placeIn(func(v *Holder, x float64) { v.Any = []any{"text", x} }),
		"held map":         placeIn(func(v *Holder, x float64) { v.Any = map[string]any{"a": true, "b": x} }),
		"nested":           placeIn(func(v *Nested, x float64) { v.Rows = [][]map[int][]float64{nil, {{-3: {x}}}} }),
		"grid":             placeIn(func(v *Grid, x float64) { v.Cells[8][1] = x }),
		"pointer":          placeIn(func(v *Pointer, x float64) { v.To = new(&x) }),
		"atomic":           placeIn(func(v *Counter, x float64) { v.N.Store(int64(x)) }),
		"duration":         placeIn(func(v *Timer, x float64) { v.Left = time.Duration(x) * time.Second }),
		"big":              placeIn(func(v *Big, x float64) { v.N = 1<<60 + int64(x)<<20 + 1 }),
		"huge":             placeIn(func(v *Huge, x float64) { v.N = 1<<63 + uint64(int64(x)+1000)<<20 + 1 }),
		"tiny":             placeIn(func(v *Tiny, x float64) { v.X = 1000 + x*1e-7 }),
		"named active":     placeIn(func(v *Active, x float64) { v.Level = x }),
		"named self":       placeIn(func(v *Self, x float64) { v.Level = x }),
		"named none":       placeIn(func(v *None, x float64) { v.Level = x }),
		"named count":      placeIn(func(v *Count, x float64) { *v = Count(x) }),
		"named type":       placeIn(func(v *Type, x float64) { v.Range = x }),
		"not ASCII":        placeIn(func(v *Größe, x float64) { v.Höhe = x }),
		"same name":        placeIn(func(v *Monk, x float64) { v.Level = x }),
		"chain":            chain(5),
		"long chain":       chain(300),
		"key control":      underKey("a\x1b[31m\n\"]. \u202e\xff"),
		"key long":         underKey(strings.Repeat("k", 5000)),
		"key bool":         underKey(true),
		"key float":        underKey(0.1),
		"key uint64":       underKey(uint64(math.MaxUint64)),
		"key enum":         underKey(Season(0)),
		"key array":        underKey([2]int{3, -4}),
		"key struct":       underKey(Label{"a ] b", 2}),
		"key interface":    underKey[any]("a b"),
		"key pointer":      underKey(&Inner{1}),
		"key entity":       underKey(ark.Entity{}),
		"key time":         underKey(time.Unix(1e9, 0).UTC()),
		"key duration":     underKey(90 * time.Second),
		"key address":      underKey(netip.MustParseAddr("::1")),
		"key with a stop":  underKey("St. Ives"),
		"key UUID":         underKey([16]byte{1, 2}),
	}
}

func TestEachSearchMatchesWhateverThePath(t *testing.T) {
	courses := map[string]func(a *abbey) float64{
		"far":      func(a *abbey) float64 { return choose(a, float64(1+a.tick%5), 9000) },
		"back":     func(a *abbey) float64 { return float64(a.tick - choose(a, 0, 4)) },
		"idle":     func(a *abbey) float64 { return float64(a.tick-choose(a, 0, 1)) + 0.5 },
		"infinite": func(a *abbey) float64 { return choose(a, float64(a.tick%5), math.Inf(-1)) },
	}
	// No search can name these, so theirs is about the component or the entity.
	unnameable := []string{"unnamed list", "pointer type", "long chain", "key long", "key entity"}
	for name, place := range awkwardPlaces() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			leads := 0
			for _, course := range courses {
				for _, isResource := range []bool{false, true} {
					a := newAbbey(t, 1, eachSystem)
					set := place(a, isResource)
					a.run(100, 100, system{"Work", func(a *abbey) { set(course(a)) }})
					found := hunt(t, a.open(t), record.SuspectOptions{})
					leads += len(found.List)
					for _, s := range found.List {
						require.Less(t, len(s.String()), 1000)
						require.True(t, strings.HasSuffix(s.Text, "s."), "the evidence is cut: %s", s.Text)
						if !slices.Contains(unnameable, name) {
							require.Contains(t, s.Search, s.Field)
						}
					}
				}
			}
			require.Positive(t, leads)
		})
	}
}

func TestASearchNamesAStateIfItsNameIsOneWord(t *testing.T) {
	type Office uint8
	type Bell struct{ Rung Office }
	for name, want := range map[string]string{"Lauds": "Bell.Rung == Lauds", "at dawn": "Bell.Rung == 1"} {
		a := &abbey{World: ark.NewWorld(), path: filepath.Join(t.TempDir(), "abbey.mdrec")}
		bell := get[Bell](a, ark.NewMap[Bell](a.World).NewEntity(&Bell{}))
		a.record(t, eachSystem, debugcore.WithEnum("Bell.Rung", "Matins", name, "Prime", "Terce"))
		a.run(ticks, bugTick, system{"Ring", func(a *abbey) {
			bell.Rung = Office(a.tick % 4)
			if a.isBuggy {
				bell.Rung = 1
			}
		}})
		found := hunt(t, a.open(t), record.SuspectOptions{})
		require.NotEmpty(t, found.List)
		require.Contains(t, found.List[0].Search, want)
	}
}
