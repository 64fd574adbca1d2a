package panel

import (
	"context"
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

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/sim"
)

var (
	soakEntities = flag.Int("soak.entities", 3000, "the size of the soak test's battle")
	soakDuration = flag.Duration("soak.duration", 1500*time.Millisecond, "how long the soak test runs")
)

// soakRounds is how often the soak test sends its viewers away, and looks at what they left.
const soakRounds = 6

// TestSoak runs a battle with churn while viewers connect, stall and drop. For the long run:
//
//	go test ./panel -run Soak -v -timeout 20m -soak.entities 1000000 -soak.duration 10m
func TestSoak(t *testing.T) {
	config := sim.Config{Scene: sim.Battle, Entities: *soakEntities, Seed: 1, Churn: 0.002}
	if config.Check() != nil { // too many types for Arche's tiny build
		config.Scene = sim.Agents
	}
	battle, err := sim.New(config)
	require.NoError(t, err)
	d, err := debugcore.Attach(battle.World(), battle.Options())
	require.NoError(t, err)
	defer d.Close()
	crowd := &crowd{t: t, server: serve(t, d), stay: min(*soakDuration/soakRounds/2, 40*time.Second)}

	idle := runtime.NumGoroutine()
	var heaps []uint64
	for round := range soakRounds {
		ctx, cancel := context.WithTimeout(t.Context(), *soakDuration/soakRounds)
		gone := make(chan struct{})
		go func() { defer close(gone); crowd.visit(ctx, round) }()
		for running := true; running; {
			battle.Step()
			d.Tick()
			select {
			case <-gone:
				running = false
			default:
			}
		}
		cancel()
		eventually(t, func() bool { return runtime.NumGoroutine() <= idle })
		heaps = append(heaps, liveHeap())
		t.Logf("round %d: tick %d, %d connections, %d updates, heap %.1f MiB, %d goroutines", round+1, battle.Ticks(),
			crowd.connections.Load(), crowd.updates.Load(), float64(heaps[round])/(1<<20), runtime.NumGoroutine())
	}

	assert.Positive(t, crowd.updates.Load())
	assert.Empty(t, crowd.server.handler.seats)
	// The battle's tables and the debugger's buffers grow to their size in the first half. The
	// buffers also follow the last viewer's budget, so one high round at the end is not a leak.
	settled := slices.Max(heaps[:soakRounds/2])
	assert.LessOrEqual(t, slices.Min(heaps[soakRounds-2:]), settled+settled/50+1<<20, "the heap has grown: %v", heaps)
}

func liveHeap() uint64 {
	runtime.GC()
	runtime.GC() // empties the sync.Pools
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return memory.HeapAlloc
}

// crowd is viewers of every habit, who come and go.
type crowd struct {
	t      *testing.T
	server *Server
	// stay is the longest that one of them stays. In a long run it outlasts the server's patience.
	stay                 time.Duration
	connections, updates atomic.Int64
}

func (c *crowd) visit(ctx context.Context, round int) {
	var visitors sync.WaitGroup
	for i, habit := range []func(context.Context, *websocket.Conn, []byte){c.watch, c.watch, askWithoutReading, keepSilent} {
		random := rand.New(rand.NewPCG(uint64(round), uint64(i)))
		visitors.Go(func() {
			for ctx.Err() == nil {
				c.connect(ctx, random, habit)
			}
		})
	}
	for ; ctx.Err() == nil; time.Sleep(c.stay / 20) {
		for _, route := range []string{"stats", "find?where=Health.Current<10", "frame.svg?budget=20", "archetypes"} {
			got := call(c.server.URL(), "GET /api/"+route, "")
			assert.Equal(c.t, http.StatusOK, got.status, got.body)
		}
	}
	visitors.Wait()
}

func (c *crowd) connect(ctx context.Context, random *rand.Rand, habit func(context.Context, *websocket.Conn, []byte)) {
	conn, err := dial(c.t.Context(), c.server)
	if !assert.NoError(c.t, err) {
		return
	}
	defer func() { _ = conn.CloseNow() }() // without a goodbye
	c.connections.Add(1)
	ctx, cancel := context.WithTimeout(ctx, time.Duration(random.Float64()*float64(c.stay)))
	defer cancel()
	habit(ctx, conn, fmt.Appendf(nil,
		"next share=100&budget=%d&on=AgentTrace&watch=Agent:Health.Current&select=%d.0&where=Health.Current>%d&area=-5e4,-5e4,1e5,1e5",
		[]int{200, 2000, 0}[random.IntN(3)], random.IntN(*soakEntities), random.IntN(50)))
}

func (c *crowd) watch(ctx context.Context, conn *websocket.Conn, wish []byte) {
	// It stays for one update, however slow the machine is, and may leave in the middle of any other.
	for wait := c.t.Context(); conn.Write(wait, websocket.MessageText, wish) == nil; wait = ctx {
		if _, _, err := conn.Read(wait); err == nil {
			c.updates.Add(1)
		}
	}
}

func askWithoutReading(ctx context.Context, conn *websocket.Conn, wish []byte) {
	for conn.Write(ctx, websocket.MessageText, wish) == nil && ctx.Err() == nil {
		time.Sleep(10 * time.Millisecond)
	}
}

func keepSilent(ctx context.Context, _ *websocket.Conn, _ []byte) { <-ctx.Done() }
