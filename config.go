package massdebug

import (
	"io"
	"time"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/panel"
	"github.com/massdebug/massdebug/record"
)

// Config configures [Start]. The zero value keeps the recent ticks in memory with the writer of every change, saves
// them in the working folder on a panic, and listens on nothing.
type Config struct {
	// Dir is the folder for the file of a panic, which gets a new name such as "game-20260131-120000.mdrec". A missing
	// folder is made. The default is the working folder. With a Path and no Dir, a panic goes to the Path alone.
	Dir string
	// Path, if set, is a file that every tick is also written to. However the process ends, that file lacks at most
	// the last finished tick, unless the log has said that the disk is stalled or full. A power cut can lose more. An
	// earlier recording there is kept under a numbered name, such as "run-old1.mdrec".
	//
	// If the file has failed, or its disk takes nothing for five seconds, a panic goes to a new file in Dir or in
	// the temporary folder instead. The log says where.
	Path string
	// Replace deletes an earlier recording at Path, instead of keeping it.
	Replace bool

	// Addr, if set, is where the panel is served, such as "127.0.0.1:8080".
	Addr string
	// PanelOptions are given to [panel.Serve].
	PanelOptions []panel.Option
	// Linger keeps the panel open for so long in [Session.Close], so that a short run can be examined. A panic does
	// not wait for it.
	Linger time.Duration

	// Options configure the debugger, as for [debugcore.Attach].
	Options []debugcore.Option
	// Tripwires are checked after every tick. A trip is logged with the system to blame, and marked in the recording.
	// If one has not tripped but may have missed a match, [Session.Close] logs why. Their names must differ.
	Tripwires []debugcore.Tripwire

	// TickEndsOnly records the world only at the end of each tick. That is cheaper, but answers cannot name a system.
	TickEndsOnly bool
	// CompareAll compares the whole world at every moment, and write-protects no page; see [record.Options].
	CompareAll bool
	// Memory limits the bytes that the recorder holds. Zero means 512 MiB, or less if the process cannot spare that.
	Memory int64
	// Only, if not empty, names the only components and resources to record. Except names some to leave out.
	Only, Except []string
	// Labels are stored with the recording, such as a seed or a parameter of the run.
	Labels map[string]string

	// Log gets the panel's address, each trip, each file that is saved, and each failure. Nil means standard error.
	Log io.Writer
}

func (c *Config) recordOptions() *record.Options {
	options := &record.Options{
		Path:       c.Path,
		CrashDir:   c.Dir,
		Replace:    c.Replace,
		EachSystem: !c.TickEndsOnly,
		CompareAll: c.CompareAll,
		Memory:     c.Memory,
		Only:       c.Only,
		Except:     c.Except,
		Labels:     c.Labels,
	}
	if c.Dir == "" && c.Path == "" {
		options.CrashDir = "."
	}
	return options
}
