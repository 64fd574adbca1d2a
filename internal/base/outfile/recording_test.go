package outfile

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func finish(stream *Stream, content string) error {
	_, err := stream.WriteString(content)
	return errors.Join(err, stream.Close())
}

// saver writes a recording, and returns where it kept the earlier one.
type saver func(output Output, content string) (kept string, err error)

func saveWhole(output Output, content string) (string, error) { return Write(output, text(content)) }

func saveStreamed(output Output, content string) (string, error) {
	stream, kept, err := Start(output.Path, output.Replace)
	if err != nil {
		return kept, err
	}
	return kept, finish(stream, content)
}

// forEachSaver runs a test for both ways to write a recording, with and without hard links.
func forEachSaver(t *testing.T, test func(*testing.T, saver)) {
	for name, save := range map[string]saver{"whole": saveWhole, "streamed": saveStreamed} {
		t.Run(name, func(t *testing.T) { test(t, save) })
		t.Run(name+" with no hard links", func(t *testing.T) {
			hardLink = func(string, string) error { return errors.ErrUnsupported }
			defer func() { hardLink = os.Link }()
			test(t, save)
		})
	}
}

func TestAnEarlierRecordingIsKept(t *testing.T) {
	forEachSaver(t, func(t *testing.T, save saver) {
		enter(t, files{"run.mdrec": "", "run-old2.mdrec": "notes"})
		for i, wantKept := range []string{"", "run-old1.mdrec", "run-old3.mdrec"} {
			kept, err := save(recording("run.mdrec"), fmt.Sprint(RecordingMagic, i))
			require.NoError(t, err)
			assert.Equal(t, wantKept, kept)
		}
		assert.Equal(t, files{
			"run-old1.mdrec": RecordingMagic + "0",
			"run-old2.mdrec": "notes",
			"run-old3.mdrec": RecordingMagic + "1",
			"run.mdrec":      RecordingMagic + "2",
		}, read(t, "."))
	})
}

func TestReplaceKeepsNothing(t *testing.T) {
	forEachSaver(t, func(t *testing.T, save saver) {
		enter(t, files{"run.mdrec": oldRecording + " and longer"})
		kept, err := save(Output{Path: "run.mdrec", Kind: Recording, Replace: true}, newRecording)
		require.NoError(t, err)
		assert.Empty(t, kept)
		assert.Equal(t, files{"run.mdrec": newRecording}, read(t, "."))
	})
}

func TestTheEarlierRecordingStaysUntilTheNewOneIsWhole(t *testing.T) {
	enter(t, files{"run.mdrec": oldRecording})
	_, err := Write(recording("run.mdrec"), func(w io.Writer) error {
		err := text(newRecording)(w)
		assert.Equal(t, oldRecording, read(t, ".")["run.mdrec"])
		return err
	})
	require.NoError(t, err)
}

func TestARecordingThatCannotBeKeptIsNotReplaced(t *testing.T) {
	forEachSaver(t, func(t *testing.T, save saver) {
		longest := strings.Repeat("a", 255)
		enter(t, files{longest: oldRecording})
		_, err := save(recording(longest), newRecording)
		assert.ErrorContains(t, err, "cannot keep the earlier recording")
		assert.Equal(t, files{longest: oldRecording}, read(t, "."))
	})
}

// race runs many writers at once, and checks that the working folder ends up with one file from each.
func race(t *testing.T, write func(content string) error) {
	var want []string
	var writers sync.WaitGroup
	for i := range 40 {
		content := fmt.Sprint(RecordingMagic, i)
		want = append(want, content)
		writers.Go(func() { assert.NoError(t, write(content)) })
	}
	writers.Wait()
	assert.ElementsMatch(t, want, slices.Collect(maps.Values(read(t, "."))))
}

func skipOnWindows(t *testing.T) {
	if !canRenameOpenFile {
		t.Skip("an open file cannot be renamed")
	}
}

func TestWritersThatShareAPathAllKeepTheirFile(t *testing.T) {
	skipOnWindows(t)
	forEachSaver(t, func(t *testing.T, save saver) {
		enter(t, files{"run.mdrec": ""})
		race(t, func(content string) error {
			_, err := save(recording("run.mdrec"), content)
			return err
		})
		assert.FileExists(t, "run.mdrec")
	})
}

func TestAStreamThatHasWrittenNothingIsKept(t *testing.T) {
	skipOnWindows(t)
	enter(t, nil)
	first, _, err := Start("run.mdrec", false)
	require.NoError(t, err)
	kept, err := saveStreamed(recording("run.mdrec"), newRecording)
	require.NoError(t, err)
	require.NoError(t, finish(first, oldRecording))
	assert.Equal(t, files{kept: oldRecording, "run.mdrec": newRecording}, read(t, "."))
}

func TestStartWhereAnOpenFileCannotBeRenamed(t *testing.T) {
	defer func(can bool) { canRenameOpenFile = can }(canRenameOpenFile)
	canRenameOpenFile = false
	enter(t, files{"run.mdrec": oldRecording})
	kept, err := saveStreamed(recording("run.mdrec"), newRecording)
	require.NoError(t, err)
	assert.Equal(t, files{kept: oldRecording, "run.mdrec": newRecording}, read(t, "."))
}

func TestStartNewTouchesNoOtherFile(t *testing.T) {
	enter(t, nil)
	folder := filepath.Join("out", "crashes")
	want := files{}
	for _, name := range []string{"crash.mdrec", "crash-2.mdrec", "crash-3.mdrec"} {
		stream, err := StartNew(folder, "crash.mdrec")
		require.NoError(t, err)
		assert.Equal(t, filepath.Join(folder, name), stream.Path)
		want[name] = RecordingMagic + name
		require.NoError(t, finish(stream, want[name]))
	}
	assert.Equal(t, want, read(t, folder))

	_, err := StartNew(filepath.Join(folder, "crash.mdrec"), "crash.mdrec")
	assert.ErrorContains(t, err, "cannot write")

	race(t, func(content string) error {
		stream, err := StartNew("", "crash.mdrec")
		if err != nil {
			return err
		}
		return finish(stream, content)
	})
}

func TestAFinishedFileIsSyncedAndThenItsFolder(t *testing.T) {
	forEachSaver(t, func(t *testing.T, save saver) {
		const content = RecordingMagic + "ticks"
		var synced []string
		usual := fsync
		t.Cleanup(func() { fsync = usual })
		fsync = func(file *os.File) error {
			info, err := file.Stat()
			require.NoError(t, err)
			if info.IsDir() {
				synced = append(synced, "the folder")
			} else if info.Size() == int64(len(content)) {
				synced = append(synced, "the whole file")
			}
			return nil
		}
		_, err := save(Output{Path: filepath.Join(t.TempDir(), "run.mdrec"), Kind: Recording}, content)
		require.NoError(t, err)
		require.Equal(t, []string{"the whole file", "the folder"}, synced)
	})
}
