package docs

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/internal/base/testtool"
)

const (
	module = "github.com/massdebug/massdebug"
	// patience is how long one command may take, on a busy machine with an empty build cache.
	patience = 5 * time.Minute
)

// bin is the folder of the programs that all pages share.
var bin string

func TestMain(m *testing.M) {
	var err error
	bin, err = os.MkdirTemp("", "massdebug-docs")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(bin)
	m.Run()
}

// builds has a func() error for each package, which builds it once.
var builds sync.Map

// install builds a program of the repository, such as ./cmd/loadgen, into bin.
func install(t *testing.T, pkg string) {
	build, _ := builds.LoadOrStore(pkg, sync.OnceValue(func() error {
		cmd := exec.Command("go", "build", "-ldflags=-s -w", "-o", bin+string(filepath.Separator), pkg)
		cmd.Dir = ".."
		output, err := cmd.CombinedOutput()
		if err != nil {
			return fmt.Errorf("%w\n%s", err, output)
		}
		return nil
	}))
	require.NoError(t, build.(func() error)())
}

// ownPrograms are the packages of the programs that a page may call by name.
var ownPrograms = map[string]string{
	"massdebug": "./cmd/massdebug",
	"loadgen":   "./cmd/loadgen",
	"couriers":  "./examples/couriers",
}

// folder is where the blocks of one page run.
type folder struct {
	t    *testing.T
	page page
	dir  string
	// address stands in for 127.0.0.1:8080.
	address string
	// place names the block that is running, as file:line.
	place  string
	server *server
	// lastCode is the exit code of the latest command.
	lastCode int
}

func newFolder(t *testing.T, p page) *folder {
	testtool.Find(t, "bash")
	f := &folder{t: t, page: p, dir: t.TempDir(), address: freeAddress(t), place: p.path}
	t.Cleanup(f.stopServer)
	// Go's test cache knows only the files that this process has looked at, and not those that its commands compile.
	_, err := sourceFiles()
	require.NoError(t, err)

	root, err := filepath.Abs("..")
	require.NoError(t, err)
	goMod := strings.Replace(readFile(t, "go.mod"), module, "example.test/stranger", 1)
	f.write("go.mod", goMod+fmt.Sprintf("require %s v0.0.0\nreplace %[1]s => %q\n", module, root))
	f.write("go.sum", readFile(t, "go.sum"))

	// A page may make the recording itself, and would then be told that the earlier one was kept.
	if p.shows(`run\.mdrec`) && !p.shows(`couriers run\.mdrec|-record run\.mdrec`) {
		f.recordCouriers()
	}
	return f
}

func (f *folder) recordCouriers() {
	output, _ := f.shell("couriers run.mdrec")
	require.FileExists(f.t, filepath.Join(f.dir, "run.mdrec"), output)
}

func (f *folder) write(name, text string) {
	path := filepath.Join(f.dir, name)
	require.NoError(f.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(f.t, os.WriteFile(path, []byte(text), 0o600))
}

var shownAddress = regexp.MustCompile(`(127\.0\.0\.1|localhost):8080`)

func (f *folder) withFreePort(text string) string {
	return shownAddress.ReplaceAllString(text, f.address)
}

var words = regexp.MustCompile(`[\w./-]+`)

// command returns a shell that will run a script in the folder. It builds the programs that the script names.
func (f *folder) command(ctx context.Context, script string) *exec.Cmd {
	for _, word := range words.FindAllString(script, -1) {
		if pkg, ours := ownPrograms[word]; ours {
			install(f.t, pkg)
		}
	}
	cmd := exec.CommandContext(ctx, "bash", "-o", "errexit", "-o", "pipefail", "-c", script)
	cmd.Dir = f.dir
	cmd.WaitDelay = 10 * time.Second
	cmd.Env = append(cmd.Environ(),
		"PATH="+bin+string(filepath.ListSeparator)+os.Getenv("PATH"),
		"GOWORK=off", "GOPROXY=off", "no_proxy=*", "CURL_HOME="+f.dir)
	return cmd
}

// progressLine matches what the command logs while it is slow, as on a busy machine. On a terminal that leaves no trace.
var progressLine = regexp.MustCompile(`(?m)^massdebug: .*, \d[\dhm]*s\n`)

// shell runs a script, and returns its standard output and error as a terminal would mix them.
func (f *folder) shell(script string) (output string, code int) {
	ctx, cancel := context.WithTimeout(f.t.Context(), patience)
	defer cancel()
	cmd := f.command(ctx, script)
	printed, err := cmd.CombinedOutput()
	require.NoError(f.t, ctx.Err(), "%s: %s\n%s", f.place, script, printed)
	require.NotNil(f.t, cmd.ProcessState, "%s: %v", f.place, err)
	return progressLine.ReplaceAllString(string(printed), ""), cmd.ProcessState.ExitCode()
}

// mustRun runs a script that has to succeed, and returns its output.
func (f *folder) mustRun(script string) string {
	output, code := f.shell(script)
	if code != 0 {
		f.t.Fatalf("%s: exit code %d from: %s\n%s", f.place, code, script, output)
	}
	return output
}

func (f *folder) checkOutput(what, shown, printed string) {
	if !matches(shown, printed) {
		f.t.Errorf("%s: %s\n--- the page shows:\n%s\n--- it printed:\n%.6000s", f.place, what, shown, printed)
	}
}
