package parse

import (
	"errors"
	"regexp"
	"strconv"

	"github.com/massdebug/massdebug/internal/base/human"
)

// Tick reads a tick number, which may have thousands separators.
func Tick(text string) (int64, error) {
	tick, err := strconv.ParseInt(human.Ungroup(text), 10, 64)
	if err != nil {
		return 0, errors.New("want a tick's number, such as 300")
	}
	return tick, nil
}

// Run reads the number of a run in a recording, counting from 1.
func Run(text string) (int, error) {
	run, err := strconv.ParseInt(human.Ungroup(text), 10, 32)
	if err != nil || run < 1 {
		return 0, errors.New("want a run's number; the first is 1")
	}
	return int(run), nil
}

var inRun = regexp.MustCompile(`,?\s+in run (\d+)\s*$`)

// CutRun splits a name such as "#42 in run 2". The run is 0 if the name has none.
func CutRun(name string) (rest string, run int, err error) {
	parts := inRun.FindStringSubmatch(name)
	if parts == nil {
		return name, 0, nil
	}
	run, err = Run(parts[1])
	return name[:len(name)-len(parts[0])], run, err
}
