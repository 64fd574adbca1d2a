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

// Room is an amount of available memory. Source names the limit that it comes from.
type Room struct {
	Bytes  int64
	Source string
}

// Available returns the tightest limit that it can find. Outside Linux, it knows only the address space.
func Available() Room { return available(os.DirFS("/"), strconv.IntSize) }

func available(root fs.FS, pointerBits int) Room {
	room := Room{math.MaxInt64, "the address space"}
	if pointerBits == 32 {
		room = Room{2 << 30, "a 32-bit address space"}
	}
	if kib, ok := readNumber(root, "proc/meminfo", "MemAvailable:"); ok {
		room.tighten(kib<<10, "free memory")
	}
	if limit, ok := readNumber(root, "proc/self/limits", "Max address space"); ok {
		kib, _ := readNumber(root, "proc/self/status", "VmSize:")
		unused := limit - (kib << 10)
		room.tighten(unused/2, "ulimit -v") // tables reserve up to twice what they fill
	}
	groups, _ := fs.ReadFile(root, "proc/self/cgroup")
	for line := range strings.Lines(string(groups)) {
		// Each line is "ID:controllers:path". Version 2 lists no controllers.
		parts := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(parts) < 3 {
			continue
		}
		controllers, group := parts[1], parts[2]
		switch {
		case controllers == "":
			cgroupV2.tighten(&room, root, group)
		case strings.Contains(controllers, "memory"):
			cgroupV1.tighten(&room, root, group)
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
	cgroupV1 = cgroupFiles{
		mount:    "sys/fs/cgroup/memory",
		limit:    "memory.limit_in_bytes",
		usage:    "memory.usage_in_bytes",
		cacheKey: "total_inactive_file ",
	}
	cgroupV2 = cgroupFiles{
		mount:    "sys/fs/cgroup",
		limit:    "memory.max",
		usage:    "memory.current",
		cacheKey: "inactive_file ",
	}
)

// tighten applies the limits of a group and its ancestors. In a container, the root group may be the
// only one that is visible.
func (c cgroupFiles) tighten(room *Room, root fs.FS, group string) {
	for group = path.Clean("/" + group); ; group = path.Dir(group) {
		dir := path.Join(c.mount, group)
		if limit, ok := readNumber(root, path.Join(dir, c.limit), ""); ok {
			used, _ := readNumber(root, path.Join(dir, c.usage), "")
			reclaimable, _ := readNumber(root, path.Join(dir, "memory.stat"), c.cacheKey)
			room.tighten(limit-max(used-reclaimable, 0), "the cgroup limit")
		}
		if group == "/" {
			return
		}
	}
}

// readNumber returns the number that follows key at the start of a line of file. It returns false if
// there is no such line, or if the value is a word such as "max".
func readNumber(root fs.FS, file, key string) (int64, bool) {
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
