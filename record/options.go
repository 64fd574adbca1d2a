package record

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/massdebug/massdebug/internal/base/outfile"
	"github.com/massdebug/massdebug/internal/engine/mdrec"
)

const defaultMemory = 512 << 20

// Options configures [Start]. The zero value keeps the latest ticks in 512 MiB of memory.
type Options struct {
	// Memory is the most bytes that the recorder may hold, its copy of the world included.
	Memory int64
	// Path is a file that gets every tick as well. It replaces any that is there.
	Path string
	// SkipWhenBehind skips ticks while the memory is full of those that are yet to be written. The
	// recording marks the gaps. Otherwise the host waits in Tick.
	SkipWhenBehind bool
	// SaveOnTrip is a file that gets what memory holds when a tripwire trips, while the host runs
	// on. Later trips go to files of their own, such as "trip-2.mdrec" after "trip.mdrec".
	SaveOnTrip string

	// EachSystem records after each system as well, so that every change has a writer; see
	// [debugcore.Debugger.BeginSystem]. Each system then costs about as much to record as a tick.
	EachSystem bool
	// Every records only each tick whose number is a multiple of it, and any at which a tripwire
	// trips. Zero means 1.
	Every int
	// Only names the components and resources to record, unless it is empty, and Except some to leave
	// out. Of the others, a recording knows which entities have them, but not their values. Those
	// that hold the position, the UID, the anchor and a category's activity are always recorded.
	Only, Except []string

	// Log gets a line when a trip or a panic has been saved, when the disk first falls behind, and
	// when something fails. Nil means standard error.
	Log io.Writer
}

func (o *Options) complete() error {
	switch {
	case o.Memory < 0:
		return fmt.Errorf("option Memory is %d; it is a number of bytes, or 0 for 512 MiB", o.Memory)
	case o.Every < 0:
		return fmt.Errorf("option Every is %d; it must be 0 or more", o.Every)
	case o.Every > 1 && o.EachSystem:
		return errors.New("option EachSystem needs every tick, so it cannot go with Every")
	}
	o.Memory, o.Every, o.Log = min(cmp.Or(o.Memory, defaultMemory), math.MaxInt), max(o.Every, 1), cmp.Or(o.Log, io.Writer(os.Stderr))
	return outfile.Check(o.Path, o.SaveOnTrip)
}

// writerBytes returns the part of Memory that is set aside for a save, and for the Path.
func (o *Options) writerBytes() int64 {
	if o.Path != "" {
		return 2 * mdrec.WriterBytes
	}
	return mdrec.WriterBytes
}
