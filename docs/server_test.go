package docs

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/internal/base/testtool"
)

// server is a command that runs in the background.
type server struct {
	cmd *exec.Cmd
	// exited is closed when it has ended.
	exited chan struct{}
}

var (
	serveFlag = regexp.MustCompile(` -serve[ =](\S+)`)
	panelURL  = regexp.MustCompile(`http://127\.0\.0\.1:\d+\S*`)
)

func isServer(script string) bool {
	isOpen := strings.HasPrefix(script, "massdebug open ") && !strings.Contains(script, " -help")
	return isOpen || serveFlag.MatchString(script)
}

// startServer replaces the running server. It waits until the new one has printed its address, and asks for its page.
func (f *folder) startServer(script, shown string) {
	if flag := serveFlag.FindStringSubmatch(script); flag != nil {
		require.Contains(f.t, []string{f.address, "127.0.0.1:0"}, flag[1], "%s: serve on 127.0.0.1:8080", f.place)
	}
	f.stopServer()
	output, err := os.Create(filepath.Join(f.t.TempDir(), "output"))
	require.NoError(f.t, err)
	defer output.Close()

	// With exec, the process that the test stops is the server itself.
	cmd := f.command(f.t.Context(), "exec env "+strings.TrimSuffix(script, "&"))
	cmd.Stdout, cmd.Stderr = output, output
	require.NoError(f.t, cmd.Start())
	s := &server{cmd, make(chan struct{})}
	f.server = s
	go func() {
		_ = cmd.Wait() // it ends by a signal
		close(s.exited)
	}()

	printed := f.awaitAddress(output.Name())
	if shown != "" {
		f.checkOutput(script, shown, printed)
	}
	// With a token, the answer is a redirect to a page that wants the cookie.
	answers := []int{http.StatusOK}
	url := panelURL.FindString(printed)
	if strings.Contains(url, "token=") {
		answers = append(answers, http.StatusUnauthorized)
	}
	require.Contains(f.t, answers, testtool.Status(f.t, url), "%s: %s", f.place, url)
}

// awaitAddress returns what the server has printed to a file, once that has its address.
func (f *folder) awaitAddress(path string) string {
	timeout := time.After(patience)
	for {
		printed, err := os.ReadFile(path)
		require.NoError(f.t, err)
		if panelURL.Match(printed) {
			return progressLine.ReplaceAllString(string(printed), "")
		}
		select {
		case <-f.server.exited:
			printed, _ = os.ReadFile(path)
			f.t.Fatalf("%s: the server has ended:\n%s", f.place, printed)
		case <-timeout:
			f.t.Fatalf("%s: the server has printed no address:\n%s", f.place, printed)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// stopServer presses Ctrl-C, so that the server finishes its files.
func (f *folder) stopServer() {
	if f.server == nil {
		return
	}
	if err := f.server.cmd.Process.Signal(os.Interrupt); err != nil {
		_ = f.server.cmd.Process.Kill() // Windows has no such signal
	}
	<-f.server.exited
	f.server = nil
}
