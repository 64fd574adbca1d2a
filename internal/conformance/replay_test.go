package conformance

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/big"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/record"
)

// Luggage has a value of every kind that a recording has to flatten.
type Luggage struct {
	Flag   bool
	Name   string
	Next   *Luggage
	List   []*Luggage
	Grid   []float32
	Names  [40]string
	Stock  map[string]any
	ByNode map[*Luggage]float64
	Any    any
	When   time.Time
	Wait   time.Duration
	Badge  badge
	Badges map[badge][2]badge
	Call   func()
	Big    *big.Int
	Vault  *vault
	Nobody []struct{}
	Wave   complex64
}

type badge int32

func (b badge) String() string {
	if b == 13_000 {
		panic("unlucky")
	}
	return fmt.Sprintf("B-%d", int32(b))
}

type vault struct {
	sync.Mutex
	Count  int
	Secret string
}

// Depot is a resource of several chunks, which cut through its references.
type Depot struct {
	Odd     [3]byte
	Shelves [3000]struct {
		Label string
		Item  *Luggage
	}
	Chance *rand.Rand
}

// packer makes and changes luggage. It keeps all alive, since Arche hides rows from the collector.
type packer struct {
	*machine
	all   []*Luggage
	grid  []float32
	depot *Depot
}

func (p *packer) text() string {
	return pick(p.machine, "", "a", "exactly 15 bytes"[1:], "exactly 16 bytes", "\xff\x1b[2J", strings.Repeat("long ", p.IntN(80)))
}

func (p *packer) some() *Luggage {
	if len(p.all) == 0 || p.IntN(4) == 0 {
		return nil
	}
	return pick(p.machine, p.all...)
}

func (p *packer) anything() any {
	return pick[any](p.machine, nil, 7, int8(-3), math.NaN(), p.text(), p.some(), Position{1, 2}, badge(p.IntN(9)*1000), struct{}{},
		[]any{1.5, p.text()}, map[int]string{p.IntN(9): p.text()}, p.w.follows(pick(p.machine, append(p.issued, nil)...)), [1]*Luggage{p.some()})
}

func (p *packer) alter(l *Luggage) {
	switch p.IntN(12) {
	case 0:
		l.Name, l.Names[p.IntN(40)], l.Flag = p.text(), p.text(), !l.Flag
	case 1:
		l.Next = p.some()
	case 2:
		l.List = append(l.List, p.some())
	case 3:
		l.List = pick(p.machine, nil, []*Luggage{}, l.List[:len(l.List)/2], l.List[len(l.List)/2:])
	case 4:
		l.Grid = p.grid[p.IntN(2):][:p.IntN(len(p.grid)-1)]
		p.grid[p.IntN(len(p.grid))] = pick(p.machine, 1, 2, float32(math.Inf(1)))
	case 5:
		if l.Stock == nil {
			l.Stock, l.ByNode = map[string]any{}, map[*Luggage]float64{}
		}
		l.Stock[p.text()], l.ByNode[p.some()] = p.anything(), p.Float64()
		delete(l.Stock, p.text())
	case 6:
		l.Any = p.anything()
	case 7:
		l.When, l.Wait = time.Unix(p.Int64N(1e10), 5).In(time.FixedZone("", 1800*p.IntN(9))), time.Duration(p.Int64())
	case 8:
		l.Badge, l.Badges = badge(1000*(p.IntN(20)-3)), map[badge][2]badge{badge(p.Int32()): {badge(p.Int32())}}
	case 9:
		l.Call, l.Big = pick(p.machine, nil, func() {}), big.NewInt(p.Int64())
	case 10:
		l.Vault = &vault{Count: p.IntN(9), Secret: p.text()}
	default:
		l.Nobody, l.Wave = make([]struct{}, p.IntN(3)), complex(p.Float32(), 1)
	}
}

func (p *packer) change() {
	live := p.w.entities()
	for range 20 {
		if l := p.some(); l != nil {
			p.alter(l)
		} else {
			p.all = append(p.all, &Luggage{})
		}
	}
	for i := 0; i < 5 && len(live) > 0; i++ {
		p.all = append(p.all, new(*pick(p.machine, p.all...)))
		p.w.set(pick(p.machine, live...), *p.all[len(p.all)-1])
	}
	if p.depot == nil && p.IntN(4) == 0 {
		p.depot = &Depot{Chance: rand.New(rand.NewPCG(1, 2))}
		p.w.addResource(p.depot)
	}
	for i := 0; p.depot != nil && i < 400; i++ {
		shelf := &p.depot.Shelves[p.IntN(len(p.depot.Shelves))]
		shelf.Label, shelf.Item = p.text(), p.some()
		p.depot.Chance.Uint64()
	}
}

// luggageLayer reads through a pointer, a map and an interface, so a replay must make Go values.
func luggageLayer(p *debugcore.Pen, l *Luggage) {
	text := fmt.Sprint(l.Name, len(l.List), l.When.Unix(), len(l.ByNode), debugcore.Get[Health](p) != nil)
	if at, ok := l.Any.(Position); ok {
		text += fmt.Sprint(at)
	}
	if l.Next != nil && l.Next.Next != nil {
		text += fmt.Sprint(l.Next.Next.Name, l.Next.Next == l.Next, reflect.TypeOf(l.Next.Stock["a"]) == reflect.TypeFor[float64]())
	}
	if depot := debugcore.Get[Luggage](p); depot != nil {
		text += depot.Names[39]
	}
	p.Text(p.Position(), text, drawq.White)
}

var withLuggage = debugcore.WithLayers(debugcore.Layer{Name: "luggage", Draw: debugcore.Draw1(luggageLayer)})

// question is all that was asked of one tick.
type question struct {
	shapes   debugcore.DrawSettings
	overlays debugcore.OverlaySettings
	indices  []uint32
}

// sameWords hides how a live world and a recording differ in their error for an unknown type.
var sameWords = strings.NewReplacer(
	"not in the recording at this tick", "unknown", "not in the recording", "unknown", "not registered yet", "unknown",
	" (WithComponents announces a type that is registered later)", "")

// answers puts every kind of question to a debugger.
func (q question) answers(d *debugcore.Debugger) map[string]string {
	all := map[string]string{"tick": fmt.Sprint(d.TickNumber())}
	note := func(name string) func(any, error) {
		return func(answer any, err error) {
			if frame, ok := answer.(drawq.Frame); ok {
				answer = fmt.Sprint(frame.Hash(), frame.Categories, frame.Warnings, texts(&frame))
			}
			text, _ := json.Marshal(answer)
			all[name] = sameWords.Replace(fmt.Sprint(string(text), err))
		}
	}
	note("stats")(d.CollectStats(nil), nil)
	note("description")(d.Describe(), nil)
	note("shapes")(d.DrawWorld(q.shapes))
	note("overlays")(d.DrawTextOverlays(q.overlays))
	note("fingerprint")(d.Fingerprint())
	note("fingerprint of less")(d.Fingerprint("Luggage.Next", "Health"))
	note("resources")(d.Resources())
	note("archetypes")(d.Archetypes())
	note("summary")(d.Summarize("", "Position.X + Health.Current"))
	note("summary of names")(d.Summarize("Friend", "Luggage.Badge"))
	note("density")(d.Density(debugcore.DensitySettings{Width: 9, Height: 9, Columns: 3, Rows: 3}))
	for _, where := range []string{
		"Health.Current < 7", "alive(Follows.Target) || alive(ChildOf)", "nan(Luggage)", `Luggage.Name == "exactly 16 bytes"`, "len(Luggage.Stock) > 0",
		"Luggage.List[1].Next.Vault.Count > 2", "Luggage.Any == nil && Luggage.Call != nil", `Depot.Shelves[2730].Label < "b"`, "nan(Depot)",
	} {
		note(where)(d.Find(where, 20))
	}
	for _, index := range q.indices {
		if entity, err := d.EntityByIndex(index); err == nil {
			note(fmt.Sprint("entity ", index))(d.Inspect(entity))
		}
	}
	return all
}

func requireSameAnswers(t *testing.T, want, got map[string]string, where ...any) {
	t.Helper()
	for name := range want {
		if a, b := want[name], got[name]; a != b {
			at := 0
			for at < min(len(a), len(b)) && a[at] == b[at] {
				at++
			}
			at = max(at-100, 0)
			require.Failf(t, "a replay answers differently", "%v, %s:\nlive   %.300s\nreplay %.300s", where, name, a[at:], b[at:])
		}
	}
	require.Len(t, got, len(want))
}

func TestEveryRecordedTickAnswersAsItDidLive(t *testing.T) {
	seeds := uint64(4)
	if testing.Short() {
		seeds = 1
	}
	onEachBackend(t, func(t *testing.T, newWorld func() world) {
		for seed := range seeds {
			t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) { replayHistory(t, newWorld(), seed) })
		}
	})
}

func replayHistory(t *testing.T, w world, seed uint64) {
	m, ticks := newMachine(t, w, seed), 14
	if seed == 3 { // columns of many chunks
		m.batch, ticks = 9000, 5
	}
	options := debugcore.Options(m.declared, withLuggage, debugcore.WithWorkers(1+int(seed%3)))
	if seed == 1 {
		options = debugcore.Options(options, debugcore.WithPortableKernels(),
			debugcore.WithPositionFunc(func(p *Position) drawq.Vec3 { return drawq.Vec3{X: float32(p.Y), Y: float32(p.Y * p.Y)} }))
	}
	d, dir := attach(t, w, options), t.TempDir()
	rec, err := record.Start(d, record.Options{Path: filepath.Join(dir, "all.mdrec"), Log: io.Discard})
	require.NoError(t, err)
	defer rec.Close()

	p := &packer{machine: m, grid: make([]float32, 20_000)}
	var questions []question
	var live []map[string]string
	for range ticks {
		if m.change() == "reset" {
			p.depot = nil
		}
		if _, isArk := w.(arkWorld); !isArk || !raceIsOn() {
			p.change()
		}
		q := question{shapes: m.shapes, overlays: m.overlays}
		q.overlays.Overlays = append(slices.Clip(q.overlays.Overlays), debugcore.Overlay{Category: "All", Fragment: "Luggage", Property: pick(m, "Stock", "Any", "Next.Badges")})
		for _, e := range w.entities() {
			if len(q.indices) < 2 || len(q.indices) < 5 && get[Luggage](w, e) != nil {
				q.indices = append(q.indices, e.ID())
			}
		}
		d.Describe() // so that the recorder takes over the guesses that the answers will have
		before := stateOf(w)
		d.Tick()
		require.Equal(t, before, stateOf(w))
		questions, live = append(questions, q), append(live, q.answers(d))

		past, err := rec.At(d.TickNumber())
		require.NoError(t, err)
		differences, err := debugcore.Diff(past, d, 1)
		require.NoError(t, err)
		require.Empty(t, differences.List)
	}

	check := func(name string, r *record.Recording) {
		for _, i := range m.Perm(ticks) {
			past, err := r.At(int64(i + 1))
			require.NoError(t, err)
			requireSameAnswers(t, live[i], questions[i].answers(past), name, i+1)
		}
	}
	check("memory", rec.Recording)
	require.NoError(t, rec.Save(filepath.Join(dir, "saved.mdrec")))
	require.NoError(t, rec.Close())
	for _, name := range []string{"all.mdrec", "saved.mdrec"}[:2-seed%2] {
		r, err := record.Open(filepath.Join(dir, name), options)
		require.NoError(t, err)
		check(name, r)
		require.NoError(t, r.Close())
	}
}
