package parallel

import "syscall"

// yieldsBeforeNap takes about 0.1 ms.
const yieldsBeforeNap = 1 << 10

// nap gives up the core for a moment. Here time.Sleep would take a millisecond, longer than a frame.
func nap() {
	_ = syscall.Nanosleep(&syscall.Timespec{Nsec: 20_000}, nil) // a signal only cuts it short
}
