package main

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/base/cli"
	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/parse"
)

// choice is one of a few names, in any letter case.
type choice string

func (c *choice) String() string { return string(*c) }

func (c *choice) Set(text string) error {
	*c = choice(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(text)), "_", "-"))
	return nil
}

// seed is a whole number of up to 64 bits, all of which count.
type seed uint64

func (s *seed) String() string { return strconv.FormatUint(uint64(*s), 10) }

func (s *seed) Set(text string) error {
	n, err := strconv.ParseUint(strings.TrimSpace(text), 0, 64)
	if short := cli.Count(0); err != nil {
		if short.Set(text) != nil || short < 0 {
			return errors.New("want a number, 0 or more")
		}
		n = uint64(short)
	}
	*s = seed(n)
	return nil
}

// length is a number of centimetres. It takes no m, which could be metres or millions.
type length float64

func (l *length) String() string { return strconv.FormatFloat(float64(*l), 'g', -1, 64) }

func (l *length) Set(text string) error {
	text = strings.TrimSuffix(strings.ToLower(strings.TrimSpace(text)), "cm")
	if strings.HasSuffix(text, "m") {
		return errors.New("want centimetres: 20 metres are 2000, or 2k")
	}
	n, err := human.ParseNumber(text)
	*l = length(n)
	return err
}

// share is a fraction, or a percentage such as 0.1%.
type share float64

func (s *share) String() string { return strconv.FormatFloat(float64(*s), 'g', -1, 64) }

func (s *share) Set(text string) error {
	text, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
	if percent {
		text = strings.TrimSpace(text) + "e-2" // exact, as a division is not
	}
	n, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return errors.New("want a share, such as 0.001 or 0.1%")
	}
	*s = share(n)
	return nil
}

// duration is a time with its unit, such as 2ms, "2 MS" or 10min.
type duration time.Duration

var timeWords = strings.NewReplacer(" ", "", "seconds", "s", "second", "s", "secs", "s", "sec", "s",
	"minutes", "m", "minute", "m", "mins", "m", "min", "m", "hours", "h", "hour", "h")

func (d *duration) String() string { return time.Duration(*d).String() }

func (d *duration) Set(text string) error {
	n, err := time.ParseDuration(timeWords.Replace(strings.ToLower(text)))
	if err != nil {
		return errors.New("want a time with its unit, such as 500us, 2ms or 10m")
	}
	*d = duration(n)
	return nil
}

// size is a number of bytes, such as 512MiB, 1.5G or "200 mb". As in GNU's tools, K and KiB are 1024,
// and KB is 1000.
type size int64

var sizeSyntax = regexp.MustCompile(`^([\d.,]+(?:e\d+)?) *(?:([kmgt])(i?b?)|b?)$`)

func (s *size) String() string { return strconv.FormatInt(int64(*s), 10) }

func (s *size) Set(text string) error {
	errSyntax := errors.New("want a size above 0, such as 512MiB or 2G")
	parts := sizeSyntax.FindStringSubmatch(strings.ToLower(strings.TrimSpace(strings.ReplaceAll(text, "_", ""))))
	if parts == nil {
		return errSyntax
	}
	n, err := human.ParseNumber(parts[1])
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
