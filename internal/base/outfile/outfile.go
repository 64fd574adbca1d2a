// Package outfile writes a file so that an earlier one at its path survives any failure.
package outfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// File is written beside its path, and takes that path on Commit. A device or a pipe cannot be
// replaced, and is written directly.
type File struct {
	file *os.File
	// path is as the user gave it. target has its links resolved, and is empty for a device.
	path, target string
	// err is the first failed write, which callers such as runtime/pprof do not pass on.
	err error
}

// Check returns an error if a path cannot be written or two paths name the same file. It skips
// empty paths, and changes nothing.
func Check(paths ...string) error {
	seen := map[string]bool{}
	for _, path := range paths {
		if path == "" || isDevice(path) { // opening a named pipe would wait for its reader
			continue
		}
		f, err := Create(path)
		if err != nil {
			return err
		}
		f.Discard()
		if seen[f.target] {
			return fmt.Errorf("cannot write %q: two outputs have that path", path)
		}
		seen[f.target] = true
	}
	return nil
}

// Write replaces a file with what write produces, if that succeeds.
func Write(path string, write func(io.Writer) error) error {
	f, err := Create(path)
	if err != nil {
		return err
	}
	if err := write(f); err != nil {
		f.Discard()
		return Describe(path, err)
	}
	return f.Commit()
}

// Start replaces a file with an empty one at once, for what is of use before it is whole. Whoever
// has the earlier one open keeps that.
func Start(path string) (*os.File, error) {
	if !isDevice(path) {
		if err := Write(path, func(io.Writer) error { return nil }); err != nil {
			return nil, err
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return nil, Describe(path, err)
	}
	return file, nil
}

// Same reports whether writing to two paths would change the same file.
func Same(a, b string) bool {
	a, errA := resolve(a)
	b, errB := resolve(b)
	return errA == nil && errB == nil && a == b
}

// Create starts a file. The caller ends it with Commit or Discard.
func Create(path string) (*File, error) {
	f := &File{path: path}
	var err error
	if isDevice(path) {
		f.file, err = os.OpenFile(path, os.O_WRONLY, 0)
	} else if f.target, err = resolve(path); err == nil {
		f.file, err = createBeside(f.target)
	}
	if err != nil {
		return nil, Describe(path, err)
	}
	return f, nil
}

func (f *File) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	if f.err == nil {
		f.err = err
	}
	return n, err
}

// Commit puts the file in place, unless a write has failed.
func (f *File) Commit() error {
	if f.target != "" {
		_ = f.file.Sync() // or a crash of the machine could leave neither file; not every system can
	}
	err := f.file.Close()
	if f.err != nil {
		err = f.err
	}
	if err == nil && f.target != "" {
		err = os.Rename(f.file.Name(), f.target)
	}
	if err != nil {
		f.Discard()
		return Describe(f.path, err)
	}
	return nil
}

// Discard drops what was written.
func (f *File) Discard() {
	f.file.Close()
	if f.target != "" {
		os.Remove(f.file.Name())
	}
}

func isDevice(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

// resolve returns the absolute path that writing to path would change.
func resolve(path string) (string, error) {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return filepath.Abs(resolved)
	}
	dir, name := filepath.Split(path)
	if dir == "" {
		dir = "."
	}
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return "", err
	}
	return filepath.Abs(filepath.Join(dir, name))
}

// createBeside makes a temporary file with the permissions of the target, if that exists.
func createBeside(target string) (*os.File, error) {
	mode := fs.FileMode(0o666)
	old, err := os.OpenFile(target, os.O_WRONLY, 0) // a rename would ignore a read-only mode
	if err == nil {
		defer old.Close()
		if info, err := old.Stat(); err == nil {
			mode = info.Mode().Perm()
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	temp := filepath.Join(filepath.Dir(target), "."+rand.Text()+".tmp")
	return os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
}

// Describe names the user's path in place of the temporary one.
func Describe(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot write %q: %w", path, err)
}
