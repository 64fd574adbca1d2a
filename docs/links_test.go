package docs

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	link         = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	codeSpan     = regexp.MustCompile("`[^`\n]*`")
	heading      = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchors = regexp.MustCompile(`\]\([^)]*\)|[^\pL\pN _-]`)
	namedPage    = regexp.MustCompile(`\bdocs/[\w/-]+\.md(#[\w-]+)?`)
)

// anchors returns the anchors that GitHub gives to a page's headings.
func anchors(p page) []string {
	var names []string
	seen := map[string]int{}
	for _, match := range heading.FindAllStringSubmatch(p.prose, -1) {
		name := strings.ReplaceAll(notInAnchors.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-")
		if seen[name] == 0 {
			names = append(names, name)
		} else {
			names = append(names, fmt.Sprintf("%s-%d", name, seen[name]))
		}
		seen[name]++
	}
	return names
}

// checkTarget checks a file of the repository, and an anchor in it unless that is empty.
func checkTarget(t *testing.T, place, file, anchor string) {
	if _, err := fs.Stat(checkout, file); err != nil {
		t.Errorf("%s: there is no %s", place, file)
	} else if anchor != "" && !slices.Contains(anchors(readPage(t, file)), anchor) {
		t.Errorf("%s: %s has no #%s", place, file, anchor)
	}
}

func TestLinksInTheManual(t *testing.T) {
	for _, from := range pagePaths(t) {
		for i, line := range strings.Split(readPage(t, from).prose, "\n") {
			for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(line, ""), -1) {
				if strings.Contains(match[1], "://") {
					continue
				}
				relative, anchor, _ := strings.Cut(match[1], "#")
				file := from
				if relative != "" {
					file = path.Join(path.Dir(from), relative)
				}
				checkTarget(t, fmt.Sprintf("%s:%d", from, i+1), file, anchor)
			}
		}
	}
}

// sourceFiles lists the repository's code, scripts and pages of the panel.
var sourceFiles = sync.OnceValues(func() ([]string, error) {
	// Scripts and the Makefile have no extension.
	extensions := []string{".go", ".s", ".js", ".mjs", ".html", ".sh", ""}
	var files []string
	err := fs.WalkDir(checkout, ".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "node_modules"}, entry.Name()):
			return fs.SkipDir
		case entry.Type().IsRegular() && slices.Contains(extensions, path.Ext(file)):
			files = append(files, file)
		}
		return nil
	})
	return files, err
})

func TestLinksInSource(t *testing.T) {
	files, err := sourceFiles()
	require.NoError(t, err)
	for _, from := range files {
		for _, target := range namedPage.FindAllString(readFile(t, from), -1) {
			file, anchor, _ := strings.Cut(target, "#")
			checkTarget(t, from, file, anchor)
		}
	}
}
