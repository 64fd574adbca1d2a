package loadgen

import (
	"io"

	"github.com/massdebug/massdebug/internal/base/outfile"
)

// checkOutputs returns an error if a file that a flag names cannot be written, or is of another kind.
func (c *Config) checkOutputs() error {
	return outfile.Check(
		outfile.Output{Path: c.PNG, Kind: outfile.PNG},
		outfile.Output{Path: c.SVG, Kind: outfile.SVG},
		outfile.Output{Path: c.CSV, Kind: outfile.CSV},
		outfile.Output{Path: c.Record, Kind: outfile.Recording},
		outfile.Output{Path: c.Profiles.CPU, Kind: outfile.Profile},
		outfile.Output{Path: c.Profiles.Heap, Kind: outfile.Profile},
		outfile.Output{Path: c.Profiles.Trace, Kind: outfile.Trace},
	)
}

// writeOutput writes the file that a flag names. It does nothing if the flag was not given.
func writeOutput(path string, kind *outfile.Kind, write func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	_, err := outfile.Write(outfile.Output{Path: path, Kind: kind}, write)
	return err
}
