// Package debugtest uses the debugger in go test, with no server.
//
//   - To attach for the length of a test, call [Attach], or [AttachStorage] for another ECS. If the
//     test fails, the stats table is logged and a picture of the world is saved.
//   - To compare with a golden file, call [GoldenStats] or [GoldenFrame]. To write the files, run
//     the tests with MASSDEBUG_UPDATE=1 in the environment.
//   - To fail as soon as any entity matches a search, call [FailOn].
//   - To get a recording of a test that fails, call [Record].
//   - To fail at the first tick where two simulations diverge, call [Lockstep]. To get that tick as a
//     value instead, call [FirstDivergence].
//
// Call everything on the goroutine that owns the world, which must be the test's own goroutine.
// Results belong to the caller. Under a scheduler, pass the debugger of modeldebug's or appdebug's System to
// FailOn and Record. It is nil until Initialize.
package debugtest

import (
	"errors"
	"flag"
	"os"
	"strings"
	"testing"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/render"
)

// pictureWidth is a variable so that this package's tests can lower it. They fail on purpose many times,
// and each failure draws a picture.
var pictureWidth = 1280

// Attach is [debugcore.Attach] for a test: an error stops the test, and the debugger is closed when
// the test ends. If the test has failed by then, the stats table and the path of a picture of the world
// are logged. The picture is saved in the test's artifact directory under go test -artifacts, and
// otherwise in the system's temporary directory.
func Attach(t testing.TB, world *arche.World, options ...debugcore.Option) *debugcore.Debugger {
	t.Helper()
	d, err := debugcore.Attach(world, options...)
	return adopt(t, d, err)
}

// AttachStorage is [Attach] for any ECS. For Ark, pass arkdebug.Storage(world).
func AttachStorage(t testing.TB, storage ecs.Storage, options ...debugcore.Option) *debugcore.Debugger {
	t.Helper()
	d, err := debugcore.AttachStorage(storage, options...)
	return adopt(t, d, err)
}

// adopt takes the results of attaching. It stops the test on an error, and otherwise ties the debugger's
// life to the test's.
func adopt(t testing.TB, d *debugcore.Debugger, err error) *debugcore.Debugger {
	t.Helper()
	if err != nil {
		t.Fatalf("attaching the debugger: %v", err)
	}
	endingOf(t, d)
	t.Cleanup(func() {
		t.Helper()
		defer d.Close()
		if t.Failed() {
			report(t, d)
		}
	})
	return d
}

func report(t testing.TB, d *debugcore.Debugger) {
	t.Helper()
	settings := debugcore.DefaultDrawSettings()
	settings.Enable = true
	frame, err := d.DrawWorld(settings)
	if err != nil {
		t.Logf("cannot show the world: %v", err)
		return
	}
	var table strings.Builder
	_ = debugcore.WriteStats(&table, d.CollectStats(nil)) // a Builder cannot fail
	t.Logf("the world at tick %d:\n%s", d.TickNumber(), &table)
	savePicture(t, "world", render.View{Caption: t.Name()}, &frame)
}

// savePicture saves a picture of a frame, and logs its path or why it could not be saved.
func savePicture(t testing.TB, subject string, view render.View, frame *drawq.Frame) {
	t.Helper()
	path, err := writePicture(t, subject, view, frame)
	if err != nil {
		t.Logf("cannot save a picture of the %s: %v", subject, err)
		return
	}
	t.Logf("a picture of the %s: %s", subject, path)
}

// outputDir returns the directory for files that must outlast the test.
func outputDir(t testing.TB) string {
	// Without the flag, ArtifactDir is deleted before anyone could look in it.
	if keep := flag.Lookup("test.artifacts"); keep != nil && keep.Value.String() == "true" {
		return t.ArtifactDir()
	}
	return os.TempDir()
}

func writePicture(t testing.TB, subject string, view render.View, frame *drawq.Frame) (string, error) {
	file, err := os.CreateTemp(outputDir(t), "massdebug-"+subject+"-*.png")
	if err != nil {
		return "", err
	}
	view.Width, view.Height = pictureWidth, pictureWidth*5/8
	renderErr := render.PNG(file, view, frame)
	closeErr := file.Close()
	return file.Name(), errors.Join(renderErr, closeErr)
}
