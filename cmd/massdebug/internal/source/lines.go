package source

import (
	"cmp"
	"go/ast"
	"go/token"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/astutil"
	"golang.org/x/tools/go/ssa"

	"github.com/massdebug/massdebug/record"
)

// linesOf returns the statements of some effects, each once, by file and line.
func (a *analysis) linesOf(effects []effect) []record.SourceLine {
	lines := []record.SourceLine{}
	seen := map[token.Pos]bool{}
	for _, e := range effects {
		pos := a.blamedPos(e)
		if seen[pos] {
			continue
		}
		seen[pos] = true
		if line, ok := a.lineAt(pos); ok {
			lines = append(lines, line)
		}
	}
	slices.SortFunc(lines, func(x, y record.SourceLine) int {
		return cmp.Or(cmp.Compare(x.File, y.File), cmp.Compare(x.Line, y.Line), cmp.Compare(x.Text, y.Text))
	})
	return slices.Compact(lines)
}

// blamedPos returns where an effect is or, if that is in a library, the user's call that leads there. A
// library's system has no such call.
func (a *analysis) blamedPos(e effect) token.Pos {
	if !a.isOwn(e.frame.function) && e.frame.site != nil && !callsScheduler(e.frame.site) {
		return e.frame.site.Pos()
	}
	return statementPos(e.frame, e.at)
}

func callsScheduler(site ssa.Instruction) bool {
	callee := site.(ssa.CallInstruction).Common().StaticCallee()
	return callee != nil && callee.Pkg != nil && isScheduler(callee.Pkg.Pkg.Path())
}

// statementPos returns an instruction's place in the source. A wrapper, such as a method value, has that of its call.
func statementPos(f *frame, at ssa.Instruction) token.Pos {
	if at.Pos().IsValid() && f.function.Syntax() != nil || f.site == nil {
		return at.Pos()
	}
	return f.site.Pos()
}

func (c *code) lineAt(pos token.Pos) (record.SourceLine, bool) {
	for _, u := range c.units {
		for _, file := range u.syntax {
			if file.FileStart <= pos && pos < file.FileEnd {
				return c.lineIn(u, file, pos), true
			}
		}
	}
	return record.SourceLine{}, false
}

func (c *code) lineIn(u *unit, file *ast.File, pos token.Pos) record.SourceLine {
	enclosing, _ := astutil.PathEnclosingInterval(file, pos, pos)
	statement := enclosing[0]
	for _, node := range enclosing {
		statement = node
		_, isStatement := node.(ast.Stmt)
		_, isVariable := node.(*ast.ValueSpec)
		if isStatement || isVariable {
			break
		}
	}
	start := c.files.PositionFor(statement.Pos(), false)
	end := c.files.PositionFor(statement.End(), false)
	text, _, continues := strings.Cut(string(u.text[start.Filename][start.Offset:end.Offset]), "\n")
	text = strings.TrimSpace(text)
	if continues {
		text += " …"
	}
	return record.SourceLine{File: c.fileName(u, start.Filename), Line: start.Line, Text: text}
}

// fileName returns a file's path in the program's module. A file of another module goes by its import path.
func (c *code) fileName(u *unit, file string) string {
	if relative, err := filepath.Rel(c.dir, file); err == nil && u.isOwn() {
		return filepath.ToSlash(relative)
	}
	return path.Join(u.path(), filepath.Base(file))
}
