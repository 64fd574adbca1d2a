package source

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// listed is a package as "go list" describes it.
type listed struct {
	// ImportPath is unique. In a test it may be followed by the test's name in brackets.
	ImportPath string
	Name, Dir  string
	Standard   bool
	DepOnly    bool
	GoFiles    []string
	CgoFiles   []string
	Imports    []string
	ImportMap  map[string]string
	Deps       []string
	Module     *module
	Error      *struct{ Err string }
}

type module struct {
	Path, Version, Dir, GoVersion string
	Main                          bool
	Replace                       *module
}

const listedFields = "ImportPath,Name,Dir,Standard,DepOnly,GoFiles,CgoFiles,Imports,ImportMap,Deps,Module,Error"

func (p *listed) path() string {
	path, _, _ := strings.Cut(p.ImportPath, " ")
	return path
}

// isOwn reports whether the user can edit a package, and it is neither an ECS nor the debugger.
func (p *listed) isOwn() bool {
	if p.Module == nil || isECS(p.path()) || isScheduler(p.path()) || p.Name != "main" && isDebugger(p.path()) {
		return false
	}
	return p.Module.Main || p.Module.Replace != nil && p.Module.Replace.Version == ""
}

// listing holds packages by their ImportPath.
type listing map[string]*listed

// findProgram lists the packages of a program, and returns its main packages. There are several if the recording
// fits them equally well.
func findProgram(ctx context.Context, dir string, program *Program) (listing, []*listed, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, nil, err
	}
	root, err := moduleRoot(dir)
	if err != nil {
		return nil, nil, err
	}
	notHere := fmt.Errorf("the module in %s does not have the recorded program; name its folder with -source", root)
	if importPath.MatchString(program.Package) && !strings.HasPrefix(program.Package, "command-line-arguments") {
		args := []string{program.Package}
		if tested, isTest := strings.CutSuffix(program.Package, ".test"); isTest {
			args = []string{"-test", tested}
		}
		packages, err := goList(ctx, dir, args...)
		if err != nil {
			return nil, nil, err
		}
		main := packages[program.Package]
		if main == nil || main.Module == nil {
			return nil, nil, notHere
		}
		return packages, []*listed{main}, nil
	}
	packages, err := goList(ctx, dir, "./...", filepath.Join(root, "..."))
	if err != nil {
		return nil, nil, err
	}
	mains := packages.bestFits(program, dir)
	if len(mains) == 0 {
		return nil, nil, notHere
	}
	return packages, mains, nil
}

// importPath keeps a path from a recording from being taken for a flag, a pattern or a folder.
var importPath = regexp.MustCompile(`^\w[\w~+-]*([./][\w~+-]+)*$`)

// moduleRoot returns the nearest folder at or above dir that has a module or a workspace.
func moduleRoot(dir string) (string, error) {
	if _, err := os.ReadDir(dir); err != nil {
		return "", err
	}
	for at := dir; ; at = filepath.Dir(at) {
		for _, name := range []string{"go.mod", "go.work"} {
			if _, err := os.Stat(filepath.Join(at, name)); err == nil {
				return at, nil
			}
		}
		if at == filepath.Dir(at) {
			return "", fmt.Errorf("%s is in no Go module; name the program's folder with -source", dir)
		}
	}
}

// goList only reads files. It is asked for neither export data nor compiled files, which would run the compiler and cgo.
func goList(ctx context.Context, dir string, args ...string) (listing, error) {
	cmd := exec.CommandContext(ctx, "go", append([]string{"list", "-e", "-deps", "-json=" + listedFields}, args...)...)
	cmd.Dir = dir
	// GONOPROXY is needed too, since a private module is fetched whatever GOPROXY says.
	cmd.Env = append(cmd.Environ(), "GOFLAGS="+goFlags(), "GOTOOLCHAIN=local", "GO111MODULE=on",
		"GOPROXY=off", "GONOPROXY=none", "GOSUMDB=off", "GOVCS=*:off")
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("the go command is not on PATH")
	}
	if err != nil {
		return nil, fmt.Errorf("go list failed: %s", cmp.Or(oneLine(complaint.String()), err.Error()))
	}
	packages := listing{}
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		p := new(listed)
		if err := decoder.Decode(p); err != nil {
			return nil, fmt.Errorf("go list failed: %w", err)
		}
		packages[p.ImportPath] = p
	}
	return packages, nil
}

// goFlags keeps only the build tags of the user's GOFLAGS. Other flags, such as -mod=mod, may write or run something.
func goFlags() string {
	flags := []string{"-buildvcs=false", "-pgo=off"}
	for flag := range strings.FieldsSeq(os.Getenv("GOFLAGS")) {
		if strings.HasPrefix(strings.TrimLeft(flag, "-"), "tags=") {
			flags = append(flags, flag)
		}
	}
	return strings.Join(flags, " ")
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// bestFits returns the packages that have the most of a recording's types and systems. Among equals it prefers main
// packages, and then those under dir.
func (l listing) bestFits(program *Program, dir string) []*listed {
	words := map[*listed]map[string]bool{}
	for _, p := range l {
		if p.isOwn() {
			words[p] = wordsOf(p)
		}
	}
	var best []*listed
	var bestScore []int
	for p := range words {
		if p.DepOnly {
			continue
		}
		types, systems := l.fit(p, program, words)
		if types == 0 {
			continue
		}
		score := []int{types, systems, count(p.Name == "main"), count(isUnder(p.Dir, dir))}
		switch slices.Compare(score, bestScore) {
		case 1:
			best = []*listed{p}
			bestScore = score
		case 0:
			best = append(best, p)
		}
	}
	slices.SortFunc(best, func(a, b *listed) int { return cmp.Compare(a.ImportPath, b.ImportPath) })
	return best
}

// fit counts the recorded types and systems that a package and its imports seem to have. It counts no types if most of
// those from a main package are missing, since any program may have a few of the same names.
func (l listing) fit(p *listed, program *Program, words map[*listed]map[string]bool) (types, systems int) {
	missing := 0
	for _, t := range program.World {
		name, _, _ := strings.Cut(t.Name, "[")
		switch {
		case t.Package == "main" && p.Name == "main" && words[p][name]:
			types++
		case t.Package == "main":
			missing++
		case isECS(t.Package) || isScheduler(t.Package):
		case t.Package == p.ImportPath || slices.Contains(p.Deps, t.Package):
			types++
		}
	}
	if missing >= types {
		return 0, 0
	}
	for name := range program.Systems {
		has := func(path string) bool { return words[l[path]][name] || words[l[path]][strconv.Quote(name)] }
		systems += count(has(p.ImportPath) || slices.ContainsFunc(p.Deps, has))
	}
	return types, systems
}

var word = regexp.MustCompile(`"[^"\n]*"|[\pL_][\pL\d_]*`)

// wordsOf returns the identifiers and the quoted strings of a package, roughly.
func wordsOf(p *listed) map[string]bool {
	words := map[string]bool{}
	for _, name := range slices.Concat(p.GoFiles, p.CgoFiles) {
		text, _ := os.ReadFile(filepath.Join(p.Dir, name)) // the type check reports a file that cannot be read
		for _, found := range word.FindAllString(string(text), -1) {
			words[found] = true
		}
	}
	return words
}

func isUnder(path, dir string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
