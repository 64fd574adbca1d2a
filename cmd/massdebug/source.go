package main

import (
	"cmp"
	"errors"
	"sync"

	"github.com/massdebug/massdebug/cmd/massdebug/internal/source"
	"github.com/massdebug/massdebug/internal/base/usage"
	"github.com/massdebug/massdebug/internal/query"
	"github.com/massdebug/massdebug/record"
)

// noSource is the value of -source that turns it off.
const noSource = "off"

// defaultSource stands for a -source that was not given.
var defaultSource = "."

// declareSource adds the flag that names the program's source. A command without that flag reads no source.
func (c *call) declareSource(params *query.Params) {
	c.sourceDir = params.Text(query.Param{Flag: "source",
		Help: "DIR: the program's source, for lines and constants' names, or off (default the working folder's module)"})
}

// useSource gives a file's answers the source, which is read only when one of them needs it.
func (c *call) useSource(file *record.Recording, path string) {
	if c.sourceDir == nil {
		return
	}
	dir := cmp.Or(*c.sourceDir, defaultSource)
	if dir == noSource {
		return
	}
	program := func() (source.Program, error) { return source.ReadProgram(path) }
	file.UseSource(notingSource{
		source:   source.New(c.ctx, dir, program),
		isChosen: *c.sourceDir != "",
		trouble:  &c.sourceTrouble,
	})
}

// sourceTrouble is what went wrong with the source in one call. Any goroutine may use it.
type sourceTrouble struct {
	mu sync.Mutex
	// warning is for any answer that has used the source.
	warning string
	// noNames says why constants could not be looked up. It matters only if the user seems to have counted on names.
	noNames error
	// withheldNames reports that constants were found and not used, because of the warning.
	withheldNames bool
}

// notingSource is a source whose troubles are kept for standard error.
type notingSource struct {
	source *source.Source
	// isChosen reports that the user has named the source's folder.
	isChosen bool
	trouble  *sourceTrouble
}

func (s notingSource) Statements(q record.SourceQuery) (record.Statements, string) {
	found, warning := s.source.Statements(q)
	s.trouble.mu.Lock()
	defer s.trouble.mu.Unlock()
	s.trouble.warning = cmp.Or(warning, s.trouble.warning)
	return found, warning
}

// Constants returns no names if the source has changed since the recording, unless the user has chosen that source. A constant
// may have another value by now, and a search for its name would then match the wrong entities.
func (s notingSource) Constants(pkg, name string) []record.Constant {
	names, err := s.source.Names(source.TypeName{Package: pkg, Name: name})
	s.trouble.mu.Lock()
	defer s.trouble.mu.Unlock()
	s.trouble.warning = cmp.Or(s.trouble.warning, names.Warning)
	s.trouble.noNames = cmp.Or(s.trouble.noNames, err)
	if names.Warning != "" && !s.isChosen {
		s.trouble.withheldNames = true
		return make([]record.Constant, len(names.Constants))
	}
	return names.Constants
}

// warnOfSource prints at most one line about the source, given how the command has ended.
func (c *call) warnOfSource(err error) {
	trouble := &c.sourceTrouble
	trouble.mu.Lock()
	defer trouble.mu.Unlock()
	switch {
	case c.ctx.Err() != nil:
	case trouble.withheldNames:
		c.warn("%s; to use the names of its constants anyway, give -source .", trouble.warning)
	case trouble.warning != "":
		c.warn("%s", trouble.warning)
	case trouble.noNames != nil && (*c.sourceDir != "" || errors.Is(err, usage.ErrMayBeConstant)):
		c.warn("constants have no names: %v", trouble.noNames)
	}
}
