package search

import (
	"go/scanner"
	"go/token"
	"regexp"
	"strings"
	"unicode"
)

// This file handles text that people type into a search box but Go's parser rejects.

// onOneLine replaces line comments, line breaks and unusual spaces with plain spaces, without changing
// any offset. Otherwise Go would end the expression at a line break before an operator.
func onOneLine(text string) []byte {
	line := []byte(strings.ReplaceAll(text, "\n", " "))
	blank := func(offset, length int) { copy(line[offset:], strings.Repeat(" ", length)) }
	var words scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(text))
	words.Init(file, []byte(text), nil, scanner.ScanComments)
	for {
		at, kind, word := words.Scan()
		switch offset := file.Offset(at); {
		case kind == token.EOF:
			return line
		case kind == token.STRING: // restore any line breaks inside the string
			copy(line[offset:], text[offset:offset+len(word)])
		case kind == token.COMMENT && strings.HasPrefix(word, "//"):
			blank(offset, len(word))
		case kind == token.ILLEGAL && strings.TrimFunc(word, isSpaceOrBOM) == "":
			blank(offset, len(word))
		}
	}
}

func isSpaceOrBOM(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' }

// commonMistakes are tried in order on an expression that does not parse, after its quoted text is blanked.
var commonMistakes = []struct {
	pattern *regexp.Regexp
	advice  string
}{
	{regexp.MustCompile(`[“”„‘’]`), `write text in straight double quotes, as in "fox"`},
	{regexp.MustCompile(`#`), "a UID such as #42 must be the whole search; beside other conditions, name its field"},
	{regexp.MustCompile(`(?i)\bnot\s`), "write ! for not"},
	{regexp.MustCompile(`[=!]==`), "write == or != to compare"},
	{regexp.MustCompile(`(?i)\s(contains|like)\s`), `write it as in contains(Name.Text, "fox")`},
	{regexp.MustCompile(`<>`), "write != to compare"},
	{regexp.MustCompile(`=[<>]`), "write <= or >= to compare"},
	{regexp.MustCompile(`\b\d[\d.]*(ns|us|µs|ms|s|m|h)\b`), `write a duration as in 5*time.Second, or "5s"`},
	{regexp.MustCompile(`\d,\d`), "write a number without commas, as in 1000, 1_000 or 0.5"},
}

var (
	quoted = regexp.MustCompile(`"(\\.|[^"\\])*"`)
	// uidAlone is a UID as the panel and the inspector show it.
	uidAlone = regexp.MustCompile(`^\s*#\s*(-?\d[\d,_]*)\s*$`)
)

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
	case "where":
		return "only a summary takes where, with a condition after it; elsewhere write &&"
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
