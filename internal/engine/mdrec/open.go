package mdrec

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// Open opens a file by its path. It reads only the index and the definitions.
func Open(path string) (*Reader, error) {
	r, err := open(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open %q: %w", path, err)
	}
	return r, nil
}

func open(path string) (*Reader, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil && path == "-":
		return nil, errors.New("standard input is not read, since a recording is read out of order; name a file")
	case err != nil:
		return nil, err
	case info.Mode()&fs.ModeNamedPipe != 0:
		return nil, errors.New("it is a pipe, and a recording is read out of order; save it to a file first")
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	r, err := NewReader(file, info.Size(), kernel.Best())
	err = cmp.Or(CheckByteOrder(), err)
	if err != nil {
		file.Close()
		return nil, err
	}
	return r, nil
}

// Close closes the reader's file. It may be called again.
func (r *Reader) Close() error {
	if file, ok := r.file.(io.Closer); ok {
		if err := file.Close(); !errors.Is(err, os.ErrClosed) {
			return err
		}
	}
	return nil
}

// Damage says why the moments end where they do, or is nil for a file that was finished. Damage inside a moment
// shows only when that moment is read.
func (r *Reader) Damage() error { return r.damage }

// CheckByteOrder returns an error on a CPU that can neither write nor read recordings.
func CheckByteOrder() error {
	if binary.NativeEndian.Uint16([]byte{1, 0}) != 1 {
		return errors.New("recordings need a little-endian CPU")
	}
	return nil
}
