package source

import (
	"cmp"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/record"
)

// Names is the constants of one type.
type Names struct {
	Constants []record.Constant
	// Warning says why they may not be those of the recorded build.
	Warning string
}

// Names looks up the constants of a named integer type.
func (s *Source) Names(t TypeName) (Names, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c, err := s.code()
	if err != nil {
		return Names{}, err
	}
	if names, known := s.names[t]; known {
		return names, nil
	}
	constants, err := c.constantsOf(t)
	if err != nil {
		return Names{}, err
	}
	names := Names{Constants: constants}
	if len(constants) > 0 {
		names.Warning = c.findDrift(s.ctx, "")
	}
	s.names[t] = names
	return names, nil
}

// constantsOf lists constants in the order of the source. It lists none if there is only one, which is more likely a
// limit or a default than a name.
func (c *code) constantsOf(t TypeName) ([]record.Constant, error) {
	for _, u := range c.units {
		if u.declares(t) && u.mayHaveConstants(t.Name) {
			u.check()
		}
	}
	if err := c.firstError(); err != nil {
		return nil, err
	}
	var found []*types.Const
	for _, named := range c.typesNamed(t) {
		scope := named.Obj().Pkg().Scope()
		for _, name := range scope.Names() {
			value, ok := scope.Lookup(name).(*types.Const)
			if ok && types.Identical(value.Type(), named) && value.Val().Kind() == constant.Int {
				found = append(found, value)
			}
		}
	}
	if len(found) < 2 {
		return nil, nil
	}
	slices.SortFunc(found, func(a, b *types.Const) int {
		first := c.files.Position(a.Pos())
		second := c.files.Position(b.Pos())
		return cmp.Or(cmp.Compare(first.Filename, second.Filename), cmp.Compare(first.Offset, second.Offset))
	})
	var list []record.Constant
	for _, value := range found {
		bits, isUnsigned := constant.Uint64Val(value.Val())
		if !isUnsigned {
			signed, _ := constant.Int64Val(value.Val())
			bits = uint64(signed)
		}
		list = append(list, record.Constant{Name: value.Name(), Value: bits})
	}
	return list, nil
}

func (p *listed) declares(t TypeName) bool {
	return p.path() == t.Package || t.Package == "main" && p.Name == "main"
}

// mayHaveConstants reports whether a declaration of constants names a type. It takes far less time than a type check.
func (p *listed) mayHaveConstants(typeName string) bool {
	found := false
	for _, name := range slices.Concat(p.GoFiles, p.CgoFiles) {
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(p.Dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			return true // the type check will say what is wrong
		}
		for _, declaration := range file.Decls {
			if general, ok := declaration.(*ast.GenDecl); ok && general.Tok == token.CONST {
				for node := range ast.Preorder(general) {
					identifier, ok := node.(*ast.Ident)
					found = found || ok && identifier.Name == typeName
				}
			}
		}
	}
	return found
}

// typesNamed returns the type that a package declares by a name. There may be one for each main package.
func (c *code) typesNamed(t TypeName) []*types.Named {
	var found []*types.Named
	for _, u := range c.checked() {
		if !u.declares(t) {
			continue
		}
		if object, ok := u.types.Scope().Lookup(t.Name).(*types.TypeName); ok {
			if named, ok := object.Type().(*types.Named); ok {
				found = append(found, named)
			}
		}
	}
	return found
}

// keyOf returns the same text for a type of the source as [code.keyOfName] does for its recorded name.
func keyOf(t types.Type) string {
	named, ok := types.Unalias(t).(*types.Named)
	if !ok || named.Obj().Pkg() == nil {
		return normalize(types.TypeString(types.Unalias(t), pathOf))
	}
	key := pathOf(named.Obj().Pkg()) + "." + named.Obj().Name()
	var arguments []string
	for argument := range named.TypeArgs().Types() {
		arguments = append(arguments, keyOf(argument))
	}
	if len(arguments) > 0 {
		key += "[" + strings.Join(arguments, ",") + "]"
	}
	return key
}

func pathOf(p *types.Package) string {
	if p.Name() == "main" {
		return "main"
	}
	return p.Path()
}

func (c *code) keyOfName(t TypeName) string {
	key := t.Name
	if t.Package != "" {
		key = t.Package + "." + key
	}
	// In its own test, a main package goes by its import path.
	for _, u := range c.units {
		if u.Name == "main" && u.types != nil {
			key = strings.ReplaceAll(key, u.path()+".", "main.")
		}
	}
	return normalize(key)
}

// spelling matches what packages reflect and types write differently. The dot and number mark a local type.
var (
	spelling   = regexp.MustCompile(`\b(byte|rune|any)\b|·\d+| `)
	respelling = map[string]string{"byte": "uint8", "rune": "int32", "any": "interface{}"}
)

func normalize(text string) string {
	return spelling.ReplaceAllStringFunc(text, func(found string) string { return respelling[found] })
}
