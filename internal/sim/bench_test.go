package sim

import "testing"

func BenchmarkStep(b *testing.B) {
	for _, scene := range []string{Battle, Agents} {
		b.Run("n=1000000/scene="+scene, func(b *testing.B) {
			s := build(b, Config{Scene: scene, Entities: 1_000_000})
			run(s, 3*TicksPerSecond)
			b.ReportAllocs()
			for b.Loop() {
				s.Step()
			}
		})
	}
}
