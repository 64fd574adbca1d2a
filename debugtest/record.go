package debugtest

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/record"
)

// Record is [record.Start] for a test: an error stops the test, and the recorder is closed when the
// test ends. If the test has failed or panicked by then, the ticks in memory are saved where [Attach]
// saves pictures, and the log gets the command that opens them. The ticks up to each trip, such as
// that of [FailOn], get a file of their own, since memory may have forgotten them by the end. A test
// that passes leaves only the files that the options name.
//
// Call it right after [Attach]: it cannot see a failure in a cleanup that was registered before it.
func Record(t testing.TB, d *debugcore.Debugger, options record.Options) *record.Recorder {
	t.Helper()
	dir, err := os.MkdirTemp(outputDir(t), "massdebug-recording-*")
	if err != nil {
		t.Fatalf("starting the recorder: %v", err)
	}
	var log strings.Builder
	options.SaveOnTrip, options.Log = cmp.Or(options.SaveOnTrip, filepath.Join(dir, "trip.mdrec")), cmp.Or(options.Log, io.Writer(&log))
	rec, err := record.Start(d, options)
	if err != nil {
		os.Remove(dir)
		t.Fatalf("starting the recorder: %v", err)
	}
	t.Cleanup(func() {
		t.Helper()
		failed := t.Failed() || panicking()
		if failed {
			saveRecording(t, rec, filepath.Join(dir, "end.mdrec"))
		}
		if err := rec.Close(); log.Len() > 0 && (failed || err != nil) {
			t.Logf("%s", strings.TrimSpace(log.String()))
		}
		if failed {
			os.Remove(dir) // if it is empty
		} else {
			os.RemoveAll(dir)
		}
	})
	return rec
}

// panicking is for a cleanup, which runs before a test that panics is marked as failed.
func panicking() bool { return strings.Contains(string(debug.Stack()), "\npanic(") }

func saveRecording(t testing.TB, rec *record.Recorder, path string) {
	t.Helper()
	if err := rec.Save(path); err != nil {
		t.Logf("there is no recording: %v", err)
		return
	}
	first, last := rec.Ticks()
	t.Logf("saved ticks %d to %d; to see them, run: massdebug open %s", first, last, printable.ShellWord(path))
}
