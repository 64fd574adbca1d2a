package drawq_test

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/drawq"
)

func TestUIDsAreExactNumbers(t *testing.T) {
	ascending := []drawq.UID{drawq.IntUID(math.MinInt64), drawq.IntUID(-1), drawq.IntUID(0), drawq.UintUID(1 << 63), drawq.UintUID(math.MaxUint64)}
	for i, uid := range ascending[1:] {
		require.Equal(t, []int{-1, 1}, []int{ascending[i].Compare(uid), uid.Compare(ascending[i])})
	}
	require.Equal(t, drawq.IntUID(5), drawq.UintUID(5))

	data, err := json.Marshal(ascending)
	require.NoError(t, err)
	require.JSONEq(t, `["-9223372036854775808","-1","0","9223372036854775808","18446744073709551615"]`, string(data))
	var back []drawq.UID
	require.NoError(t, json.Unmarshal(data, &back))
	require.Equal(t, ascending, back)
	_, err = drawq.ParseUID("18446744073709551616")
	require.ErrorContains(t, err, "at most 64 bits")
}

func TestEveryNonFiniteNumberDropsItsItem(t *testing.T) {
	ok, red := vec{X: 1}, drawq.Red
	for _, n := range []float32{float32(math.NaN()), float32(math.Inf(-1))} {
		var b drawq.Buffer
		bad := vec{Z: n}
		b.Sphere(bad, 1, red)
		b.Sphere(ok, n, red)
		b.Line(ok, bad, red)
		b.Arrow(bad, bad, red)
		b.CircleIn(ok, ok, bad, 1, red)
		b.CircleIn(ok, vec{}, ok, 1, red)
		b.Capsule(ok, ok, 1, n, red)
		b.Sector(ok, 1, n, 1, red)
		b.Sector(ok, 1, 1, n, red)
		b.Text(bad, "a", red)
		require.Empty(t, b.Items())
		require.Equal(t, 10, b.Dropped())
	}
}

func gather(t *testing.T, slots int) drawq.Frame {
	g, err := drawq.NewGatherer(slots)
	require.NoError(t, err)
	for entity, uid := range []int64{9, 4, 4, 7, 1, 8} {
		b := g.Slot(entity % slots)
		b.Begin(drawq.IntUID(uid), uint16(entity/4), uint32(entity))
		b.Text(vec{}, string(rune('a'+entity)), drawq.Red)
		b.Text(vec{}, string(rune('A'+entity)), drawq.Red)
	}
	frame := drawq.Frame{Items: g.Merge(nil), Categories: make([]drawq.CategoryCount, 2)}
	drawq.Sort(frame.Items)
	frame.Items = drawq.Cull(frame.Items, 2, frame.Categories)
	g.Seal(&frame)
	return frame
}

func TestTheQueueGivesOneResultForAnySlotCount(t *testing.T) {
	frame, text := gather(t, 1), ""
	for _, it := range frame.Items {
		text += string(frame.Text(&it))
	}
	require.Equal(t, "eEbBcCdDfF", text)
	require.Equal(t, []drawq.CategoryCount{{Drawn: 3, Cut: true}, {Drawn: 2}}, frame.Categories)
	require.Equal(t, frame, gather(t, drawq.MaxSlots))

	for _, slots := range []int{0, drawq.MaxSlots + 1} {
		_, err := drawq.NewGatherer(slots)
		require.ErrorContains(t, err, "1 to 64 slots")
	}
}

func TestTheHashSeesEveryChangeAndACopyDoesNot(t *testing.T) {
	frame := gather(t, 2)
	var kept drawq.Frame
	frame.CopyTo(&kept)
	first := frame.Hash()
	seen := map[uint64]bool{first: true}
	for _, change := range []func(){
		func() { frame.Text(&frame.Items[0])[0]++ },
		func() { frame.Items[3].Pos.Z++ },
		func() { frame.Items[3].Color.A-- },
		func() { frame.Categories[1].Cut = true },
		func() { frame.Items = frame.Items[1:] },
	} {
		change()
		require.False(t, seen[frame.Hash()])
		seen[frame.Hash()] = true
	}
	require.Equal(t, first, kept.Hash())
}

type recorder []int

func (r *recorder) Begin(*drawq.Frame)      { *r = append(*r, -1) }
func (r *recorder) Draw(batch []drawq.Item) { *r = append(*r, len(batch)) }
func (r *recorder) End()                    { *r = append(*r, -2) }

func TestASinkGetsBatchesAndEmptyFrames(t *testing.T) {
	var calls recorder
	for _, n := range []int{0, 4096, 4097} {
		frame := drawq.Frame{Items: make([]drawq.Item, n)}
		frame.Flush(&calls)
	}
	require.Equal(t, recorder{-1, -2, -1, 4096, -2, -1, 4096, 1, -2}, calls)
}
