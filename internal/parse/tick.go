package parse

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

var grouped = regexp.MustCompile(`^-?\d{1,3}([,_]\d{3})+$`)

// ungroup turns a number as the panel shows it, such as 1,053, into plain digits.
func ungroup(text string) string {
	if text = strings.TrimSpace(text); !grouped.MatchString(text) {
		return text
	}
	return strings.NewReplacer(",", "", "_", "").Replace(text)
}

// Tick reads a tick's number, which may have commas between its thousands.
func Tick(text string) (int64, error) {
	tick, err := strconv.ParseInt(ungroup(text), 10, 64)
	if err != nil {
		return 0, errors.New("want a tick's number, such as 300")
	}
	return tick, nil
}

// Run reads the number of one of a recording's runs.
func Run(text string) (int, error) {
	run, err := strconv.ParseInt(ungroup(text), 10, 32)
	if err != nil || run < 1 {
		return 0, errors.New("want a run's number; the first is 1")
	}
	return int(run), nil
}
