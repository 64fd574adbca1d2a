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
	// Dir is the folder for the file of a panic, which gets a new name there. A missing folder is made. The default is
	// the working folder. With a Path and no Dir, no second file is written, since the Path has the panic.
	Dir string
	// Path, if set, is a file that every tick is also written to. An earlier recording there is kept under a numbered
	// name, unless Replace is set.
	Path    string
	Replace bool

	// Addr, if set, is where the panel is served, such as "127.0.0.1:8080".
	Addr         string
	PanelOptions []panel.Option
	// Linger keeps the panel open for so long in [Session.Close], so that a short run can be examined.
	Linger time.Duration

	// Options configure the debugger, as for [debugcore.Attach].
	Options []debugcore.Option
	// Tripwires are checked after every tick. A trip is logged with the system to blame, and marked in the recording.
	Tripwires []debugcore.Tripwire

	// TickEndsOnly records the world only at the end of each tick. That is cheaper, but answers cannot name a system.
	TickEndsOnly bool
	// CompareAll, Memory, Only, Except and Labels are as in [record.Options].
	CompareAll   bool
	Memory       int64
	Only, Except []string
	Labels       map[string]string

	// Log gets the panel's address, each trip, and each file that is saved. Nil means standard error.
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
