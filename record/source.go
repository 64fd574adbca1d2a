package record

import (
	"fmt"
	"strings"

	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// Source looks things up in the source of the recorded program. The massdebug command supplies one. Any goroutine may
// call its methods.
type Source interface {
	// Statements lists the statements that can have made a change. The warning is about the source as a whole: it says
	// why that could not be read, or that it is not the recorded build.
	Statements(SourceQuery) (found Statements, warning string)
	// Constants lists the constants of a named integer type that has no String method. If they may have changed since the
	// recording, it leaves all of their names empty.
	Constants(pkg, name string) []Constant
}

// UseSource makes the recording's answers name the statements that can have made their changes, and gives names to
// constants. Call it on the result of [Open], before any other use.
func (r *Recording) UseSource(source Source) {
	if r == nil || r.past == nil || r.past.IsLive() {
		return
	}
	r.source = source
	r.past.Player.Constants = func(pkg, name string) []types.Constant {
		var list []types.Constant
		for _, c := range source.Constants(pkg, name) {
			list = append(list, types.Constant(c))
		}
		return list
	}
}

// SourceQuery describes a change whose statements are wanted.
type SourceQuery struct {
	// System is empty if it is not known. BetweenTicks reports that it ran outside a tick, as in setting up.
	System       string `json:"system"`
	BetweenTicks bool   `json:"between_ticks,omitempty"`
	Action       Action `json:"action"`
	// Field is a path such as "Route.Points[2].X", or a component. For an entity that is created it is one of its
	// components, or empty.
	Field string `json:"field,omitempty"`
}

// Action is what a statement does to the world.
type Action string

// The actions.
const (
	Writes           Action = "write"
	Creates          Action = "create"
	Removes          Action = "remove"
	AddsComponent    Action = "add component"
	RemovesComponent Action = "remove component"
)

// Statements lists the statements that can have made a change, and are reached from its system.
type Statements struct {
	SourceQuery
	Lines []SourceLine `json:"lines"`
	// WholeProgram reports that the lines could not be narrowed down to the system's.
	WholeProgram bool `json:"whole_program,omitempty"`
	// Note says that there are several or none, or why they may not be the system's.
	Note string `json:"note,omitempty"`
}

// SourceLine is a statement of the recorded program.
type SourceLine struct {
	// File is the path in the program's module.
	File string `json:"file"`
	Line int    `json:"line"`
	// Text is the statement's first line.
	Text string `json:"text"`
}

// Constant is a name that the source gives to a value of an integer type. Value is sign-extended.
type Constant struct {
	Name  string
	Value uint64
}

// String returns text such as "move.go:29: p.X += v.X".
func (l SourceLine) String() string {
	return printable.Clean(fmt.Sprintf("%s:%d: %s", l.File, l.Line, l.Text))
}

// maxPrintedLines limits the text of one Statements. Its JSON has all lines.
const maxPrintedLines = 6

// String returns a heading, and an indented line for each of the first statements.
func (s Statements) String() string { return strings.Join(s.text(maxPrintedLines), "\n") }

func (s Statements) text(limit int) []string {
	heading := s.heading()
	if s.Note != "" {
		heading += " (" + s.Note + ")"
	}
	if len(s.Lines) > 0 {
		heading += ":"
	}
	lines := []string{printable.Clean(heading)}
	for _, line := range s.Lines[:min(len(s.Lines), limit)] {
		lines = append(lines, "  "+line.String())
	}
	if more := len(s.Lines) - limit; more > 0 {
		lines = append(lines, "  and "+human.Count(more)+" more")
	}
	return lines
}

func (s Statements) heading() string {
	who := s.System
	if who == "" {
		who = "the program"
	}
	switch {
	case s.Action == Creates && s.Field == "":
		return "where " + who + " creates entities"
	case s.Action == Creates:
		return "where " + who + " creates entities with " + s.Field
	case s.Action == Removes:
		return "where " + who + " removes entities"
	case s.Action == AddsComponent:
		return "where " + who + " adds " + s.Field
	case s.Action == RemovesComponent:
		return "where " + who + " removes " + s.Field
	}
	return "where " + who + " writes " + s.Field
}
