package outfile

import (
	"cmp"
	"io"
	"os"
)

// File is written beside its path, and takes that path on Commit. Until then an earlier file is untouched.
type File struct {
	file *os.File
	dest *destination
	// err is the first failed write, which callers such as runtime/pprof do not pass on.
	err error
}

// Write makes a file of what write produces, if that succeeds. See [File.Commit] for the results.
func Write(output Output, write func(io.Writer) error) (kept string, err error) {
	f, err := Create(output)
	if err != nil {
		return "", err
	}
	defer f.Discard() // also if write panics
	if err := write(f); err != nil {
		return "", Describe(output.Path, err)
	}
	return f.Commit()
}

// Create starts a file. The caller ends it with Commit or Discard.
func Create(output Output) (*File, error) {
	dest, err := locate(output)
	if err != nil {
		return nil, Describe(output.Path, err)
	}
	file, err := dest.open()
	if err != nil {
		return nil, Describe(output.Path, err)
	}
	return &File{file: file, dest: dest}, nil
}

func (f *File) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	if f.err == nil {
		f.err = err
	}
	return n, err
}

// Commit puts the file in place, unless a write has failed. If it has moved an earlier recording, kept
// is that file's new path, even when there is an error.
func (f *File) Commit() (kept string, err error) {
	defer f.Discard()
	closeErr := syncAndClose(f.file)
	err = cmp.Or(f.err, closeErr)
	if err == nil && !f.dest.direct {
		kept, err = f.dest.install(f.file.Name())
		syncParent(f.dest.target)
	}
	if err != nil {
		return kept, Describe(f.dest.Path, err)
	}
	return kept, nil
}

// Discard drops what was written. After Commit it has no effect.
func (f *File) Discard() {
	f.file.Close()
	if !f.dest.direct {
		os.Remove(f.file.Name())
	}
}
