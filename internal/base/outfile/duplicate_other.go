//go:build !unix

package outfile

import "os"

// duplicate opens a descriptor by its path, since the system has no call to copy it.
func duplicate(_ int, path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
}
