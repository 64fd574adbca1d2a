package panel

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/sim"
	"github.com/massdebug/massdebug/record"
)

var (
	soakEntities = flag.Int("soak.entities", 3000, "the size of the soak test's battle")
	soakDuration = flag.Duration("soak.duration", 1500*time.Millisecond, "how long the soak test runs")
)

// soakRounds is how often the soak test sends its viewers away, and looks at what they left.
const soakRounds = 6

// TestSoak records a battle with churn while viewers connect, scrub through the past, stall and drop.
// Once the recorder's memory is full, the heap must stay flat. `make soak` is the long run.
func TestSoak(t *testing.T) {
	s := newSoak(t)
	for s.step(); s.oldestTick() == 1; s.step() {
		require.Less(t, s.battle.Ticks(), int64(len(s.actives)), "the recorder's memory does not fill")
	}

	// The workers that replay the past stay for a while, until the recorder is closed at the latest.
	const pool = "github.com/massdebug/massdebug/parallel."
	expected := []goleak.Option{
		goleak.IgnoreCurrent(), goleak.IgnoreAnyFunction(pool + "(*Pool).serve"), goleak.IgnoreAnyFunction(pool + "drain"),
	}
	var heaps []uint64
	for round := range soakRounds {
		s.runRound(round)
		eventually(t, func() bool { return goleak.Find(expected...) == nil })
		heaps = append(heaps, liveHeap())
		t.Logf("round %d: ticks %d to %d held, %d connections, %d live updates, %d past ones, heap %.1f MiB", round+1,
			s.oldestTick(), s.battle.Ticks(), s.connections.Load(), s.liveUpdates.Load(), s.pastUpdates.Load(), float64(heaps[round])/(1<<20))
	}

	status := s.recorder.Status()
	assert.NoError(t, status.Err)
	assert.Equal(t, s.battle.Ticks(), status.Recorded)
	assert.LessOrEqual(t, status.MemoryBytes, soakMemory())
	assert.Positive(t, s.liveUpdates.Load())
	assert.Empty(t, s.server.handler.viewerSlots)
	// The battle's tables, the debugger's buffers and the replayed worlds grow to their size in the first half.
	// The workers split a frame differently each time, so one high round at the end is not a leak.
	settled := slices.Max(heaps[:soakRounds/2])
	assert.LessOrEqual(t, slices.Min(heaps[soakRounds-2:]), settled+settled/100+2<<20, "the heap has grown: %v", heaps)
}

// soakMemory has room for the world and some dozens of ticks, so that viewers also meet forgotten ones.
func soakMemory() int64 { return 8<<20 + 768*int64(*soakEntities) }

func liveHeap() uint64 {
	runtime.GC()
	runtime.GC() // empties the sync.Pools
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return memory.HeapAlloc
}

// soak is a recorded battle, and its viewers.
type soak struct {
	t        *testing.T
	battle   *sim.Sim
	d        *debugcore.Debugger
	recorder *record.Recorder
	server   *Server
	// stay is the longest that a viewer stays. In a long run it outlasts the server's timeouts.
	stay time.Duration
	// actives has the digest of each recent tick's stats while it was live, by the tick's number modulo its length.
	actives [1 << 12]atomic.Uint64

	connections, liveUpdates, pastUpdates atomic.Int64
}

func newSoak(t *testing.T) *soak {
	config := sim.Config{Scene: sim.Battle, Entities: *soakEntities, Seed: 1, Churn: 0.002}
	if config.Check() != nil { // too many types for Arche's tiny build
		config.Scene = sim.Agents
	}
	s := &soak{t: t, stay: min(*soakDuration/soakRounds/2, 40*time.Second)}
	var err error
	s.battle, err = sim.New(config)
	require.NoError(t, err)
	s.d, err = debugcore.Attach(s.battle.World(), s.battle.Options())
	require.NoError(t, err)
	s.recorder, err = record.Start(s.d, record.Options{Memory: soakMemory()})
	require.NoError(t, err)
	t.Cleanup(func() { s.recorder.Close(); s.d.Close() })
	s.server = serve(t, s.d)
	return s
}

func (s *soak) step() {
	s.battle.Step()
	s.activesAt(s.battle.Ticks()).Store(digestOfActives(s.d.CollectStats(nil)))
	s.d.Tick()
}

func (s *soak) activesAt(tick int64) *atomic.Uint64 { return &s.actives[tick%int64(len(s.actives))] }

func digestOfActives(rows []debugcore.Row) (digest uint64) {
	for _, row := range rows {
		digest = 1_000_003*digest + uint64(row.Active)
	}
	return digest
}

func (s *soak) oldestTick() int64 {
	first, _ := s.recorder.Ticks()
	return first
}

// runRound lasts until a past tick has been served too, however slow the machine is, and the viewers have left.
func (s *soak) runRound(round int) {
	ctx, sendAway := context.WithCancel(s.t.Context())
	defer sendAway()
	gone := make(chan struct{})
	go func() { defer close(gone); s.visit(ctx, round) }()

	end, before := time.Now().Add(*soakDuration/soakRounds), s.pastUpdates.Load()
	// At full speed, a small battle's recorder would forget a tick before a viewer could ask for it.
	for clock := time.Tick(5 * time.Millisecond); ; <-clock {
		s.step()
		if late := time.Since(end); late > patience || late > 0 && s.pastUpdates.Load() > before {
			sendAway()
		}
		select {
		case <-gone:
			require.Greater(s.t, s.pastUpdates.Load(), before, "no past tick was served")
			return
		default:
		}
	}
}

// behaviour is what a viewer does with its socket until ctx ends. The view is a query.
type behaviour func(ctx context.Context, conn *websocket.Conn, view string, random *rand.Rand)

// visit has viewers come and go, beside a script that polls the routes.
func (s *soak) visit(ctx context.Context, round int) {
	var viewers sync.WaitGroup
	for i, behave := range []behaviour{s.watch, s.watch, s.scrub, s.scrub, s.askWithoutReading, keepSilent} {
		random := rand.New(rand.NewPCG(uint64(round), uint64(i)))
		viewers.Go(func() {
			for ctx.Err() == nil {
				s.connect(ctx, random, behave)
			}
		})
	}
	for ; ctx.Err() == nil; time.Sleep(s.stay / 20) {
		for _, route := range []string{"stats", "find?where=Health.Current<10", "frame.svg?budget=20", "archetypes", "recording"} {
			got := call(s.server.URL(), "GET /api/"+route, "")
			assert.Equal(s.t, http.StatusOK, got.status, got.body)
		}
	}
	viewers.Wait()
	// The debugger's buffers follow the last frames, so every round ends on the same large one.
	got := call(s.server.URL(), "GET /api/frame.svg?size=1,1&budget=0&on=AgentTrace&watch=Agent:Health.Current", "")
	assert.Equal(s.t, http.StatusOK, got.status, got.body)
}

func (s *soak) connect(ctx context.Context, random *rand.Rand, behave behaviour) {
	conn, err := dial(s.t.Context(), s.server)
	if !assert.NoError(s.t, err) {
		return
	}
	defer func() { _ = conn.CloseNow() }() // without a goodbye
	s.connections.Add(1)
	ctx, cancel := context.WithTimeout(ctx, time.Duration(random.Float64()*float64(s.stay)))
	defer cancel()
	behave(ctx, conn, fmt.Sprintf(
		"share=100&budget=%s&on=AgentTrace&watch=Agent:Health.Current&select=%d.0&where=Health.Current>%d&area=-5e4,-5e4,1e5,1e5",
		[]string{"200", "auto&rank=sample&color=state", "0"}[random.IntN(3)], random.IntN(*soakEntities), random.IntN(50)), random)
}

// watch stays for one update, however slow the machine is, and may leave in the middle of any other.
func (s *soak) watch(ctx context.Context, conn *websocket.Conn, view string, _ *rand.Rand) {
	for wait := s.t.Context(); conn.Write(wait, websocket.MessageText, []byte("next "+view)) == nil; wait = ctx {
		if _, _, err := conn.Read(wait); err == nil {
			s.liveUpdates.Add(1)
		}
	}
}

// scrub is watch for a page on the timeline. After each tick, it asks what one of the page's tabs would.
func (s *soak) scrub(ctx context.Context, conn *websocket.Conn, view string, random *rand.Rand) {
	for wait := s.t.Context(); ; wait = ctx {
		tick := s.randomTick(random)
		if conn.Write(wait, websocket.MessageText, fmt.Appendf(nil, "now %s&run=1&tick=%d", view, tick)) != nil {
			return
		}
		_, message, err := conn.Read(wait)
		if err != nil {
			return
		}
		s.checkPast(tick, message)
		s.askAbout(tick, random)
	}
}

func (s *soak) randomTick(random *rand.Rand) int64 {
	first, last := s.recorder.Ticks()
	return first + random.Int64N(last-first+1)
}

// checkPast wants the stats that the tick had while it was live, unless the recorder has forgotten it meanwhile.
func (s *soak) checkPast(tick int64, message []byte) {
	var got update
	err := json.Unmarshal(message[4:][:byteOrder.Uint32(message)], &got)
	want := s.activesAt(tick).Load()
	if !assert.NoError(s.t, err) || tick < s.oldestTick() {
		return
	}
	if assert.Equal(s.t, statePast, got.State, got.Warnings) && assert.Equal(s.t, fmt.Sprint(tick), got.Tick) &&
		assert.Equal(s.t, want, digestOfActives(got.Stats.Rows), "the stats of tick %d", tick) &&
		assert.NotZero(s.t, got.Frame.Shapes, got.Warnings) {
		s.pastUpdates.Add(1)
	}
}

func (s *soak) askAbout(tick int64, random *rand.Rand) {
	routes := []string{
		"table?where=Health.Current<10&tick=", "summary?field=Health.Current&tick=", "density?tick=", "resources?tick=",
		"trail?of=1.0&tick=", "series?value=Health.Current&from=", "first?where=nan(Health)&from=", "systems?tick=",
	}
	got := call(s.server.URL(), fmt.Sprint("GET /api/", routes[random.IntN(len(routes))], tick), "")
	if tick >= s.oldestTick() {
		assert.Equal(s.t, http.StatusOK, got.status, got.body)
	}
}

// askWithoutReading stalls on the live world, or on a past tick.
func (s *soak) askWithoutReading(ctx context.Context, conn *websocket.Conn, view string, random *rand.Rand) {
	if random.IntN(2) == 0 {
		view += fmt.Sprint("&tick=", s.randomTick(random))
	}
	for conn.Write(ctx, websocket.MessageText, []byte("next "+view)) == nil && ctx.Err() == nil {
		time.Sleep(10 * time.Millisecond)
	}
}

func keepSilent(ctx context.Context, _ *websocket.Conn, _ string, _ *rand.Rand) { <-ctx.Done() }
