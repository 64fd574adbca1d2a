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

func text(s string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, s)
		return err
	}
}

// earlier returns a file that holds "old", alone in its folder.
func earlier(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "out")
	require.NoError(t, os.WriteFile(path, []byte("old"), 0o600))
	return path
}

func assertAlone(t *testing.T, path, want string) {
	t.Helper()
	got, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, want, string(got))
	entries, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	assert.Len(t, entries, 1)
}

func TestWriteReplacesAndKeepsTheMode(t *testing.T) {
	path := earlier(t)
	before, _ := os.Stat(path)
	require.NoError(t, Write(path, text("new")))
	assertAlone(t, path, "new")
	after, _ := os.Stat(path)
	assert.Equal(t, before.Mode(), after.Mode())
}

func TestFailureKeepsTheEarlierFile(t *testing.T) {
	path := earlier(t)
	broken := errors.New("broken")
	err := Write(path, func(w io.Writer) error { return errors.Join(text("half")(w), broken) })
	assert.ErrorIs(t, err, broken)
	assertAlone(t, path, "old")
}

func TestCommitReportsAWriteThatWasIgnored(t *testing.T) {
	if !isDevice("/dev/full") {
		t.Skip("no /dev/full")
	}
	f, err := Create("/dev/full")
	require.NoError(t, err)
	_, _ = f.Write([]byte("x"))
	assert.ErrorContains(t, f.Commit(), `cannot write "/dev/full": no space left`)
}

func TestWriteGoesThroughALink(t *testing.T) {
	path, link := earlier(t), filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(path, link); err != nil {
		t.Skip(err)
	}
	assert.ErrorContains(t, Check(path, link), "two outputs")
	require.NoError(t, Write(link, text("new")))
	assertAlone(t, path, "new")
}

func TestCheck(t *testing.T) {
	path := earlier(t)
	dir := filepath.Dir(path)
	assert.NoError(t, Check("", path, filepath.Join(dir, "other"), "", os.DevNull, os.DevNull))
	for _, bad := range []string{dir, dir + "/missing/out", dir + "/missing/", path + "/below"} {
		assert.ErrorContains(t, Check(path, bad), "cannot write", bad)
	}
	assert.ErrorContains(t, Check(path, dir+"/./out"), "two outputs")
	if os.Geteuid() != 0 {
		require.NoError(t, os.Chmod(path, 0o400))
		assert.ErrorIs(t, Check(path), os.ErrPermission)
	}
	assertAlone(t, path, "old")
}
