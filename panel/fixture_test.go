package panel

import (
	"context"
	"encoding/json"
	"io"
	"math"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// patience bounds waits that end far sooner unless something is broken.
const patience = 20 * time.Second

type (
	position struct{ X, Y, Z float32 }
	serial   struct{ N uint64 }
	health   struct{ Current float32 }
	profile  struct{ Name string }
	weather  struct{ Wind float64 }
)

const (
	// firstSerial is above 2^53, where a float64 would round it.
	firstSerial = 1 << 60
	hostileName = "</text><script>"
)

// simulation runs on a goroutine of its own. Unit i stands at x = i with a health of i.
type simulation struct {
	world ecs.World
	units []ecs.Entity
	d     *debugcore.Debugger

	mu     sync.Mutex // held during a tick
	hung   atomic.Bool
	calls  atomic.Int64
	ticks  int64
	paused bool
	steps  int
}

func (h *simulation) Paused() bool          { return h.paused }
func (h *simulation) SetPaused(paused bool) { h.paused = paused }
func (h *simulation) Step()                 { h.steps++ }

func newHost(t testing.TB, units int, options ...debugcore.Option) *simulation {
	h := &simulation{world: ecs.NewWorld()}
	ecs.AddResource(&h.world, &weather{Wind: math.Inf(1)})
	for range units {
		h.addUnit()
	}
	var err error
	h.d, err = debugcore.Attach(&h.world,
		debugcore.WithName("yard"), debugcore.WithUID("serial.N"), debugcore.WithControls(h),
		debugcore.WithDimensions(3), debugcore.WithUpAxis(drawq.ZUp), debugcore.WithUnit(1),
		debugcore.WithClock(func() int64 { return h.ticks }),
		debugcore.WithCategories(debugcore.Category{Key: "Unit", With: []string{"health"}}),
		debugcore.WithLayers(
			debugcore.Layer{Name: "Body", Category: "Unit", Draw: debugcore.Marker()},
			debugcore.Layer{Name: "Name", Category: "Unit", Off: true, Draw: debugcore.Draw1(func(p *debugcore.Pen, who *profile) {
				p.Text(p.Position(), who.Name, drawq.White)
			})}),
		debugcore.Options(options...))
	require.NoError(t, err)

	var running sync.WaitGroup
	ctx := t.Context()
	running.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(time.Millisecond) {
			h.between(h.tick)
		}
	})
	t.Cleanup(func() { running.Wait(); h.d.Close() })
	return h
}

func (h *simulation) tick() {
	if h.hung.Load() {
		return
	}
	if !h.paused || h.steps > 0 {
		h.ticks, h.steps = h.ticks+1, max(h.steps-1, 0)
	}
	h.d.Tick()
	h.calls.Add(1)
}

// between runs f between two ticks.
func (h *simulation) between(f func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	f()
}

// hang stops the calls of Tick.
func (h *simulation) hang() { h.between(func() { h.hung.Store(true) }) }

func (h *simulation) addUnit() {
	i, units := len(h.units), generic.NewMap4[position, serial, health, profile](&h.world)
	h.units = append(h.units,
		units.NewWith(&position{X: float32(i)}, &serial{firstSerial + uint64(i)}, &health{float32(i)}, &profile{hostileName}))
}

func componentOf[T any](h *simulation, unit int) *T {
	components := generic.NewMap[T](&h.world)
	return components.Get(h.units[unit])
}

func withTimeouts(change func(*timeouts)) Option { return func(c *config) { change(&c.timeouts) } }

// serve starts a panel that does not take a busy machine for a hung simulation.
func serve(t testing.TB, d *debugcore.Debugger, options ...Option) *Server {
	patient := withTimeouts(func(t *timeouts) { t.tick, t.notice = patience, patience })
	server, err := Serve(d, "127.0.0.1:0", append([]Option{patient}, options...)...)
	require.NoError(t, err)
	t.Cleanup(func() { server.Close() })
	return server
}

var client = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: patience}

type answer struct {
	status int
	header http.Header
	body   string
}

// call makes a request such as "GET /api/stats". It may be used on any goroutine.
func call(base, request, body string) answer {
	method, path, _ := strings.Cut(request, " ")
	r, err := http.NewRequest(method, base+path, strings.NewReader(body))
	if err != nil {
		return answer{body: err.Error()}
	}
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := client.Do(r)
	if err != nil {
		return answer{body: err.Error()}
	}
	defer response.Body.Close()
	content, _ := io.ReadAll(response.Body)
	return answer{response.StatusCode, response.Header, string(content)}
}

// fetch makes a request that must succeed, and decodes its JSON.
func fetch[T any](t *testing.T, server *Server, request string) T {
	t.Helper()
	got := call(server.URL(), request, "")
	require.Equal(t, http.StatusOK, got.status, got.body)
	var value T
	require.NoError(t, json.Unmarshal([]byte(got.body), &value), got.body)
	return value
}

// socket is a viewer.
type socket struct {
	*websocket.Conn
	t testing.TB
}

func dial(ctx context.Context, server *Server) (*websocket.Conn, error) {
	conn, _, err := websocket.Dial(ctx, server.URL()+"/api/live", nil)
	if err == nil {
		conn.SetReadLimit(-1)
	}
	return conn, err
}

func connect(t testing.TB, server *Server) socket {
	conn, err := dial(t.Context(), server)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.CloseNow() })
	return socket{conn, t}
}

// received is a message, read the way that the page reads it.
type received struct {
	Step      int
	State     string
	Worlds    []string
	World     map[string]any
	Warnings  []string
	Bounds    [][3]float32
	Frame     *frameHeader
	Density   *densityHeader
	Selection *struct {
		Gone   bool
		Entity *struct{ UID string }
	}
	items, text, levels []byte
}

func (s socket) exchange(message string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	// If the server has closed the socket, the read says why.
	_ = s.Write(ctx, websocket.MessageText, []byte(message))
	_, reply, err := s.Read(ctx)
	return reply, err
}

func (s socket) see(query string) received {
	s.t.Helper()
	message, err := s.exchange("now share=100&" + query)
	require.NoError(s.t, err)
	return decode(s.t, message)
}

func decode(t testing.TB, message []byte) received {
	t.Helper()
	take := func(n int) []byte {
		require.GreaterOrEqual(t, len(message), n)
		part := message[:n]
		message = message[n:]
		return part
	}
	var r received
	require.NoError(t, json.Unmarshal(take(int(byteOrder.Uint32(take(4)))), &r))
	if r.Frame != nil {
		items := 0
		for _, n := range r.Frame.Shapes {
			items += n
		}
		r.items, r.text = take(items*itemBytes), take(r.Frame.TextBytes)
	}
	if r.Density != nil {
		r.levels = take(r.Density.Columns * r.Density.Rows)
	}
	require.Empty(t, message)
	return r
}

// units returns the number of the unit that each item belongs to.
func (r received) units() []int {
	units := []int{}
	for at := 0; at < len(r.items); at += itemBytes {
		units = append(units, int(byteOrder.Uint64(r.items[at+itemUID:])-firstSerial))
	}
	return units
}

func eventually(t testing.TB, condition func() bool) {
	t.Helper()
	for start := time.Now(); !condition(); time.Sleep(2 * time.Millisecond) {
		require.Less(t, time.Since(start), patience, "the condition never held")
	}
}
