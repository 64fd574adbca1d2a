//go:build !linux

package parallel

import "time"

// yieldsBeforeNap takes about 2 ms, since a nap may last as long as one.
const yieldsBeforeNap = 1 << 14

// nap gives up the core for a moment.
func nap() { time.Sleep(50 * time.Microsecond) }
