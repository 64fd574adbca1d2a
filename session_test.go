package massdebug

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	arche "github.com/mlange-42/arche/ecs"
	ark "github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/massdebug/massdebug/debugcore"
)

func start(t *testing.T, p shop, config Config) *Session {
	t.Helper()
	if config.Log == nil {
		config.Log = io.Discard
	}
	s, err := Start(p.world, config)
	require.NoError(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func TestTheZeroConfigNamesWritersAndLeavesNothingBehind(t *testing.T) {
	onBothECSs(t, func(t *testing.T, p shop) {
		defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
		t.Chdir(t.TempDir())
		s, err := Start(p.world, Config{})
		require.NoError(t, err)
		p.trade(s, 5)

		onset, err := s.Recorder().First(t.Context(), "Stock.Count == 4")
		require.NoError(t, err)
		require.Equal(t, []any{int64(4), "Sell"}, []any{onset.Tick, onset.System})
		found, err := s.Debugger().Find("Stock.Count == 5", 1)
		require.NoError(t, err)
		require.Equal(t, 1, found.Matched)
		require.Empty(t, s.URL())

		require.NoError(t, s.Close())
		require.NoError(t, s.Close())
		files, err := os.ReadDir(".")
		require.NoError(t, err)
		require.Empty(t, files)
	})
}

func TestATickOfASessionAllocatesNothing(t *testing.T) {
	onBothECSs(t, func(t *testing.T, p shop) {
		s := start(t, p, Config{})
		p.trade(s, 300)
		require.Zero(t, testing.AllocsPerRun(100, func() { p.trade(s, 1) }))
	})
}

func TestAPathHasEveryTick(t *testing.T) {
	labels := map[string]string{"seed": "42"}
	onBothECSs(t, func(t *testing.T, p shop) {
		dir := t.TempDir()
		s := start(t, p, Config{Path: filepath.Join(dir, "run.mdrec"), TickEndsOnly: true, Labels: labels})
		p.trade(s, 7)
		require.NoError(t, s.Close())

		r := openOnly(t, dir)
		require.Equal(t, labels, r.Info().Labels)
		series, err := r.Series(t.Context(), "Stock.Count")
		require.NoError(t, err)
		require.Equal(t, []int64{1, 2, 3, 4, 5, 6, 7}, series.Ticks)
		require.False(t, r.Info().EachSystem)
	})
}

func TestATripIsLoggedWithItsSystem(t *testing.T) {
	onBothECSs(t, func(t *testing.T, p shop) {
		var log strings.Builder
		var trips []debugcore.Trip
		wire := debugcore.Tripwire{Where: "Stock.Count >= 4", OnTrip: func(trip debugcore.Trip) { trips = append(trips, trip) }}
		s := start(t, p, Config{Log: &log, Tripwires: []debugcore.Tripwire{wire}})
		p.trade(s, 5)

		require.Len(t, trips, 1)
		require.Equal(t, []any{int64(4), "Deliver"}, []any{trips[0].Tick, trips[0].System})
		require.Contains(t, log.String(), trips[0].String())
		require.Len(t, s.Recorder().Info().Runs[0].Marks, 1)
	})
}

// ownControls are controls that a user has written.
type ownControls struct{ paused bool }

func (c *ownControls) Paused() bool          { return c.paused }
func (c *ownControls) SetPaused(paused bool) { c.paused = paused }
func (c *ownControls) Step()                 {}

func TestATripIsLoggedUnderTheUsersOwnControls(t *testing.T) {
	onBothECSs(t, func(t *testing.T, p shop) {
		var log strings.Builder
		controls := new(ownControls)
		s := start(t, p, Config{
			Log:       &log,
			Options:   []debugcore.Option{debugcore.WithControls(controls)},
			Tripwires: []debugcore.Tripwire{{Name: "glut", Where: "Stock.Count >= 4"}},
		})
		p.trade(s, 4)
		require.Contains(t, log.String(), `tripwire "glut" tripped at tick 4`)
		require.True(t, controls.paused)
	})
}

// Vault has a map that the debugger may not read, since a lock guards it.
type Vault struct {
	Lock sync.Mutex
	Gold map[string]float64
}

func TestCloseLogsWhatATripwireMayHaveMissed(t *testing.T) {
	p := shops["ark"]()
	ark.AddResource(p.world.(*ark.World), &Vault{})
	var log strings.Builder
	s := start(t, p, Config{Log: &log, Tripwires: []debugcore.Tripwire{
		{Name: "sound", Where: "Stock.Count < 0"},
		{Name: "blind", Where: "changed(Vault)"},
		{Name: "clumsy", Where: "Stock.Count == 2", OnTrip: func(debugcore.Trip) { panic("dropped") }},
	}})
	p.trade(s, 3)
	require.NoError(t, s.Close())
	require.NoError(t, s.Close())

	require.NotContains(t, log.String(), "sound")
	require.Regexp(t, `"blind" has not tripped, but .*Vault`, log.String())
	require.Regexp(t, `"clumsy": OnTrip: .*dropped`, log.String())
	require.Equal(t, 1, strings.Count(log.String(), "blind"))
}

func TestThePanelLingersAfterTheLastTick(t *testing.T) {
	p := shops["ark"]()
	var log strings.Builder
	s := start(t, p, Config{Addr: "127.0.0.1:0", Linger: time.Second, Log: &log})
	p.trade(s, 3)
	url := s.URL()
	require.Contains(t, log.String(), url)

	answer := make(chan string, 1)
	go func() {
		defer close(answer)
		client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
		if response, err := client.Get(url + "/api/stats"); err == nil {
			defer response.Body.Close()
			body, _ := io.ReadAll(response.Body)
			answer <- string(body)
		}
	}()
	require.NoError(t, s.Close())
	require.Contains(t, <-answer, `"Stock"`)
	require.Empty(t, s.URL())
}

func TestANilSessionDoesNothing(t *testing.T) {
	var s *Session
	shops["ark"]().trade(s, 1)
	require.Nil(t, s.Debugger())
	require.Empty(t, s.URL())
	require.Empty(t, s.Recorder().Info().Runs)
	require.NoError(t, s.Close())
	require.PanicsWithValue(t, "goes on", func() {
		defer s.Close()
		panic("goes on")
	})
}

func TestAFailedStartNamesTheCauseAndLeavesNothingRunning(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	notes := filepath.Join(t.TempDir(), "notes.txt")
	require.NoError(t, os.WriteFile(notes, []byte("milk"), 0o600))
	world := shops["ark"]().world
	sameName := []debugcore.Tripwire{{Name: "odd", Where: "Stock.Count < 0"}, {Name: "odd", Where: "Stock.Count > 9"}}
	for _, c := range []struct {
		world  any
		config Config
		want   string
	}{
		{arche.NewWorld(), Config{}, "pass a pointer"},
		{"world", Config{}, "the world is a string"},
		{nil, Config{}, "pass an *arche.World"},
		{(*ark.World)(nil), Config{}, "nil"},
		{(*arche.World)(nil), Config{}, "nil"},
		{world, Config{Tripwires: []debugcore.Tripwire{{Where: "nan(Position)"}}}, "WithComponents"},
		{world, Config{Path: notes}, "notes.txt"},
		{world, Config{Tripwires: sameName}, `two tripwires are named "odd"`},
		{world, Config{Addr: "127.0.0.1:no-port"}, "no-port"},
		{world, Config{Tripwires: []debugcore.Tripwire{{Where: "Stock.Count <"}}}, "Stock.Count <"},
	} {
		s, err := Start(c.world, c.config)
		require.ErrorContains(t, err, c.want)
		require.Nil(t, s)
	}
}

func TestAFailedStartLeavesTheEarlierRecording(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "run.mdrec")
	p := shops["ark"]()
	s := start(t, p, Config{Path: path})
	p.trade(s, 5)
	require.NoError(t, s.Close())

	for _, config := range []Config{
		{Path: path, Replace: true, Addr: "127.0.0.1:no-port"},
		{Path: path, Tripwires: []debugcore.Tripwire{{Where: "Stock.Cuont < 0"}}},
		{Path: path, Replace: true, Except: []string{"Stcok"}},
	} {
		_, err := Start(p.world, config)
		require.Error(t, err)
		_, last := openOnly(t, dir).Ticks()
		require.EqualValues(t, 5, last)
	}
}

func TestTheAddressOfAWorldsPointerIsTakenToo(t *testing.T) {
	world := ark.NewWorld()
	ark.NewMap[Stock](world).NewEntity(&Stock{})
	found, err := start(t, shop{world: &world}, Config{}).Debugger().Find("has(Stock)", 0)
	require.NoError(t, err)
	require.Equal(t, 1, found.Matched)
}
