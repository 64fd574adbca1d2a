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
	"github.com/massdebug/massdebug/render"
)

const (
	// updateSwitch is an environment variable and not a flag, because go test ./... passes a flag to
	// every package, and fails in the packages that do not define it.
	updateSwitch = "MASSDEBUG_UPDATE"
	// maxShown is how many lines a mismatch prints from each side.
	maxShown = 10
)

// GoldenStats fails the test unless the debugger's stats table matches the file at path. It compares
// keys and counts, not display names or notes. With MASSDEBUG_UPDATE=1 it writes the file instead.
func GoldenStats(t testing.TB, d *debugcore.Debugger, path string) {
	t.Helper()
	rows := d.CollectStats(nil)
	if len(rows) == 0 {
		t.Errorf("%s: there are no stats to compare: the debugger is nil or closed", path)
		return
	}
	if len(rows) == 1 && rows[0].Key == "Error" && rows[0].Note != "" {
		t.Errorf("%s: there are no stats to compare: %s", path, rows[0].Note)
		return
	}
	if err := checkGolden(path, outfile.GoldenStats, statsLines(rows)); err != nil {
		t.Error(err)
	}
}

// GoldenFrame fails the test unless a frame of shapes or overlays matches the file at path. On a failure
// it also saves a picture of the frame. With MASSDEBUG_UPDATE=1 it writes the file instead, but never over
// a file that is not a golden frame.
//
// It compares the categories' counts, the kind and count of each warning up to [drawq.NotRecorded], and the
// items in order, whose numbers must be exactly equal. It does not compare entity indices or line thickness.
//
// A frame from which the budget left entities out fails, since a change to those would go unseen; draw with a
// MaxCountPerCategory of 0. But if the file already says that a category is cut, that is only logged. To
// test the budget itself, set Cut to false in the frame's Categories.
func GoldenFrame(t testing.TB, frame *drawq.Frame, path string) {
	t.Helper()
	if len(frame.Items)+len(frame.Categories)+len(frame.Warnings) == 0 {
		t.Errorf("%s: there is no frame to compare: set Enable in the settings", path)
		return
	}
	if !checkBudget(t, frame, path) {
		return
	}
	if err := checkGolden(path, outfile.GoldenFrame, frameLines(frame)); err != nil {
		t.Error(err)
		savePicture(t, "frame", render.View{Caption: t.Name()}, frame)
	}
}

// checkBudget says which entities the budget has left out of a frame, and reports whether to compare the rest.
func checkBudget(t testing.TB, frame *drawq.Frame, path string) bool {
	t.Helper()
	lines, _ := readGolden(path, outfile.GoldenFrame) // a file that cannot be read accepts no cut
	ok := true
	for _, c := range frame.Categories {
		if !c.Cut {
			continue
		}
		report := t.Logf
		if !saysCut(lines, c.Key) {
			report = t.Errorf
			ok = false
		}
		report("%s: the budget left entities out: only %d of the %d in %q are drawn, so a change to the rest goes "+
			"unseen; set MaxCountPerCategory to 0, or choose some with Where", path, c.Drawn, c.Total, c.Key)
	}
	return ok
}

func checkGolden(path string, kind *outfile.Kind, got []string) error {
	update := false
	if value := os.Getenv(updateSwitch); value != "" {
		var err error
		update, err = strconv.ParseBool(value)
		if err != nil {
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

func writeGolden(path string, kind *outfile.Kind, lines []string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	lines = append([]string{header(kind)}, lines...)
	_, err := outfile.Write(outfile.Output{Path: path, Kind: kind}, func(w io.Writer) error {
		_, err := fmt.Fprintln(w, strings.Join(lines, "\n"))
		return err
	})
	return err
}

// readGolden returns the lines after the header. It ignores what a checkout or an editor may add: a
// byte-order mark, other line endings, blank lines, and spaces around a line. Text in the file is quoted,
// so trimming cannot change it.
func readGolden(path string, kind *outfile.Kind) ([]string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		return nil, fmt.Errorf("%s is in UTF-16, and is left alone: save it as UTF-8", path)
	}
	if err := kind.Verify(path, data); err != nil {
		return nil, fmt.Errorf("%s: %w: it does not start with %q", path, err, header(kind))
	}
	var lines []string
	text := strings.TrimPrefix(string(data), "\ufeff")
	isLineEnd := func(r rune) bool { return r == '\n' || r == '\r' }
	for line := range strings.FieldsFuncSeq(text, isLineEnd) {
		line = strings.TrimSpace(line)
		if line != "" {
			lines = append(lines, line)
		}
	}
	switch {
	case len(lines) == 0:
		return nil, nil
	case lines[0] == header(kind):
		return lines[1:], nil
	default:
		return nil, fmt.Errorf("%s starts with %.60q, but this release reads only %q: use a later one",
			path, lines[0], header(kind))
	}
}

// compareLines describes how two lists of lines differ, or returns "" if they are equal. It matches lines
// by content and not by position, so that one added entity does not show as a change to every later line.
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

// linesOnlyIn prints the lines that have no counterpart in others, each after sign, up to maxShown.
func linesOnlyIn(lines, others []string, sign string) string {
	unmatched := map[string]int{}
	for _, line := range others {
		unmatched[line]++
	}
	var text strings.Builder
	found := 0
	for _, line := range lines {
		if unmatched[line] > 0 {
			unmatched[line]--
			continue
		}
		found++
		if found <= maxShown {
			fmt.Fprintln(&text, sign, printable.Clean(line))
		}
	}
	if found > maxShown {
		fmt.Fprintln(&text, sign, "… and", found-maxShown, "more")
	}
	return text.String()
}
