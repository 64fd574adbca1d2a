package debugcore

import "github.com/massdebug/massdebug/internal/search"

// analysisState is what searches and summaries keep between calls.
type analysisState struct{ programs map[string]*search.Program }

// compile returns the program for a search, compiling it once.
func (d *Debugger) compile(where string) (*search.Program, error) {
	if program := d.analysis.programs[where]; program != nil {
		return program, nil
	}
	program, err := search.Compile(d.world, where)
	if err == nil {
		d.analysis.programs = map[string]*search.Program{where: program}
	}
	return program, err
}
