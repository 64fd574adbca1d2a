package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// code is the packages of a program.
//
// Only the user's own packages, and the libraries that declare a recorded type, are read in full. Of any other, only
// the declarations are read, and only the imports that those use. That takes less time than compiling, needs no build
// cache, and works for a library that uses cgo.
type code struct {
	program *Program
	files   *token.FileSet
	units   map[string]*unit // by ImportPath
	mains   []*listed
	// dir is the folder of the main package's module.
	dir string
}

// unit is a package, and the result of checking it.
type unit struct {
	*listed
	check func()

	// types is nil if the package was not needed.
	types *types.Package
	// syntax and info are nil unless the bodies of the functions were checked too.
	syntax []*ast.File
	info   *types.Info
	text   map[string][]byte // by the file's path
	err    error
}

// list finds the packages of a program, and checks none yet.
func list(ctx context.Context, dir string, program *Program) (*code, error) {
	packages, mains, err := findProgram(ctx, dir, program)
	if err != nil {
		return nil, err
	}
	c := &code{program: program, files: token.NewFileSet(), units: map[string]*unit{}, mains: mains, dir: mains[0].Module.Dir}
	for _, main := range mains {
		for _, id := range append([]string{main.ImportPath}, main.Deps...) {
			p := packages[id]
			if p == nil {
				continue
			}
			// An error here may be a cycle of imports, on which checking would wait for ever.
			if p.Error != nil {
				return nil, fmt.Errorf("the source does not compile: %s", oneLine(p.Error.Err))
			}
			u := &unit{listed: p}
			u.check = sync.OnceFunc(func() { c.check(u) })
			c.units[id] = u
		}
	}
	return c, nil
}

func (c *code) checkProgram() error {
	for _, main := range c.mains {
		needed := []string{main.ImportPath}
		if strings.HasSuffix(main.ImportPath, ".test") {
			needed = main.Imports // its own file is generated
		}
		c.checkAll(needed)
	}
	return c.firstError()
}

// firstError returns an error in the user's packages that have been checked.
func (c *code) firstError() error {
	for _, u := range c.checked() {
		if u.isOwn() && u.err != nil {
			problem := strings.TrimPrefix(oneLine(u.err.Error()), c.dir+string(filepath.Separator))
			return fmt.Errorf("the source does not compile: %s", problem)
		}
	}
	return nil
}

// checked lists the packages that were needed, in a fixed order.
func (c *code) checked() []*unit {
	var units []*unit
	for _, u := range c.units {
		if u.types != nil {
			units = append(units, u)
		}
	}
	slices.SortFunc(units, func(a, b *unit) int { return cmp.Compare(a.ImportPath, b.ImportPath) })
	return units
}

func (c *code) checkAll(ids []string) {
	var group sync.WaitGroup
	for _, id := range ids {
		if u := c.units[id]; u != nil {
			group.Go(u.check)
		}
	}
	group.Wait()
}

func (c *code) check(u *unit) {
	if u.ImportPath == "unsafe" {
		u.types = types.Unsafe
		return
	}
	inFull := c.needsBodies(u)
	files := c.parse(u, inFull)
	var imports []string
	for _, file := range files {
		for _, spec := range file.Imports {
			imports = append(imports, u.idOf(spec))
		}
	}
	slices.Sort(imports)
	c.checkAll(slices.Compact(imports))

	config := types.Config{
		Importer:         importer{c, u},
		IgnoreFuncBodies: !inFull,
		FakeImportC:      true,
		Sizes:            types.SizesFor("gc", build.Default.GOARCH),
		Error: func(err error) {
			// Soft errors include the imports that only a dropped function used.
			var problem types.Error
			if !errors.As(err, &problem) || !problem.Soft || len(u.CgoFiles) == 0 {
				u.err = cmp.Or(u.err, err)
			}
		},
	}
	if u.Module != nil && u.Module.GoVersion != "" {
		config.GoVersion = "go" + u.Module.GoVersion
	}
	var info *types.Info
	if inFull {
		info = newInfo()
	}
	u.types, _ = config.Check(u.path(), c.files, files, info)
	if inFull && u.err == nil {
		u.syntax = files
		u.info = info
	}
}

func (c *code) needsBodies(u *unit) bool {
	path := u.path()
	if u.isOwn() || isContainer(path) {
		return true
	}
	if u.Standard || len(u.CgoFiles) > 0 || isECS(path) || isScheduler(path) || isDebugger(path) {
		return false
	}
	for t := range c.program.Fields {
		if t.Package == path {
			return true
		}
	}
	for _, origin := range c.program.Systems {
		if origin.Type.Package == path {
			return true
		}
	}
	return false
}

func (c *code) parse(u *unit, inFull bool) []*ast.File {
	var files []*ast.File
	u.text = map[string][]byte{}
	for _, name := range slices.Concat(u.GoFiles, u.CgoFiles) {
		path := filepath.Join(u.Dir, name)
		text, err := os.ReadFile(path)
		if err != nil {
			u.err = cmp.Or(u.err, err)
			continue
		}
		file, err := parser.ParseFile(c.files, path, text, parser.SkipObjectResolution)
		var list scanner.ErrorList
		if errors.As(err, &list) {
			u.err = cmp.Or(u.err, error(list[0]))
		}
		if inFull {
			u.text[path] = text
		} else {
			c.keepDeclarations(u, file)
		}
		if inFull && slices.Contains(u.CgoFiles, name) {
			dropCallsOfC(file)
		}
		files = append(files, file)
	}
	return files
}

// keepDeclarations drops the bodies of a file's functions, and the imports that only those use.
func (c *code) keepDeclarations(u *unit, file *ast.File) {
	used := map[string]bool{".": true, "C": true}
	var declarations []ast.Decl
	for _, declaration := range file.Decls {
		if function, ok := declaration.(*ast.FuncDecl); ok {
			function.Body = nil
		}
		if general, ok := declaration.(*ast.GenDecl); !ok || general.Tok != token.IMPORT {
			declarations = append(declarations, declaration)
			addQualifiers(used, declaration)
		}
	}
	imports := &ast.GenDecl{Tok: token.IMPORT, Rparen: file.Name.End()} // without an end it may not be empty
	file.Imports = slices.DeleteFunc(file.Imports, func(spec *ast.ImportSpec) bool {
		if spec.Name != nil {
			return !used[spec.Name.Name]
		}
		imported := c.units[u.idOf(spec)]
		return imported != nil && !used[imported.Name]
	})
	for _, spec := range file.Imports {
		imports.Specs = append(imports.Specs, spec)
	}
	file.Decls = append([]ast.Decl{imports}, declarations...)
}

// dropCallsOfC empties the functions that use cgo, whose types only the cgo tool knows.
func dropCallsOfC(file *ast.File) {
	for _, declaration := range file.Decls {
		function, ok := declaration.(*ast.FuncDecl)
		if !ok || function.Body == nil {
			continue
		}
		used := map[string]bool{}
		addQualifiers(used, function)
		if used["C"] {
			function.Body = nil
		}
	}
}

// addQualifiers adds each name that stands before a dot.
func addQualifiers(names map[string]bool, in ast.Node) {
	ast.Inspect(in, func(node ast.Node) bool {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if name, ok := selector.X.(*ast.Ident); ok {
				names[name.Name] = true
			}
		}
		return true
	})
}

// idOf returns the ImportPath of the package that an import names.
func (u *unit) idOf(spec *ast.ImportSpec) string {
	path, _ := strconv.Unquote(spec.Path.Value)
	return cmp.Or(u.ImportMap[path], path)
}

// importer gives a package its imports, which have been checked.
type importer struct {
	code *code
	from *unit
}

func (i importer) Import(path string) (*types.Package, error) {
	imported := i.code.units[cmp.Or(i.from.ImportMap[path], path)]
	if imported == nil || imported.types == nil {
		return nil, fmt.Errorf("there is no package %s", path)
	}
	return imported.types, nil
}

func newInfo() *types.Info {
	return &types.Info{
		Types:        map[ast.Expr]types.TypeAndValue{},
		Defs:         map[*ast.Ident]types.Object{},
		Uses:         map[*ast.Ident]types.Object{},
		Implicits:    map[ast.Node]types.Object{},
		Instances:    map[*ast.Ident]types.Instance{},
		Scopes:       map[ast.Node]*types.Scope{},
		Selections:   map[*ast.SelectorExpr]*types.Selection{},
		FileVersions: map[*ast.File]string{},
	}
}
