// Package outfile writes every file that a user names, so that no file is lost.
//
//   - To find a bad path before any work is done, call [Check].
//   - To write a file that appears only once it is whole, call [Write] or [Create].
//   - To write a recording that is useful while it grows, call [Start].
//   - To write a recording under a name that no file has yet, call [StartNew].
//   - To name one file of a series, call [Numbered].
//
// A file of another [Kind] is never replaced. An earlier recording moves to a numbered name, such as
// run-old1.mdrec, and a file of any other kind is replaced by its own kind. Only its owner can read a
// recording. Links are followed, and a finished file is synced with its folder.
//
// A device, a pipe or an open descriptor such as /dev/stdout is written directly. Nothing is replaced
// there, so its content is not checked and its mode does not change.
package outfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// Output says what to write, and where.
type Output struct {
	Path string
	Kind *Kind
	// Replace deletes an earlier recording instead of keeping it. A file of another kind is still refused.
	Replace bool
}

// Check returns an error if an output cannot be written, or if two name the same file. It skips
// empty paths, and changes nothing.
func Check(outputs ...Output) error {
	var checked []string
	for _, output := range outputs {
		if output.Path == "" {
			continue
		}
		dest, err := locate(output)
		if err != nil {
			return Describe(output.Path, err)
		}
		if dest.direct && dest.descriptor == noDescriptor {
			continue // opening a named pipe would wait for its reader
		}
		file, err := Create(output)
		if err != nil {
			return err
		}
		file.Discard()
		for _, other := range checked {
			if Same(output.Path, other) {
				return fmt.Errorf("cannot write %q: two outputs have that path", output.Path)
			}
		}
		checked = append(checked, output.Path)
	}
	return nil
}

// Same reports whether two paths lead to the same regular file, or would once it exists.
func Same(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return infoA.Mode().IsRegular() && os.SameFile(infoA, infoB)
	}
	targetA, errA := followLinks(a)
	targetB, errB := followLinks(b)
	return errA == nil && errB == nil && targetA == targetB
}

// Describe turns the error of a write into one that names the user's path, not the temporary file.
func Describe(path string, err error) error {
	return fmt.Errorf("cannot write %q: %w", path, withoutPath(err))
}

// withoutPath returns the cause of a failed file operation.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return linkErr.Err
	}
	return err
}
