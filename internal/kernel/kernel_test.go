package kernel

import (
	"math"
	"math/rand/v2"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
)

// eachShape calls f for both kernel sets on random bytes, for every length around a word's edges,
// and every alignment and kind of stride. The last value ends where readable memory does, or up to
// a vector before.
func eachShape(t *testing.T, size, align uintptr, f func(s Set, values unsafe.Pointer, stride uintptr, n int, rng *rand.Rand)) {
	rng := rand.New(rand.NewPCG(1, uint64(size)))
	memory := guardedBytes(t, 1<<18)
	for i := range memory {
		memory[i] = []byte{0, 0, 0xff, 0x80, 0x7f, byte(rng.Uint32())}[rng.IntN(6)]
	}
	lengths := []int{1983, 1984, 1985, 2048, BlockRows - 1, BlockRows}
	for n := range 200 {
		lengths = append(lengths, n+1)
	}
	for _, n := range lengths {
		for _, stride := range []uintptr{0, size, 2 * size, size + align, 5 * size} {
			for _, slack := range []uintptr{0, align * uintptr(1+n%7)} {
				values := unsafe.Pointer(&memory[uintptr(len(memory))-slack-size-uintptr(n-1)*stride])
				f(Set{}, values, stride, n, rng)
				f(Best(), values, stride, n, rng)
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
	for _, size := range []uintptr{1, 2, 4, 8} {
		all := ^uint64(0) >> (64 - 8*size)
		eachShape(t, size, size, func(s Set, values unsafe.Pointer, stride uintptr, n int, rng *rand.Rand) {
			at := func(row int) uint64 { return Load(unsafe.Add(values, uintptr(row)*stride), size) }
			r := Range{
				Flip: []uint64{0, 0, all >> 1}[rng.IntN(3)],
				Mask: []uint64{all, all, rng.Uint64()}[rng.IntN(3)],
				Lo:   []uint64{0, at(rng.IntN(n)), all>>1 + 1}[rng.IntN(3)],
				Span: []uint64{0, all, all >> 1, rng.Uint64() >> rng.IntN(64)}[rng.IntN(4)],
			}
			var want Bits
			for row := range n {
				x := at(row)
				if x > all>>1 {
					x ^= r.Flip
				}
				if (x&r.Mask-r.Lo)&all <= r.Span&all {
					want[row/64] |= 1 << (row % 64)
				}
			}
			got := dirty()
			s.Match(values, stride, size, n, r, got)
			if *got != want {
				t.Fatalf("%s: size %d, stride %d, %d rows, %+v: got %x, want %x", s.Name(), size, stride, n, r, *got, want)
			}
		})
	}
}

func TestWithinEqualsItsDefinition(t *testing.T) {
	eachShape(t, 12, 4, func(s Set, values unsafe.Pointer, stride uintptr, n int, rng *rand.Rand) {
		at := func(row int) *[3]float32 { return (*[3]float32)(unsafe.Add(values, uintptr(row)*stride)) }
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
		s.Within(values, stride, n, ball, got)
		if *got != want {
			t.Fatalf("%s: stride %d, %d rows: got %x, want %x", s.Name(), stride, n, *got, want)
		}
	})
}

func TestCountBitsEqualsItsDefinition(t *testing.T) {
	for _, size := range []uintptr{1, 2, 4} {
		eachShape(t, size, size, func(s Set, values unsafe.Pointer, stride uintptr, n int, rng *rand.Rand) {
			var rows Bits
			rows.Fill(n)
			for range rng.IntN(2) * n {
				rows.Remove(rng.IntN(n))
			}
			want, got := [32]int{5: 7}, [32]int{5: 7}
			for row := range rows.All() {
				for bit, x := 0, Load(unsafe.Add(values, uintptr(row)*stride), size); x != 0; bit, x = bit+1, x>>1 {
					want[bit] += int(x & 1)
				}
			}
			s.CountBits(values, stride, size, n, &rows, &got)
			if got != want {
				t.Fatalf("%s: size %d, stride %d, %d rows: got %v, want %v", s.Name(), size, stride, n, got, want)
			}
		})
	}
}

func TestCountBitsDoesNotOverflowOnAllOnes(t *testing.T) {
	ones := uint32(math.MaxUint32)
	for _, s := range []Set{{}, Best()} {
		var counts [32]int
		s.CountBits(unsafe.Pointer(&ones), 0, 4, BlockRows, dirty(), &counts)
		for _, n := range counts {
			require.Equal(t, BlockRows, n)
		}
	}
}

func TestScatterCopiesExactlyItsRuns(t *testing.T) {
	src := make([]byte, 3*LineBytes)
	for i := range src {
		src[i] = byte(i + 1)
	}
	for offset := range LineBytes + 1 {
		dst, want := make([]byte, 8*LineBytes), make([]byte, 8*LineBytes)
		copy(want[offset+4*LineBytes:], src[:2*LineBytes])
		copy(want[offset+LineBytes:], src[2*LineBytes:])
		Best().Scatter(unsafe.Pointer(&dst[offset]), unsafe.Pointer(&src[0]), []Run{{4, 2}, {1, 1}}, true)
		Best().Fence()
		require.Equal(t, want, dst)
	}
}

func TestBitsStayClearPastTheEnd(t *testing.T) {
	for _, n := range []int{0, 1, 63, 64, 65, BlockRows} {
		b := dirty()
		b.Fill(n)
		require.Equal(t, n, b.Count())
		b.Invert(n)
		require.Equal(t, Bits{}, *b)
	}
}
