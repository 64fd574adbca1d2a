package record

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"unicode/utf8"

	"github.com/massdebug/massdebug/internal/base/outfile"
	"github.com/massdebug/massdebug/internal/base/sysmem"
	"github.com/massdebug/massdebug/internal/engine/mdrec"
)

// The default of Memory is between these, unless even the least would take over half of what is available.
const (
	leastDefaultMemory    = 32 << 20
	greatestDefaultMemory = 512 << 20
)

func defaultMemory() int64 {
	least := min(leastDefaultMemory, sysmem.Available().Bytes/2)
	return min(max(sysmem.Spare(), least, 1), greatestDefaultMemory)
}

// Options configures [Start]. The zero value keeps the latest ticks in memory.
type Options struct {
	// Memory limits the bytes that the recorder holds, including its copy of the world. Zero means 512 MiB, or less
	// if the process cannot spare that.
	//
	// What pointers, slices, text and maps lead to counts twice, with about 120 bytes more for each of those. The
	// largest map counts once more, with up to 40 bytes for each entry. A moment takes about 100 bytes beside its
	// changes. Saving reserves 4 MiB, and a Path another 4 MiB. The texts of trips and panics, the columns that a past
	// tick's debugger has read, and garbage do not count.
	Memory int64
	// Path, if set, is a file that every tick is also written to. An earlier recording at that path is kept under a
	// numbered name, such as "run-old1.mdrec" for "run.mdrec". A file of another kind is an error.
	Path string
	// CrashDir, if set, is a folder that gets the ticks in memory, under a new name, when [Recorder.Close] or
	// [Recorder.NotePanic] sees a panic. A missing folder is made. It keeps the files of the recorder's first 15 panics,
	// and that of the latest.
	CrashDir string
	// Replace deletes an earlier recording at any path that the recorder writes to, instead of keeping it.
	Replace bool
	// SkipWhenBehind keeps Tick from ever waiting for the disk. By default it waits until the file at Path lacks at
	// most one tick, unless the disk takes nothing for a second. With this option a kill can lose more, and ticks are
	// skipped while the memory is full of ticks that have yet to be written, until half of those are. That can skip a
	// trip's tick. The recording marks the gaps.
	SkipWhenBehind bool
	// SaveOnTrip, if set, is a file that the ticks in memory are saved to when a tripwire trips. The
	// host keeps running meanwhile, but a tripwire's OnTrip is called only once the file is whole. Each later trip
	// gets its own file, such as "trip-2.mdrec" after "trip.mdrec", up to 16 files.
	SaveOnTrip string

	// EachSystem also records after each system, so that every change can be traced to a system; see
	// [debugcore.Debugger.BeginSystem]. In a pause and in the tick after it, the systems before the first change may
	// have no moment.
	EachSystem bool
	// CompareAll compares the whole world with the recorder's copy at every moment. By default, on Linux, large
	// columns and slices are write-protected, and only their written pages are compared. Set it if a device writes to
	// the world's memory, or if the program uses userfaultfd on that memory itself.
	//
	// Tracking takes two file descriptors and at most 4,096 of the process's mappings, and a write to a protected huge
	// page splits that page. It skips shared and file-backed memory, and memory that another recorder is tracking.
	CompareAll bool
	// Every records only the ticks whose number is a multiple of Every, any tick at which a tripwire trips,
	// the first after a reset or a rollback, and the last. Zero means 1. It cannot go with EachSystem.
	Every int
	// Only, if not empty, names the only components and resources to record. Except names some to
	// leave out. A type that is left out is left out inside other values too, and is not guessed to be the position
	// or the UID. The recording still knows which entities have it. The fields that are declared as the position,
	// the UID, the anchor or a category's Active condition or Hosted field are always recorded, as are the results of
	// position functions. The type's enum names and states are left out, as is the search of a tripwire that reads it.
	//
	// Each name must be of a type that the world has registered, or that [debugcore.WithComponents] has announced. A
	// name of both a component and a resource means both. Neither option applies to a panic's message and stack.
	//
	// Only records all that the named types lead to, apart from the other components and resources. A type counts as one
	// of those from when it is registered or announced. The types of package time never do, nor does a type without a
	// name of its own, such as []string. To be sure that a type is in no file, name it in Except.
	Only, Except []string

	// Labels are stored with the recording, such as a seed or a parameter of the run, and come back as [Info.Labels].
	// Names and values are UTF-8 text, of at most 64 KiB in all. No name may be empty.
	Labels map[string]string

	// Log gets a line when a trip or a panic has been saved, when an earlier recording has been kept, when the
	// disk first falls behind, when recording takes most of the host's time, and when something fails.
	// Nil means standard error.
	Log io.Writer
}

func (o *Options) checkAndFillDefaults() error {
	switch {
	case o.Memory < 0:
		return fmt.Errorf("option Memory is %d; it is a number of bytes, or 0 for the default", o.Memory)
	case o.Every < 0:
		return fmt.Errorf("option Every is %d; it must be 0 or more", o.Every)
	case o.Every > 1 && o.EachSystem:
		return errors.New("option EachSystem needs every tick, so it cannot go with Every")
	}
	if err := checkLabels(o.Labels); err != nil {
		return err
	}
	if o.Memory == 0 {
		o.Memory = defaultMemory()
	}
	o.Memory = min(o.Memory, math.MaxInt)
	o.Every = max(o.Every, 1)
	if o.Log == nil {
		o.Log = os.Stderr
	}
	return outfile.Check(
		outfile.Output{Path: o.Path, Kind: outfile.Recording},
		outfile.Output{Path: o.SaveOnTrip, Kind: outfile.Recording})
}

// checkLabels refuses labels that a file could not store exactly.
func checkLabels(labels map[string]string) error {
	const maxBytes = 64 << 10
	bytes := 0
	for name, value := range labels {
		if name == "" {
			return errors.New("option Labels has a label without a name")
		}
		if !utf8.ValidString(name) || !utf8.ValidString(value) {
			return fmt.Errorf("the label %.80q is not UTF-8 text", name)
		}
		bytes += len(name) + len(value)
	}
	if bytes > maxBytes {
		return fmt.Errorf("option Labels has %d bytes, and the limit is 64 KiB", bytes)
	}
	return nil
}

// writerBytes returns how much of Memory is reserved for file writers: one for saves, and another if
// there is a Path.
func (o *Options) writerBytes() int64 {
	if o.Path != "" {
		return 2 * mdrec.WriterBytes
	}
	return mdrec.WriterBytes
}
