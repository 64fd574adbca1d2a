package sysmem

import "golang.org/x/sys/unix"

// askSystem uses the figure that the memory_pressure command prints. Unlike the count of free pages, it includes the
// caches that macOS would give up.
func askSystem(room *Room) {
	total, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return
	}
	percentFree, err := unix.SysctlUint32("kern.memorystatus_level")
	if err != nil || percentFree == 0 {
		percentFree = 50 // a sandbox may hide it
	}
	room.tighten(int64(total)/100*int64(percentFree), "free memory")
}
