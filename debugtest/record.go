package debugtest

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/goroutine"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/record"
)

// Record is [record.Start] for a test: an error stops the test, and the recorder is closed when the
// test ends.
//
// If the test has failed or panicked by then, the ticks in memory are saved where [Attach] saves
// pictures, and the command that opens them is logged. The ticks up to each trip, such as a trip of
// [FailOn], are saved in a separate file, since the recorder may have forgotten them by the end. A test
// that passes leaves only the files that the options name.
//
// It sets [record.Options.EachSystem], unless Every is over 1, so that the file names the systems. It may be called
// before or after FailOn.
func Record(t testing.TB, d *debugcore.Debugger, options record.Options) *record.Recorder {
	t.Helper()
	requireDebugger(t, d)
	dir, err := os.MkdirTemp(outputDir(t), "massdebug-recording-*")
	if err != nil {
		t.Fatalf("starting the recorder: %v", err)
	}
	var log strings.Builder
	options.Log = cmp.Or(options.Log, io.Writer(&log))
	options.SaveOnTrip = cmp.Or(options.SaveOnTrip, filepath.Join(dir, "trip.mdrec"))
	options.EachSystem = options.EachSystem || options.Every <= 1
	rec, err := record.Start(d, options)
	if err != nil {
		os.Remove(dir)
		t.Fatalf("starting the recorder: %v", err)
	}
	ending := endingOf(t, d)
	// A cleanup runs before a test that panics is marked as failed.
	var panicking bool
	t.Cleanup(func() {
		panicking, _ = goroutine.Panicking()
		if panicking {
			rec.NotePanic(nil)
		}
		_ = rec.Stop() // Close returns the same error
	})
	ending.steps = append(ending.steps, func() {
		t.Helper()
		failed := t.Failed() || panicking
		if failed {
			saveRecording(t, rec, filepath.Join(dir, "end.mdrec"))
		}
		closeErr := rec.Close()
		if log.Len() > 0 && (failed || closeErr != nil) {
			t.Logf("%s", strings.TrimSpace(log.String()))
		}
		if failed {
			os.Remove(dir) // succeeds only if nothing was saved
		} else {
			os.RemoveAll(dir)
		}
	})
	return rec
}

func saveRecording(t testing.TB, rec *record.Recorder, path string) {
	t.Helper()
	if err := rec.Save(path); err != nil {
		t.Logf("there is no recording: %v", err)
		return
	}
	first, last := rec.Ticks()
	t.Logf("saved ticks %d to %d; to look for the cause, run: massdebug suspects %s", first, last, printable.ShellWord(path))
}
