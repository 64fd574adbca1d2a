package record

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	ark "github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/outfile"
	"github.com/massdebug/massdebug/internal/engine/ring"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// scantMemory holds some tens of ticks of 10,000 entities.
const scantMemory = 12 << 20

func countOf(t *testing.T, r *Recording, tick int64, where string) int {
	t.Helper()
	d, err := r.At(tick)
	require.NoError(t, err)
	found, err := d.Find(where, 0)
	require.NoError(t, err)
	return found.Matched
}

func TestATypeMayBeRegisteredLate(t *testing.T) {
	type Weather struct{ Sky string }
	p := newPasture(t, 20)
	rec := p.start(Options{Path: p.path("all.mdrec")})
	p.run(49)
	ark.NewMap[Sheep](p.world).Add(p.herd[3], &Sheep{Name: "Late", Temper: 2})
	ark.AddResource(p.world, &Weather{"grey"})
	p.run(3)
	p.everywhere(rec, func(r *Recording) {
		p.requireTicks(r, 1, 52)
		require.Equal(t, 1, countOf(t, r, 50, `Sheep.Temper == wild && Weather.Sky == "grey"`))
	})
}

func TestTablesGrowEmptyAndAreRecycled(t *testing.T) {
	p := newPasture(t, 10)
	members := ark.NewMap[InFold](p.world)
	rec := p.start(Options{Path: p.path("all.mdrec")})
	var inFolds []int
	for _, size := range []int{0, 9000, 20_000, 8193, 8192, 1, 0, 0, 9000, 7} {
		p.remove(max(len(p.herd)-size, 0))
		p.spawn(size - len(p.herd))
		p.run(1)
		inFolds = append(inFolds, 0)
	}
	// Each fold's table goes with it, and is used again: by the ECS at once, and here after a while.
	for i := range 3 * ring.Patience {
		p.spawn(1)
		fold, n := p.herd[len(p.herd)-1], i%5
		for _, e := range p.herd[:n] {
			members.Add(e, &InFold{}, fold)
		}
		p.run(1)
		for _, e := range p.herd[:n] {
			members.Remove(e)
		}
		p.world.RemoveEntity(fold)
		p.herd, inFolds = p.herd[:len(p.herd)-1], append(inFolds, n)
	}
	p.everywhere(rec, func(r *Recording) {
		p.requireTicks(r, 1, p.tick)
		for i, want := range inFolds {
			require.Equal(t, want, countOf(t, r, int64(i+1), "alive(InFold)"))
		}
	})
}

func TestARelationWithFieldsIsInspected(t *testing.T) {
	type Owes struct {
		ark.RelationMarker
		Bales int
	}
	p := newPasture(t, 2)
	ark.NewMap[Owes](p.world).Add(p.herd[0], &Owes{Bales: 3}, p.herd[1])
	rec := p.start(Options{})
	p.run(1)
	past, err := rec.At(1)
	require.NoError(t, err)
	entity, err := p.d.EntityByIndex(p.herd[0].ID())
	require.NoError(t, err)
	want, err := p.d.Inspect(entity)
	require.NoError(t, err)
	got, err := past.Inspect(entity)
	require.NoError(t, err)
	require.Equal(t, want.String(), got.String())
}

func TestEachRunCanBeReached(t *testing.T) {
	p := newPasture(t, 50)
	rec := p.start(Options{Path: p.path("all.mdrec")})
	var runs []map[int64]string
	for _, ticks := range []int{5, 2, 7} {
		p.reset(10 * ticks)
		p.run(ticks)
		runs = append(runs, p.looks)
	}
	p.everywhere(rec, func(r *Recording) {
		for i, looks := range runs {
			run, err := r.Run(i + 1)
			require.NoError(t, err)
			p.looks = looks
			p.requireTicks(run, 1, int64(len(looks)))
		}
		p.requireTicks(r, 1, 7)
		for _, run := range []int{-1, 0, 4, math.MaxInt} {
			_, err := r.Run(run)
			require.ErrorIs(t, err, ErrNoTick)
			require.ErrorContains(t, err, "runs 1 to 3")
		}
		_, err := r.At(8)
		require.EqualError(t, err, "tick 8 is not in the recording, which has ticks 1 to 7 in run 3")
	})
}

func TestAPausedHostRepeatsNoTick(t *testing.T) {
	p := newPasture(t, 5)
	rec := p.start(Options{Path: p.path("all.mdrec")})
	for range 3 {
		p.run(2)
		for range 100 {
			p.d.Tick()
		}
	}
	require.EqualValues(t, 6, rec.Status().Recorded)
	p.everywhere(rec, func(r *Recording) {
		p.requireTicks(r, 1, 6)
		require.Len(t, r.Info().Runs, 1)
		require.Equal(t, 6, r.Info().Runs[0].Recorded)
	})
}

func TestAChangeInAPauseIsAMomentOfItsTick(t *testing.T) {
	p := newPasture(t, 5)
	rec := p.start(Options{Path: p.path("all.mdrec")})
	p.run(2)
	p.barn.Hay = -1
	p.d.Tick()
	p.barn.Hay = 2
	p.d.Tick()
	p.run(1)
	p.everywhere(rec, func(r *Recording) {
		p.requireTicks(r, 1, 3)
		onset, err := r.First(t.Context(), "Barn.Hay < 0")
		require.NoError(t, err)
		require.Equal(t, []any{true, int64(2), 2}, []any{onset.Found, onset.Tick, onset.Step})
	})
}

func TestAWorldTooLargeIsRefusedWithAdvice(t *testing.T) {
	const advice = `needs at least \d+.*MiB, and Memory is 12.*MiB; raise that, or record less with Only, Except`
	type Map struct{ Cells [16 << 20]byte }
	p := newPasture(t, 5)
	require.NoError(t, os.WriteFile(p.path("earlier.mdrec"), []byte(outfile.RecordingMagic), 0o600))
	ark.AddResource(p.world, &Map{})
	_, err := Start(p.d, Options{Memory: scantMemory, Path: p.path("earlier.mdrec")})
	require.Regexp(t, advice, err)
	requireContents(t, p.path("earlier.mdrec"), outfile.RecordingMagic)
	require.NoError(t, p.start(Options{Memory: scantMemory, Except: []string{"Map"}}).Close())
}

func TestWrongOptionsAreNamed(t *testing.T) {
	p := newPasture(t, 5)
	for want, options := range map[string]Options{
		"Memory is -1":   {Memory: -1},
		"Memory is 512 ": {Memory: 512},
		"Every is -2":    {Every: -2},
		"go with Every":  {Every: 2, EachSystem: true},
		"two outputs":    {Path: p.path("a"), SaveOnTrip: p.path("a")},
		"cannot write":   {SaveOnTrip: p.path("no/such/directory")},
		"Fleece":         {Only: []string{"Flece"}},
	} {
		_, err := Start(p.d, options)
		require.ErrorContains(t, err, want)
	}
	rec := p.start(Options{})
	_, err := Start(p.d, Options{})
	require.ErrorContains(t, err, "has a recorder already")
	require.NoError(t, rec.Close())
	p.run(2)
	rec = p.start(Options{})
	p.run(1)
	p.requireTicks(rec.Recording, 3, 3)
}

func TestARecorderOfNothingDoesNothing(t *testing.T) {
	rec, err := Start(nil, Options{Path: "never.mdrec"})
	require.NoError(t, err)
	first, last := rec.Ticks()
	require.Less(t, last, first)
	_, err = rec.At(1)
	require.ErrorIs(t, err, ErrNoTick)
	require.NoError(t, rec.Save("never.mdrec"))
	require.NoError(t, rec.Close())
	require.NoFileExists(t, "never.mdrec")
}

func TestOnlyAndExceptChooseValues(t *testing.T) {
	for _, options := range []Options{{Only: []string{"barn"}}, {Except: []string{"Fleece", "Spot", "EarTag"}}} {
		p := newPasture(t, 9)
		rec := p.start(options)
		p.run(2)
		p.everywhere(rec, func(r *Recording) {
			require.Equal(t, []string{"record.Fleece"}, r.Info().NotRecorded)
			require.Equal(t, 4, countOf(t, r, 2, "has(Fleece) && Barn.Hay == 2 && Spot.X > 0 && EarTag.UID > 5"))
			past, err := r.At(2)
			require.NoError(t, err)
			_, err = past.Find("Fleece.Length > 0", 1)
			require.ErrorContains(t, err, "was not among the components that were recorded")
		})
	}
}

func TestEveryKeepsMultiplesAndTrips(t *testing.T) {
	p := newPasture(t, 9)
	require.NoError(t, p.d.AddTripwire(debugcore.Tripwire{Name: "hay", Where: "Barn.Hay == 13"}))
	rec := p.start(Options{Every: 5, Path: p.path("all.mdrec")})
	p.run(22)
	p.everywhere(rec, func(r *Recording) {
		for tick := int64(1); tick <= 21; tick++ {
			if look, err := lookAt(r, tick); slices.Contains([]int64{5, 10, 13, 15, 20}, tick) {
				require.Equal(t, p.looks[tick], look, err)
			} else {
				require.ErrorIs(t, err, ErrNoTick)
			}
		}
		_, err := r.At(12)
		require.ErrorContains(t, err, "the nearest are 10 and 13")
	})
	look, err := lookAt(p.open("all.mdrec"), 22)
	require.Equal(t, p.looks[22], look, "the last state before Close is recorded: %v", err)
}

func TestPoolChurnIsThatOfTheTick(t *testing.T) {
	var stats debugcore.PoolStats
	p := newPasture(t, 9, debugcore.WithCategories(debugcore.Category{Key: "Herd", With: []string{"Spot"}}),
		debugcore.WithPoolSource(func(string) (debugcore.PoolStats, bool) { return stats, stats.Fresh != 2 }))
	rec := p.start(Options{})
	var live [][]debugcore.Row
	for i := range 4 {
		stats = debugcore.PoolStats{FromPool: 10 * i, Fresh: i}
		p.run(1)
		live = append(live, p.d.CollectStats(nil))
	}
	require.Equal(t, debugcore.Cell{Value: 30, Shown: true}, live[3][0].FromPool)
	p.everywhere(rec, func(r *Recording) {
		for i, want := range live {
			past, err := r.At(int64(i + 1))
			require.NoError(t, err)
			require.Equal(t, want, past.CollectStats(nil))
		}
	})
}

func TestOldTicksAreForgotten(t *testing.T) {
	p := newPasture(t, 10_000)
	rec := p.start(Options{Memory: scantMemory})
	p.run(1)
	early, err := rec.At(1)
	require.NoError(t, err)
	p.run(130)
	first, _ := rec.Ticks()
	require.Greater(t, first, int64(1))
	_, err = early.Fingerprint()
	require.ErrorIs(t, err, tape.ErrForgotten)
	p.everywhere(rec, func(r *Recording) { p.requireTicks(r, first, 131) })
	_, err = rec.At(131)
	require.ErrorIs(t, err, tape.ErrClosed)
}

func TestClosingTheDebuggerKeepsTheTicksAndEndsTheFile(t *testing.T) {
	p := newPasture(t, 5)
	rec := p.start(Options{Path: p.path("all.mdrec")})
	p.run(3)
	require.NoError(t, p.d.Close())
	<-rec.file.done
	require.Empty(t, p.open("all.mdrec").Info().Damage)
	p.everywhere(rec, func(r *Recording) { p.requireTicks(r, 1, 3) })
}

func liveHeapBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestMemoryHoldsOnTheGoHeap(t *testing.T) {
	if testing.Short() {
		t.Skip("fills 24 MiB")
	}
	const memory = 24 << 20
	p := newPasture(t, 30_000)
	sheep := ark.NewMap[Sheep](p.world)
	for _, e := range p.herd[:10_000] {
		sheep.Add(e, &Sheep{Name: fmt.Sprint("a sheep with the long name ", e), Trail: make([]Spot, 3), Line: &pedigree{}})
	}
	p.run(1)
	before := liveHeapBytes()
	rec := p.start(Options{Memory: memory, Path: p.path("all.mdrec")})
	for range 100 {
		p.run(1)
		require.LessOrEqual(t, rec.Status().MemoryBytes, int64(memory))
	}
	// Saves that are asked for at once, measured as each has nearly ended.
	var most atomic.Int64
	var saves sync.WaitGroup
	for range 3 {
		saves.Go(func() {
			follower := rec.ring.Follow()
			defer follower.Stop()
			assert.NoError(t, rec.writeAll(writerFunc(func(data []byte) (int, error) {
				if follower.Next() == 99 {
					most.Store(max(most.Load(), liveHeapBytes()-before))
				}
				return len(data), nil
			}), follower, heldTicks{rec.ring, rec.ring.Definitions(), 100}))
		})
	}
	saves.Wait()
	require.LessOrEqual(t, most.Load(), int64(memory))
	require.Greater(t, most.Load(), int64(memory*3/4))
	require.NoError(t, rec.Close())
	p.run(1)
	require.Less(t, liveHeapBytes()-before, int64(1<<20))
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }

func TestATickAllocatesNothingOnceMemoryIsFull(t *testing.T) {
	if testing.Short() {
		t.Skip("fills the memory twice")
	}
	for _, eachSystem := range []bool{false, true} {
		p := newPasture(t, 10_000)
		for _, e := range p.herd[:1000] { // references too
			ark.NewMap[Sheep](p.world).Add(e, &Sheep{Name: fmt.Sprint("a sheep with the long name ", e), Trail: make([]Spot, 3), Line: &pedigree{}, Toy: Spot{}})
		}
		ark.AddResource(p.world, &struct{ Pens map[string]map[int32][]Spot }{map[string]map[int32][]Spot{"north": {1: {{}}, 2: nil}, "south": {}}})
		rec := p.start(Options{Memory: scantMemory, EachSystem: eachSystem})
		tick := func() {
			p.d.BeginSystem("Walk")
			p.walk()
			p.d.BeginSystem("Rest")
			p.tick++
			p.d.Tick()
		}
		for range 200 {
			tick()
		}
		require.Zero(t, testing.AllocsPerRun(1, func() {
			for range 30 {
				tick()
			}
		}))
		require.EqualValues(t, 260, rec.Status().Recorded)
	}
}

func TestOthersReadAndSaveWhileTheHostRuns(t *testing.T) {
	p := newPasture(t, 10_000)
	rec := p.start(Options{Memory: scantMemory, Path: p.path("all.mdrec"), EachSystem: true})
	p.run(1)
	var stop atomic.Bool
	var readers sync.WaitGroup
	seen := []map[int64]string{{}, {}}
	for i, looks := range seen {
		readers.Go(func() {
			for n := int64(0); !stop.Load() || len(looks) == 0; n++ {
				first, last := rec.Ticks()
				tick := []int64{first, last, (first + last) / 2}[n%3]
				if look, err := lookAt(rec.Recording, tick); err == nil {
					looks[tick] = look
				} else {
					assert.Regexp(t, "no longer holds|not in the recording", err)
				}
				if assert.Len(t, rec.Info().Runs, 1); i == 0 && n%16 == 0 {
					assert.NoError(t, rec.Save(p.path("meanwhile.mdrec")))
				}
				assert.NoError(t, rec.Status().Err)
			}
		})
	}
	sheep := ark.NewMap[Sheep](p.world)
	for i := range 80 {
		p.d.BeginSystem(fmt.Sprint("System ", i/10))
		sheep.Add(p.herd[i], &Sheep{Toy: []any{i, "text", time.Duration(i), temper(i), Spot{}}[i/16]})
		p.run(1)
	}
	stop.Store(true)
	readers.Wait()
	for _, looks := range seen {
		for tick, look := range looks {
			require.Equal(t, p.looks[tick], look, "tick %d", tick)
		}
	}
	saved := p.open("meanwhile.mdrec")
	first, last := saved.Ticks()
	p.requireTicks(saved, first, last)
}

func TestAnotherGoroutineMayClose(t *testing.T) {
	p := newPasture(t, 1000)
	for range 10 {
		rec, closed := p.start(Options{Path: p.path("all.mdrec"), Replace: true}), make(chan error)
		p.run(1)
		first := p.tick
		go func() { closed <- rec.Close() }()
		p.run(5)
		require.NoError(t, <-closed)
		r := p.open("all.mdrec")
		_, last := r.Ticks()
		p.requireTicks(r, first, last)
		require.NoError(t, r.Close())
	}
	require.Empty(t, p.logged())
}

func TestAFileHoldsNoAddress(t *testing.T) {
	type Kit struct {
		Raw     unsafe.Pointer
		Signal  chan int
		Call    func() int
		Hidden  *sync.Mutex
		Visible int
	}
	type Bag struct {
		Text   string
		List   []*int
		ByKey  map[*int]any
		Boxed  [3]any
		When   time.Time
		Raw    unsafe.Pointer
		Signal chan int
		Kit    Kit
	}
	// All that the references lead to lies in one array.
	arena := &struct {
		numbers [64]int
		list    [4]*int
		text    [64]byte
		lock    sync.Mutex
	}{}
	n, signal, zone := &arena.numbers[5], make(chan int), time.FixedZone("east", 60)
	arena.list[1] = n
	bag := &Bag{
		unsafe.String(&arena.text[0], 64), arena.list[:], map[*int]any{n: n}, [3]any{n, arena.list[:2], struct{ P *int }{n}},
		time.Unix(1, 0).In(zone), unsafe.Pointer(n), signal, Kit{unsafe.Pointer(n), signal, func() int { return *n }, &arena.lock, 0x5eed5eed},
	}
	p := newPasture(t, 1)
	ark.AddResource(p.world, bag)
	rec := p.start(Options{Path: p.path("all.mdrec")})
	p.run(1)
	require.NoError(t, rec.Close())

	file, err := os.ReadFile(p.path("all.mdrec"))
	require.NoError(t, err)
	var words []byte
	for _, r := range splitFile(t, file) {
		for i := 0; r.kind == 'B' && i < len(splitPatches(r.payload)); i++ {
			if patch := splitPatches(r.payload)[i]; !bytes.HasPrefix(patch[6:], []byte{0, 1}) { // a position is noise
				words = append(words, patch[12+little.Uint16(patch[8:]):]...)
			}
		}
	}
	require.Contains(t, string(words), "\xed\x5e\xed\x5e")
	low := func(pointer unsafe.Pointer) uint32 { return uint32(uintptr(pointer)) }
	behind := func(variable unsafe.Pointer) uint32 { return low(*(*unsafe.Pointer)(variable)) }
	others := []uint32{low(unsafe.Pointer(zone)), behind(unsafe.Pointer(&signal)), behind(unsafe.Pointer(&bag.ByKey)), behind(unsafe.Pointer(&bag.Kit.Call)), behind(unsafe.Pointer(&bag.Boxed))}
	for word := range slices.Chunk(words, 4) {
		require.GreaterOrEqual(t, little.Uint32(word)-low(unsafe.Pointer(arena)), uint32(unsafe.Sizeof(*arena)))
		require.NotContains(t, others, little.Uint32(word))
	}
}
