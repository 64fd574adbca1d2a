package main

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/cli"
	"github.com/massdebug/massdebug/internal/parse"
)

type count = cli.Count

// size is a number of bytes, such as 512MiB, 1.5G or "200 mb". As in GNU's tools, K and KiB are 1024,
// and KB is 1000.
type size int64

var sizeSyntax = regexp.MustCompile(`^([\d.]+(?:e\d+)?) *(?:([kmgt])(i?b?)|b?)$`)

func (s *size) String() string { return strconv.FormatInt(int64(*s), 10) }

func (s *size) Set(text string) error {
	errSyntax := errors.New("want a size above 0, such as 512MiB or 2G")
	parts := sizeSyntax.FindStringSubmatch(strings.ToLower(strings.TrimSpace(strings.ReplaceAll(text, "_", ""))))
	if parts == nil {
		return errSyntax
	}
	n, err := strconv.ParseFloat(parts[1], 64)
	if prefix, step := parts[2], 1024.0; prefix != "" {
		if parts[3] == "b" {
			step = 1000
		}
		n *= math.Pow(step, float64(1+strings.Index("kmgt", prefix)))
	}
	switch {
	case n > 1<<53:
		return errors.New("the size is too large")
	case err != nil || n < 1:
		return errSyntax
	}
	*s = size(math.Round(n))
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
