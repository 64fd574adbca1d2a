package main

import (
	"context"
	"fmt"

	"github.com/massdebug/massdebug/internal/base/outfile"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/base/usage"
	"github.com/massdebug/massdebug/internal/query"
)

var trimCommand = command{
	name:     "trim",
	operands: "FILE",
	summary:  "write some of its ticks to a smaller file",
	about: "Writes a recording of some ticks, which gives the same answers about them. It also has the world just\n" +
		"before the first, the labels, the build, and the trips and panics in those ticks.",
	examples: []query.Example{
		{Args: "run.mdrec -from 300 -to 320 -o bug.mdrec", Meaning: "a few ticks, to share"},
		{Args: "run.mdrec -run 2 -o second.mdrec", Meaning: "one run"},
	},
	declare: func(c *call) (*query.Params, func([]string) error) {
		params := query.NewParams(query.Command)
		var ticks query.Range
		ticks.Declare(params, true)
		output := params.Text(query.Param{Flag: "o",
			Help: "FILE: where to write; an earlier recording there is kept under another name"})
		return params, func(files []string) error { return c.trim(files[0], ticks, *output) }
	},
}

func (c *call) trim(path string, ticks query.Range, output string) error {
	switch {
	case output == "" || output == "-":
		return usage.Errorf("name a file to write, as in -o part.mdrec")
	case outfile.Same(path, output):
		return usage.Errorf("%q is the file to trim; write to another", output)
	}
	recording, err := c.open(path, ticks.Run)
	if err != nil {
		return err
	}
	// Trim stops by itself at Ctrl-C. Wait for that, so that it can remove its temporary file.
	patient := &call{ctx: context.WithoutCancel(c.ctx), stderr: c.stderr}
	kept, err := await(patient, "trimming", func(p *progress) (string, error) {
		return recording.Between(ticks.From, ticks.To).WithProgress(p.set).Trim(c.ctx, output)
	})
	if err != nil {
		return err
	}
	// The summary goes to standard error, because the output file may be standard output.
	summary := "wrote " + printable.Clean(output)
	if kept != "" {
		summary += ", and kept the earlier recording as " + printable.Clean(kept)
	}
	_, err = fmt.Fprintln(c.stderr, summary)
	return err
}
