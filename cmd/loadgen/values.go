package main

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/parse"
)

// count is a whole number that may be written as 1000000, 1_000_000, 1e6, 1000k or 1M.
type count int

func (c *count) String() string { return strconv.Itoa(int(*c)) }

func (c *count) Set(text string) error {
	text = strings.NewReplacer("_", "", "k", "e3", "K", "e3", "M", "e6", "m", "e6").Replace(text)
	n, err := strconv.ParseFloat(text, 64)
	if err != nil || n != math.Trunc(n) {
		return errors.New("want a whole number")
	}
	if math.Abs(n) > min(math.MaxInt, 1<<53) {
		return errors.New("the number is too large")
	}
	*c = count(n)
	return nil
}

// point is three numbers with commas between them.
type point drawq.Vec3

func (*point) String() string { return "" }

func (p *point) Set(text string) error {
	at, err := parse.Point(text)
	*p = point(at)
	return err
}

// list is a flag that may be repeated.
type list []string

func (l *list) String() string { return strings.Join(*l, " ") }

func (l *list) Set(text string) error {
	*l = append(*l, text)
	return nil
}
