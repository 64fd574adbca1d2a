package docs

import (
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// checkout is the root of the repository.
var checkout = os.DirFS("..")

// page is one Markdown file of the manual.
type page struct {
	// path starts at the root of the repository.
	path string
	// prose is the text with the lines of its blocks left empty.
	prose  string
	blocks []block
}

// block is a fenced block of code.
type block struct {
	language string
	text     string
	// line is the number of the line that opens it.
	line int
}

// pagePaths lists the pages at the root of the repository and under docs.
func pagePaths(t *testing.T) []string {
	paths, err := fs.Glob(checkout, "*.md")
	require.NoError(t, err)
	require.NoError(t, fs.WalkDir(checkout, "docs", func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".md" {
			paths = append(paths, path)
		}
		return err
	}))
	require.Contains(t, paths, "README.md")
	return paths
}

func readFile(t *testing.T, path string) string {
	text, err := fs.ReadFile(checkout, path)
	require.NoError(t, err)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func readPage(t *testing.T, path string) page {
	p := page{path: path}
	var open *block
	var indent string
	for i, line := range strings.Split(readFile(t, path), "\n") {
		before, language, hasFence := strings.Cut(line, "```")
		isFence := hasFence && strings.TrimSpace(before) == ""
		switch {
		case isFence && open == nil:
			open = &block{language: language, line: i + 1}
			indent = before
		case isFence:
			p.blocks = append(p.blocks, *open)
			open = nil
		case open != nil:
			open.text += strings.TrimPrefix(line, indent) + "\n"
		default:
			p.prose += line
		}
		p.prose += "\n"
	}
	require.Nil(t, open, "%s has a block that is not closed", path)
	return p
}

// shows reports whether any block of the page matches a regular expression.
func (p page) shows(pattern string) bool {
	for _, b := range p.blocks {
		if regexp.MustCompile(pattern).MatchString(b.text) {
			return true
		}
	}
	return false
}

func TestPages(t *testing.T) {
	for _, path := range pagePaths(t) {
		t.Run(strings.TrimPrefix(path, "docs/"), func(t *testing.T) {
			t.Parallel()
			runPage(t, readPage(t, path))
		})
	}
}

func runPage(t *testing.T, p page) {
	assert.NotRegexp(t, `(?m)^\s*(~~~|\$ )`, p.prose, "%s: only a block in backticks is run", p.path)
	f := newFolder(t, p)
	for i, b := range p.blocks {
		p.blocks[i].text = f.withFreePort(b.text)
	}
	code := compileSnippets(f)
	for _, b := range p.blocks {
		f.place = fmt.Sprintf("%s:%d", p.path, b.line)
		switch b.language {
		case "go":
			code.run(b)
		case "console", "sh":
			f.runCommands(b)
		case "text", "json", "yaml", "sql":
			assert.NotRegexp(t, `(?m)^\$ `, b.text, "%s: a command belongs in a console block", f.place)
		default:
			t.Errorf("%s: no test knows a block of %q", f.place, b.language)
		}
	}
}

// freeAddress returns an address on loopback at which nothing listens.
func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

var (
	spaces    = regexp.MustCompile(`[ \t]+`)
	lineEdges = regexp.MustCompile(` ?\n ?`)
)

// matches reports whether a page shows what was printed.
func matches(shown, printed string) bool {
	tidy := func(text string) string {
		return lineEdges.ReplaceAllString(spaces.ReplaceAllString(strings.TrimSpace(text), " "), "\n")
	}
	pattern := strings.ReplaceAll(regexp.QuoteMeta(tidy(shown)), "…", ".*")
	return regexp.MustCompile("^(?s)" + pattern + "$").MatchString(tidy(printed))
}

func TestMatches(t *testing.T) {
	assert.True(t, matches("a  …\n…\n  z\n", "a 1.5\nb\nc\nz"))
	assert.False(t, matches("a\nz", "a\nb\nz"))
	assert.False(t, matches("a.c", "abc"))
	assert.False(t, matches("", "a"))
}

// TestTheTableOfBugs holds each row of the guide's table to a lead of "massdebug suspects".
func TestTheTableOfBugs(t *testing.T) {
	t.Parallel()
	p := readPage(t, "docs/guides/hunting.md")
	f := newFolder(t, page{path: p.path})
	f.recordCouriers()
	suspects := f.mustRun("massdebug suspects run.mdrec")

	rows := regexp.MustCompile("(?m)^\\| (\\d+) \\| `(\\w+)` \\|.*\\| `(.*)` \\|").FindAllStringSubmatch(p.prose, -1)
	require.Len(t, rows, 5)
	for _, row := range rows {
		heading := `\d\. tick ` + row[1] + ", " + row[2]
		statement := `\n +examples/couriers/systems.go:\d+: .*` + regexp.QuoteMeta(row[3])
		assert.Regexp(t, heading+`(\n   .*)*`+statement, suspects)
	}
}
