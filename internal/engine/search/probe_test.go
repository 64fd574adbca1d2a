package search

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/internal/engine/kernel"
)

type Knot struct {
	Weight  float64
	Link    arche.Entity
	Members map[arche.Entity]bool
	Next    *Knot
	List    []*Knot
	ByID    map[int]*Knot
	Any     any
}

type Strand struct{ Knot *Knot }

// The graphs are long chains with a few short cuts and cycles, and a few faults.
func TestNanAndDanglingFindWhatAPlainSearchReaches(t *testing.T) {
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 0))
		knots := make([]Knot, 1+r.IntN(600))
		world := spawn(len(knots), func(i int, s *Strand) { s.Knot = &knots[i] })
		dead := world.NewEntity()
		world.RemoveEntity(dead)

		from := make([][]int, len(knots))
		for i := range knots {
			k := &knots[i]
			for range []int{0, 2, 2, 1}[min(r.IntN(150), 3)] {
				to := min(i+1, len(knots)-1)
				if r.IntN(60) == 0 {
					to = r.IntN(len(knots))
				}
				switch kind := r.IntN(5); {
				case kind == 0 && k.Next == nil:
					k.Next = &knots[to]
				case kind == 1 && k.ByID == nil:
					k.ByID = map[int]*Knot{1: &knots[to], 2: nil}
				case kind == 2 && k.Any == nil:
					k.Any = []any{&knots[to], Strand{&knots[to]}}[r.IntN(2)]
				default:
					k.List = append(k.List, &knots[to])
				}
				from[to] = append(from[to], i)
			}
		}
		reaching := func(faults ...int) (indices []uint32) {
			for i := 0; i < len(faults); i++ {
				if index := uint32(faults[i] + 1); !slices.Contains(indices, index) {
					indices = append(indices, index)
					faults = append(faults, from[faults[i]]...)
				}
			}
			slices.Sort(indices)
			return indices
		}
		withNaN, withLink, withKey := r.IntN(len(knots)), r.IntN(len(knots)), r.IntN(len(knots))
		knots[withNaN].Weight = math.NaN()
		knots[withLink].Link = dead
		knots[withKey].Members = map[arche.Entity]bool{dead: true}

		w := look(t, world, 2, kernel.Best())
		_, got := find(t, w, "nan(Strand)", len(knots))
		require.Equal(t, reaching(withNaN), got, "seed %d", seed)
		_, got = find(t, w, "dangling(Strand)", len(knots))
		require.Equal(t, reaching(withLink, withKey), got, "seed %d", seed)
		runtime.KeepAlive(knots)
	}
}
