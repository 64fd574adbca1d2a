//go:build !darwin && !windows

package sysmem

import "os"

// askSystem finds no files outside Linux, and so no limit.
func askSystem(room *Room) { readLinuxFiles(room, os.DirFS("/")) }
