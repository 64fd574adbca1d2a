package massdebug

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"sync"
	"testing"

	ark "github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
)

var deaths = flag.Int("deaths", 4, "how many times to end a recording child in each way")

// childDeath names the variable that makes the test binary a program that dies. Its value is a death, as JSON.
const childDeath = "MASSDEBUG_TEST_DEATH"

// death says how a child ends.
type death struct {
	Way string
	// Finished counts the ticks that the child finishes, and Systems those of the next that it begins.
	Finished, Systems int
	// Crowd is how many more entities change in each tick.
	Crowd    int
	EndsOnly bool
}

// ways end the process. A child that is to be killed from outside has none, and runs on.
var ways = map[string]func(){
	"log.Fatal":        func() { log.Fatal("the end") },
	"a panic":          func() { panic("the end") },
	"a worker's panic": func() { go panic("the end"); select {} },
	"a fatal error":    func() { new(sync.Mutex).Unlock() },
	"a kill by itself": func() {
		self, _ := os.FindProcess(os.Getpid())
		_ = self.Kill()
		select {}
	},
	"a kill": nil,
}

// Noise is what a crowd changes.
type Noise struct{ A, B uint64 }

// die is the child. It prints how many ticks it has finished: before it ends, or after each if it is to be killed.
func die(plan string) {
	var d death
	if err := json.Unmarshal([]byte(plan), &d); err != nil {
		log.Fatal(err)
	}
	p := shops["ark"]()
	world := p.world.(*ark.World)
	ark.NewMap[Noise](world).NewBatch(d.Crowd+1, &Noise{})
	crowd := ark.NewFilter1[Noise](world)
	s, err := Start(world, Config{Path: "run.mdrec", TickEndsOnly: d.EndsOnly})
	if err != nil {
		log.Fatal(err)
	}
	defer s.Close()
	systems := []func(){
		func() { p.stock().Count += 3 },
		func() {
			for query := crowd.Query(); query.Next(); {
				query.Get().A = rand.Uint64()
			}
		},
		func() { p.stock().Count -= 2 },
	}
	end := ways[d.Way]
	for finished := 0; ; finished++ {
		if end == nil {
			fmt.Println(finished)
		}
		for i, system := range systems {
			if end != nil && finished == d.Finished && i == d.Systems {
				fmt.Println(finished)
				end()
			}
			s.BeginSystem(fmt.Sprint("System", i))
			system()
		}
		s.Tick()
	}
}

// run returns the child's own count of the ticks that it finished.
func (d death) run(t *testing.T, dir string) (finished int64) {
	self, err := os.Executable()
	require.NoError(t, err)
	plan, err := json.Marshal(d)
	require.NoError(t, err)
	child := exec.CommandContext(t.Context(), self)
	child.Dir = dir
	child.Env = append(os.Environ(), childDeath+"="+string(plan))
	child.Stderr = io.Discard
	out, err := child.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, child.Start())
	for lines := bufio.NewScanner(out); lines.Scan(); {
		_, err := fmt.Sscan(lines.Text(), &finished)
		require.NoError(t, err)
		if ways[d.Way] == nil && finished == int64(d.Finished) {
			require.NoError(t, child.Process.Kill())
		}
	}
	require.Error(t, child.Wait())
	require.GreaterOrEqual(t, finished, int64(d.Finished))
	return finished
}

// requireSurvival checks that the file lacks at most the child's last finished tick, and is right about the others.
func (d death) requireSurvival(t *testing.T) {
	dir := t.TempDir()
	finished := d.run(t, dir)
	r := openOnly(t, dir)
	info := r.Info()
	last := int64(info.Runs[0].Recorded)
	require.GreaterOrEqual(t, last, finished-1, "%+v", d)
	require.LessOrEqual(t, last, finished+1, "%+v", d)
	if d.Way == "a panic" {
		require.Equal(t, finished, last, "%+v", d)
		require.Equal(t, "panic: the end", info.Runs[0].Marks[0].Text)
	} else {
		require.Contains(t, info.Damage, "cut short", "%+v", d)
	}
	if last == 0 {
		return
	}
	series, err := r.Between(1, last).Series(t.Context(), "max(Stock.Count)")
	require.NoError(t, err)
	require.Len(t, series.Ticks, int(last))
	for i, stock := range series.Lines[0].Values {
		require.Equal(t, float64(i+1), stock, "%+v", d)
	}
	world, err := r.At(last)
	require.NoError(t, err)
	changed, err := world.Select(debugcore.Query{Where: "changed(Noise.A)"})
	require.NoError(t, err)
	require.Equal(t, d.Crowd+1, changed.Matched, "%+v", d)
}

func TestQuickTicksSurviveTheProcess(t *testing.T) {
	for way := range ways {
		t.Run(way, func(t *testing.T) { death{Way: way, Finished: 2000}.requireSurvival(t) })
	}
}

func TestTicksSurviveADeathAtAnyPoint(t *testing.T) {
	for way := range ways {
		t.Run(way, func(t *testing.T) {
			for seed := range uint64(*deaths) {
				random := rand.New(rand.NewPCG(seed, uint64(len(way))))
				d := death{Way: way, Systems: random.IntN(3), EndsOnly: random.IntN(2) == 0}
				// The largest crowd is one whose keys are spread.
				size := [][2]int{{0, 3000}, {2000, 200}, {100_000, 30}, {10, 3}}[seed%4]
				d.Crowd = size[0]
				d.Finished = random.IntN(size[1])
				d.requireSurvival(t)
			}
		})
	}
}
