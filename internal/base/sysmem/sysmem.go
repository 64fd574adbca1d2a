// Package sysmem finds how much more memory this process may use. It only reads: no limit is ever set.
//
// It uses no library, because none answers that question. gopsutil reports the machine's memory and not the process's
// cgroup, and automemlimit reports a cgroup's limit but not what is in use.
package sysmem

import (
	"math"
	"strconv"
)

// Room is an amount of available memory. Source names the limit that it comes from.
type Room struct {
	Bytes  int64
	Source string
}

// Available returns the tightest limit that it can find.
func Available() Room {
	room := systemRoom()
	room.tighten(readHeap().roomInLimit(), "GOMEMLIMIT")
	return room
}

// Spare returns how many bytes a guest in this process can keep on the heap for good, and still leave the program
// room to grow.
func Spare() int64 { return readHeap().spare(systemRoom().Bytes) }

// systemRoom returns the tightest limit of the operating system.
func systemRoom() Room {
	room := addressSpace(strconv.IntSize)
	askSystem(&room)
	return room
}

func addressSpace(pointerBits int) Room {
	if pointerBits == 32 {
		return Room{2 << 30, "a 32-bit address space"}
	}
	return Room{math.MaxInt64, "the address space"}
}

func (r *Room) tighten(bytes int64, source string) {
	if bytes < r.Bytes {
		*r = Room{max(bytes, 0), source}
	}
}
