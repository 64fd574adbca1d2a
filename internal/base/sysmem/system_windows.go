package sysmem

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// memoryStatus is MEMORYSTATUSEX.
type memoryStatus struct {
	length, _            uint32
	_, availablePhysical uint64
	_, availableCommit   uint64
	_, availableVirtual  uint64
	_                    uint64
}

func askSystem(room *Room) {
	askMachine(room)
	askJob(room)
}

func askMachine(room *Room) {
	globalMemoryStatus := windows.NewLazySystemDLL("kernel32.dll").NewProc("GlobalMemoryStatusEx")
	if globalMemoryStatus.Find() != nil {
		return
	}
	var status memoryStatus
	status.length = uint32(unsafe.Sizeof(status))
	ok, _, _ := globalMemoryStatus.Call(uintptr(unsafe.Pointer(&status)))
	if ok != 0 {
		room.tighten(int64(min(status.availablePhysical, status.availableCommit, status.availableVirtual)), "free memory")
	}
}

// askJob applies the limits of the process's job object, which is how Windows limits a container.
func askJob(room *Room) {
	const ownJob = 0
	var job windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	err := windows.QueryInformationJobObject(ownJob, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&job)), uint32(unsafe.Sizeof(job)), nil)
	if err != nil {
		return
	}
	// The job tells only its peak use, so the runtime's own count stands for the present one.
	heap := readHeap()
	used := heap.held + heap.overhead
	flags := job.BasicLimitInformation.LimitFlags
	if flags&windows.JOB_OBJECT_LIMIT_PROCESS_MEMORY != 0 {
		room.tighten(int64(job.ProcessMemoryLimit)-used, "the job's limit")
	}
	if flags&windows.JOB_OBJECT_LIMIT_JOB_MEMORY != 0 {
		room.tighten(int64(job.JobMemoryLimit)-used, "the job's limit")
	}
}
