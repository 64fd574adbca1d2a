package record

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	ark "github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/massdebug/massdebug/arkdebug"
	"github.com/massdebug/massdebug/debugcore"
)

// pasture is a seeded world on a clock of its own. It remembers how it looked at each tick.
type pasture struct {
	*rand.Rand
	t     testing.TB
	world *ark.World
	d     *debugcore.Debugger
	barn  *Barn
	herd  []ark.Entity
	spots *ark.Map[Spot]
	tick  int64
	uids  int32
	looks map[int64]string
	dir   string

	mu  sync.Mutex
	log strings.Builder
}

func newPasture(t testing.TB, entities int, options ...debugcore.Option) *pasture {
	running := goleak.IgnoreCurrent()
	t.Cleanup(func() { goleak.VerifyNone(t, running) })
	p := &pasture{Rand: rand.New(rand.NewPCG(1, 2)), t: t, world: ark.NewWorld(), barn: &Barn{}, looks: map[int64]string{}, dir: t.TempDir()}
	p.spots = ark.NewMap[Spot](p.world)
	ark.ComponentID[EarTag](p.world)
	ark.AddResource(p.world, p.barn)
	p.spawn(entities)
	var err error
	p.d, err = arkdebug.Attach(p.world, debugcore.WithClock(func() int64 { return p.tick }), debugcore.WithWorkers(2),
		debugcore.WithPosition("Spot"), debugcore.WithUID("EarTag.UID"), debugcore.WithUnit(1), debugcore.Options(options...))
	require.NoError(t, err)
	t.Cleanup(func() { p.d.Close() })
	return p
}

func (p *pasture) spawn(n int) {
	animals := ark.NewMap3[Spot, EarTag, Fleece](p.world)
	for range n {
		p.uids++
		p.herd = append(p.herd, animals.NewEntity(&Spot{p.Float32(), p.Float32()}, &EarTag{p.uids}, &Fleece{p.Float32()}))
	}
}

func (p *pasture) remove(n int) {
	for range n {
		i, last := p.IntN(len(p.herd)), len(p.herd)-1
		p.world.RemoveEntity(p.herd[i])
		p.herd[i], p.herd = p.herd[last], p.herd[:last]
	}
}

// reset starts a new run.
func (p *pasture) reset(entities int) {
	p.world.Reset()
	ark.AddResource(p.world, p.barn)
	p.herd, p.tick, p.looks = nil, 0, map[int64]string{}
	p.spawn(entities)
}

// walk changes every position, to numbers that do not compress.
func (p *pasture) walk() {
	for _, e := range p.herd {
		*p.spots.Get(e) = Spot{p.Float32(), p.Float32()}
	}
}

func (p *pasture) endTick() {
	p.tick++
	p.barn.Hay++
	p.d.Tick()
	p.looks[p.tick] = p.look(p.d)
}

func (p *pasture) run(ticks int) {
	for range ticks {
		p.walk()
		p.endTick()
	}
}

// lookOf sums up a world's entities and resources.
func lookOf(d *debugcore.Debugger) (string, error) {
	fingerprint, err := d.Fingerprint()
	if err != nil {
		return "", err
	}
	resources, err := d.Resources()
	return fmt.Sprint(fingerprint, resources), err
}

func (p *pasture) look(d *debugcore.Debugger) string {
	look, err := lookOf(d)
	require.NoError(p.t, err)
	return look
}

// lookAt fails for a tick that is missing or damaged.
func lookAt(r *Recording, tick int64) (string, error) {
	d, err := r.At(tick)
	if err != nil {
		return "", err
	}
	return lookOf(d)
}

// requireTicks visits the ticks in random order, which must be just those from first to last.
func (p *pasture) requireTicks(r *Recording, first, last int64) {
	p.t.Helper()
	from, to := r.Ticks()
	require.Equal(p.t, []int64{first, last}, []int64{from, to})
	for _, i := range p.Perm(int(last - first + 1)) {
		look, err := lookAt(r, first+int64(i))
		require.NoError(p.t, err)
		require.Equal(p.t, p.looks[first+int64(i)], look, "tick %d", first+int64(i))
	}
}

func (p *pasture) start(options Options) *Recorder {
	options.Log = p
	rec, err := Start(p.d, options)
	require.NoError(p.t, err)
	p.t.Cleanup(func() { rec.Close() })
	return rec
}

func (p *pasture) path(name string) string { return filepath.Join(p.dir, name) }

func (p *pasture) open(name string) *Recording {
	r, err := Open(p.path(name))
	require.NoError(p.t, err)
	p.t.Cleanup(func() { r.Close() })
	return r
}

// everywhere runs a check on a recorder's memory, on a save of that, and on its Path if it has one.
func (p *pasture) everywhere(rec *Recorder, check func(*Recording)) {
	check(rec.Recording)
	require.NoError(p.t, rec.Save(p.path("saved.mdrec")))
	require.NoError(p.t, rec.Close())
	if check(p.open("saved.mdrec")); rec.options.Path != "" {
		check(p.open(filepath.Base(rec.options.Path)))
	}
}

func (p *pasture) Write(line []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.Write(line)
}

func (p *pasture) logged() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.String()
}

func namesIn(t testing.TB, dir string) []string {
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}
