package past

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/internal/engine/replay"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// headers is a tape without contents. It has forgotten the moments before oldest.
type headers struct {
	tape.Tape
	list   []tape.Moment
	marks  []tape.Mark
	oldest int64
}

func (h *headers) Span() (first, end int64)            { return h.oldest, int64(len(h.list)) }
func (h *headers) Moment(n int64) (tape.Moment, error) { return h.list[n], nil }
func (h *headers) Definitions() tape.Definitions {
	return tape.Definitions{World: &tape.World{}, Marks: h.marks}
}

func (h *headers) recording() *Recording { return Live(&replay.Player{Tape: h}) }

// The headers that a recorder writes. Only the end of a tick has that tick's number.
var start = tape.Moment{Tick: tape.BeforeTicks, Partial: true, Start: true}

func system(tickBefore int64) tape.Moment { return tape.Moment{Tick: tickBefore, Partial: true} }
func end(tick int64) tape.Moment          { return tape.Moment{Tick: tick} }
func repeat(tick int64) tape.Moment       { return tape.Moment{Tick: tick, Partial: true, Repeated: true} }
func crash(tickBefore int64) tape.Moment {
	return tape.Moment{Tick: tickBefore, Partial: true, Panic: true}
}

func inRun2(header tape.Moment) tape.Moment {
	header.Run = 1 // headers count from 0
	return header
}

// outline returns a word for each moment, such as "1:4.2e" for run 1, tick 4, step 2, which is an end.
func outline(t Timeline) string {
	letters := map[Kind]string{Start: "0", System: "s", End: "e", BetweenTicks: "b", Panic: "p", Gap: "g"}
	var words []string
	for m := range t.All() {
		words = append(words, fmt.Sprintf("%d:%d.%d%s", m.Run, m.Tick, m.Step, letters[m.Kind]))
	}
	return strings.Join(words, " ")
}

func TestMomentsGetTheNumberOfTheirOwnTick(t *testing.T) {
	for want, list := range map[string][]tape.Moment{
		"1:0.10 1:1.1s 1:1.2e 1:1.3b 1:2.1s 1:2.2p": {start, system(tape.BeforeTicks), end(1), repeat(1), system(1), crash(1)},
		"1:10.1e 1:20.1s 1:20.2e":                   {end(10), system(10), end(20)},
		"1:1.1e 1:1.2s 1:1.3b 1:2.1e":               {end(1), system(1), repeat(1), end(2)},
		"1:-1.10 1:0.1e":                            {start, end(0)},
		"1:1.1e 1:2.1s 1:9.1g":                      {end(1), system(1), {Tick: 9, AfterGap: true}},
		"1:5.1e 2:3.1s 2:3.2e":                      {end(5), system(5), inRun2(end(3))},
	} {
		timeline := (&headers{list: list}).recording().Timeline()
		require.Equal(t, want, outline(timeline))

		backward := slices.Collect(timeline.Backward())
		slices.Reverse(backward)
		require.Equal(t, slices.Collect(timeline.All()), backward, want)
	}
}

func TestARunContinuesTheTicksBeforeItsFirst(t *testing.T) {
	rollback := &headers{list: []tape.Moment{start, end(1), end(2), end(3), inRun2(end(2)), inRun2(end(3))}}
	second, _ := rollback.recording().Timeline().Run(2)
	require.Equal(t, "2:0.10 2:1.1e 2:2.1e 2:3.1e", outline(second))
	last, _ := second.Between(2, 2).Last()
	before, _ := second.Before(last)
	require.Equal(t, []int64{4, 1, 1}, []int64{last.Seq, before.Seq, last.Previous})

	restart := &headers{list: []tape.Moment{start, end(1), end(2), inRun2(end(1))}}
	second, _ = restart.recording().Timeline().Run(2)
	require.Equal(t, "2:1.1e", outline(second))
}

func TestAPanicThatIsOnlyMarkedStillEndsItsTick(t *testing.T) {
	h := &headers{list: []tape.Moment{end(1), system(1)}}
	r := h.recording()
	require.Equal(t, "1:1.1e", outline(r.Timeline().Ticks()))
	h.marks = []tape.Mark{{Kind: tape.PanicMark, Tick: 1}}
	require.Equal(t, "1:1.1e 1:2.1s", outline(r.Timeline().Ticks()))
}

func TestATimelineStaysAsItWasWhileTheTapeGoesOn(t *testing.T) {
	h := &headers{list: []tape.Moment{end(1), end(2)}}
	r := h.recording()
	earlier := r.Timeline()
	h.list = append(h.list, repeat(2), end(3), end(4))
	require.Equal(t, "1:1.1e 1:2.1e 1:2.2b 1:3.1e 1:4.1e", outline(r.Timeline()))
	require.Equal(t, "1:1.1e 1:2.1e", outline(earlier))

	h.oldest = 3
	require.Equal(t, "1:3.1e 1:4.1e", outline(r.Timeline()))
}
