package conformance

import (
	"encoding/csv"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
)

// csvOf returns the rows of a query as a plain reader sees them.
func csvOf(t *testing.T, d *debugcore.Debugger, q debugcore.Query) [][]string {
	t.Helper()
	var text strings.Builder
	q.Limit = 0
	table, err := d.WriteCSV(&text, q)
	require.NoError(t, err)
	rows, err := csv.NewReader(strings.NewReader(text.String())).ReadAll()
	require.NoError(t, err)
	if !table.OfWorld {
		require.Len(t, rows, 1+table.Matched)
	}
	return rows
}

func TestCSVIsWholeAndExact(t *testing.T) {
	type Memo struct {
		Text  string
		At    time.Time
		Count uint64
		Extra any
		Marks []int
	}
	onEach(t, func(t *testing.T, w world) {
		long := strings.Repeat("é", 300) + "\n\"end\""
		first := w.spawn(Memo{Text: "=1+1", At: time.Unix(1, 1), Count: math.MaxUint64, Extra: "-x", Marks: make([]int, 200)})
		second := w.spawn(Memo{Text: long, Extra: float32(0.1)}, w.follows(first))
		w.setParent(second, first)
		d := attach(t, w, debugcore.WithoutUID())

		rows := csvOf(t, d, debugcore.Query{Columns: []string{"Memo.Text", "Memo.At", "Memo.Count", "Memo.Extra", "Memo.Marks", "Follows.Target", "ChildOf"}})
		link := fmt.Sprintf("entity %d.0", first.ID())
		assert.Equal(t, []string{"'=1+1", "1970-01-01T00:00:01.000000001Z", "18446744073709551615", "'-x", fmt.Sprint(make([]int, 200)), "", ""}, rows[1][5:])
		assert.Equal(t, []string{long, "", "0", "0.1", "[]", link, link}, rows[2][5:])
	})
}

func TestCSVHasTheColumnsAndTheOrderOfSelect(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		crowd(w, 100)
		d := attach(t, w, byIdentity)
		for _, q := range []debugcore.Query{
			{Where: "Health.Current < count(Health)", SortBy: "Position.Y", Descending: true},
			{Where: "Health.Current >= prev(Health.Current)", Columns: []string{"Health.Current / 8", "Position"}},
			{Where: "Health.Current >= prev(Health.Current)"},
		} {
			q.Limit = 100
			_, err := d.Select(q) // starts keeping the previous tick
			require.NoError(t, err)
			d.Tick()
			table, err := d.Select(q)
			require.NoError(t, err)
			require.NotEmpty(t, table.Rows)

			rows := csvOf(t, d, q)
			require.Equal(t, table.Columns, rows[0][5:])
			for i, match := range table.Rows {
				require.Equal(t, match.Entity.UID.String(), rows[1+i][1])
				for k, value := range match.Values {
					require.Equal(t, value.Text, strings.TrimSuffix(rows[1+i][5+k], ".0"))
				}
			}
		}
		assert.Equal(t, [][]string{{"tick", "count()"}, {"3", "100"}}, csvOf(t, d, debugcore.Query{Where: "count() > 500"}))
	})
}

func TestCSVKeepsEachDerivedValueInItsColumn(t *testing.T) {
	type Crate struct {
		Slots []int
		Next  int
	}
	onEach(t, func(t *testing.T, w world) {
		w.spawn(Identity{1}, Crate{Slots: []int{4, 6}, Next: 1})
		w.spawn(Identity{2}, Crate{Slots: []int{3}, Next: 5})
		w.spawn(Identity{3}, Crate{})
		where := "Crate.Slots[Crate.Next] > 0 || sum(Crate.Slots) >= 0 || max(Crate.Slots) > 0"
		var derived [][]string
		for _, row := range csvOf(t, attach(t, w, byIdentity), debugcore.Query{Where: where}) {
			derived = append(derived, row[len(row)-3:])
		}
		assert.Equal(t, [][]string{
			{"Crate.Slots[Crate.Next]", "sum(Crate.Slots)", "max(Crate.Slots)"}, {"6", "10", "6"}, {"", "3", "3"}, {"", "0", ""},
		}, derived)
	})
}

func TestEveryColumnOfAQueryCanLookBack(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		crowd(w, 3)
		d := attach(t, w, byIdentity)
		q := debugcore.Query{Limit: 3}
		var want []string
		for i := range 32 {
			q.Columns = append(q.Columns, fmt.Sprintf("prev(Identity.ID) - Identity.ID + %d", i))
			want = append(want, fmt.Sprint(i))
		}
		_, err := d.Select(q) // starts keeping the previous tick
		require.NoError(t, err)
		d.Tick()
		assert.Equal(t, want, csvOf(t, d, q)[1][5:])
	})
}
