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

// choice is one of a few names. Letter case is ignored, and _ may stand for -.
type choice string

func (c *choice) String() string { return string(*c) }

func (c *choice) Set(text string) error {
	*c = choice(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(text)), "_", "-"))
	return nil
}

// seed is an unsigned integer that keeps all 64 bits exactly. Short forms such as 2k work too.
type seed uint64

func (s *seed) String() string { return strconv.FormatUint(uint64(*s), 10) }

func (s *seed) Set(text string) error {
	n, err := strconv.ParseUint(strings.TrimSpace(text), 0, 64)
	if err != nil {
		var short cli.Count
		if err := short.Set(text); err != nil || short < 0 {
			return errors.New("want a number, 0 or more")
		}
		n = uint64(short)
	}
	*s = seed(n)
	return nil
}

// length is a number of centimetres. The suffix m is rejected, since it could mean metres or millions.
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
		text = strings.TrimSpace(text) + "e-2" // dividing by 100 would round a second time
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
	text = strings.ReplaceAll(text, "_", "")
	text = strings.ToLower(strings.TrimSpace(text))
	parts := sizeSyntax.FindStringSubmatch(text)
	if parts == nil {
		return errSyntax
	}
	n, err := human.ParseNumber(parts[1])
	if prefix := parts[2]; prefix != "" {
		step := 1024.0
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
