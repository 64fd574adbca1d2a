package debugtest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/base/outfile"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/spec"
	"github.com/massdebug/massdebug/render"
)

const (
	// updateSwitch is a variable, not a flag: go test ./... gives a flag to every package, and those
	// that do not know it fail.
	updateSwitch = "MASSDEBUG_UPDATE"
	// maxShown is how many lines a mismatch prints from each side.
	maxShown = 10
)

// GoldenStats fails the test unless the debugger's stats table is the one in the file. It compares
// keys and counts, not display names or notes. With MASSDEBUG_UPDATE=1 it writes the file instead.
func GoldenStats(t testing.TB, d *debugcore.Debugger, path string) {
	t.Helper()
	rows := d.CollectStats(nil)
	if len(rows) == 0 {
		t.Errorf("%s: there are no stats to compare: the debugger is nil or closed", path)
	} else if len(rows) == 1 && rows[0].Key == spec.ErrorRow && rows[0].Note != "" {
		t.Errorf("%s: there are no stats to compare: %s", path, rows[0].Note)
	} else if err := checkGolden(path, "stats", statsLines(rows)); err != nil {
		t.Error(err)
	}
}

// GoldenFrame fails the test unless a frame of shapes or overlays is the one in the file, and then
// saves a picture of it. It compares counts, the kinds of warning up to [drawq.NotRecorded], and items,
// whose numbers must be exactly equal. With MASSDEBUG_UPDATE=1 it writes the file instead.
func GoldenFrame(t testing.TB, frame *drawq.Frame, path string) {
	t.Helper()
	if len(frame.Items)+len(frame.Categories)+len(frame.Warnings) == 0 {
		t.Errorf("%s: there is no frame to compare: set Enable in the settings", path)
	} else if err := checkGolden(path, "frame", frameLines(frame)); err != nil {
		t.Error(err)
		savePicture(t, "frame", render.View{Caption: t.Name()}, frame)
	}
}

func checkGolden(path, kind string, got []string) error {
	update := false
	if value := os.Getenv(updateSwitch); value != "" {
		var err error
		if update, err = strconv.ParseBool(value); err != nil {
			return fmt.Errorf("%s is %q: want 1 or 0", updateSwitch, value)
		}
	}
	want, err := readGolden(path, kind)
	missing := errors.Is(err, fs.ErrNotExist)
	switch {
	case update && (err == nil || missing):
		return writeGolden(path, kind, got)
	case missing:
		return fmt.Errorf("%s does not exist: to write it, run the test with %s=1", path, updateSwitch)
	case err != nil:
		return err
	}
	if difference := compareLines(want, got); difference != "" {
		return fmt.Errorf("%s differs (- the file, + now):\n%sif the change is right, run the test with %s=1",
			path, difference, updateSwitch)
	}
	return nil
}

func writeGolden(path, kind string, lines []string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return outfile.Write(path, func(w io.Writer) error {
		_, err := fmt.Fprintln(w, strings.Join(append([]string{header(kind)}, lines...), "\n"))
		return err
	})
}

// readGolden returns the lines after the header, without what a checkout or an editor may add: a
// byte-order mark, other line ends, blank lines, and spaces around a line. Text is quoted, so it loses none.
func readGolden(path, kind string) ([]string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var lines []string
	for line := range strings.FieldsFuncSeq(strings.TrimPrefix(string(data), "\ufeff"), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")), bytes.HasPrefix(data, []byte("\xfe\xff")):
		return nil, fmt.Errorf("%s is in UTF-16, and is left alone: save it as UTF-8", path)
	case len(lines) == 0:
		return nil, nil
	case lines[0] == header(kind):
		return lines[1:], nil
	case strings.HasPrefix(lines[0], headerStart(kind)):
		return nil, fmt.Errorf("%s starts with %.60q, but this release reads only %q: use a later one", path, lines[0], header(kind))
	default:
		return nil, fmt.Errorf("%s is not a golden %s file, and is left alone: it does not start with %q", path, kind, header(kind))
	}
}

// compareLines lists the lines that only one side has, or "" if the sides are equal. Matching by
// content keeps one added entity from showing as a change to all that follow.
func compareLines(want, got []string) string {
	if text := linesOnlyIn(want, got, "-") + linesOnlyIn(got, want, "+"); text != "" {
		return text
	}
	for i := range want {
		if want[i] != got[i] {
			return fmt.Sprintf("the order changed, first at line %d:\n- %s\n+ %s\n", i+2, want[i], got[i])
		}
	}
	return ""
}

func linesOnlyIn(lines, others []string, sign string) string {
	unmatched := map[string]int{}
	for _, line := range others {
		unmatched[line]++
	}
	var text strings.Builder
	found := 0
	for _, line := range lines {
		if unmatched[line]--; unmatched[line] < 0 {
			if found++; found <= maxShown {
				fmt.Fprintln(&text, sign, printable.Clean(line))
			}
		}
	}
	if found > maxShown {
		fmt.Fprintln(&text, sign, "… and", found-maxShown, "more")
	}
	return text.String()
}
