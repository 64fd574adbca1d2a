package conformance

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

func liveDiff(t *testing.T, a, b world, options ...debugcore.Option) debugcore.Differences {
	t.Helper()
	differences, err := debugcore.Diff(attach(t, a, options...), attach(t, b, options...), 20)
	require.NoError(t, err)
	return differences
}

func TestAListsChangeIsWhatWasPutInOrTakenOut(t *testing.T) {
	type Queue struct {
		Jobs  []int
		Names []string
	}
	long := make([]int, 5000)
	for i := range long {
		long[i] = i
	}
	queueOf := func(jobs []int) Queue {
		q := Queue{Jobs: jobs}
		for _, job := range jobs {
			q.Names = append(q.Names, fmt.Sprint(job))
		}
		return q
	}
	onEachBackend(t, func(t *testing.T, newWorld func() world) {
		for _, c := range []struct {
			before, after []int
			want          []string
		}{
			{long, long[1:], []string{"[0] 0 absent taken out"}},
			{long, slices.Insert(slices.Clone(long), 7, -1), []string{"[7] absent -1 put in"}},
			{long[:4000], long[1:4001], []string{"[0] 0 absent taken out", "[3999] absent 4000 put in"}},
			{[]int{1, 2, 3}, []int{2, 3, 4}, []string{"[0] 1 absent taken out", "[2] absent 4 put in"}},
			{[]int{1, 2, 3, 4, 5}, []int{2, 3, 9, 5}, []string{"[0] 1 absent taken out", "[2] 4 9 "}},
			{[]int{1, 2}, []int{1, 2, 3}, []string{"[2] absent 3 put in"}},
			{[]int{0, 0, 1, 0}, []int{0, 1, 0, 0}, []string{"[1] 0 1 ", "[2] 1 0 "}},
		} {
			var want []string
			for _, field := range []string{"Jobs", "Names"} {
				for _, line := range c.want {
					want = append(want, field+line)
				}
			}
			a, b := newWorld(), newWorld()
			e := a.spawn(queueOf(c.before))
			b.spawn(queueOf(c.after))
			var got []string
			for _, d := range liveDiff(t, a, b).List {
				got = append(got, strings.Join([]string{d.Field, d.A, d.B, d.Edit}, " "))
			}
			assert.Equal(t, want, got)

			r := perform(t, a, 1, []act{{"Work", func(int) { a.set(e, queueOf(c.after)) }}})
			got = nil
			for _, change := range traced(t, r.Between(1, 1), fmt.Sprint(e.ID())).Changes {
				got = append(got, strings.Join([]string{strings.TrimPrefix(change.Field, "Queue."), change.Old, change.New, change.Edit}, " "))
			}
			assert.Equal(t, want, got)
		}
	})
}

func TestAListOfPointersKeepsItsElementsWhileTheyChange(t *testing.T) {
	type (
		Timer  struct{ Left int }
		Timers struct{ All []*Timer }
	)
	onEach(t, func(t *testing.T, w world) {
		timers := &Timers{[]*Timer{{1}, {5}, {9}}}
		w.addResource(timers)
		r := perform(t, w, 1, []act{{"Count", func(int) {
			timers.All = slices.Clone(timers.All[1:])
			for _, timer := range timers.All {
				timer.Left--
			}
		}}})
		assert.Equal(t, `Timers
tick  system  field               change
   1  Count   Timers.All[0]       taken out: {Left:1}
   1  Count   Timers.All[0].Left  5 -> 4
   1  Count   Timers.All[1].Left  9 -> 8`, traced(t, r.Between(1, 1), "Timers").String())
	})
}

func TestValuesThatDifferPrintDifferently(t *testing.T) {
	type Note struct {
		Text  string
		Words []string
		Tags  map[string]string
		Any   any
	}
	long := strings.Repeat("é", 200)
	onEachBackend(t, func(t *testing.T, newWorld func() world) {
		for want, pair := range map[string][2]Note{
			`Text: …"ééééééééa" (from byte 384) != …"ééééééééb" (from byte 384)`: {{Text: long + "a"}, {Text: long + "b"}},
			`Text: …"éééééééé" (from byte 384) != …"éééééééé " (from byte 384)`:  {{Text: long}, {Text: long + " "}},
			`Any: …"ééééééééa" (from byte 384) != …"ééééééééb" (from byte 384)`:  {{Any: long + "a"}, {Any: long + "b"}},
			`Text: "\n" != "\\n"`:                   {{Text: "\n"}, {Text: `\n`}},
			`Text: a != "a "`:                       {{Text: "a"}, {Text: "a "}},
			`Words[0]: absent != "absent" (put in)`: {{}, {Words: []string{"absent"}}},
			`Tags["a"]: "absent" != absent`:         {{Tags: map[string]string{"a": "absent"}}, {}},
			`Any: 1 (int) != 1 (string)`:            {{Any: 1}, {Any: "1"}},
		} {
			a, b := newWorld(), newWorld()
			e := a.spawn(Identity{1}, pair[0])
			b.spawn(Identity{1}, pair[1])
			differences := liveDiff(t, a, b, byIdentity)
			require.Equal(t, "#1 Note."+want, differences.String())

			r := perform(t, a, 1, []act{{"Edit", func(int) { a.set(e, pair[1]) }}}, byIdentity)
			change := traced(t, r.Between(1, 1), "1").Changes[0]
			assert.Equal(t, []string{differences.List[0].A, differences.List[0].B}, []string{change.Old, change.New})
		}
	})
}

func TestComparisonsSayThatTheyPassOverFuncsAndChannels(t *testing.T) {
	type Hooks struct {
		OnHit  func(int) bool
		Inbox  chan int
		Unused func()
	}
	want := []string{"a chan int counts only as nil or not", "a func(int) bool counts only as nil or not"}
	onEachBackend(t, func(t *testing.T, newWorld func() world) {
		a, b := newWorld(), newWorld()
		a.spawn(Identity{1}, Hooks{OnHit: func(int) bool { return true }, Inbox: make(chan int, 1)})
		full := make(chan int, 1)
		full <- 1
		b.spawn(Identity{1}, Hooks{OnHit: func(int) bool { return false }, Inbox: full})
		assert.Equal(t, "no differences\nnot compared: "+strings.Join(want, "; "), liveDiff(t, a, b).String())

		idle := []act{{"Idle", func(int) {}}}
		inA, inB := perform(t, a, 2, idle, byIdentity), perform(t, b, 2, idle, byIdentity)
		assert.Equal(t, want, compared(t, inA, inB, record.DiffOptions{}).LeftOut)
		assert.Equal(t, strings.Join(want, "; "), traced(t, inA, "1").LeftOut)
		systems, err := inA.Systems(t.Context())
		require.NoError(t, err)
		assert.Equal(t, strings.Join(want, "; "), systems.LeftOut)
	})
}

func TestAListAsAConditionSuggestsItsLength(t *testing.T) {
	type Squad struct{ Members []int }
	onEach(t, func(t *testing.T, w world) {
		w.spawn(Squad{})
		_, err := attach(t, w).Find("count(Squad.Members) == 3", 1)
		require.ErrorContains(t, err, "use len(Squad.Members)")
	})
}
