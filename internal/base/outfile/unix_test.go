//go:build linux || darwin

package outfile

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func modeOf(t *testing.T, path string) fs.FileMode {
	info, err := os.Stat(path)
	require.NoError(t, err)
	return info.Mode().Perm()
}

func TestModes(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o022))
	forEachSaver(t, func(t *testing.T, save saver) {
		enter(t, files{"kept": oldRecording, "replaced": oldRecording, "empty": ""})
		for _, path := range []string{"new", "kept", "replaced", "empty"} {
			_, err := save(Output{Path: path, Kind: Recording, Replace: path == "replaced"}, newRecording)
			require.NoError(t, err)
			assert.Equal(t, fs.FileMode(0o600), modeOf(t, path), path)
		}
	})

	enter(t, nil)
	for range 2 {
		stream, err := StartNew("crashes", "crash.mdrec")
		require.NoError(t, err)
		require.NoError(t, stream.Close())
		assert.Equal(t, fs.FileMode(0o600), modeOf(t, stream.Path))
	}
	assert.Equal(t, fs.FileMode(0o700), modeOf(t, "crashes"))

	mustWrite(t, table("out"), oldTable)
	assert.Equal(t, fs.FileMode(0o644), modeOf(t, "out"))
	require.NoError(t, os.Chmod("out", 0o640))
	mustWrite(t, table("out"), newTable)
	assert.Equal(t, fs.FileMode(0o640), modeOf(t, "out"))
}

func TestLinksAreFollowed(t *testing.T) {
	forEachSaver(t, func(t *testing.T, save saver) {
		enter(t, nil)
		require.NoError(t, os.MkdirAll("data/deep", 0o755))
		require.NoError(t, os.Symlink("data/deep", "shortcut"))
		require.NoError(t, os.Symlink("shortcut/../run.mdrec", "middle"))
		require.NoError(t, os.Symlink("middle", "latest"))
		assert.ErrorContains(t, Check(recording("latest"), recording("data/run.mdrec")), "two outputs")

		_, err := save(recording("latest"), oldRecording) // the file is not there yet
		require.NoError(t, err)
		kept, err := save(recording("latest"), newRecording)
		require.NoError(t, err)
		assert.True(t, Same(kept, "data/run-old1.mdrec"), kept)
		assert.Equal(t, files{"run.mdrec": newRecording, "run-old1.mdrec": oldRecording}, read(t, "data"))
		assert.Empty(t, read(t, "."))
	})
}

func TestParentOfAWorkingFolderThatIsALink(t *testing.T) {
	root := t.TempDir()
	require.NoError(t, os.MkdirAll(filepath.Join(root, "data/deep"), 0o755))
	require.NoError(t, os.Symlink("data/deep", filepath.Join(root, "shortcut")))
	t.Chdir(filepath.Join(root, "shortcut"))
	mustWrite(t, table("../out"), newTable)
	assert.Equal(t, files{"out": newTable}, read(t, filepath.Join(root, "data")))
}

func TestBadLinksAreRefused(t *testing.T) {
	enter(t, nil)
	require.NoError(t, os.Symlink("loop", "loop"))
	assert.ErrorIs(t, Check(table("loop")), syscall.ELOOP)
	require.NoError(t, os.Symlink("missing/out", "astray"))
	assert.ErrorIs(t, Check(table("astray")), fs.ErrNotExist)
	_, err := Write(recording("late"), func(io.Writer) error { return os.Symlink("missing", "late") })
	assert.ErrorContains(t, err, "a link or a device has appeared")
	assert.Empty(t, read(t, "."))
}

func TestADescriptorIsWrittenWhereItStands(t *testing.T) {
	folders := []string{"/dev/fd"}
	if runtime.GOOS == "linux" {
		folders = append(folders, "/proc/self/fd")
	}
	for _, folder := range folders {
		for flag, start := range map[int]string{os.O_APPEND: "log\n", os.O_TRUNC: ""} { // >> and >
			enter(t, files{"log": "log\n"})
			log, err := os.OpenFile("log", os.O_WRONLY|flag, 0)
			require.NoError(t, err)
			path := fmt.Sprint(folder, "/", log.Fd())
			require.NoError(t, os.Symlink(path, "stdout"))

			require.NoError(t, Check(table(path)))
			mustWrite(t, table("stdout"), newTable)
			_, err = saveStreamed(recording(path), newRecording)
			require.NoError(t, err)
			_, err = log.WriteString("end")
			require.NoError(t, err)
			require.NoError(t, log.Close())
			assert.Equal(t, files{"log": start + newTable + newRecording + "end"}, read(t, "."))
		}
	}
}

func TestADescriptorThatCannotBeWrittenIsRefused(t *testing.T) {
	enter(t, files{"input": oldTable})
	input, err := os.Open("input")
	require.NoError(t, err)
	defer input.Close()
	assert.ErrorIs(t, Check(table(fmt.Sprint("/dev/fd/", input.Fd()))), syscall.EBADF)
	assert.ErrorIs(t, Check(table("/dev/fd/9999")), syscall.EBADF)
}

func TestANamedPipeIsOpenedOnlyToWrite(t *testing.T) {
	enter(t, nil)
	require.NoError(t, syscall.Mkfifo("pipe", 0o600))
	require.NoError(t, Check(recording("pipe")))
	received := make(chan []byte)
	go func() {
		data, _ := os.ReadFile("pipe")
		received <- data
	}()
	_, err := saveStreamed(recording("pipe"), newRecording)
	require.NoError(t, err)
	assert.Equal(t, newRecording, string(<-received))
}

func TestCommitReportsAWriteThatWasIgnored(t *testing.T) {
	if !exists("/dev/full") {
		t.Skip("no /dev/full")
	}
	f, err := Create(table("/dev/full"))
	require.NoError(t, err)
	_, _ = f.Write([]byte("x"))
	_, err = f.Commit()
	assert.ErrorContains(t, err, `cannot write "/dev/full": no space left`)
}
