package massdebug

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAPanicIsSavedInAFolderThatIsMade(t *testing.T) {
	onBothECSs(t, func(t *testing.T, p shop) {
		dir := filepath.Join(t.TempDir(), "crashes", "today")
		var log strings.Builder
		s := start(t, p, Config{Dir: dir, Log: &log})
		cause := errors.New("sold out")
		require.PanicsWithValue(t, cause, func() {
			defer s.Close()
			p.trade(s, 3)
			p.oversell(s, cause)
		})
		requireOversold(t, openOnly(t, dir), 4, "panic: sold out")
		require.Contains(t, log.String(), "massdebug suspects "+dir)
	})
}

// failWith panics in a frame whose argument points into the goroutine's stack.
//
//go:noinline
func failWith(local *int, fail func()) {
	fail()
	*local++
}

// growStack needs about a kilobyte of stack for each level.
//
//go:noinline
func growStack(levels int) byte {
	var room [1024]byte
	if levels > 0 {
		room[levels%len(room)] = growStack(levels - 1)
	}
	return room[0]
}

// stackMover is a log that makes Go move the stack of the goroutine that writes to it.
type stackMover struct{}

func (stackMover) Write(text []byte) (int, error) {
	growStack(4096)
	return len(text), nil
}

func TestAPanicIsSavedOnceThoughItsStackMoves(t *testing.T) {
	onBothECSs(t, func(t *testing.T, p shop) {
		dir := t.TempDir()
		s := start(t, p, Config{Dir: dir, Log: stackMover{}})
		require.Panics(t, func() {
			defer s.Close()
			p.trade(s, 3)
			var local int
			failWith(&local, func() { p.oversell(s, "sold out") })
		})
		requireOversold(t, openOnly(t, dir), 4, "panic: sold out")
	})
}

func TestAPanicInTheFirstTickIsSaved(t *testing.T) {
	onBothECSs(t, func(t *testing.T, p shop) {
		dir := t.TempDir()
		s := start(t, p, Config{Dir: dir})
		require.Panics(t, func() {
			defer s.Close()
			p.oversell(s, "sold out")
		})
		requireOversold(t, openOnly(t, dir), 1, "panic: sold out")
	})
}

func TestAPathAloneHasThePanic(t *testing.T) {
	onBothECSs(t, func(t *testing.T, p shop) {
		t.Chdir(t.TempDir())
		s := start(t, p, Config{Path: "run.mdrec"})
		require.Panics(t, func() {
			defer s.Close()
			p.trade(s, 3)
			p.oversell(s, "sold out")
		})
		requireOversold(t, openOnly(t, "."), 4, "panic: sold out")
	})
}

func TestCloseInAClosureSavesAllButTheMessage(t *testing.T) {
	onBothECSs(t, func(t *testing.T, p shop) {
		dir := t.TempDir()
		s := start(t, p, Config{Dir: dir})
		require.PanicsWithValue(t, "sold out", func() {
			defer func() { require.NoError(t, s.Close()) }()
			p.trade(s, 3)
			p.oversell(s, "sold out")
		})
		requireOversold(t, openOnly(t, dir), 4, "panic")
	})
}

func TestGoexitIsNoPanic(t *testing.T) {
	dir := t.TempDir()
	p := shops["ark"]()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		s, _ := Start(p.world, Config{Dir: dir})
		defer s.Close()
		p.trade(s, 3)
		runtime.Goexit()
	}()
	<-ended
	require.Equal(t, 3, p.stock().Count)
	files, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Empty(t, files)
}

// childValue names the variable that makes the test binary a program that panics. Its value is that of the panic.
const childValue = "MASSDEBUG_TEST_PANIC"

func TestMain(m *testing.M) {
	if plan, isChild := os.LookupEnv(childDeath); isChild {
		die(plan)
		return
	}
	if text, isChild := os.LookupEnv(childValue); isChild {
		crash(text)
		return
	}
	m.Run()
}

func crash(text string) {
	p := shops["ark"]()
	s, _ := Start(p.world, Config{})
	defer s.Close()
	p.trade(s, 3)
	if text == "" {
		p.oversell(s, nil)
	}
	p.oversell(s, text)
}

func TestAPanicEndsTheProcessAsItWouldHave(t *testing.T) {
	self, err := os.Executable()
	require.NoError(t, err)
	for _, c := range []struct{ value, godebug, printed, marked string }{
		{"sold out", "", "panic: sold out", "panic: sold out"},
		{"", "", "panic called with nil argument", "panic: " + new(runtime.PanicNilError).Error()},
		{"", "panicnil=1", "panic: nil", "panic"},
	} {
		child := exec.Command(self)
		child.Dir = t.TempDir()
		child.Env = append(os.Environ(), childValue+"="+c.value, "GODEBUG="+c.godebug)
		output, _ := child.CombinedOutput()

		require.Equal(t, 2, child.ProcessState.ExitCode(), "%s", output)
		require.Contains(t, string(output), c.printed)
		require.Contains(t, string(output), "shop.oversell")
		requireOversold(t, openOnly(t, child.Dir), 4, c.marked)
	}
}

func TestAPanicInTheFirstTickOfAnotherGoroutineIsSaved(t *testing.T) {
	for _, endsOnly := range []bool{false, true} {
		dir := t.TempDir()
		p := shops["ark"]()
		s := start(t, p, Config{Dir: dir, TickEndsOnly: endsOnly})
		recovered := make(chan any)
		go func() {
			defer func() { recovered <- recover() }()
			defer s.Close()
			p.oversell(s, "sold out")
		}()
		require.Equal(t, "sold out", <-recovered)
		r := openOnly(t, dir)
		require.Equal(t, "Sell", r.Info().Runs[0].Marks[0].System)
		onset, err := r.First(t.Context(), "Stock.Count < 0")
		require.NoError(t, err)
		require.True(t, onset.Found)
	}
}

// A game engine calls Update on a goroutine of its own, so a Close that main has deferred never sees its panic.
func TestAGoroutineThatNeverClosesCanSaveItsPanic(t *testing.T) {
	onBothECSs(t, func(t *testing.T, p shop) {
		dir := t.TempDir()
		s := start(t, p, Config{Dir: dir})
		update := func(systems func()) {
			defer s.Recorder().SaveOnPanic("")
			systems()
		}
		recovered := make(chan any)
		go func() {
			defer func() { recovered <- recover() }()
			update(func() { p.trade(s, 3) })
			update(func() { p.oversell(s, "sold out") })
		}()
		require.Equal(t, "sold out", <-recovered)
		requireOversold(t, openOnly(t, dir), 4, "panic: sold out")
	})
}
