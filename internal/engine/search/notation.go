package search

// An expression is parsed by Go's parser, though it is not quite Go. So each piece that Go lacks is first replaced by
// one of the same length that Go has. All offsets stay the same, and the compiler takes names from the text as typed.
//
//	typed                      parsed                     restored as
//	X<-1                       X<^1                       a minus sign
//	x where c                  x ||    c                  whereOperator
//	Link == #42 (entity 7.0)   Link == ________________   an entity; see entityIn
//	Cells[{X:1 Y:2}]           Cells[_________]           a key as it is printed

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"strings"
	"unicode"

	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

const (
	whereWord = "where"
	// whereOperator stands for "where" in a tree. It binds less tightly than any other operator.
	whereOperator = token.IF
	// placeholder fills the identifier that stands for text which Go cannot parse.
	placeholder = '_'
)

// A word is a token of Go, at an offset in the expression.
type word struct {
	offset int
	kind   token.Token
	text   string
}

func (w word) end() int { return w.offset + len(w.text) }

// wordsOf scans a text from an offset on. It leaves out the semicolons that Go inserts.
func wordsOf(text string, from int) []word {
	var words []word
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(text)-from)
	s.Init(file, []byte(text[from:]), nil, scanner.ScanComments)
	for {
		at, kind, literal := s.Scan()
		if kind == token.EOF {
			return words
		}
		if literal != "\n" {
			words = append(words, word{from + file.Offset(at), kind, literal})
		}
	}
}

// translation is an expression on its way to becoming Go.
type translation struct {
	text     string
	line     []byte
	comments []word
	brackets []int // the offsets of those that are open
}

// translate returns an expression as Go on one line, and its line comments. Go would end an expression at a line
// break before an operator.
func translate(text string) (line []byte, comments []word) {
	t := translation{text: text, line: []byte(strings.ReplaceAll(text, "\n", " "))}
	afterValue := false
	for words := wordsOf(text, 0); len(words) > 0; {
		w := words[0]
		words = words[1:]
		if end := t.endOfEntity(w); end > 0 {
			t.fill(w.offset, end, placeholder)
			words = wordsOf(text, end)
			afterValue = true
			continue
		}
		t.translateWord(w, afterValue)
		if w.kind != token.COMMENT && w.kind != token.ILLEGAL {
			afterValue = w.kind.IsLiteral() || w.kind == token.RPAREN || w.kind == token.RBRACK
		}
	}
	return t.line, t.comments
}

func (t *translation) fill(start, end int, with byte) {
	copy(t.line[start:], bytes.Repeat([]byte{with}, end-start))
}

// endOfEntity returns where the name of an entity ends, or 0 if none starts at a word. A bare 7.0 is left as a number,
// unless a path starts there.
func (t *translation) endOfEntity(w word) int {
	if w.text != "#" && w.text != "entity" && w.kind != token.FLOAT {
		return 0
	}
	text := strings.TrimRightFunc(t.text, unicode.IsSpace)
	_, rest, ok := snapshot.CutRef(text[w.offset:])
	end := len(text) - len(rest)
	if ok && (end > w.end() || strings.HasPrefix(rest, ".")) {
		return end
	}
	return 0
}

func (t *translation) translateWord(w word, afterValue bool) {
	switch {
	case w.kind == token.STRING: // restore any line breaks inside the string
		copy(t.line[w.offset:], t.text[w.offset:w.end()])
	case w.kind == token.COMMENT && strings.HasPrefix(w.text, "//"):
		t.fill(w.offset, w.end(), ' ')
		t.comments = append(t.comments, w)
	case w.kind == token.ILLEGAL && strings.TrimFunc(w.text, isSpaceOrBOM) == "":
		t.fill(w.offset, w.end(), ' ')
	case w.kind == token.ARROW && afterValue:
		copy(t.line[w.offset:], "<^")
	case w.text == whereWord && afterValue:
		copy(t.line[w.offset:], "||   ")
	case w.kind == token.LBRACK:
		t.brackets = append(t.brackets, w.offset)
	case w.kind == token.RBRACK && len(t.brackets) > 0:
		last := len(t.brackets) - 1
		t.hidePrintedKey(t.brackets[last]+1, w.offset)
		t.brackets = t.brackets[:last]
	}
}

func isSpaceOrBOM(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' }

// hidePrintedKey replaces the text between two brackets, unless Go can parse it.
func (t *translation) hidePrintedKey(start, end int) {
	if strings.TrimSpace(t.text[start:end]) == "" {
		return
	}
	if _, err := parser.ParseExpr(string(t.line[start:end])); err != nil {
		t.fill(start, end, placeholder)
	}
}

// restoreOperators gives a parsed tree the operators that were typed.
func (s *source) restoreOperators() {
	var nodes []*ast.BinaryExpr
	for node := range ast.Preorder(s.tree) {
		switch e := node.(type) {
		case *ast.UnaryExpr:
			if e.Op == token.XOR && s.text[s.offset(e.OpPos)] == '-' {
				e.Op = token.SUB
			}
		case *ast.BinaryExpr:
			nodes = append(nodes, e)
		}
	}
	for i := len(nodes) - 1; i >= 0; i-- { // operands before their operators
		s.restoreWhere(nodes[i])
	}
}

func (s *source) restoreWhere(e *ast.BinaryExpr) {
	if e.Op != token.LOR {
		return
	}
	if strings.HasPrefix(s.text[s.offset(e.OpPos):], whereWord) {
		e.Op = whereOperator
		return
	}
	// "x where a || b" has been parsed as "(x where a) || b".
	if left, ok := e.X.(*ast.BinaryExpr); ok && left.Op == whereOperator {
		either := &ast.BinaryExpr{X: left.Y, OpPos: e.OpPos, Op: token.LOR, Y: e.Y}
		*e = ast.BinaryExpr{X: left.X, OpPos: left.OpPos, Op: whereOperator, Y: either}
	}
}
