//go:build !linux

package parallel

import "time"

// yieldsBeforeNap is how often awaitHelpers yields before it starts to nap. That takes about 2 ms,
// since a nap on these systems may last a whole millisecond.
const yieldsBeforeNap = 1 << 14

// nap gives up the core briefly.
func nap() { time.Sleep(50 * time.Microsecond) }
