package csvout

import (
	"encoding/csv"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCells(t *testing.T) {
	var r Rows
	r.Header("plain", "a,b", "=sum")
	r.Null()
	r.Text(nil)
	r.Bool(true)
	r.Int(math.MinInt64)
	r.Uint(math.MaxUint64)
	r.Float(2, 64)
	r.Float(float64(float32(0.1)), 32)
	r.Float(math.Inf(1), 64)
	r.Time(time.Date(2026, 1, 2, 3, 4, 5, 6, time.FixedZone("", 3600)))
	r.EndRow()
	assert.Equal(t, `plain,"a,b","'=sum"`+"\n"+
		`,"",true,-9223372036854775808,18446744073709551615,2.0,0.1,Inf,2026-01-02T02:04:05.000000006Z`+"\n", string(r))
}

func TestOnlyWhatWouldRunIsGuarded(t *testing.T) {
	for text, want := range map[string]string{
		"-2": "-2", "-1.5s": "-1.5s", "+Inf": "+Inf", "a = b": "a = b", "": "",
		"-2+3": `"'-2+3"`, "@x": `"'@x"`, "\t=1": "\"'\t=1\"", " ＋1": `"' ＋1"`, "\x1b[2J": `"\x1b[2J"`, "\xff": `"\xff"`,
	} {
		var r Rows
		r.Printed(text)
		assert.Equal(t, want+",", string(r), text)
	}
}

func TestAPlainReaderGetsTheValuesBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	letters := []rune("ab,\"\n\t\\ 狐=")
	for range 500 {
		text := []rune{'x'}
		for range random.IntN(400) {
			text = append(text, letters[random.IntN(len(letters))])
		}
		number := math.Float64frombits(random.Uint64() &^ (1 << 62)) // finite
		var r Rows
		r.Text([]byte(string(text)))
		r.Printed(string(text))
		r.Float(number, 64)
		r.EndRow()

		cells, err := csv.NewReader(strings.NewReader(string(r))).Read()
		require.NoError(t, err)
		require.Equal(t, []string{string(text), string(text)}, cells[:2])
		read, err := strconv.ParseFloat(cells[2], 64)
		require.NoError(t, err)
		require.Equal(t, number, read)
	}
}
