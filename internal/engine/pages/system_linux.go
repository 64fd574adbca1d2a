//go:build amd64 || arm64

package pages

// This file tracks writes with userfaultfd in its asynchronous mode, and the PAGEMAP_SCAN ioctl. Both came with
// Linux 6.7, and need no privilege. The structs and numbers are those of <linux/userfaultfd.h> and <linux/fs.h>.
// It uses unsafe only to pass those structs to the kernel.

import (
	"errors"
	"os"
	"runtime"
	"slices"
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

// pageRun is struct page_region, without its categories.
type pageRun struct{ start, end, _ uint64 }

type linuxLog struct {
	faults, pagemap *os.File
	// changed is the request that finds the pages that may have changed.
	changed scanRequest
	// runs is on the heap, which Go never moves. So the kernel may be given its address as a number.
	runs  *[512]pageRun
	found []span
}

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
	l := &linuxLog{faults: os.NewFile(fd, "userfaultfd"), runs: new([512]pageRun)}
	l.pagemap, err = os.Open("/proc/self/pagemap")
	if err == nil {
		err = l.control(ioctlAPI, uffdRequest{uffdVersion, uffdWPAsync | uffdWPUnpopulated})
	}
	if err == nil {
		err = l.chooseRequest()
	}
	if err != nil {
		l.close()
		return nil, err
	}
	return l, nil
}

// chooseRequest tries the kernel on some memory of its own.
//
// Memory that has been given back to the system reads as zeros, with no write, so a scan must list absent pages too.
// Asking only for written pages is four times as quick, but some kernels then pass over those without a page table.
func (l *linuxLog) chooseRequest() error {
	tableBytes := int(pageBytes / 8 * pageBytes) // what one page table maps
	const flags = unix.MAP_PRIVATE | unix.MAP_ANON | unix.MAP_NORESERVE
	untouched, err := unix.Mmap(-1, 0, 2*tableBytes, unix.PROT_READ|unix.PROT_WRITE, flags)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Munmap(untouched) }()
	s := spanOf(untouched)
	if err := l.control(ioctlRegister, uffdRequest{uint64(s.start), uint64(s.bytes()), uffdRegisterWP}); err != nil {
		return err
	}
	written := scanRequest{all: pageIsWritten, returned: pageIsWritten}
	writtenOrAbsent := scanRequest{inverted: pageIsPresent, any: pageIsWritten | pageIsPresent}
	for _, request := range []scanRequest{written, writtenOrAbsent} {
		l.changed = request
		found, err := l.scan(s, false)
		if err != nil {
			return err
		}
		if slices.Equal(found, []span{s}) {
			return nil
		}
	}
	return errors.New("the kernel does not list absent pages")
}

func (l *linuxLog) close() {
	_ = l.faults.Close()
	_ = l.pagemap.Close()
}

// register refuses files, shared memory and devices, since another process can write there with no fault in ours.
func (l *linuxLog) register(s span) error {
	private, err := l.list(scanRequest{inverted: pageIsFile, all: pageIsFile, any: pageIsPresent | pageIsSwapped}, s)
	if err != nil {
		return err
	}
	if !slices.Equal(private, []span{s}) {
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

func (l *linuxLog) scan(s span, protect bool) ([]span, error) {
	request := l.changed
	request.flags = scanNeedsWPAsync
	if protect {
		request.flags |= scanProtects
	}
	return l.list(request, s)
}

// list returns the runs of pages in a span that a request matches.
func (l *linuxLog) list(request scanRequest, s span) ([]span, error) {
	l.found = l.found[:0]
	request.size = uint64(unsafe.Sizeof(request))
	request.runs = uint64(uintptr(unsafe.Pointer(l.runs)))
	request.maxRuns = uint64(len(l.runs))
	request.start = uint64(s.start)
	request.end = uint64(s.end)
	for request.start < request.end {
		count, _, errno := unix.Syscall(unix.SYS_IOCTL, l.pagemap.Fd(), ioctlPagemapScan, uintptr(unsafe.Pointer(&request)))
		runtime.KeepAlive(l)
		if errno != 0 {
			return nil, errno
		}
		for _, run := range l.runs[:count] {
			l.found = append(l.found, span{uintptr(run.start), uintptr(run.end)})
		}
		request.start = request.walkEnd
	}
	return l.found, nil
}

func (l *linuxLog) control(ioctl uintptr, request uffdRequest) error {
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, l.faults.Fd(), ioctl, uintptr(unsafe.Pointer(&request)))
	runtime.KeepAlive(l)
	if errno != 0 {
		return errno
	}
	return nil
}
