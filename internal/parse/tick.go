package parse

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

var grouped = regexp.MustCompile(`^-?\d{1,3}([,_]\d{3})+$`)

// ungroup removes the thousands separators from a number such as 1,053 or 1_053. Other text is only trimmed.
func ungroup(text string) string {
	text = strings.TrimSpace(text)
	if !grouped.MatchString(text) {
		return text
	}
	return strings.NewReplacer(",", "", "_", "").Replace(text)
}

// Tick reads a tick number, which may have thousands separators.
func Tick(text string) (int64, error) {
	tick, err := strconv.ParseInt(ungroup(text), 10, 64)
	if err != nil {
		return 0, errors.New("want a tick's number, such as 300")
	}
	return tick, nil
}

// Run reads the number of a run in a recording, counting from 1.
func Run(text string) (int, error) {
	run, err := strconv.ParseInt(ungroup(text), 10, 32)
	if err != nil || run < 1 {
		return 0, errors.New("want a run's number; the first is 1")
	}
	return int(run), nil
}
