//go:build amd64 || arm64

package pages

// This file tracks writes with userfaultfd in its asynchronous mode, and the PAGEMAP_SCAN ioctl. Both came with
// Linux 6.7, and need no privilege. The structs and numbers are those of <linux/userfaultfd.h> and <linux/fs.h>.
// It uses unsafe only to pass those structs to the kernel.

import (
	"errors"
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	uffdUserModeOnly  = 1
	uffdVersion       = 0xaa
	uffdWPUnpopulated = 1 << 13
	uffdWPAsync       = 1 << 15
	uffdRegisterWP    = 1 << 1

	ioctlAPI          = 0xc018aa3f
	ioctlRegister     = 0xc020aa00
	ioctlUnregister   = 0x8010aa01
	ioctlWriteProtect = 0xc018aa06
	ioctlPagemapScan  = 0xc0606610

	scanProtects     = 1 << 0
	scanNeedsWPAsync = 1 << 1

	pageIsWritten = 1 << 1
	pageIsFile    = 1 << 2
	pageIsPresent = 1 << 3
	pageIsSwapped = 1 << 4
)

// uffdRequest has room for the argument of each of userfaultfd's ioctls.
type uffdRequest [4]uint64

// scanRequest is struct pm_scan_arg.
type scanRequest struct {
	size, flags         uint64
	start, end, walkEnd uint64
	runs, maxRuns       uint64
	maxPages            uint64
	// A page is listed if, with the inverted categories flipped, it has all of one mask and any of the other.
	inverted, all, any uint64
	returned           uint64
}

// pageRun is struct page_region.
type pageRun struct{ start, end, categories uint64 }

// scanBuffer lies in a scanner on the heap, which Go never moves. So the kernel may be given its address as a number.
type scanBuffer [512]pageRun

type linuxLog struct{ faults, pagemap *os.File }

var errShared = errors.New("the memory is not private to this process")

func openWriteLog() (writeLog, error) {
	// A filter may kill the process for a call that it does not allow, and cannot be asked beforehand.
	mode, err := unix.PrctlRetInt(unix.PR_GET_SECCOMP, 0, 0, 0, 0)
	if err == nil && mode != 0 || errors.Is(err, unix.EPERM) {
		return nil, errors.New("a seccomp filter is in force")
	}
	fd, _, errno := unix.Syscall(unix.SYS_USERFAULTFD, unix.O_CLOEXEC|uffdUserModeOnly, 0, 0)
	if errno != 0 {
		return nil, errno
	}
	l := &linuxLog{faults: os.NewFile(fd, "userfaultfd")}
	l.pagemap, err = os.Open("/proc/self/pagemap")
	if err == nil {
		err = l.control(ioctlAPI, uffdRequest{uffdVersion, uffdWPAsync | uffdWPUnpopulated})
	}
	if err != nil {
		l.close()
		return nil, err
	}
	return l, nil
}

func (l *linuxLog) close() {
	_ = l.faults.Close()
	_ = l.pagemap.Close()
}

// register refuses files, shared memory and devices, since another process can write there with no fault in ours.
func (l *linuxLog) register(with *scanner, s span) error {
	request := scanRequest{inverted: pageIsFile, all: pageIsFile, any: pageIsPresent | pageIsSwapped}
	if err := l.list(with, request, s); err != nil {
		return err
	}
	var private uintptr
	for _, run := range with.found {
		private += run.bytes()
	}
	if private != s.bytes() {
		return errShared
	}
	return l.control(ioctlRegister, uffdRequest{uint64(s.start), uint64(s.bytes()), uffdRegisterWP})
}

// unregister passes over errors. The memory may be gone, and a page that stays protected costs only one fault.
func (l *linuxLog) unregister(s span) {
	_ = l.control(ioctlUnregister, uffdRequest{uint64(s.start), uint64(s.bytes())})
}

func (l *linuxLog) unprotect(s span) error {
	return l.control(ioctlWriteProtect, uffdRequest{uint64(s.start), uint64(s.bytes())})
}

// scan also lists the pages that are absent. Memory that was given back to the system reads as zeros, with no write.
// Asking only for written pages is four times as quick, but some kernels then pass over absent page tables.
func (l *linuxLog) scan(with *scanner, s span, protect bool) error {
	request := scanRequest{flags: scanNeedsWPAsync, inverted: pageIsPresent, any: pageIsWritten | pageIsPresent}
	if protect {
		request.flags |= scanProtects
	}
	return l.list(with, request, s)
}

// list finds the runs of pages in a span that a request matches.
func (l *linuxLog) list(with *scanner, request scanRequest, s span) error {
	with.found = with.found[:0]
	request.size = uint64(unsafe.Sizeof(request))
	request.runs = uint64(uintptr(unsafe.Pointer(&with.buffer)))
	request.maxRuns = uint64(len(with.buffer))
	request.start = uint64(s.start)
	request.end = uint64(s.end)
	for request.start < request.end {
		count, _, errno := unix.Syscall(unix.SYS_IOCTL, l.pagemap.Fd(), ioctlPagemapScan, uintptr(unsafe.Pointer(&request)))
		runtime.KeepAlive(l)
		if errno != 0 {
			return errno
		}
		for _, run := range with.buffer[:count] {
			with.found = append(with.found, span{uintptr(run.start), uintptr(run.end)})
		}
		request.start = request.walkEnd
	}
	return nil
}

func (l *linuxLog) control(ioctl uintptr, request uffdRequest) error {
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, l.faults.Fd(), ioctl, uintptr(unsafe.Pointer(&request)))
	runtime.KeepAlive(l)
	if errno != 0 {
		return errno
	}
	return nil
}
