package bench

import (
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/massdebug/massdebug/bench/internal/suite"
)

func BenchmarkFrame(b *testing.B)       { runGroup(b) }
func BenchmarkMoving(b *testing.B)      { runGroup(b) }
func BenchmarkView(b *testing.B)        { runGroup(b) }
func BenchmarkMarkers(b *testing.B)     { runGroup(b) }
func BenchmarkCompute(b *testing.B)     { runGroup(b) }
func BenchmarkKernels(b *testing.B)     { runGroup(b) }
func BenchmarkWorkers(b *testing.B)     { runGroup(b) }
func BenchmarkOrder(b *testing.B)       { runGroup(b) }
func BenchmarkTables(b *testing.B)      { runGroup(b) }
func BenchmarkBattle(b *testing.B)      { runGroup(b) }
func BenchmarkLayers(b *testing.B)      { runGroup(b) }
func BenchmarkBudget(b *testing.B)      { runGroup(b) }
func BenchmarkDistance(b *testing.B)    { runGroup(b) }
func BenchmarkRank(b *testing.B)        { runGroup(b) }
func BenchmarkOverlays(b *testing.B)    { runGroup(b) }
func BenchmarkStats(b *testing.B)       { runGroup(b) }
func BenchmarkStranger(b *testing.B)    { runGroup(b) }
func BenchmarkSearch(b *testing.B)      { runGroup(b) }
func BenchmarkTripwire(b *testing.B)    { runGroup(b) }
func BenchmarkLink(b *testing.B)        { runGroup(b) }
func BenchmarkFingerprint(b *testing.B) { runGroup(b) }
func BenchmarkRecord(b *testing.B)      { runGroup(b) }
func BenchmarkPath(b *testing.B)        { runGroup(b) }
func BenchmarkTick(b *testing.B)        { runGroup(b) }
func BenchmarkStepBack(b *testing.B)    { runGroup(b) }
func BenchmarkOpen(b *testing.B)        { runGroup(b) }
func BenchmarkSeek(b *testing.B)        { runGroup(b) }
func BenchmarkPrev(b *testing.B)        { runGroup(b) }
func BenchmarkFirst(b *testing.B)       { runGroup(b) }
func BenchmarkHistory(b *testing.B)     { runGroup(b) }
func BenchmarkReading(b *testing.B)     { runGroup(b) }
func BenchmarkSuspects(b *testing.B)    { runGroup(b) }
func BenchmarkSystems(b *testing.B)     { runGroup(b) }
func BenchmarkBeginSystem(b *testing.B) { runGroup(b) }
func BenchmarkIdle(b *testing.B)        { runGroup(b) }

// runGroup runs the cases that are named after the benchmark.
//
// It keeps its own stopwatch, and reports the median as ns/op. Evicting the caches takes far longer
// than a frame, so if the benchmark's timer were stopped for it, each case would run for a minute.
func runGroup(b *testing.B) {
	worlds := suite.Worlds{Dir: b.TempDir()}
	for _, c := range suite.Cases() {
		name, inGroup := strings.CutPrefix("Benchmark"+c.Name, b.Name()+"/")
		if !inGroup {
			continue
		}
		b.Run(name, func(b *testing.B) {
			defer worlds.Detach()
			job := c.Prepare(&worlds)
			runtime.GC()
			var times []time.Duration
			for b.Loop() {
				times = append(times, job.Time())
			}
			median := float64(suite.Median(times))
			b.ReportMetric(median, "ns/op")
			b.ReportMetric(median/float64(c.Entities), "ns/entity")
			if !c.Slow {
				count, bytes := job.Allocs()
				b.ReportMetric(float64(bytes), "B/op")
				b.ReportMetric(float64(count), "allocs/op")
			}
		})
	}
}
