package source

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"go/types"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// findDrift says why the source is not that of the recorded build, or may not be. It returns "" if nothing shows that.
// It looks at the packages that have been checked, and at one more sign that the caller may have found.
func (c *code) findDrift(ctx context.Context, sign string) string {
	changed, compared := c.changedSinceCommit(ctx)
	if reason := cmp.Or(changed, c.changedType(), sign); reason != "" {
		return "the source is not the recorded build, so its lines and names may be wrong: " + reason
	}
	if reason := c.newerFile(); reason != "" && !compared {
		return "the source may not be the recorded build: " + reason
	}
	return ""
}

// ownFiles maps the names of the user's files, as lines show them, to their text.
func (c *code) ownFiles() map[string][]byte {
	files := map[string][]byte{}
	for _, u := range c.units {
		if !u.isOwn() {
			continue
		}
		for path, text := range u.text {
			files[c.fileName(u, path)] = text
		}
	}
	return files
}

var commitID = regexp.MustCompile(`^[0-9a-f]{40}([0-9a-f]{24})?$`)

// changedSinceCommit compares the files with the recorded commit, if Git has that. It hashes them itself, since
// "git diff" may run the repository's filters and write its index.
func (c *code) changedSinceCommit(ctx context.Context) (reason string, compared bool) {
	commit := c.program.Commit
	if !commitID.MatchString(commit) {
		return "", false
	}
	cmd := exec.CommandContext(ctx, "git", "-c", "protocol.allow=never", "ls-tree", "-r", "-z", commit)
	cmd.Dir = c.dir
	cmd.Env = append(cmd.Environ(), "GIT_NO_LAZY_FETCH=1")
	out, err := cmd.Output()
	if err != nil {
		return "", false
	}
	blobs := map[string]string{}
	for entry := range strings.SplitSeq(string(out), "\x00") {
		about, name, _ := strings.Cut(entry, "\t")
		blobs[name] = about[strings.LastIndexByte(about, ' ')+1:]
	}
	files := c.ownFiles()
	compared = true
	for _, name := range slices.Sorted(maps.Keys(files)) {
		blob, tracked := blobs[name]
		if !tracked {
			compared = false // it is new, or Git ignores it
			continue
		}
		withoutCR := bytes.ReplaceAll(files[name], []byte("\r\n"), []byte("\n"))
		if !isBlob(blob, files[name]) && !isBlob(blob, withoutCR) {
			return fmt.Sprintf("%s differs from commit %.7s", name, commit), true
		}
	}
	return "", compared
}

func isBlob(id string, text []byte) bool {
	object := fmt.Appendf(nil, "blob %d\x00%s", len(text), text)
	return id == fmt.Sprintf("%x", sha1.Sum(object)) || id == fmt.Sprintf("%x", sha256.Sum256(object))
}

// changedType names a recorded struct whose fields are not those of the source.
func (c *code) changedType() string {
	var changed []string
	for t, recorded := range c.program.Fields {
		hasFields := func(named *types.Named) bool {
			var names []string
			if shape, ok := named.Underlying().(*types.Struct); ok {
				for field := range shape.Fields() {
					names = append(names, field.Name())
				}
			}
			return slices.Equal(names, recorded)
		}
		found := c.typesNamed(t)
		if len(found) > 0 && c.isOwnPackage(found[0].Obj().Pkg()) && !slices.ContainsFunc(found, hasFields) {
			changed = append(changed, t.Name)
		}
	}
	if len(changed) == 0 {
		return ""
	}
	return slices.Min(changed) + " has other fields"
}

func (c *code) isOwnPackage(pkg *types.Package) bool {
	return slices.ContainsFunc(c.checked(), func(u *unit) bool { return u.types == pkg && u.isOwn() })
}

// movedSystem names a system that the source begins in the recorded file, but not at the recorded line.
func (a *analysis) movedSystem() string {
	for _, system := range slices.Sorted(maps.Keys(a.program.Systems)) {
		origin := a.program.Systems[system]
		inFile := func(b begin) bool {
			return filepath.Base(a.files.Position(statementPos(b.frame, b.at)).Filename) == origin.File
		}
		atLine := func(b begin) bool { return a.isAt(b, origin) }
		if slices.ContainsFunc(a.begins, inFile) && !slices.ContainsFunc(a.begins, atLine) {
			return fmt.Sprintf("%s:%d no longer begins %s", origin.File, origin.Line, system)
		}
	}
	return ""
}

func (c *code) newerFile() string {
	if c.program.Recorded.IsZero() {
		return ""
	}
	for _, name := range slices.Sorted(maps.Keys(c.ownFiles())) {
		info, err := os.Stat(filepath.Join(c.dir, name))
		if err == nil && info.ModTime().After(c.program.Recorded) {
			return name + " is newer than the recording"
		}
	}
	return ""
}
