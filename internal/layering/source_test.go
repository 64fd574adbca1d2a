package layering

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// sources parses the module's Go files, apart from its tests and their data. The keys are their paths.
func sources(t *testing.T, positions *token.FileSet) map[string]*ast.File {
	root := os.DirFS("../..")
	files := map[string]*ast.File{}
	require.NoError(t, fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{"node_modules", ".git", "testdata"}, entry.Name()):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		text, err := fs.ReadFile(root, name)
		if err == nil {
			files[name], err = parser.ParseFile(positions, name, text, parser.SkipObjectResolution)
		}
		return err
	}))
	require.Contains(t, files, "debugcore/debugger.go")
	return files
}

func parseSnippet(t *testing.T, text string) *ast.File {
	file, err := parser.ParseFile(token.NewFileSet(), "", "package p\n"+text, 0)
	require.NoError(t, err)
	return file
}

// honestFields are the fields of the engine and of debugcore that can hold any value, and what each holds. A field
// that held a value of a higher layer would be an import that the layers cannot see.
var honestFields = map[string]string{
	"internal/engine/loop: Value":       "a panic's value",
	"internal/engine/frame: panicValue": "a panic's value",
	"internal/engine/frame: pointer":    "a nil pointer to one of the host's components",
	"internal/engine/mdrec: buffers":    "a pool of the package's own buffers",
	"internal/engine/types: known":      "the package's own types, by their Go type",
}

// untyped names the struct fields and the types of a file that can hold a value of any type.
func untyped(file *ast.File) []string {
	var names []string
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.TypeSpec:
			if holdsAnything(node.Type) {
				names = append(names, node.Name.Name)
			}
		case *ast.StructType:
			for _, field := range node.Fields.List {
				if !holdsAnything(field.Type) {
					continue
				}
				if len(field.Names) == 0 {
					names = append(names, types.ExprString(field.Type))
				}
				for _, name := range field.Names {
					names = append(names, name.Name)
				}
			}
		}
		return true
	})
	return names
}

func holdsAnything(typ ast.Expr) bool {
	found := false
	ast.Inspect(typ, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.StructType:
			return false // its fields are judged one by one
		case *ast.InterfaceType:
			found = found || len(node.Methods.List) == 0
			return false
		case ast.Expr:
			found = found || slices.Contains([]string{"any", "atomic.Value", "sync.Map", "sync.Pool"}, types.ExprString(node))
		}
		return true
	})
	return found
}

func TestNoFieldCarriesAValuePastTheLayers(t *testing.T) {
	assert.Equal(t, []string{"box", "a", "b", "c", "d", "e", "f", "sync.Map", "g"}, untyped(parseSnippet(t, `
		type box any
		type s[T any] struct {
			a, b any
			c atomic.Pointer[any]
			d map[string]interface{}
			e atomic.Value
			f func() any
			inner struct{ g []any }
			sync.Map
			typed atomic.Pointer[T]
			stringer interface{ Show(any) string }
		}`)))

	var found []string
	for name, file := range sources(t, token.NewFileSet()) {
		if strings.HasPrefix(name, "internal/engine/") || strings.HasPrefix(name, "debugcore/") {
			for _, field := range untyped(file) {
				found = append(found, path.Dir(name)+": "+field)
			}
		}
	}
	assert.ElementsMatch(t, slices.Collect(maps.Keys(honestFields)), found)
}

// squeezed returns the statements of a file that do several things at once.
func squeezed(file *ast.File) []ast.Stmt {
	var found []ast.Stmt
	ast.Inspect(file, func(node ast.Node) bool {
		var header ast.Stmt
		switch node := node.(type) {
		case *ast.IfStmt:
			header = node.Init
		case *ast.SwitchStmt:
			header = node.Init
		case *ast.TypeSwitchStmt:
			header = node.Init
		case *ast.AssignStmt:
			if len(node.Rhs) >= 3 {
				found = append(found, node)
			}
		}
		if header != nil && !isPlainHeader(header) {
			found = append(found, header)
		}
		return true
	})
	return found
}

// isPlainHeader reports whether a statement only declares variables, or assigns to err.
func isPlainHeader(header ast.Stmt) bool {
	assignment, ok := header.(*ast.AssignStmt)
	if !ok {
		return false
	}
	isOtherThanErr := func(target ast.Expr) bool { return !slices.Contains([]string{"err", "_"}, types.ExprString(target)) }
	setsOnlyErr := assignment.Tok == token.ASSIGN && !slices.ContainsFunc(assignment.Lhs, isOtherThanErr)
	return assignment.Tok == token.DEFINE || setsOnlyErr
}

func TestTheSourceIsPlain(t *testing.T) {
	for statement, want := range map[string]int{
		"if x = f(); x {}":                1,
		"if x++; x > 1 {}":                1,
		"switch f(); {}":                  1,
		"switch x = f(); x.(type) {}":     1,
		"if x, err = f(); err != nil {}":  1,
		"a, b, c = 1, 2, 3":               1,
		"a, b, c := 1, 2, 3":              1,
		"if x := f(); x {}":               0,
		"if _, err = f(); err != nil {}":  0,
		"a, b = b, a; a, b, c := three()": 0,
	} {
		assert.Len(t, squeezed(parseSnippet(t, "func _() {"+statement+"}")), want, statement)
	}

	positions := token.NewFileSet()
	var found []string
	for _, file := range sources(t, positions) {
		for _, statement := range squeezed(file) {
			found = append(found, fmt.Sprint(positions.Position(statement.Pos())))
		}
	}
	assert.Empty(t, found, "put no side effect in the header of an if or a switch, and assign at most two values at once")
}
