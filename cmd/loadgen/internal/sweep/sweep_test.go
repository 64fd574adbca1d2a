package sweep

import (
	"bytes"
	"encoding/xml"
	"errors"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// machine measures by a formula, in nanoseconds.
func machine(cost func(n float64) float64) func(int) (Point, error) {
	return func(n int) (Point, error) {
		d := time.Duration(cost(float64(n)))
		return Point{P50: d, P99: 2 * d, Max: 3 * d, Tick: 50}, nil
	}
}

func TestFindsAndChecksTheAnswer(t *testing.T) {
	for name, c := range map[string]struct {
		cost  func(n float64) float64
		truth float64
	}{
		"linear":             {func(n float64) float64 { return 100_000 + n/2 }, 1_800_000},
		"quadratic":          {func(n float64) float64 { return n * n / 1e4 }, 100_000},
		"below the ladder":   {func(n float64) float64 { return 5000 * n }, 200},
		"just above a rung":  {func(n float64) float64 { return n * 1e6 / 64_100 }, 64_100},
		"falls out of cache": {func(n float64) float64 { return n + 3*max(n-400_000, 0) }, 550_000},
	} {
		r, err := Run(time.Millisecond, 10_000_000, machine(c.cost))
		require.NoError(t, err)
		assert.True(t, r.Checked && !r.AtLeast, name)
		assert.LessOrEqual(t, float64(r.Capacity), c.truth, name)
		assert.Greater(t, float64(r.Capacity), 0.85*c.truth, name)
	}
}

func TestNoisyAnswerWasRunAndNeverFailed(t *testing.T) {
	for seed := range uint64(300) {
		noise := rand.New(rand.NewPCG(seed, 0))
		r, err := Run(time.Millisecond, 10_000_000, machine(func(n float64) float64 { return n * (0.7 + 0.6*noise.Float64()) }))
		require.NoError(t, err)
		ran := false
		for _, p := range r.Points {
			require.True(t, p.Fits || p.Entities > r.Capacity)
			ran = ran || p.Entities == r.Capacity && p.Check == r.Checked
		}
		require.True(t, ran)
	}
}

func TestEnds(t *testing.T) {
	r, _ := Run(time.Millisecond, 5000, machine(func(n float64) float64 { return n }))
	assert.Equal(t, "At least 5,000 entities fit in 1 ms of debugger time (checked: p50 5 µs, p99 10 µs).", r.Answer())

	r, _ = Run(time.Nanosecond, 5000, machine(func(float64) float64 { return 99 }))
	assert.Equal(t, "No size that was measured fits in 1 ns of debugger time.", r.Answer())

	stop := errors.New("stop")
	r, err := Run(time.Millisecond, 5000, func(n int) (Point, error) {
		if n > 1000 {
			return Point{}, stop
		}
		return Point{P50: 7, P99: 8}, nil
	})
	assert.ErrorIs(t, err, stop)
	assert.Equal(t, "At least 1,000 entities fit in 1 ms of debugger time (not checked: p50 7 ns, p99 8 ns).", r.Answer())
}

func TestCSV(t *testing.T) {
	r, _ := Run(time.Millisecond, 1000, machine(func(n float64) float64 { return n }))
	var text bytes.Buffer
	require.NoError(t, r.WriteCSV(&text))
	assert.Equal(t, "entities,p50_ns,p99_ns,max_ns,tick_p50_ns,fits,check\n"+
		"1000,1000,2000,3000,50,true,false\n1000,1000,2000,3000,50,true,true\n", text.String())
}

func TestChartKeepsTextAsText(t *testing.T) {
	full, _ := Run(time.Millisecond, 1_000_000, machine(func(n float64) float64 { return 3 * n }))
	for _, r := range []Result{full, {Target: time.Millisecond}} {
		var svg bytes.Buffer
		require.NoError(t, r.WriteChart(&svg, "</text><script>"))
		var parsed struct {
			Texts   []string   `xml:"text"`
			Circles []struct{} `xml:"circle"`
		}
		require.NoError(t, xml.Unmarshal(svg.Bytes(), &parsed))
		assert.Contains(t, parsed.Texts, "</text><script>")
		assert.Len(t, parsed.Circles, 2*len(r.Points))
		assert.NotContains(t, svg.String(), "NaN")
	}
}
