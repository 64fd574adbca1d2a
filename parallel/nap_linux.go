package parallel

import "syscall"

// yieldsBeforeNap is how often awaitHelpers yields before it starts to nap. That takes about 0.1 ms.
const yieldsBeforeNap = 1 << 10

// nap gives up the core briefly. On Linux, time.Sleep would take a millisecond, which is longer than a frame.
func nap() {
	_ = syscall.Nanosleep(&syscall.Timespec{Nsec: 20_000}, nil) // a signal only cuts it short
}
