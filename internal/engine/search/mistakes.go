package search

import (
	"go/ast"
	"go/token"
	"regexp"
	"strings"
)

// This file handles text that people type into a search box, and that Go rejects or reads in another way.

// refuseOctal fails for a number such as 0100, which is 64 in Go and 100 to most people.
func (s *source) refuseOctal(literal *ast.BasicLit) error {
	digits := strings.TrimLeft(literal.Value, "0_")
	isOctal := literal.Kind == token.INT && literal.Value[0] == '0' && strings.Trim(digits, "01234567_") == ""
	if isOctal && len(digits) > 1 {
		return s.errorf(literal, "%.40s would be octal in Go; write %.40s, or 0o%.40s for octal",
			literal.Value, digits, digits)
	}
	return nil
}

// refuseFloorDivision fails for a comment that is an expression, as in "x // 2". Python divides so.
func (c *compiler) refuseFloorDivision() error {
	for _, comment := range c.comments {
		rest, err := parse(strings.TrimPrefix(comment.text, "//"))
		if err != nil {
			continue
		}
		for node := range ast.Preorder(rest.tree) {
			if c.isNumberOrField(&rest, node) {
				return c.errorAt(comment.offset, "// starts a comment; to divide, write a / b or int(a / b)")
			}
		}
	}
	return nil
}

func (c *compiler) isNumberOrField(s *source, node ast.Node) bool {
	switch e := node.(type) {
	case *ast.BasicLit:
		return e.Kind == token.INT || e.Kind == token.FLOAT
	case *ast.Ident, *ast.SelectorExpr:
		f, err := c.schema.Field(s.textOf(e.(ast.Expr)))
		return err == nil && operandOf(f).kind() == numberKind
	}
	return false
}

// commonMistakes are tried in order on an expression that does not parse, after its quoted text is blanked.
var commonMistakes = []struct {
	pattern *regexp.Regexp
	advice  string
}{
	{regexp.MustCompile(`[“”„‘’]`), `write text in straight double quotes, as in "fox"`},
	{regexp.MustCompile(`#(\D|$)`), "write a UID as in #42"},
	{regexp.MustCompile(`(?i)\bnot\s`), "write ! for not"},
	{regexp.MustCompile(`[=!]==`), "write == or != to compare"},
	{regexp.MustCompile(`(?i)\s(contains|like)\s`), `write it as in contains(Name.Text, "fox")`},
	{regexp.MustCompile(`\swhere\s*$`), "where needs a condition after it"},
	{regexp.MustCompile(`<>`), "write != to compare"},
	{regexp.MustCompile(`=[<>]`), "write <= or >= to compare"},
	{regexp.MustCompile(`\b\d[\d.]*(ns|us|µs|ms|s|m|h)\b`), `write a duration as in 5*time.Second, or "5s"`},
	{regexp.MustCompile(`\d,\d`), "write a number without commas, as in 1000, 1_000 or 0.5"},
}

var quoted = regexp.MustCompile(`"(\\.|[^"\\])*"`)

// explainSyntaxError turns the parser's offset and message into those that the user sees.
func explainSyntaxError(text string, offset int, message string) (int, string) {
	unquoted := quoted.ReplaceAllStringFunc(text, func(match string) string { return strings.Repeat(" ", len(match)) })
	for _, mistake := range commonMistakes {
		if at := mistake.pattern.FindStringIndex(unquoted); at != nil && at[0] <= offset {
			return at[0], mistake.advice
		}
	}
	return offset, rewordParserMessage(message)
}

func rewordParserMessage(message string) string {
	_, found, _ := strings.Cut(message, ", found ")
	switch strings.ToLower(found) {
	case "'='":
		return "write == to compare"
	case "and":
		return "write && for and"
	case "or":
		return "write || for or"
	case "'eof'", "newline":
		return "the expression ends too early"
	}
	if strings.Contains(message, "before newline in argument list") {
		return "the expression ends too early: a ( is not closed"
	}
	if strings.Contains(message, "rune literal") {
		return "write text in double quotes"
	}
	return strings.Replace(message, "'EOF'", "the end", 1)
}
