package sysmem

import (
	"io/fs"
	"path"
	"strconv"
	"strings"
)

// readLinuxFiles applies the limits that Linux shows in /proc and /sys.
func readLinuxFiles(room *Room, root fs.FS) {
	if kib, ok := readNumber(root, "proc/meminfo", "MemAvailable:"); ok {
		room.tighten(kib<<10, "free memory")
	}
	if limit, ok := readNumber(root, "proc/self/limits", "Max address space"); ok {
		kib, _ := readNumber(root, "proc/self/status", "VmSize:")
		unused := limit - (kib << 10)
		room.tighten(unused/2, "ulimit -v") // tables reserve up to twice what they fill
	}
	if limit, ok := readNumber(root, "proc/self/limits", "Max data size"); ok {
		kib, _ := readNumber(root, "proc/self/status", "VmData:")
		room.tighten(limit-(kib<<10), "ulimit -d")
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
			cgroupV2.tighten(room, root, group)
		case strings.Contains(controllers, "memory"):
			cgroupV1.tighten(room, root, group)
		}
	}
}

// cgroupFiles names the files of one version of control groups.
type cgroupFiles struct {
	mount, usage string
	limits       []string
	// reclaimable has the keys in memory.stat of the caches. The kernel drops those, in use or not, before it kills.
	reclaimable []string
}

var (
	cgroupV1 = cgroupFiles{
		mount:       "sys/fs/cgroup/memory",
		usage:       "memory.usage_in_bytes",
		limits:      []string{"memory.limit_in_bytes"},
		reclaimable: []string{"total_inactive_file ", "total_active_file "},
	}
	cgroupV2 = cgroupFiles{
		mount:       "sys/fs/cgroup",
		usage:       "memory.current",
		limits:      []string{"memory.max", "memory.high"}, // past memory.high, a process all but stops
		reclaimable: []string{"inactive_file ", "active_file ", "slab_reclaimable "},
	}
)

// tighten applies the limits of a group and its ancestors. In a container, the root group may be the
// only one that is visible.
func (c cgroupFiles) tighten(room *Room, root fs.FS, group string) {
	for group = path.Clean("/" + group); ; group = path.Dir(group) {
		dir := path.Join(c.mount, group)
		for _, file := range c.limits {
			const none = 1 << 62 // version 1 writes a number near the greatest for no limit
			if limit, ok := readNumber(root, path.Join(dir, file), ""); ok && limit < none {
				room.tighten(limit-c.used(root, dir), "the cgroup limit")
			}
		}
		if group == "/" {
			return
		}
	}
}

func (c cgroupFiles) used(root fs.FS, dir string) int64 {
	used, _ := readNumber(root, path.Join(dir, c.usage), "")
	for _, key := range c.reclaimable {
		cache, _ := readNumber(root, path.Join(dir, "memory.stat"), key)
		used -= cache
	}
	return max(used, 0)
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
