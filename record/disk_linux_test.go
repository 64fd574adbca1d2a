package record

import (
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAFullDiskLosesNothingElse(t *testing.T) {
	const room = 500_000
	if os.Getenv(childDirectory) == "" { // the limit is for the whole process
		output, err := child(t, t.TempDir()).CombinedOutput()
		require.NoError(t, err, "%s", output)
		return
	}
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: room, Max: room}))
	p := newPasture(t, 10_000)
	rec := p.start(Options{Path: p.path("all.mdrec"), Memory: scantMemory})
	p.run(2)
	require.NoError(t, rec.Save(p.path("saved.mdrec")))
	p.run(80)
	require.ErrorIs(t, rec.Save(p.path("saved.mdrec")), syscall.EFBIG)
	p.requireTicks(p.open("saved.mdrec"), 1, 2)

	first, _ := rec.Ticks()
	p.requireTicks(rec.Recording, first, 82)
	require.ErrorIs(t, rec.Close(), syscall.EFBIG)
	require.Equal(t, 1, strings.Count(p.logged(), "the file ends early, and recording goes on in memory"))
	require.LessOrEqual(t, rec.Status().FileBytes, int64(room))
	last := lastTickIn(p.path("all.mdrec"))
	require.GreaterOrEqual(t, last, int64(3)) // a tick takes at most 83 KB, and the starting state 170
	p.requireTicks(p.open("all.mdrec"), 1, last)
	files, err := os.ReadDir(p.dir)
	require.NoError(t, err)
	require.Len(t, files, 2)
}

func TestTheHostWaitsForASlowDisk(t *testing.T) {
	p := newPasture(t, 10_000)
	require.NoError(t, syscall.Mkfifo(p.path("pipe"), 0o600))
	recorders, copied := make(chan *Recorder, 1), make(chan []byte, 1)
	go func() {
		pipe, _ := os.Open(p.path("pipe"))
		defer pipe.Close()
		// It reads nothing until the host has stood still for a while.
		for rec, before := <-recorders, int64(-1); rec.Status().HistoryBytes < 1<<20 || rec.Status().Recorded != before; time.Sleep(200 * time.Millisecond) {
			before = rec.Status().Recorded
		}
		file, _ := io.ReadAll(pipe)
		copied <- file
	}()
	rec := p.start(Options{Path: p.path("pipe"), Memory: scantMemory})
	recorders <- rec
	for rec.Status().Waited == 0 {
		p.run(1)
		require.LessOrEqual(t, rec.Status().MemoryBytes, int64(scantMemory))
	}
	p.run(3)
	require.NoError(t, rec.Close())
	require.Equal(t, 1, strings.Count(p.logged(), "the disk has stalled at tick 1, so ticks wait in memory"))
	require.Equal(t, 1, strings.Count(p.logged(), "so Tick waits for it"))
	require.NoError(t, os.WriteFile(p.path("all.mdrec"), <-copied, 0o600))
	p.requireTicks(p.open("all.mdrec"), 1, p.tick)
}

func TestAStalledDiskDoesNotHoldUpAPanic(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for a disk")
	}
	for name, options := range map[string]Options{"room to spare": {}, "full memory": {Memory: scantMemory, SkipWhenBehind: true}} {
		t.Run(name, func(t *testing.T) {
			p := newPasture(t, 10_000)
			t.Setenv("TMPDIR", t.TempDir())
			options.Path = p.path("pipe")
			require.NoError(t, syscall.Mkfifo(options.Path, 0o600))
			unread, err := os.OpenFile(options.Path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
			require.NoError(t, err)
			defer unread.Close()
			tooLate := time.AfterFunc(4*crashPatience, func() { unread.Close() })
			rec := p.start(options)
			require.PanicsWithValue(t, "lost", func() {
				defer rec.Close()
				p.run(3)
				for options.SkipWhenBehind && rec.Status().Skipped == 0 {
					p.run(1)
				}
				stumble(p, "lost")
			})
			require.True(t, tooLate.Stop(), "the panic has waited for the disk")
			r := p.openLogged()
			require.Contains(t, r.Info().String(), "panic: lost")
			if !options.SkipWhenBehind {
				p.looks[4] = p.look(p.d)
				p.requireTicks(r, 1, 4)
			}
		})
	}
}
