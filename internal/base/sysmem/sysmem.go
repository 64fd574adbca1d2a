// Package sysmem finds how much more memory this process may use.
package sysmem

import (
	"io/fs"
	"math"
	"os"
	"path"
	"strconv"
	"strings"
)

// Room is an amount of memory, and what sets it.
type Room struct {
	Bytes  int64
	Source string
}

// Available returns the tightest bound that it can find. Outside Linux, that is the address space.
func Available() Room { return available(os.DirFS("/"), strconv.IntSize) }

func available(root fs.FS, pointerBits int) Room {
	room := Room{math.MaxInt64, "the address space"}
	if pointerBits == 32 {
		room = Room{2 << 30, "a 32-bit address space"}
	}
	if kib, ok := number(root, "proc/meminfo", "MemAvailable:"); ok {
		room.tighten(kib<<10, "free memory")
	}
	if limit, ok := number(root, "proc/self/limits", "Max address space"); ok {
		kib, _ := number(root, "proc/self/status", "VmSize:")
		room.tighten((limit-kib<<10)/2, "ulimit -v") // tables reserve up to twice what they fill
	}
	groups, _ := fs.ReadFile(root, "proc/self/cgroup")
	for line := range strings.Lines(string(groups)) {
		switch parts := strings.SplitN(strings.TrimSpace(line), ":", 3); {
		case len(parts) < 3:
		case parts[1] == "":
			cgroupV2.tighten(&room, root, parts[2])
		case strings.Contains(parts[1], "memory"):
			cgroupV1.tighten(&room, root, parts[2])
		}
	}
	return room
}

func (r *Room) tighten(bytes int64, source string) {
	if bytes < r.Bytes {
		*r = Room{max(bytes, 0), source}
	}
}

// cgroupFiles names the files of one version of control groups.
type cgroupFiles struct{ mount, limit, usage, cacheKey string }

var (
	cgroupV1 = cgroupFiles{"sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file "}
	cgroupV2 = cgroupFiles{"sys/fs/cgroup", "memory.max", "memory.current", "inactive_file "}
)

// tighten applies the limits of a group and its ancestors. In a container only the root may exist.
func (c cgroupFiles) tighten(room *Room, root fs.FS, group string) {
	for group = path.Clean("/" + group); ; group = path.Dir(group) {
		dir := path.Join(c.mount, group)
		if limit, ok := number(root, path.Join(dir, c.limit), ""); ok {
			used, _ := number(root, path.Join(dir, c.usage), "")
			reclaimable, _ := number(root, path.Join(dir, "memory.stat"), c.cacheKey)
			room.tighten(limit-max(used-reclaimable, 0), "the cgroup limit")
		}
		if group == "/" {
			return
		}
	}
}

// number returns the number that follows a key at the start of a line. "max" and the like are none.
func number(root fs.FS, file, key string) (int64, bool) {
	text, _ := fs.ReadFile(root, file)
	for line := range strings.Lines(string(text)) {
		if rest, ok := strings.CutPrefix(line, key); ok {
			word, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
			n, err := strconv.ParseInt(word, 10, 64)
			return n, err == nil
		}
	}
	return 0, false
}
