// Package bench holds the benchmarks. It has nothing to import.
//
//   - To measure everything, ready for benchstat: go test -run '^$' -bench . ./bench
//   - To check the speed targets, with the rounds interleaved: go run ./bench/report
//
// BENCHMARKS.md gives the method and the current figures.
package bench
