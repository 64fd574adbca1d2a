package conformance

import (
	"fmt"
	"math/big"
	"net"
	"net/netip"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

// liveAndRecorded builds a world, changes it, and asks the same questions of the live debugger and of
// a recording of the second tick. Expressions that look back must be listed, so that they are kept.
func liveAndRecorded(t *testing.T, w world, options []debugcore.Option, lookBack []string, change func(), ask func(*testing.T, *debugcore.Debugger)) {
	d := attach(t, w, options...)
	rec, err := record.Start(d, record.Options{})
	require.NoError(t, err)
	defer rec.Close()
	d.Tick()
	for _, text := range lookBack {
		if _, err := d.Find(text, 0); err != nil {
			_, err = d.Select(debugcore.Query{Columns: []string{text}})
			require.NoError(t, err, text)
		}
	}
	change()
	d.Tick()
	past, err := rec.At(2)
	require.NoError(t, err)
	t.Run("live", func(t *testing.T) { ask(t, d) })
	t.Run("recorded", func(t *testing.T) { ask(t, past) })
}

// listed returns the rows of a query as "UID value value", joined by commas.
func listed(t *testing.T, d *debugcore.Debugger, q debugcore.Query) string {
	t.Helper()
	if q.Limit == 0 {
		q.Limit = 100
	}
	table, err := d.Select(q)
	require.NoError(t, err)
	var rows []string
	for _, match := range table.Rows {
		line := match.Entity.UID.String()
		for _, value := range match.Values {
			line += " " + value.Text
		}
		rows = append(rows, line)
	}
	return strings.Join(rows, ", ")
}

func summarized(t *testing.T, d *debugcore.Debugger, value string) debugcore.Summary {
	t.Helper()
	summary, err := d.Summarize("", value)
	require.NoError(t, err, value)
	return summary
}

// Boxed holds one value as a field. The others are components that stand for one.
type (
	Boxed[T any] struct{ V T }

	Birthday struct{ time.Time }
	Stamp    time.Time
	Timeout  struct{ time.Duration }
	GUID     [16]byte
	Serial   struct{ GUID }
	Fortune  struct{ *big.Int }
	Debt     big.Int
	Peer     struct{ netip.Addr }
)

// standardCase has two values, of which low sorts first.
type standardCase struct {
	name string
	// make returns the component with the low value for 0, and the high one for 1.
	make      func(i int) any
	path      string
	low, high string // as printed
	written   string // the high one in a search
	ordered   bool
	unit      string
}

func boxed[T any](name string, low, high T, lowText, highText, written string, ordered bool, unit string) standardCase {
	return standardCase{name, func(i int) any { return Boxed[T]{[]T{low, high}[i]} }, "Boxed.V", lowText, highText, written, ordered, unit}
}

func standardCases() []standardCase {
	const earlyText, lateText = "2026-01-01T00:00:00Z", "2026-01-01T00:00:00.000000001Z"
	const lowKey, highKey = "01000000-0000-0000-0000-000000000000", "ab000000-0000-0000-0000-0000000000cd"
	early := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	times, keys := []time.Time{early, early.Add(1)}, []GUID{{1}, {0: 0xab, 15: 0xcd}}
	hosts := []netip.Addr{netip.MustParseAddr("10.0.0.9"), netip.MustParseAddr("10.0.0.10")}
	bigs := []*big.Int{big.NewInt(-3), new(big.Int).Lsh(big.NewInt(1), 70)}
	const huge = "1180591620717411303424"
	return []standardCase{
		boxed("text", "idle", "red fox 7", "idle", "red fox 7", `"red fox 7"`, true, ""),
		boxed("duration", 900*time.Millisecond, 5*time.Second, "900ms", "5s", "5*time.Second", true, "duration"),
		boxed("time", times[0], times[1], earlyText, lateText, `"2026-01-01T01:00:00.000000001+01:00"`, true, "time"),
		boxed("pointer to time", &times[0], &times[1], earlyText, lateText, `"`+lateText+`"`, true, "time"),
		boxed("UUID", keys[0], keys[1], lowKey, highKey, `"AB0000000000000000000000000000CD"`, false, ""),
		boxed("big.Int", bigs[0], bigs[1], "-3", huge, huge, true, ""),
		boxed("big.Rat", big.NewRat(1, 3), big.NewRat(2, 3), "1/3", "2/3", "2/3", true, ""),
		boxed("big.Float", big.NewFloat(-2.5), big.NewFloat(0.1), "-2.5", "0.1", "0.1", true, ""),
		boxed("netip.Addr", hosts[0], hosts[1], "10.0.0.9", "10.0.0.10", `"10.0.0.10"`, false, ""),
		boxed("netip.AddrPort", netip.MustParseAddrPort("[::1]:9"), netip.MustParseAddrPort("[::1]:80"), "[::1]:9", "[::1]:80", `"[0::1]:80"`, false, ""),
		boxed("netip.Prefix", netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("10.0.0.0/16"), "10.0.0.0/8", "10.0.0.0/16", `"10.0.0.0/16"`, false, ""),
		boxed("net.IP", net.IP{10, 0, 0, 9}, net.ParseIP("10.0.0.10"), "10.0.0.9", "10.0.0.10", `"10.0.0.10"`, false, ""),
		{"atomic", func(i int) any { v := new(atomic.Int32); v.Store(int32(7 * i)); return Boxed[*atomic.Int32]{v} }, "Boxed.V", "0", "7", "7", true, ""},
		{"atomic bool", func(i int) any { v := new(atomic.Bool); v.Store(i > 0); return Boxed[*atomic.Bool]{v} }, "Boxed.V", "false", "true", "true", false, ""},
		{"wrapped time", func(i int) any { return Birthday{times[i]} }, "Birthday", earlyText, lateText, `"` + lateText + `"`, true, "time"},
		{"defined time", func(i int) any { return Stamp(times[i]) }, "Stamp", earlyText, lateText, `"` + lateText + `"`, true, "time"},
		{"wrapped duration", func(i int) any { return Timeout{time.Duration(i) * time.Minute} }, "Timeout", "0s", "1m0s", `"1m"`, true, "duration"},
		{"wrapped UUID", func(i int) any { return Serial{keys[i]} }, "Serial", lowKey, highKey, `"` + highKey + `"`, false, ""},
		{"wrapped big.Int", func(i int) any { return Fortune{bigs[i]} }, "Fortune", "-3", huge, huge, true, ""},
		{"defined big.Int", func(i int) any { return Debt(*bigs[i]) }, "Debt", "-3", huge, huge, true, ""},
		{"wrapped address", func(i int) any { return Peer{hosts[i]} }, "Peer", "10.0.0.9", "10.0.0.10", `"10.0.0.10"`, false, ""},
	}
}

func TestStandardValuesAreWhatTheirUsersThink(t *testing.T) {
	for _, c := range standardCases() {
		t.Run(c.name, func(t *testing.T) {
			onEachBackend(t, func(t *testing.T, newWorld func() world) { checkStandardValue(t, newWorld, c) })
		})
	}
}

func checkStandardValue(t *testing.T, newWorld func() world, c standardCase) {
	// Entity 1 goes from low to high, 2 stays low, 3 stays high, and 4 has no value.
	populate := func(w world) entity {
		w.spawn(Identity{2}, c.make(0))
		w.spawn(Identity{3}, c.make(1))
		w.spawn(Identity{4})
		return w.spawn(Identity{1}, c.make(0))
	}
	w, unchanged := newWorld(), newWorld()
	first := populate(w)
	populate(unchanged)
	x := strings.NewReplacer("$x", c.path, "$high", c.written).Replace
	searches := map[string][]string{
		"$x == $high": {"1", "3"}, "$high != $x": {"2"}, "$x == $x": {"1", "2", "3"},
		"changed($x)": {"1"}, "prev($x) == $x": {"2", "3"}, "prev($x) == $high": {"3"}, "added($x == $high)": {"1"},
	}
	if c.ordered {
		searches["$x < $high"] = []string{"2"}
	}
	if c.ordered && c.name != "text" {
		searches["$x > prev($x)"] = []string{"1"}
	}
	var texts []string
	for where := range searches {
		texts = append(texts, x(where))
	}
	watcher := attach(t, w, byIdentity)
	rec, err := record.Start(watcher, record.Options{})
	require.NoError(t, err)
	defer rec.Close()
	watcher.Tick()
	liveAndRecorded(t, w, []debugcore.Option{byIdentity}, texts, func() { w.set(first, c.make(1)) }, func(t *testing.T, d *debugcore.Debugger) {
		for where, want := range searches {
			assert.Equal(t, want, found(t, d, x(where)), x(where))
		}
		assert.Equal(t, fmt.Sprintf("2 %s, 1 %s, 3 %[2]s, 4 ", c.low, c.high), listed(t, d, debugcore.Query{SortBy: c.path}))
		assert.Contains(t, inspect(t, d, first).String(), c.high)

		summary := summarized(t, d, c.path)
		assert.Equal(t, []any{3, c.unit}, []any{summary.Count, summary.Unit})
		if !c.ordered || c.name == "text" {
			assert.ElementsMatch(t, []debugcore.ValueCount{{Name: c.low, Count: 1}, {Name: c.high, Count: 2}}, summary.Values)
		} else {
			assert.NotEmpty(t, summary.Bins)
		}

		for _, where := range []string{"$x.Nope == 1", "$x == Identity", "$x > true"} {
			_, err := d.Find(x(where), 0)
			require.Error(t, err, where)
			assert.NotRegexp(t, `\b(wall|ext|loc|neg|abs|mant|addr|ip|v)\b`, err.Error(), "a private field")
		}
	})
	watcher.Tick()
	onset, err := rec.First(t.Context(), x("changed($x)"))
	require.NoError(t, err)
	assert.Contains(t, onset.String(), c.high)
	history, err := rec.History(t.Context(), "1")
	require.NoError(t, err)
	assert.Regexp(t, regexp.QuoteMeta(c.low)+".*"+regexp.QuoteMeta(c.high), history.String())

	differences, err := debugcore.Diff(attach(t, unchanged, byIdentity), watcher, 10)
	require.NoError(t, err)
	require.Len(t, differences.List, 1)
	assert.Equal(t, []string{c.low, c.high}, []string{differences.List[0].A, differences.List[0].B})
}

func TestOneValueStoredInTwoWaysHasNotChanged(t *testing.T) {
	type Lease struct {
		IP    net.IP
		Since time.Time
	}
	onEach(t, func(t *testing.T, w world) {
		now := time.Now()
		e := w.spawn(Lease{net.IP{10, 0, 0, 9}, now})
		const changed = "changed(Lease) || changed(Lease.IP) || changed(Lease.Since) || Lease.Since != prev(Lease.Since)"
		change := func() { w.set(e, Lease{net.ParseIP("10.0.0.9"), now.Round(0).In(time.FixedZone("", 19800))}) }
		liveAndRecorded(t, w, nil, []string{changed}, change, func(t *testing.T, d *debugcore.Debugger) { assert.Empty(t, found(t, d, changed)) })
	})
}

func TestComputedColumnsKeepTheirKind(t *testing.T) {
	type Job struct {
		Start, End time.Time
		Left       time.Duration
		Serial     uint64
		Mood       mood
		Keys       []GUID
	}
	start := time.Date(2026, 1, 1, 0, 0, 0, 7, time.UTC)
	columns := map[string]string{
		"Job.End - Job.Start": "1m30s", "-Job.Left": "-5s", "Job.Left / 2": "2.5s", "Job.Left / time.Second": "5", "Job.Left / Job.Left": "1",
		"Job.Start + time.Hour": "2026-01-01T01:00:00.000000007Z", "prev(Job.Start)": "2026-01-01T00:00:00.000000007Z",
		"prev(Job.End - Job.Start)": "1m30s", "prev(Job.Left * 2)": "10s", "prev(Job.Serial)": "18446744073709551615",
		"prev(Job.Mood)": "Angry", "prev(Position)": "(3, 4)", "count(any(Job.Keys, contains(it, \"ab00\")))": "1",
	}
	var texts []string
	for column := range columns {
		texts = append(texts, column)
	}
	onEach(t, func(t *testing.T, w world) {
		w.spawn(Identity{1}, Position{3, 4}, Job{start, start.Add(90 * time.Second), 5 * time.Second, 1<<64 - 1, 1, []GUID{{}, {0xab}}})
		liveAndRecorded(t, w, []debugcore.Option{byIdentity}, texts, func() {}, func(t *testing.T, d *debugcore.Debugger) {
			for column, want := range columns {
				assert.Equal(t, "1 "+want, listed(t, d, debugcore.Query{Columns: []string{column}}), column)
			}
		})
	})
}
