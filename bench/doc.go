// Package bench holds the benchmarks that set callplan beside other engines and against its own
// targets. docs/performance.md has the figures.
//
//	go test ./bench -bench .
package bench
