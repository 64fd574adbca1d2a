package search

import "github.com/massdebug/massdebug/internal/engine/omit"

// Omissions lists what the program passes over.
func (p *Program) Omissions() omit.List {
	if p.LeftOut == "" {
		return nil
	}
	return omit.List{{Kind: omit.Locked, Text: p.LeftOut}}
}
