package outfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	oldTable     = "run,tick\nold"
	newTable     = "run,tick\nnew"
	oldRecording = RecordingMagic + "old"
	newRecording = RecordingMagic + "new"
)

func table(path string) Output     { return Output{Path: path, Kind: CSV} }
func recording(path string) Output { return Output{Path: path, Kind: Recording} }

func text(s string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, s)
		return err
	}
}

// files maps the names in a folder to their contents.
type files map[string]string

// enter makes a new working folder that holds the given files.
func enter(t *testing.T, content files) {
	t.Chdir(t.TempDir())
	for name, data := range content {
		require.NoError(t, os.WriteFile(name, []byte(data), 0o644))
	}
}

// read returns the regular files in a folder, including any temporary file that was left behind.
func read(t *testing.T, folder string) files {
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	content := files{}
	for _, entry := range entries {
		if entry.Type().IsRegular() {
			data, err := os.ReadFile(filepath.Join(folder, entry.Name()))
			require.NoError(t, err)
			content[entry.Name()] = string(data)
		}
	}
	return content
}

func mustWrite(t *testing.T, output Output, content string) (kept string) {
	t.Helper()
	kept, err := Write(output, text(content))
	require.NoError(t, err)
	return kept
}

func TestAFileIsReplacedByItsOwnKind(t *testing.T) {
	enter(t, files{"out": oldTable, "empty": ""})
	assert.Empty(t, mustWrite(t, table("out"), newTable))
	assert.Empty(t, mustWrite(t, table("empty"), newTable))
	assert.Equal(t, files{"out": newTable, "empty": newTable}, read(t, "."))
}

func TestAFailureLeavesTheFolderAsItWas(t *testing.T) {
	before := files{"out": oldTable, "run.mdrec": oldRecording}
	enter(t, before)
	broken := errors.New("broken")
	for _, output := range []Output{table("out"), recording("run.mdrec"), recording("new.mdrec")} {
		_, err := Write(output, func(w io.Writer) error { return errors.Join(text("half")(w), broken) })
		assert.ErrorIs(t, err, broken)
		assert.Panics(t, func() { _, _ = Write(output, func(io.Writer) error { panic(broken) }) })
	}
	assert.Equal(t, before, read(t, "."))
}

func TestAnotherKindIsRefusedAtEveryStep(t *testing.T) {
	before := files{"config.yaml": "speed: 3\n"}
	enter(t, before)
	const want = `cannot write "config.yaml": the file is not a recording, and is left alone`
	for _, replace := range []bool{false, true} {
		output := Output{Path: "config.yaml", Kind: Recording, Replace: replace}
		assert.EqualError(t, Check(output), want)
		_, err := Write(output, text(newRecording))
		assert.EqualError(t, err, want)
		_, _, err = Start(output.Path, replace)
		assert.EqualError(t, err, want)
	}
	assert.Equal(t, before, read(t, "."))
}

func TestAFileThatAppearsDuringTheWriteIsRefused(t *testing.T) {
	for _, output := range []Output{table("out"), recording("out")} {
		enter(t, nil)
		_, err := Write(output, func(io.Writer) error { return os.WriteFile("out", []byte("notes"), 0o644) })
		assert.ErrorContains(t, err, "left alone")
		assert.Equal(t, files{"out": "notes"}, read(t, "."))
	}
}

func TestCheck(t *testing.T) {
	before := files{"out": oldTable, "run.mdrec": oldRecording}
	enter(t, before)
	assert.NoError(t, Check(table(""), table("out"), table("other"), table(""), recording("run.mdrec")))
	assert.NoError(t, Check(table(os.DevNull), recording(os.DevNull)))
	for _, bad := range []string{".", "missing/out", "missing/", "out/below"} {
		assert.ErrorContains(t, Check(table("out"), table(bad)), "cannot write", bad)
	}
	assert.ErrorContains(t, Check(table("out"), table("./out")), "two outputs")
	assert.ErrorContains(t, Check(table("new"), recording("./new")), "two outputs")
	if os.Geteuid() != 0 {
		require.NoError(t, os.Chmod("out", 0o400))
		assert.ErrorIs(t, Check(table("out")), os.ErrPermission)
	}
	assert.Equal(t, before, read(t, "."))
}
