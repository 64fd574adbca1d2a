package sysmem

import (
	"math"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
)

func TestLinuxFiles(t *testing.T) {
	const meminfo = "MemTotal: 9000 kB\nMemAvailable:    1000 kB\n"
	for name, c := range map[string]struct {
		files map[string]string
		want  Room
	}{
		"not Linux": {nil, Room{math.MaxInt64, "the address space"}},
		"no limit": {map[string]string{
			"proc/meminfo": meminfo, "proc/self/cgroup": "0::/\n", "sys/fs/cgroup/memory.max": "max\n",
			"proc/self/limits": "Max address space    unlimited    unlimited    bytes\n",
		}, Room{1024000, "free memory"}},
		"v2, on a parent, less what is used but for cache": {map[string]string{
			"proc/meminfo": meminfo, "proc/self/cgroup": "0::/a/b\n", "sys/fs/cgroup/a/b/memory.max": "max\n",
			"sys/fs/cgroup/a/memory.max": "5000\n", "sys/fs/cgroup/a/memory.current": "3000\n",
			"sys/fs/cgroup/a/memory.stat": "anon 1\ninactive_file 500\n",
		}, Room{2500, "the cgroup limit"}},
		"v1, in a container": {map[string]string{
			"proc/meminfo": meminfo, "proc/self/cgroup": "5:cpu:/x\n4:memory:/docker/1\n",
			"sys/fs/cgroup/memory/memory.limit_in_bytes": "7000\n", "sys/fs/cgroup/memory/memory.usage_in_bytes": "9000\n",
		}, Room{0, "the cgroup limit"}},
		"v2, full of page cache": {map[string]string{
			"proc/self/cgroup": "0::/\n", "sys/fs/cgroup/memory.max": "1024\n", "sys/fs/cgroup/memory.current": "1020\n",
			"sys/fs/cgroup/memory.stat": "anon 60\nfile 940\nshmem 40\ninactive_file 20\nactive_file 880\nslab_reclaimable 20\n",
		}, Room{924, "the cgroup limit"}},
		"v1, full of page cache": {map[string]string{
			"proc/self/cgroup": "4:memory:/\n", "sys/fs/cgroup/memory/memory.limit_in_bytes": "1024\n",
			"sys/fs/cgroup/memory/memory.usage_in_bytes": "1020\n",
			"sys/fs/cgroup/memory/memory.stat":           "active_file 1\ntotal_inactive_file 20\ntotal_active_file 900\n",
		}, Room{924, "the cgroup limit"}},
		"memory.high": {map[string]string{
			"proc/self/cgroup": "0::/a\n", "sys/fs/cgroup/a/memory.max": "max\n", "sys/fs/cgroup/a/memory.high": "400\n",
			"sys/fs/cgroup/a/memory.current": "100\n",
		}, Room{300, "the cgroup limit"}},
		"ulimit -d": {map[string]string{
			"proc/self/status": "VmData:\t  2 kB\n", "proc/self/limits": "Max data size    4048    unlimited    bytes\n",
		}, Room{2000, "ulimit -d"}},
		"ulimit -v": {map[string]string{
			"proc/meminfo": meminfo, "proc/self/status": "VmSize:\t  2 kB\n",
			"proc/self/limits": "Max address space    4048    unlimited    bytes\n",
		}, Room{1000, "ulimit -v"}},
	} {
		root := fstest.MapFS{}
		for file, text := range c.files {
			root[file] = &fstest.MapFile{Data: []byte(text)}
		}
		room := addressSpace(64)
		readLinuxFiles(&room, root)
		assert.Equal(t, c.want, room, name)
	}
	assert.Equal(t, Room{2 << 30, "a 32-bit address space"}, addressSpace(32))
}
