package render

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/massdebug/massdebug/drawq"
)

func TestALineIsFittedUnlessItLeadsToAStray(t *testing.T) {
	for end, want := range map[float32]float64{200: 200, 1e6: 20} {
		var b drawq.Buffer
		for i := range 20 {
			b.Begin(drawq.IntUID(int64(i)), 0, uint32(i))
			b.Sphere(drawq.Vec3{X: float32(i)}, 1, drawq.Red)
		}
		b.Line(drawq.Vec3{X: 19}, drawq.Vec3{X: end}, drawq.Red)
		frame := b.Frame(drawq.Space{})
		bounds, strays := fit([]*drawq.Frame{&frame})
		assert.Equal(t, box{vec{-1, -1, -1}, vec{want, 1, 1}}, bounds)
		assert.Empty(t, strays)
	}
}
