package docs

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
)

// imports has the packages that a snippet may use, by the name that it uses.
var imports = map[string]string{
	"bytes": "bytes", "context": "context", "errors": "errors", "fmt": "fmt", "http": "net/http", "io": "io",
	"json": "encoding/json", "log": "log", "math": "math", "os": "os", "rand": "math/rand/v2", "slices": "slices",
	"strings": "strings", "testing": "testing", "time": "time",

	"ecs":       "github.com/mlange-42/arche/ecs",
	"generic":   "github.com/mlange-42/arche/generic",
	"model":     "github.com/mlange-42/arche-model/model",
	"system":    "github.com/mlange-42/arche-model/system",
	"ark":       "github.com/mlange-42/ark/ecs",
	"app":       "github.com/mlange-42/ark-tools/app",
	"arksystem": "github.com/mlange-42/ark-tools/system",

	"massdebug": module, "appdebug": module + "/appdebug", "arkdebug": module + "/arkdebug",
	"battle": module + "/battle", "debugcore": module + "/debugcore", "debugtest": module + "/debugtest",
	"drawq": module + "/drawq", "modeldebug": module + "/modeldebug", "panel": module + "/panel",
	"pprof": module + "/pprof", "record": module + "/record", "render": module + "/render",
}

// givenNames are fresh in each block, even if an earlier block has declared them.
var givenNames = []string{"world", "d", "ctx", "t", "err"}

// statements is a go block that is the body of a function.
type statements struct {
	block
	// declares has the variables of its outermost scope, and uses the names that come from outside it.
	declares, uses []string
}

// snippets holds the go blocks of a page, compiled into one test binary.
type snippets struct {
	*folder
	// bodies has the blocks of statements, in order.
	bodies []statements
}

var (
	programStart  = regexp.MustCompile(`(?m)^package main$`)
	testFunction  = regexp.MustCompile(`(?m)^func ((?:Test|Benchmark|Example)\w*)\(`)
	outputComment = regexp.MustCompile(`(?is)// ?output:(.*)`)
)

func parseGo(source string) (*ast.File, error) {
	return parser.ParseFile(token.NewFileSet(), "", "package main\n"+source, 0)
}

// unresolved lists the names that a file uses and does not declare.
func unresolved(file *ast.File) []string {
	var names []string
	for _, name := range file.Unresolved { //nolint:staticcheck // the parser's guess needs no types, and the compiler checks it
		names = append(names, name.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func compileSnippets(f *folder) *snippets {
	s := &snippets{folder: f}
	var declarations, tests string
	for _, b := range f.page.blocks {
		if b.language != "go" || programStart.MatchString(b.text) {
			continue
		}
		if _, err := parseGo(b.text); err == nil {
			declarations += b.text
			continue
		}
		s.bodies = append(s.bodies, s.parseStatements(b))
		tests += s.asTest(len(s.bodies) - 1)
	}
	if declarations+tests == "" {
		return s
	}

	// A page's own program may declare the same names as the stranger's.
	dir := "."
	if f.page.shows(programStart.String()) {
		dir = "stranger"
	}
	files, err := fs.Glob(checkout, "examples/testdata/stranger/*.go")
	require.NoError(f.t, err)
	for _, file := range files {
		f.write(path.Join(dir, path.Base(file)), readFile(f.t, file))
	}
	f.write(path.Join(dir, "sim_test.go"), s.asFile(declarations))
	// The tag hides these from the page's own "go test".
	f.write(path.Join(dir, "statements_test.go"), "//go:build statements\n\n"+s.asFile(tests))
	f.mustRun("go test -c -vet=off -tags statements -ldflags='-s -w' -o .snippets ./" + dir)
	return s
}

func (s *snippets) asFile(source string) string {
	file, err := parseGo(source)
	require.NoError(s.t, err, source)
	header := "package main\n"
	for _, name := range unresolved(file) {
		if imports[name] != "" {
			header += fmt.Sprintf("import %s %q\n", name, imports[name])
		}
	}
	return header + source
}

func (s *snippets) parseStatements(b block) statements {
	file, err := parseGo("func _() {\n" + b.text + "}")
	require.NoError(s.t, err, "%s:%d is neither statements nor declarations", s.page.path, b.line)
	var declared []*ast.Ident
	for _, statement := range file.Decls[0].(*ast.FuncDecl).Body.List {
		declared = append(declared, variablesOf(statement)...)
	}
	body := statements{block: b, uses: unresolved(file)}
	for _, name := range declared {
		if name.Name != "_" {
			body.declares = append(body.declares, name.Name)
		}
	}
	return body
}

// variablesOf returns the variables that a statement declares.
func variablesOf(statement ast.Stmt) []*ast.Ident {
	var names []*ast.Ident
	switch statement := statement.(type) {
	case *ast.AssignStmt:
		if statement.Tok == token.DEFINE {
			for _, target := range statement.Lhs {
				names = append(names, target.(*ast.Ident))
			}
		}
	case *ast.DeclStmt:
		for _, spec := range statement.Decl.(*ast.GenDecl).Specs {
			if values, ok := spec.(*ast.ValueSpec); ok {
				names = append(names, values.Names...)
			}
		}
	}
	return names
}

// addNeeded adds a block's index to a set, and those of the earlier blocks whose variables it needs.
func (s *snippets) addNeeded(index int, needed map[int]bool) {
	needed[index] = true
	for _, name := range s.bodies[index].uses {
		if slices.Contains(givenNames, name) {
			continue
		}
		for earlier := index - 1; earlier >= 0; earlier-- {
			if slices.Contains(s.bodies[earlier].declares, name) {
				s.addNeeded(earlier, needed)
				break
			}
		}
	}
}

// outputStart is printed before a block's own output, to set it apart from that of the blocks that it needs.
const outputStart = "=== the block's output\n"

const testTemplate = `
func TestLine%d(t *testing.T) {
	restart()
	addr = %q
	if err := func() (err error) {
		%s
	}(); err != nil {
		t.Fatal(err)
	}
}
`

// asTest returns a test that runs a block. Each block is a scope within those that it needs.
func (s *snippets) asTest(index int) string {
	needed := map[int]bool{}
	s.addNeeded(index, needed)
	var body string
	var declared []string
	for _, i := range slices.Sorted(maps.Keys(needed)) {
		b := s.bodies[i]
		body += "{\nrunning, steps = true, 0\n"
		if slices.Contains(b.uses, "d") && !slices.Contains(declared, "d") {
			body += "d := debugtest.Attach(t, &world)\n"
			declared = append(declared, "d")
		}
		if slices.Contains(b.uses, "ctx") {
			body += "ctx := t.Context()\n"
		}
		if strings.Contains(b.text, "for running") && strings.Contains(b.text, s.address) {
			body += "visit()\n"
		}
		if i == index {
			body += fmt.Sprintf("fmt.Print(%q)\n", outputStart)
		}
		// With this directive, errors name the page's line.
		body += fmt.Sprintf("{\n//line %s:%d\n%s", path.Base(s.page.path), b.line+1, b.text)
		for _, name := range b.declares {
			body += "_ = " + name + "\n"
		}
		body += "if err != nil { return err }\n"
		declared = append(declared, b.declares...)
	}
	body += strings.Repeat("}}", len(needed)) + "\nreturn nil"
	return fmt.Sprintf(testTemplate, s.bodies[index].line, s.address, body)
}

func (s *snippets) run(b block) {
	if strings.Contains(b.text, s.address) {
		s.stopServer()
	}
	require.NotRegexp(s.t, `"[\w.]*:8080"`, b.text, "%s: serve on 127.0.0.1:8080", s.place)
	isThisBlock := func(body statements) bool { return body.line == b.line }
	switch {
	case programStart.MatchString(b.text):
		s.runProgram(b)
	case slices.ContainsFunc(s.bodies, isThisBlock):
		s.runStatements(b)
	default:
		s.runTests(b)
	}
}

func (s *snippets) runProgram(b block) {
	s.write("main.go", b.text)
	if !s.page.shows(`go run \.(\s|$)|go build`) {
		s.mustRun("go run .")
	}
}

func (s *snippets) runStatements(b block) {
	printed := s.mustRun(fmt.Sprintf("./.snippets -test.run '^TestLine%d$'", b.line))
	if comment := outputComment.FindStringSubmatch(b.text); comment != nil {
		_, printed, _ = strings.Cut(strings.TrimSuffix(printed, "PASS\n"), outputStart)
		s.checkOutput("the Output comment", strings.ReplaceAll(comment[1], "\n//", "\n"), printed)
	}
}

func (s *snippets) runTests(b block) {
	for _, match := range testFunction.FindAllStringSubmatch(b.text, -1) {
		name := match[1]
		if s.page.shows(`--- FAIL: ` + name + `\b`) {
			continue
		}
		script := fmt.Sprintf("./.snippets -test.run '^%s$' -test.bench '^%[1]s$' -test.benchtime 1x", name)
		if strings.Contains(b.text, "Golden") {
			s.mustRun("MASSDEBUG_UPDATE=1 " + script)
		}
		s.mustRun(script)
	}
}
