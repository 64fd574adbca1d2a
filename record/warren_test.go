package record

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	ark "github.com/mlange-42/ark/ecs"
)

// The warren is a world whose blocks are large enough to track, and whose references take every awkward form.
type (
	Coat   struct{ Thickness, Shine float32 }
	Mood   uint16
	Breed  struct{ Litter int32 }
	Rabbit struct {
		Breed *Breed
		Mood  Mood
		// With these, some references cross the edge of a chunk.
		Nick  string
		Toy   any
		Snack []int16
		Born  time.Time
	}
	Tunnel struct {
		Depth   int32
		Onward  []Tunnel
		Partner *Tunnel
	}
	guarded struct {
		sync.Mutex
		Count int
	}
	Heath struct {
		Grass, Spare []float32
		Moods        []Mood
		Rows         [][]int32
		Windows      [12][]int64
		Queue        []int64
		Names        []string
		Tunnels      []Tunnel
		Counts       map[int32]int64
		Odd          map[float64]int8
		Nested       map[string][]int32
	}
	Guards struct{ All []guarded }
	Soil   struct{ Cells [40_000]uint32 }
)

func (m Mood) String() string { return fmt.Sprint("mood", uint16(m)) }

type warren struct {
	*rand.Rand
	world   *ark.World
	coats   *ark.Map[Coat]
	rabbits *ark.Map[Rabbit]
	all     []ark.Entity
	breeds  []*Breed
	heath   *Heath
	soil    *Soil
	guards  *Guards
	array   []int64
	// orderly leaves out what makes a heap's offsets depend on the order of a map. Two workers can do that too.
	orderly bool
}

func newWarren(seed uint64, orderly bool) *warren {
	w := &warren{Rand: rand.New(rand.NewPCG(seed, 9)), world: ark.NewWorld(), soil: &Soil{}, array: make([]int64, 60_000), orderly: orderly}
	w.coats, w.rabbits = ark.NewMap[Coat](w.world), ark.NewMap[Rabbit](w.world)
	w.breeds = []*Breed{{1}, {2}, {3}, nil}
	w.heath = &Heath{
		Grass: make([]float32, 70_000), Spare: make([]float32, 70_000), Moods: make([]Mood, 50_000), Queue: make([]int64, 20_000),
		Tunnels: make([]Tunnel, 40), Counts: map[int32]int64{}, Odd: map[float64]int8{}, Nested: map[string][]int32{},
	}
	flat := make([]int32, 64*500)
	for y := range 64 {
		w.heath.Rows = append(w.heath.Rows, flat[y*500:][:500], make([]int32, 512))
	}
	ark.AddResource(w.world, w.heath)
	ark.AddResource(w.world, w.soil)
	w.guards = &Guards{make([]guarded, 3)}
	ark.AddResource(w.world, w.guards)
	w.resize(12_000)
	return w
}

func pick[T any](w *warren, list []T) *T { return &list[w.IntN(len(list))] }

func part[T any](w *warren, list []T) []T {
	start := w.IntN(len(list) + 1)
	return list[start : start+w.IntN(len(list)-start+1)>>w.IntN(8)]
}

func (w *warren) resize(n int) {
	for len(w.all) > n {
		i, last := w.IntN(len(w.all)), len(w.all)-1
		w.world.RemoveEntity(w.all[i])
		w.all[i], w.all = w.all[last], w.all[:last]
	}
	for len(w.all) < n {
		e := w.coats.NewEntity(&Coat{Thickness: w.Float32()})
		if w.IntN(4) == 0 {
			w.rabbits.Add(e, &Rabbit{Breed: *pick(w, w.breeds)})
		}
		w.all = append(w.all, e)
	}
}

// rabbit returns one of the first few, so that the same one is often changed twice.
func (w *warren) rabbit() *Rabbit {
	e := *pick(w, w.all[:min(len(w.all), 1<<w.IntN(14))])
	if !w.rabbits.Has(e) {
		w.rabbits.Add(e, &Rabbit{})
	}
	return w.rabbits.Get(e)
}

func (w *warren) text() string {
	return "a name that is long, or perhaps it is not"[:w.IntN(40)] + fmt.Sprint(w.IntN(9))
}

func (w *warren) changes() []func() {
	m := w.heath
	return []func(){
		func() {},
		func() { w.coats.Get(*pick(w, w.all)).Shine++ },
		func() {
			for _, e := range w.all {
				w.coats.Get(e).Thickness++
			}
		},
		func() { w.resize(max(len(w.all)+w.IntN(21)-10, 1)) },
		func() { w.resize(1 + w.IntN(30_000)>>w.IntN(3)) },
		func() { w.world.Shrink() },
		func() { (*pick(w, w.breeds[:3])).Litter++ },
		func() { *pick(w, w.breeds[:3]) = &Breed{w.Int32()} },
		func() { w.rabbit().Breed = *pick(w, w.breeds) },
		func() { w.rabbit().Mood = Mood(w.IntN(300)) },
		func() { w.rabbit().Nick = w.text() },
		func() { w.rabbit().Born = time.Unix(w.Int64N(1e9), 0) },
		func() {
			w.rabbit().Toy = []any{nil, w.Int32(), w.text(), w.breeds[0], Coat{1, 2}, part(w, w.array[:99]), [3]int64{w.Int64()}}[w.IntN(7)]
		},
		func() {
			r := w.rabbit()
			r.Snack = append(part(w, r.Snack), make([]int16, w.IntN(40))...)
		},
		func() { w.rabbit().Snack = w.rabbit().Snack },
		func() {
			if r := w.rabbit(); len(r.Snack) > 0 {
				*pick(w, r.Snack)++
			}
		},
		func() { *pick(w, w.soil.Cells[:])++ },
		func() { *pick(w, m.Grass)++ },
		func() { *pick(w, m.Spare[:cap(m.Spare)])++ }, // perhaps past its length, which may grow again
		func() { m.Spare = m.Spare[:1+w.IntN(cap(m.Spare))] },
		func() { m.Grass, m.Spare = m.Spare, m.Grass },
		func() { m.Grass = make([]float32, 1+w.IntN(300_000)) },
		func() { clear(part(w, m.Grass)) },
		func() {
			size := len(m.Grass) // the new grid may be where the old one was, in pages that were given back
			m.Grass = nil
			debug.FreeOSMemory()
			m.Grass = make([]float32, size)
		},
		runtime.GC,
		func() { *pick(w, m.Moods) = Mood(w.IntN(900)) },
		func() { *pick(w, *pick(w, m.Rows))++ },
		func() { *pick(w, m.Windows[:]) = part(w, w.array) },
		func() { *pick(w, m.Windows[:]) = slices.Clip(part(w, *pick(w, m.Windows[:]))) },
		func() {
			for range 50 {
				*pick(w, w.array)++
			}
		},
		func() { m.Queue = append(m.Queue[w.IntN(min(len(m.Queue), 3000)+1):], part(w, w.array[:9000])...) },
		func() { m.Names = append(m.Names[w.IntN(min(len(m.Names), 2)+1):], w.text(), w.text()) },
		func() { pick(w, m.Tunnels).Depth++ },
		func() { pick(w, m.Tunnels).Onward = part(w, m.Tunnels) },
		func() { pick(w, m.Tunnels).Partner = pick(w, m.Tunnels) },
		func() {
			for range 1 << w.IntN(8) {
				m.Counts[w.Int32N(200)]++
			}
		},
		func() {
			for range 1 << w.IntN(8) {
				delete(m.Counts, w.Int32N(200))
			}
		},
		func() { m.Odd[[]float64{math.NaN(), 1, 2}[w.IntN(3)]] = int8(w.IntN(5)) },
		func() {
			if name := w.text(); !w.orderly {
				m.Nested[name] = append(m.Nested[name], w.Int32())
				delete(m.Nested, w.text())
			}
		},
		func() { pick(w, w.guards.All).Count++ },
	}
}
