package outfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"
)

// keptLabel is the label in the name of an earlier recording, as in run-old1.mdrec.
const keptLabel = "old"

func (d *destination) keepsEarlier() bool { return d.Kind == Recording && !d.Replace }

// install moves a temporary file to the target. It returns the new name of the earlier recording, if it
// moved one, even when it then fails.
func (d *destination) install(temp string) (kept string, err error) {
	if !d.keepsEarlier() {
		if _, err := d.checkEarlier(); err != nil {
			return "", err
		}
		return "", rename(temp, d.target)
	}
	// Another writer may take the path as soon as it is free. Then its file is moved aside too.
	for {
		err = renameIfFree(temp, d.target)
		if !errors.Is(err, fs.ErrExist) {
			return kept, err
		}
		moved, err := d.vacate()
		if err != nil {
			return kept, err
		}
		if kept == "" {
			kept = moved
		}
	}
}

func (d *destination) vacate() (kept string, err error) {
	earlier, err := d.checkEarlier()
	if err != nil || earlier == nil {
		return "", err
	}
	if !d.keepsEarlier() {
		return "", os.Remove(d.target)
	}
	kept, err = d.moveAside()
	if err != nil {
		return "", fmt.Errorf("cannot keep the earlier recording: %w", withoutPath(err))
	}
	return kept, nil
}

// moveAside moves the file at the target to a free numbered name. It returns "" if the file was empty
// or has gone.
func (d *destination) moveAside() (kept string, err error) {
	placeholder, number, err := createNumbered(d.target, keptLabel, 1)
	if err != nil {
		return "", err
	}
	placeholder.Close()
	kept = placeholder.Name()
	err = rename(d.target, kept)
	// The size is read after the move, because until then another writer could put its file at the target.
	info, statErr := os.Stat(kept)
	isEmpty := statErr == nil && info.Size() == 0
	if isEmpty {
		os.Remove(kept)
		if errors.Is(err, fs.ErrNotExist) {
			return "", nil
		}
		return "", err
	}
	asGiven := Numbered(d.Path, keptLabel, number)
	if Same(asGiven, kept) {
		return asGiven, err
	}
	return kept, err // Path is a link, or the working folder has changed
}

var (
	// hardLink is a variable so that tests can act as a file system without hard links.
	hardLink = os.Link
	// renaming makes the check and the rename in renameIfFree one step for this process.
	renaming sync.Mutex
)

// renameIfFree renames a file, but fails with [fs.ErrExist] instead of replacing another.
func renameIfFree(from, to string) error {
	err := hardLink(from, to)
	if err == nil {
		os.Remove(from)
		return nil
	}
	if errors.Is(err, fs.ErrExist) {
		return err
	}
	// Some file systems, such as FAT, have no hard links.
	renaming.Lock()
	defer renaming.Unlock()
	if exists(to) {
		return fs.ErrExist
	}
	return rename(from, to)
}

// rename is [os.Rename], with an error that explains Windows' refusal to move or replace an open file.
func rename(from, to string) error {
	const accessDenied, sharingViolation = syscall.Errno(5), syscall.Errno(32)
	err := os.Rename(from, to)
	if runtime.GOOS == "windows" && (errors.Is(err, accessDenied) || errors.Is(err, sharingViolation)) {
		return fmt.Errorf("the file seems to be open in a recorder or another program; "+
			"close it or choose another path: %w", withoutPath(err))
	}
	return err
}

// fsync is a variable so that tests can see what is synced.
var fsync = (*os.File).Sync

// syncAndClose closes a file once its content is on the disk.
func syncAndClose(file *os.File) error {
	syncErr := syncFile(file)
	closeErr := file.Close()
	if syncErr != nil {
		return syncErr
	}
	return closeErr
}

// syncFile is [os.File.Sync], but it is no error if the file is a device or its file system cannot sync.
func syncFile(file *os.File) error {
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		return nil
	}
	err = fsync(file)
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL) {
		return nil
	}
	return err
}

// syncParent puts the name of a file or a folder on the disk. It reports no error, because Windows and
// some file systems cannot sync a folder, and a folder may be writable but not readable.
func syncParent(path string) {
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return
	}
	_ = fsync(folder)
	folder.Close()
}
