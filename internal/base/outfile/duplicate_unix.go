//go:build unix

package outfile

import (
	"os"
	"syscall"
)

// duplicate returns a copy of a descriptor, which shares its position. Opening the path again would
// not, so whatever the process wrote to the descriptor next would overwrite the output.
func duplicate(descriptor int, path string) (*os.File, error) {
	// An empty write fails if the descriptor is not open for writing.
	if _, err := syscall.Write(descriptor, nil); err != nil {
		return nil, err
	}
	syscall.ForkLock.RLock() // so that no child process inherits the copy
	defer syscall.ForkLock.RUnlock()
	copied, err := syscall.Dup(descriptor)
	if err != nil {
		return nil, err
	}
	syscall.CloseOnExec(copied)
	return os.NewFile(uintptr(copied), path), nil
}
