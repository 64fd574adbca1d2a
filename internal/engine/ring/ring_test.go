package ring

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/pages"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/parallel"
)

// world is some streams by their start. A change replaces a stream, so a clone is a full copy.
type world map[tape.ChunkID][]byte

var starts = []tape.ChunkID{
	tape.StartOf(tape.EntityTrack, 0), tape.StartOf(tape.EntityTrack, 70), tape.StartOf(tape.ComponentTrack(0), 0),
	tape.StartOf(tape.ComponentTrack(0), 1), tape.StartOf(tape.ComponentTrack(9), 3), tape.StartOf(tape.HeapTrack, 0), tape.StartOf(tape.StateTrack, 0),
}

func (w world) Read(_ int, id tape.ChunkID, scratch, _ []byte) []byte {
	return w[tape.StartOf(id.Track(), id.Slot())][id.Offset():][:len(scratch)]
}

// Stale is exact, so that the ring skips all that it may.
func (w world) Stale(id tape.ChunkID, recorded []byte) (parts pages.Parts) {
	now := w.Read(0, id, recorded, nil)
	for start := 0; start < len(now); start += pages.PartBytes {
		end := min(start+pages.PartBytes, len(now))
		if !bytes.Equal(now[start:end], recorded[start:end]) {
			parts |= pages.PartsOf(start, end)
		}
	}
	return parts
}

func (world) Changed(int, tape.ChunkID, int, []byte) {}

func (world) IsSerial(track tape.Track) bool { return track == tape.ComponentTrack(0) }

// panicky is a world that cannot be read from some stream on.
type panicky struct {
	world
	from tape.ChunkID
}

func (p panicky) Read(worker int, id tape.ChunkID, scratch, _ []byte) []byte {
	if id > p.from {
		panic(errPlanned)
	}
	return p.world.Read(worker, id, scratch, nil)
}

var errPlanned = errors.New("planned")

// rig records random worlds, and keeps a full copy of each.
type rig struct {
	*Ring
	t      *testing.T
	noise  *rand.ChaCha8
	rng    *rand.Rand
	pool   *parallel.Pool
	now    world
	copies sync.Map // by the moment's number
}

func newRig(t *testing.T, seed int, limit int64) *rig {
	pool, err := parallel.New(1 + seed%3)
	require.NoError(t, err)
	t.Cleanup(func() { pool.Close() })
	noise := rand.NewChaCha8([32]byte{byte(seed)})
	return &rig{Ring: New(limit, []kernel.Set{kernel.Best(), kernel.Best(), kernel.Best(), {}}[seed%4]), t: t, noise: noise, rng: rand.New(noise), pool: pool, now: world{}}
}

func eachSeed(t *testing.T, test func(r *rig)) {
	seeds := []int{0, 1, 2, 3}
	if testing.Short() {
		seeds = []int{1}
	}
	for _, seed := range seeds {
		// In the least of these, a delta often does not fit beside the shadow.
		limit := []int64{3<<20 + 12345, 2<<20 + 200<<10, 6 << 20, 2<<20 + 500<<10}[seed%4]
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) { test(newRig(t, seed, limit)) })
	}
}

func (r *rig) change() {
	const chunk = tape.ChunkBytes
	r.now = maps.Clone(r.now)
	for range r.rng.IntN(6) {
		start := starts[r.rng.IntN(len(starts))]
		size := len(r.now[start])
		if r.rng.IntN(3) == 0 {
			size = []int{0, 1, 33, chunk - 1, chunk, chunk + 1, 2 * chunk, r.rng.IntN(3 * chunk), r.rng.IntN(3 * chunk)}[r.rng.IntN(9)]
		}
		data := make([]byte, size)
		if _, _ = r.noise.Read(data); r.rng.IntN(3) > 0 {
			copy(data, r.now[start])
			for range min(size, 50) {
				data[r.rng.IntN(size)]++
			}
		}
		r.now[start] = data
	}
}

// record reads a source in two parts, as a capturer does, and then fails with an error if given one.
func (r *rig) record(skips bool, source Source, failure error) (time.Duration, error) {
	_, number := r.Span()
	r.copies.Store(number, r.now)
	waited, err := r.Record(skips, func(c *Capture) (tape.Moment, error) {
		for start, data := range r.now {
			c.SetSize(start, len(data))
		}
		err := c.Read(r.pool, 0, tape.HeapTrack-1, source, 1000)
		if err == nil {
			err = c.Read(r.pool, tape.HeapTrack, tape.StateTrack, source, 2000)
		}
		if err == nil && failure == errPlanned && number%2 == 0 { //nolint:errorlint // it is not wrapped
			panic(failure)
		}
		return tape.Moment{Tick: number}, errors.Join(err, failure)
	})
	held, deltas := r.Bytes()
	if errors.Is(err, ErrBehind) {
		held -= 1000 // the memory outside the ring grew by that much, and nothing could be forgotten
	}
	require.LessOrEqual(r.t, held, r.limit)
	require.LessOrEqual(r.t, deltas, held)
	if _, end := r.Span(); err == nil {
		require.Equal(r.t, number+1, end)
	} else {
		require.Equal(r.t, number, end)
	}
	return waited, err
}

// recordInVain fails in one of the ways that a recording can.
func (r *rig) recordInVain(skips bool) {
	defer func() {
		if value := recover(); value != nil {
			require.Equal(r.t, errPlanned, value)
		}
	}()
	var source Source = r.now
	if r.rng.IntN(2) == 0 {
		source = panicky{r.now, starts[r.rng.IntN(len(starts))]}
	}
	_, err := r.record(skips, source, errPlanned)
	require.Error(r.t, err)
}

// view is windows on all streams, at some moment.
type view struct {
	windows []tape.Window
	moment  int64
}

func newView(size int) *view {
	v := &view{moment: tape.NoMoment}
	for _, start := range starts {
		v.windows = append(v.windows, tape.Window{Start: start, Data: bytes.Repeat([]byte{0xee}, size)})
	}
	return v
}

// check may be called on any goroutine.
func (r *rig) check(v *view) bool {
	stored, _ := r.copies.Load(v.moment)
	for _, w := range v.windows {
		want := make([]byte, len(w.Data))
		if copy(want, stored.(world)[w.Start]); !bytes.Equal(want, w.Data) {
			return assert.Fail(r.t, "a stream differs from its copy", "moment %d, stream %x", v.moment, w.Start)
		}
	}
	return true
}

// visit moves a view to a random moment, and reports whether the ring still had that.
func (r *rig) visit(v *view, rng *rand.Rand) bool {
	first, end := r.Span()
	if first == end {
		return false
	}
	from, to := v.moment, first+rng.Int64N(end-first)
	if err := r.Restore(v.windows, from, to); err != nil {
		assert.ErrorIs(r.t, err, tape.ErrForgotten)
		v.moment = tape.NoMoment
		return false
	}
	v.moment = to
	return r.check(v)
}

// follow reads one moment as a file's writer does.
func (r *rig) follow(f *Follower, v *view) {
	delta := f.Delta()
	if delta == nil || v.moment == tape.NoMoment {
		assert.NoError(r.t, r.Restore(v.windows, tape.NoMoment, f.Next()))
		delta = nil
	}
	for _, patches := range delta {
		assert.NoError(r.t, tape.Apply(r.kernels, v.windows, patches))
	}
	v.moment = f.Next()
	r.check(v)
	f.Advance()
}

const wholeStream = 3 * tape.ChunkBytes

func TestEveryMomentThatIsHeldEqualsItsCopy(t *testing.T) {
	eachSeed(t, func(r *rig) {
		views := []*view{newView(wholeStream), newView(tape.ChunkBytes + 64)}
		for range 200 {
			if r.change(); r.rng.IntN(4) == 0 {
				r.recordInVain(false)
			} else {
				waited, err := r.record(false, r.now, nil)
				require.NoError(r.t, err)
				require.Zero(r.t, waited)
			}
			if first, end := r.Span(); first < end {
				require.True(r.t, r.visit(views[r.rng.IntN(2)], r.rng))
			}
		}
		first, _ := r.Span()
		require.Positive(r.t, first)
		require.ErrorIs(r.t, r.Restore(views[0].windows, tape.NoMoment, first-1), tape.ErrForgotten)
	})
}

func TestSkippingLosesNothingThatWasRecorded(t *testing.T) {
	eachSeed(t, func(r *rig) {
		f, followed, visited, skipped := r.Follow(), newView(wholeStream), newView(wholeStream), 0
		for i := range 300 {
			r.change()
			_, end := r.Span()
			if waited, err := r.record(true, r.now, nil); err != nil {
				require.ErrorIs(r.t, err, ErrBehind)
				require.Less(r.t, f.Next(), end, "nothing is skipped once the follower has caught up")
				require.Zero(r.t, waited)
				skipped++
			}
			for _, end = r.Span(); i%100 > 70 && f.Next() < end && r.rng.IntN(8) > 0; {
				r.follow(f, followed)
			}
			require.True(r.t, r.visit(visited, r.rng))
		}
		require.Positive(r.t, skipped)
	})
}

func TestARecordingWaitsForFollowersWhileOthersRead(t *testing.T) {
	eachSeed(t, func(r *rig) {
		const moments = 150
		var others sync.WaitGroup
		for range 2 {
			f, v, visited, rng := r.Follow(), newView(wholeStream), newView(wholeStream), rand.New(rand.NewPCG(r.rng.Uint64(), 0))
			others.Go(func() {
				defer f.Stop()
				for f.Next() < moments {
					if _, end := r.Span(); f.Next() == end {
						<-f.Recorded()
						continue
					}
					r.visit(visited, rng) // often in the middle of a recording that waits
					r.follow(f, v)
				}
			})
		}
		for range moments {
			if r.change(); r.rng.IntN(8) == 0 {
				r.recordInVain(false)
			}
			_, err := r.record(false, r.now, nil)
			require.NoError(r.t, err)
		}
		others.Wait()
	})
}

// fillUp records noise until that waits for a follower who reads nothing, and returns its result.
func (r *rig) fillUp() (*Follower, <-chan error) {
	f, result := r.Follow(), make(chan error)
	go func() {
		for {
			r.now = world{starts[0]: make([]byte, wholeStream), starts[2]: make([]byte, wholeStream)}
			_, _ = r.noise.Read(r.now[starts[0]])
			_, _ = r.noise.Read(r.now[starts[2]])
			if waited, err := r.record(false, r.now, nil); waited > 0 || err != nil {
				result <- err
				return
			}
		}
	}()
	require.Eventually(r.t, func() bool {
		r.mu.RLock()
		defer r.mu.RUnlock()
		return len(r.capture.tasks) > 0
	}, time.Minute, time.Millisecond)
	return f, result
}

func TestAWaitHidesTheUnfinishedMomentAndEndsWithTheFollower(t *testing.T) {
	eachSeed(t, func(r *rig) {
		f, result := r.fillUp()
		for range 5 {
			require.True(r.t, r.visit(newView(wholeStream), r.rng))
		}
		f.Stop()
		require.NoError(r.t, <-result)
	})
}

func TestCloseEndsAWait(t *testing.T) {
	r := newRig(t, 0, 3<<20)
	_, result := r.fillUp()
	r.Close()
	require.ErrorIs(t, <-result, tape.ErrClosed)
	require.ErrorIs(t, r.Restore(newView(32).windows, tape.NoMoment, 0), tape.ErrClosed)
}

func TestAWorldThatDoesNotFitLeavesTheMoments(t *testing.T) {
	r := newRig(t, 0, 4<<20)
	for range 5 {
		r.change()
		_, err := r.record(false, r.now, nil)
		require.NoError(t, err)
	}
	r.now = world{starts[0]: make([]byte, 5<<20)}
	_, err := r.record(false, r.now, nil)
	large, ok := errors.AsType[*TooLargeError](err)
	require.True(t, ok, err)
	first, end := r.Span()
	require.Equal(t, []int64{0, 5}, []int64{first, end})
	require.True(t, r.visit(newView(wholeStream), r.rng))

	enough := newRig(t, 0, large.Need)
	enough.now = r.now
	_, err = enough.record(false, r.now, nil)
	require.NoError(t, err)
}

func TestSmallMomentsFillTheLimitAndMakeWayForLargeOnes(t *testing.T) {
	const limit = 2 << 20
	r := newRig(t, 0, limit)
	r.now = world{starts[0]: []byte("still")}
	for range 30_000 {
		_, err := r.record(false, r.now, nil)
		require.NoError(t, err)
	}
	first, end := r.Span()
	held, _ := r.Bytes()
	require.Positive(t, first)
	require.Greater(t, end-first, int64(15_000))
	require.Greater(t, held, int64(limit*19/20))
	require.True(t, r.visit(newView(32), r.rng))

	for range 30 {
		noise := make([]byte, 100<<10)
		_, _ = r.noise.Read(noise)
		r.now = world{starts[0]: noise}
		_, err := r.record(false, r.now, nil)
		require.NoError(t, err)
	}
	first, end = r.Span()
	require.InDelta(t, 15, end-first, 5)
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestTheLimitHoldsOnTheGoHeap(t *testing.T) {
	for name, streams := range map[string]struct{ count, size int }{"large": {4, 1 << 20}, "small": {20_000, 40}} {
		t.Run(name, func(t *testing.T) {
			const limit = 35<<20 + 4321 // of which a page is no multiple of the allocator's
			r, noise := newRig(t, 1, limit), make([]byte, 4<<20+1024)
			_, _ = r.noise.Read(noise)
			all := make([]world, 2)
			for i := range all {
				all[i] = world{}
				for slot := range streams.count {
					all[i][tape.StartOf(tape.EntityTrack, uint32(slot))] = noise[slot*streams.size+i:][:streams.size]
				}
			}
			before := liveHeap()
			for i := range 60 {
				r.now = all[i%2]
				_, err := r.record(false, r.now, nil)
				require.NoError(t, err)
			}
			used := liveHeap() - before
			require.LessOrEqual(t, used, int64(limit))
			require.Greater(t, used, int64(limit*9/10))
			r.Close()
			require.Less(t, liveHeap()-before, int64(64<<10))
			runtime.KeepAlive(all)
			runtime.KeepAlive(r)
		})
	}
}
