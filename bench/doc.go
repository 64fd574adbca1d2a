// Package bench holds the benchmarks. It has nothing to import.
//
//   - To measure everything, ready for benchstat: go test -run '^$' -bench . ./bench
//   - To check the speed targets, in five processes: go run ./bench/report
//   - To try a change quickly: go run ./bench/report -processes 1 -only Headline
//
// BENCHMARKS.md gives the method and the current figures.
package bench
