package kernel

import (
	"math"
	"math/rand/v2"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
)

// eachShape calls f for both kernel sets on random bytes, for every length around a word's edges,
// and every alignment and kind of stride. The last value ends where readable memory does, or up to
// a vector before.
func eachShape(t *testing.T, size, align uintptr, f func(s Set, values ecs.Column, n int, rng *rand.Rand)) {
	rng := rand.New(rand.NewPCG(1, uint64(size)))
	memory := guardedBytes(t, 1<<20)
	for i := range memory {
		memory[i] = []byte{0, 0, 0xff, 0x80, 0x7f, byte(rng.Uint32())}[rng.IntN(6)]
	}
	lengths := []int{LaneCount - 1, LaneCount, LaneCount + 1, 1983, 1984, 1985, 2048, BlockRows - 1, BlockRows}
	for n := range 200 {
		lengths = append(lengths, n+1)
	}
	for _, n := range lengths {
		for _, stride := range []uintptr{0, size, 2 * size, size + align, 5 * size} {
			for _, slack := range []uintptr{0, align * uintptr(1+n%7)} {
				values := ecs.Column{Base: unsafe.Pointer(&memory[uintptr(len(memory))-slack-size-uintptr(n-1)*stride]), Stride: stride}
				f(Set{}, values, n, rng)
				f(Best(), values, n, rng)
			}
		}
	}
}

func dirty() *Bits {
	var b Bits
	b.Fill(BlockRows)
	return &b
}

func TestMatchEqualsItsDefinition(t *testing.T) {
	for _, c := range []struct{ rowSize, size uintptr }{{1, 1}, {2, 2}, {4, 4}, {8, 8}, {3, 1}, {4, 1}, {6, 2}, {12, 4}} {
		size, all := c.size, Format{Size: c.size}.AllBits()
		eachShape(t, c.rowSize, size, func(s Set, rows ecs.Column, n int, rng *rand.Rand) {
			offset := size * uintptr(rng.IntN(int(c.rowSize/size)))
			if size < 4 && rows.Stride > c.rowSize { // a narrow field is read with its neighbours
				if n--; n == 0 {
					return
				}
			}
			at := func(row int) uint64 { return Load(Field(rows, offset), row, size) }
			r := Range{
				Flip: []uint64{0, 0, all >> 1}[rng.IntN(3)],
				Mask: []uint64{all, all, rng.Uint64(), uint64(rng.Uint32())}[rng.IntN(4)],
				Lo:   []uint64{0, at(rng.IntN(n)), all>>1 + 1, uint64(rng.Uint32())}[rng.IntN(4)],
				Span: []uint64{0, all, all >> 1, rng.Uint64() >> rng.IntN(64)}[rng.IntN(4)],
			}
			var want Bits
			for row := range n {
				x := at(row)
				if x > all>>1 {
					x ^= r.Flip
				}
				passes := (x&r.Mask-r.Lo)&all <= r.Span&all
				if want[row/64] |= OneIf(passes) << (row % 64); passes != r.Passes(at(row), size) {
					t.Fatalf("%+v on %#x alone: want %v", r, at(row), passes)
				}
			}
			got := dirty()
			s.Match(rows, offset, size, n, r, got)
			if *got != want {
				t.Fatalf("%s: size %d at %d of %d, %d rows, %+v: got %x, want %x", s.Name(), size, offset, rows.Stride, n, r, *got, want)
			}
		})
	}
}

func TestKeysSortAsTheirValuesDo(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for _, f := range []Format{{Unsigned, 1}, {Unsigned, 4}, {Signed, 1}, {Signed, 2}, {Signed, 4}, {Float, 4}, {Float, 8}} {
		least, greatest := f.Limits()
		random := func() uint64 { return (rng.Uint64()>>rng.IntN(64) ^ -rng.Uint64N(2)) & f.AllBits() }
		for range 5000 {
			a, b, c := random(), random(), random()
			x, y, z := f.Float(a), f.Float(b), f.Float(c)
			require.Equal(t, math.IsNaN(x), f.Key(a) < least || f.Key(a) > greatest, "%v %#x", f, a)
			if !(x < y) || z == 0 {
				continue
			}
			r, possible := f.Between(f.Key(a), f.Key(b))
			require.True(t, possible)
			require.Equal(t, x <= z && z <= y, r.Passes(c, f.Size), "%v: %v, %v, %v", f, x, y, z)
			if outside := r.Complement(); f.Key(a) > least {
				require.NotEqual(t, r.Passes(c, f.Size), outside.Passes(c, f.Size))
			}
		}
	}
}

func TestAddTermEqualsItsDefinition(t *testing.T) {
	for _, size := range []uintptr{1, 3, 8, 12, 40} {
		eachShape(t, size, 1, func(s Set, rows ecs.Column, n int, rng *rand.Rand) {
			if rows.Stride != size {
				return
			}
			word := func() Word {
				offset := uintptr(rng.IntN(int(max(size, WordBytes) - WordBytes + 1)))
				return Word{offset, rng.Uint64() * rng.Uint64N(2) & Format{Size: min(size, WordBytes)}.AllBits(), rng.Uint64()}
			}
			term, got, want := Term{word(), word()}, make([]uint64, n), make([]uint64, n)
			for row := range want {
				got[row], want[row] = 7, 7+term.Of(Bytes(rows, row, size))
			}
			s.AddTerm(got[:len(got)/2], &term, rows, len(got))
			rest := got[len(got)/2:]
			s.AddTerm(rest, &term, From(rows, len(got)/2), len(rest))
			require.Equal(t, want, got, "%s: size %d", s.Name(), size)
		})
	}
}

func TestWithinEqualsItsDefinition(t *testing.T) {
	eachShape(t, 12, 4, func(s Set, values ecs.Column, n int, rng *rand.Rand) {
		at := func(row int) *[3]float32 { return At[[3]float32](values, row) }
		for row := range n {
			*at(row) = [3]float32{rng.Float32(), rng.Float32(), rng.Float32()}
		}
		at(rng.IntN(n))[rng.IntN(3)] = float32(math.NaN())
		ball := Ball{X: rng.Float32(), Y: rng.Float32(), Z: rng.Float32()}
		edge := at(rng.IntN(n))
		ball.Radius2 = ball.Distance2(edge[0], edge[1], edge[2])

		var want Bits
		for row := range n {
			if p := at(row); ball.Distance2(p[0], p[1], p[2]) <= ball.Radius2 {
				want[row/64] |= 1 << (row % 64)
			}
		}
		got := dirty()
		s.Within(values, n, ball, got)
		if *got != want {
			t.Fatalf("%s: stride %d, %d rows: got %x, want %x", s.Name(), values.Stride, n, *got, want)
		}
	})
}

func TestInsideEqualsItsDefinition(t *testing.T) {
	eachShape(t, 12, 4, func(s Set, values ecs.Column, n int, rng *rand.Rand) {
		random := func() drawq.Vec3 {
			return drawq.Vec3{X: rng.Float32() - 0.5, Y: rng.Float32() - 0.5, Z: rng.Float32() - 0.5}
		}
		at := func(row int) *drawq.Vec3 { return At[drawq.Vec3](values, row) }
		for row := range n {
			*at(row) = random()
		}
		at(rng.IntN(n)).Y = float32(math.NaN())
		volume := make(Volume, 1+rng.IntN(MaxPlanes))
		for i := range volume { // each through one of the points
			volume[i].Normal = random()
			volume[i].Offset = float32(math.Abs(float64(volume[i].Normal.Dot(*at(rng.IntN(n))))))
		}

		var want Bits
		for row := range n {
			want[row/64] |= OneIf(volume.Contains(*at(row))) << (row % 64)
		}
		got := dirty()
		var points Points
		var loaded Bits
		for row := 0; row < n; row += MaxPoints {
			s.LoadPoints(&points, From(values, row), n-row, &Coordinates{Format: Format{Float, 4}, Offsets: []uintptr{0, 4, 8}})
			s.InsidePoints(&points, volume, loaded[row/64:])
		}
		if s.Inside(values, n, volume, got); *got != want || loaded != want {
			t.Fatalf("%s: stride %d, %d rows: got %x, want %x", s.Name(), values.Stride, n, *got, want)
		}
	})
}

func TestMatchScrambledEqualsItsDefinition(t *testing.T) {
	for _, size := range []uintptr{4, 8} {
		eachShape(t, size, size, func(s Set, values ecs.Column, n int, rng *rand.Rand) {
			hash := func(row int) uint32 { return Scramble(Fold(Load(values, row, size))) }
			limit := hash(rng.IntN(n))
			var want Bits
			for row := range n {
				want[row/64] |= OneIf(hash(row) <= limit) << (row % 64)
			}
			got := dirty()
			if s.MatchScrambled(values, size, n, limit, got); *got != want {
				t.Fatalf("%s: size %d, stride %d, %d rows: got %x, want %x", s.Name(), size, values.Stride, n, *got, want)
			}
		})
	}
}

func TestCountBitsEqualsItsDefinition(t *testing.T) {
	for _, size := range []uintptr{1, 2, 4} {
		eachShape(t, size, size, func(s Set, values ecs.Column, n int, rng *rand.Rand) {
			var rows Bits
			rows.Fill(n)
			for range rng.IntN(2) * n {
				rows.Remove(rng.IntN(n))
			}
			want, got := [32]int{5: 7}, [32]int{5: 7}
			for row := range rows.All() {
				for bit, x := 0, Load(values, row, size); x != 0; bit, x = bit+1, x>>1 {
					want[bit] += int(x & 1)
				}
			}
			s.CountBits(values, size, n, &rows, &got)
			if got != want {
				t.Fatalf("%s: size %d, stride %d, %d rows: got %v, want %v", s.Name(), size, values.Stride, n, got, want)
			}
		})
	}
}

func TestCountBitsDoesNotOverflowOnAllOnes(t *testing.T) {
	ones := uint32(math.MaxUint32)
	for _, s := range []Set{{}, Best()} {
		var counts [32]int
		s.CountBits(ecs.Column{Base: unsafe.Pointer(&ones)}, 4, BlockRows, dirty(), &counts)
		for _, n := range counts {
			require.Equal(t, BlockRows, n)
		}
	}
}

func TestScatterCopiesExactlyItsRuns(t *testing.T) {
	src := []drawq.Item{{Entity: 1}, {Entity: 2}, {Entity: 3}}
	want := []drawq.Item{1: src[2], 4: src[0], 5: src[1], 7: {}}
	for offset := 0; offset <= LineBytes; offset += 8 {
		dst := unsafe.Slice((*drawq.Item)(unsafe.Pointer(&make([]byte, 16*LineBytes)[offset])), len(want))
		Best().Scatter(dst, src, []uint32{4, 1}, []uint32{2, 1}, true)
		Best().Fence()
		require.Equal(t, want, dst)
	}
}

func TestMoreThanAgreesWithCount(t *testing.T) {
	rng := rand.New(rand.NewPCG(8, 9))
	sets := []*Bits{{}, dirty(), {1}, {len(Bits{}) - 1: 1 << 63}}
	for range 50 {
		sets = append(sets, new(Bits))
		for range 1 << rng.IntN(13) {
			sets[len(sets)-1].Add(rng.IntN(BlockRows))
		}
	}
	for _, b := range sets {
		count := b.Count()
		for _, n := range []int{-1, 0, count / 2, count - 1, count, count + 1, BlockRows} {
			require.Equal(t, count > n, b.MoreThan(n), "%d rows, against %d", count, n)
		}
	}
}

func TestKeepAsksOfEachRowOnce(t *testing.T) {
	rows, asked := Bits{0b1011, 1<<63 | 1, len(Bits{}) - 1: 1 << 63}, []int{}
	rows.Keep(func(row int) bool {
		asked = append(asked, row)
		return row%2 == 1
	})
	require.Equal(t, []int{0, 1, 3, 64, 127, BlockRows - 1}, asked)
	require.Equal(t, Bits{0b1010, 1 << 63, len(Bits{}) - 1: 1 << 63}, rows)
}

func TestStretchesYieldEachRowOnce(t *testing.T) {
	var rows Bits
	want := []int{0, 63, 64, LaneCount - 1, LaneCount, 3*LaneCount + 1, BlockRows - 1}
	for _, row := range want {
		rows.Add(row)
	}
	var got, ends []int
	for first, lanes := range rows.Stretches() {
		ends = append(ends, first+lanes.End())
		for lane := range lanes.All() {
			got = append(got, first+lane)
			lanes.Remove(lane)
		}
	}
	require.Equal(t, want, got)
	require.Equal(t, []int{LaneCount, LaneCount + 1, 3*LaneCount + 2, BlockRows}, ends)
	require.True(t, rows.Empty())
}

func TestBitsStayClearPastTheEnd(t *testing.T) {
	for _, n := range []int{0, 1, 63, 64, 65, BlockRows} {
		b := dirty()
		b.Fill(n)
		require.Equal(t, n, b.Count())
		b.AndNot(dirty())
		require.True(t, b.Empty())
	}
}

// The assembly sums in bytes, which are fullest when all but a few rows have every bit set.
func TestCountBitsDoesNotOverflowOnNearlyAllOnes(t *testing.T) {
	ones := uint32(math.MaxUint32)
	rows := dirty()
	for removed := 1; removed <= 130; removed++ {
		rows.Remove(removed - 1)
		var counts [32]int
		Best().CountBits(ecs.Column{Base: unsafe.Pointer(&ones)}, 4, BlockRows, rows, &counts)
		for _, n := range counts {
			require.Equal(t, BlockRows-removed, n)
		}
	}
}
