package outfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Numbered puts a label and a number before a path's extension. With the label "run" and the number 2,
// "a.mdrec" becomes "a-run2.mdrec". With no label it becomes "a-2.mdrec".
func Numbered(path, label string, number int) string {
	extension := filepath.Ext(path)
	return strings.TrimSuffix(path, extension) + "-" + label + strconv.Itoa(number) + extension
}

// createNumbered creates an empty private file under a numbered name that was free. The number is at
// least first. Two callers never get the same name, even in different processes.
func createNumbered(path, label string, first int) (file *os.File, number int, err error) {
	isTaken := func(number int) bool { return exists(Numbered(path, label, number)) }
	for {
		number = findFree(first, isTaken)
		file, err = createExclusive(Numbered(path, label, number), privateFile)
		if !errors.Is(err, fs.ErrExist) {
			return file, number, err
		}
		first = number + 1
	}
}

// findFree returns first if that is free, and otherwise a free number that follows a taken one. It
// doubles its step and then bisects, so a series of n files takes about 2 log n lookups.
func findFree(first int, isTaken func(number int) bool) int {
	taken := first - 1
	free := first
	for step := 1; isTaken(free); step *= 2 {
		taken = free
		free += step
	}
	for free-taken > 1 {
		middle := taken + (free-taken)/2
		if isTaken(middle) {
			taken = middle
		} else {
			free = middle
		}
	}
	return free
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
