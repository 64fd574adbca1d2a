package panel

import (
	"context"
	"fmt"
	"math/rand"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
)

func TestAPanelDrawsNothingFromTheGlobalGenerator(t *testing.T) {
	t.Setenv("GODEBUG", "randseednop=0")
	rand.Seed(7) //nolint:staticcheck // as old programs do
	server := serve(t, newHost(t, 3).d)
	connect(t, server).see("")
	// A request that has begun keeps Close waiting.
	conn, err := net.Dial("tcp", strings.TrimPrefix(server.URL(), "http://"))
	require.NoError(t, err)
	defer conn.Close()
	fmt.Fprint(conn, "POST /api/pause HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\nContent-Type: application/x-www-form-urlencoded\r\n\r\n")
	eventually(t, server.busy)
	require.NoError(t, server.Close())
	assert.Equal(t, rand.New(rand.NewSource(7)).Int63(), rand.Int63())
}

func TestClosingThePanelUndoesItsPause(t *testing.T) {
	t.Parallel()
	for _, request := range []string{"POST /api/pause", "POST /api/step", "POST /api/tripwires?where=true"} {
		h := newHost(t, 3)
		paused := func() (paused bool) { h.between(func() { paused = h.paused }); return paused }
		server := serve(t, h.d)
		fetch[object](t, server, request)
		eventually(t, paused)
		require.NoError(t, server.Close())
		eventually(t, func() bool { return !paused() })
	}
}

// slowStorage takes a millisecond, of a test's made-up time, to find any column.
type slowStorage struct{ ecs.Storage }

func (s slowStorage) Column(table int, id ecs.ID) unsafe.Pointer {
	time.Sleep(time.Millisecond)
	return s.Storage.Column(table, id)
}

// slowWorld is a host in made-up time, whose every pass takes a millisecond or more for each table.
type slowWorld struct {
	*Handler
	d             *debugcore.Debugger
	inTick, worst time.Duration
}

func newSlowWorld(t *testing.T, tables int, options ...Option) *slowWorld {
	type childOf struct{ arche.Relation }
	world := new(arche.NewWorld())
	children := arche.NewBuilder(world, arche.ComponentID[position](world), arche.ComponentID[childOf](world))
	for range tables {
		children.WithRelation(arche.ComponentID[childOf](world)).New(world.NewEntity())
	}
	d, err := debugcore.AttachStorage(slowStorage{ecs.FromArche(world)}, debugcore.WithWorkers(1),
		debugcore.WithPosition("position"), debugcore.WithoutUID(), debugcore.WithUnit(1), debugcore.WithUpAxis(drawq.ZUp))
	require.NoError(t, err)
	handler, err := NewHandler(d, options...)
	require.NoError(t, err)
	t.Cleanup(func() { handler.Close(); d.Close() })
	return &slowWorld{Handler: handler, d: d}
}

// run has the host step and tick while some clients run, and returns its share of time in Tick.
func (w *slowWorld) run(clients int, client func()) float64 {
	var running sync.WaitGroup
	for range clients {
		running.Go(client)
	}
	done, start := make(chan struct{}), time.Now()
	go func() { running.Wait(); close(done) }()
	for w.inTick, w.worst = 0, 0; ; {
		select {
		case <-done:
			return float64(w.inTick) / float64(time.Since(start))
		case <-time.After(10 * time.Millisecond):
		}
		before := time.Now()
		w.d.Tick()
		w.inTick, w.worst = w.inTick+time.Since(before), max(w.worst, time.Since(before))
	}
}

func localRequest(request string, headers ...string) *http.Request {
	method, path, _ := strings.Cut(request, " ")
	r := httptest.NewRequest(method, "http://localhost/api/"+path, nil)
	if r.RemoteAddr = "127.0.0.1:1"; len(headers) > 0 {
		r.Header.Set(headers[0], headers[1])
	}
	return r
}

func (w *slowWorld) call(request string, headers ...string) *httptest.ResponseRecorder {
	reply := httptest.NewRecorder()
	w.ServeHTTP(reply, localRequest(request, headers...))
	return reply
}

func TestARequestIsGivenUpAtTheTimeLimit(t *testing.T) {
	for _, route := range []string{"find?where=nan(position)", "summary?field=position", "fingerprints", "density", "frame.svg?budget=0"} {
		synctest.Test(t, func(t *testing.T) {
			w := newSlowWorld(t, 3000)
			w.run(1, func() {
				reply := w.call("GET " + route)
				assert.Equal(t, http.StatusServiceUnavailable, reply.Code, route)
				assert.Contains(t, reply.Body.String(), "time limit", route)
			})
			assert.Less(t, w.worst, 1100*time.Millisecond, route)
			found, err := w.d.Find("has(position) && !nan(position)", 0)
			assert.Equal(t, []any{3000, nil}, []any{found.Matched, err}, "the host's own calls have no limit")

			w = newSlowWorld(t, 3000, WithTimeLimit(time.Minute))
			w.run(1, func() { assert.Equal(t, http.StatusOK, w.call("GET "+route).Code, route) })
		})
	}
}

func TestAViewersTripwireThatStallsEveryTickIsGivenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newSlowWorld(t, 3000)
		w.run(1, func() {
			assert.Equal(t, http.StatusOK, w.call("POST tripwires?where=nan(position)").Code)
			assert.Equal(t, http.StatusOK, w.call("POST tripwires?where=false").Code)
			time.Sleep(time.Minute)
		})
		assert.InDelta(t, 3, w.inTick.Seconds(), 0.1)
		assert.Empty(t, w.d.Tripwires()[1].Fault, "the cheap one goes on")
		assert.Contains(t, w.d.Tripwires()[0].Fault, "no longer checked")
		assert.Equal(t, debugcore.VerdictUnknown, w.d.Tripwires()[1].Verdict, "it missed the ticks in which the other took the time")
	})
}

func TestSixteenViewersThatJoinAtOnceStayUnderTheCeiling(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newSlowWorld(t, 2)
		watch := func(updates int, message string) func() {
			return func() {
				requests := make(chan viewRequest, 1)
				v := viewer{handler: w.Handler, requests: requests}
				for range updates {
					asked, _ := parseViewRequest(message)
					requests <- asked
					_, err := v.next(context.Background())
					assert.NoError(t, err)
				}
			}
		}
		assert.Less(t, w.run(16, watch(30, "now area=0,0,1,1")), 0.16)
		assert.Less(t, w.run(16, watch(200, "next area=0,0,1,1")), 0.025, "and then within their share")
	})
}

func TestPagesPollWithinTheirShare(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newSlowWorld(t, 50)
		for range 4 {
			w.viewerSlots <- struct{}{}
		}
		poll := func(rests bool) func() {
			return func() {
				for range 30 {
					reply := w.call("GET find?where=nan(position)", "Massdebug-Share", "2")
					rest, err := strconv.Atoi(reply.Header().Get("Massdebug-Rest"))
					if assert.NoError(t, err); rests {
						time.Sleep(time.Duration(rest) * time.Millisecond)
					}
				}
			}
		}
		assert.Less(t, w.run(4, poll(true)), 0.02*pollPart*1.05)
		assert.Less(t, w.run(4, poll(false)), 0.16, "as when the user types")
		w.run(1, func() {
			assert.Equal(t, "0", w.call("GET resources", "Massdebug-Share", "2").Header().Get("Massdebug-Rest"), "a cheap tab does not pay for them")
		})
	})
}

// unread is a client that takes nothing of its reply until the test ends.
type unread struct {
	*httptest.ResponseRecorder
	ctx context.Context
}

func (u unread) Write(body []byte) (int, error) {
	if u.Code == http.StatusOK {
		<-u.ctx.Done()
	}
	return len(body), nil
}

func TestPicturesThatNobodyReadsHoldLimitedMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes sixteen large pictures")
	}
	h := newHost(t, 2*maxItems)
	h.between(func() {
		for unit := range h.units {
			componentOf[serial](h, unit).N = 1
		}
	})
	handler, err := NewHandler(h.d, withTimeouts(func(t *timeouts) { t.tick, t.work = patience, patience }))
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 3*patience)
	var clients sync.WaitGroup
	refused := make(chan int, 16)
	for range cap(refused) {
		clients.Go(func() {
			client := unread{httptest.NewRecorder(), ctx}
			handler.ServeHTTP(client, localRequest("GET frame.svg?size=4096,4096"))
			refused <- client.Code
		})
	}
	assert.Equal(t, http.StatusTooManyRequests, <-refused)
	eventually(t, func() bool { return len(handler.pictureLock) == 0 && handler.heldBytes.Load() <= maxHeldBytes })
	small := httptest.NewRecorder()
	handler.ServeHTTP(small, localRequest("GET stats"))
	assert.Equal(t, http.StatusOK, small.Code)
	cancel()
	clients.Wait()
	assert.Zero(t, handler.heldBytes.Load())
}
