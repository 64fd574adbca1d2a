package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func parseOne(line string) (command, error) { return parseFlags(strings.SplitN(line, " ", 2)) }

func TestFlagsAsPeopleTypeThem(t *testing.T) {
	for typed, clean := range map[string]string{
		"-entities 2,000,000": "-entities 2000000", "-entities 2 000 000": "-entities 2000000", "-entities 1.1 K ": "-entities 1100",
		"-budget 1,500k": "-budget 1500000", "-seed 1,234": "-seed 1234", "-seed 0x10": "-seed 16", "-seed 2k": "-seed 2000",
		"-scene Agents": "-scene agents", "-order Descending_Zeros": "-order descending-zeros", "-kernel Go": "-kernel go",
		"-pipeline OFF": "-pipeline off", "-lang ZH": "-lang zh", "-view  Perspective": "-view perspective",
		"-distance 1k": "-distance 1000", "-distance 1,500.5": "-distance 1500.5", "-distance 250 cm": "-distance 250",
		"-churn 0.1%": "-churn 0.001", "-duration 10 min": "-duration 10m", "-max-p99 2 MS": "-max-p99 2ms", "-history 1,024 MiB": "-history 1G",
	} {
		got, err := parseOne(typed)
		require.NoError(t, err, typed)
		want, err := parseOne(clean)
		require.NoError(t, err, clean)
		assert.Equal(t, want, got, typed)
	}
}

func TestAValueWithTwoMeaningsIsRefused(t *testing.T) {
	for typed, cause := range map[string]string{
		"-distance 1,5": "between thousands", "-distance 0,500": "between thousands", "-distance 20m": "want centimetres",
		"-entities 1,00": "want a whole number", "-churn 0,001": "want a share", "-history 1,5G": "want a size",
	} {
		_, err := parseOne(typed)
		assert.ErrorContains(t, err, cause, typed)
	}
}

func TestRisingUIDsGiveTheFramesOfTheReference(t *testing.T) {
	hashOf := func(flags string) string {
		o := execute("-scene Agents -entities 3,000 -frames 6 -churn 10% -json " + flags)
		require.Zero(t, o.code, o.stderr)
		_, hash, found := strings.Cut(o.stdout, `"frame_hash"`)
		require.True(t, found)
		return hash[:20]
	}
	for _, rank := range []string{"-rank UID", "-rank Nearest", "-rank Sample"} {
		assert.Equal(t, hashOf("-rising -pipeline reference "+rank), hashOf("-rising "+rank), rank)
		assert.NotEqual(t, hashOf(rank), hashOf("-rising "+rank), rank)
	}
}
