package main

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/massdebug/massdebug/cmd/massdebug/internal/export"
	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/base/outfile"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/base/usage"
	"github.com/massdebug/massdebug/internal/parse"
	"github.com/massdebug/massdebug/internal/query"
)

var exportCommand = command{
	name:     "export",
	operands: "FILE...",
	summary:  "write fields as a table, in Parquet or CSV",
	about: "Writes a row for each entity at each tick, with a column for each field. Several files make one\n" +
		"table. Its column run has each file's name, with the folders if two names are the same.\n\n" +
		"An expression gives a row to each entity that has a component whose field it reads. One that reads no\n" +
		"field, such as has(Player), gives a row to every entity. See docs/reference/export.md for the columns.",
	examples: []query.Example{
		{Args: "run.mdrec -o run.parquet", Meaning: "every component, at every tick"},
		{Args: "run.mdrec -o weak.csv -fields Position,Health.Current -where 'Health.Current < 10'",
			Meaning: "some fields of some entities"},
		{Args: "sweep/*.mdrec -o sweep.parquet -every 100", Meaning: "a parameter sweep, for DuckDB or Spark"},
		{Args: "run.mdrec -o cells.csv -each Grass.Cells -tick 300", Meaning: "a row for each cell of a grid"},
		{Args: "run.mdrec -o queue.csv -each Errand.Stall.Queue", Meaning: "any path of a search may lead to the list"},
		{Args: "run.mdrec -o - -fields Weather", Meaning: "a resource: a row for each tick, on standard output"},
	},
	declare: func(c *call) (*query.Params, func([]string) error) {
		params := query.NewParams(query.Command)
		job := &exportJob{call: c}
		job.declare(params)
		return params, job.run
	},
}

type exportJob struct {
	*call
	output, format, where, each *string
	fields                      []string
	ticks                       query.Range
	every                       *int
}

func (j *exportJob) declare(p *query.Params) {
	j.output = p.Text(query.Param{Flag: "o",
		Help: "FILE: where to write, ending in .parquet or .csv; - is standard output, by default as CSV"})
	j.format = p.Text(query.Param{Flag: "format", Help: "NAME: parquet or csv, if the file's name does not say"})
	p.Repeated(query.Param{Flag: "fields",
		Help: "LIST: components, resources, fields or expressions; may be repeated (default all components)"}, j.addFields)
	j.each = p.Text(query.Param{Flag: "each", Help: "PATH: a list, a grid or a map; write a row for each of its elements"})
	j.where = p.Search(query.Param{Flag: "where",
		Help: "EXPR: only the entities that match a search; if repeated, those that match all"}, parse.AllOf)
	j.every = p.Count(query.Param{Flag: "every", Help: "N: only the ticks that are multiples of it"}, 1, 1, query.NoLimit)
	const allRuns = true
	j.ticks.Declare(p, allRuns)
}

func (j *exportJob) addFields(list string) error {
	names := parse.Names(list)
	if len(names) == 0 {
		return errors.New("want names, such as Position,Health.Current")
	}
	j.fields = append(j.fields, names...)
	return nil
}

func (j *exportJob) run(files []string) error {
	format, err := j.chooseFormat()
	if err != nil {
		return err
	}
	if err := j.checkFiles(files); err != nil {
		return err
	}
	output := outfile.Output{Path: *j.output, Kind: outfile.CSV}
	if format == export.Parquet {
		output.Kind = outfile.Parquet
	}
	if *j.output != "-" {
		if err := outfile.Check(output); err != nil {
			return err
		}
	}

	request := export.Request{
		Files:  files,
		Run:    j.ticks.Run,
		Fields: j.fields,
		Each:   strings.TrimSpace(*j.each),
		Where:  *j.where,
		From:   j.ticks.From,
		To:     j.ticks.To,
		Every:  int64(*j.every),
	}
	plan, err := await(j.call, "opening the files", func(*progress) (*export.Plan, error) {
		return export.NewPlan(j.ctx, request)
	})
	if errors.As(err, new(export.FieldError)) {
		return usage.Mark(err)
	}
	if err != nil {
		return err
	}
	for _, warning := range plan.Warnings {
		j.warn("%s", warning)
	}

	write := func(out io.Writer) (export.Result, error) {
		result, err := await(j.call, "exporting", func(p *progress) (export.Result, error) {
			return plan.Write(j.ctx, out, format, p.set)
		})
		if result.Truncated > 0 {
			j.warn("%s lists or maps were too long to print whole, and have %q; use -each for their elements",
				human.Count(result.Truncated), printable.Ellipsis)
		}
		if result.FarTimes > 0 {
			j.warn("%s times are null, since no timestamp holds them", human.Count(result.FarTimes))
		}
		if result.LeftOut != "" {
			j.warn("%s", result.LeftOut)
		}
		return result, err
	}
	if *j.output == "-" {
		_, err := write(j.stdout)
		return err
	}
	return j.writeFile(output, write)
}

// writeFile writes the output file. An existing file is replaced only if the export succeeds.
func (j *exportJob) writeFile(output outfile.Output, write func(io.Writer) (export.Result, error)) error {
	file, err := outfile.Create(output)
	if err != nil {
		return err
	}
	defer file.Discard()
	result, err := write(file)
	if err != nil {
		if export.IsOutput(err) {
			return outfile.Describe(*j.output, err)
		}
		return err
	}
	if _, err := file.Commit(); err != nil {
		return err
	}
	// The summary goes to standard error, because the output file may be standard output.
	_, err = fmt.Fprintf(j.stderr, "wrote %s: rows %s, columns %d, ticks %s, runs %s\n", printable.Clean(*j.output),
		human.Count(result.Rows), result.Columns, human.Count(result.Ticks), human.Count(result.Runs))
	return err
}

func (j *exportJob) chooseFormat() (export.Format, error) {
	formats := map[string]export.Format{"parquet": export.Parquet, "csv": export.CSV}
	normalize := func(name string) string { return strings.ToLower(strings.Trim(name, ". ")) }
	fromFlag, flagKnown := formats[normalize(*j.format)]
	fromExtension, extensionKnown := formats[normalize(filepath.Ext(*j.output))]
	switch {
	case *j.output == "":
		return 0, usage.Errorf("say where to write, as in -o out.parquet or -o out.csv")
	case *j.format != "" && !flagKnown:
		return 0, usage.Errorf("there is no format %.80q; want parquet or csv", *j.format)
	case flagKnown && extensionKnown && fromFlag != fromExtension:
		return 0, usage.Errorf("-format %s does not go with %q", *j.format, *j.output)
	case flagKnown:
		return fromFlag, nil
	case extensionKnown:
		return fromExtension, nil
	case *j.output == "-":
		return export.CSV, nil
	}
	return 0, usage.Errorf("%q does not end in .parquet or .csv; rename it, or add -format", *j.output)
}

func (j *exportJob) checkFiles(files []string) error {
	seen := map[string]bool{}
	for _, path := range files {
		if *j.output != "-" && outfile.Same(path, *j.output) {
			return usage.Errorf("-o would replace the recording %q", path)
		}
		clean := filepath.Clean(path)
		if seen[clean] {
			return usage.Errorf("%q is named twice", path)
		}
		seen[clean] = true
	}
	return nil
}
