package search

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"reflect"
	"slices"
	"strings"

	"github.com/massdebug/massdebug/internal/base/suggest"
	"github.com/massdebug/massdebug/internal/base/usage"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// nameUse says what an expression does with the name of an enum's value.
type nameUse struct {
	// asFlag is true if the name is a mask, a part of A|B, or beside a masked field.
	asFlag bool
	// needsValue is true if it is not enough to know which values have the name, as for < and for arithmetic.
	needsValue bool
}

// unseenValue stands for a name or a flag that no value has had. It is a bit that no field has, so it equals no
// value, and a mask drops it.
var unseenValue = constant.Shift(one, token.SHL, 80)

// unknown returns the operand for a name whose value is not known.
func (use nameUse) unknown() operand {
	if use.needsValue {
		return operand{number: noNumber{}}
	}
	return operand{constant: unseenValue}
}

// operands compiles the two sides of an operator. If one side is an enum, a name on the other side is
// first tried as one of the enum's values, and so is each name in A|B.
func (c *compiler) operands(e *ast.BinaryExpr) (left, right operand, err error) {
	use := nameUse{
		asFlag:     e.Op == token.AND || c.isMasked(e.X) || c.isMasked(e.Y),
		needsValue: e.Op != token.AND && !isEquality(e.Op),
	}
	left, err = c.operandBeside(e.X, e.Y, use)
	if _, mayBeEnumName := ast.Unparen(e.Y).(*ast.Ident); isUnseen(err) && !mayBeEnumName {
		// Compile the other side all the same, for its mistakes.
		_, rightErr := c.operand(e.Y)
		return operand{}, operand{}, cmp.Or(rightErr, err)
	}
	if err != nil {
		return operand{}, operand{}, err
	}
	right, err = c.operandBeside(e.Y, e.X, use)
	return left, right, err
}

// isMasked reports whether an expression is x&y, or the previous value of that.
func (c *compiler) isMasked(e ast.Expr) bool {
	e = ast.Unparen(e)
	if call := c.prevCall(e); call != nil && len(call.Args) == 1 {
		return c.isMasked(call.Args[0])
	}
	masked, ok := e.(*ast.BinaryExpr)
	return ok && masked.Op == token.AND
}

// operandBeside compiles e, which is one side of an operator whose other side is other.
func (c *compiler) operandBeside(e, other ast.Expr, use nameUse) (operand, error) {
	e = ast.Unparen(e)
	if flags, ok := e.(*ast.BinaryExpr); ok && flags.Op == token.OR {
		return c.flagsBeside(flags, other, use)
	}
	_, isIdent := e.(*ast.Ident)
	literal, _ := e.(*ast.BasicLit)
	isText := literal != nil && literal.Kind == token.STRING
	if !isIdent && !isText && snapshot.IsNilName(c.textOf(other)) {
		return c.wholeOperand(e)
	}
	if !isIdent && !isText {
		return c.operand(e)
	}
	if _, err := c.peek(other); isUnseen(err) {
		return operand{}, err
	}
	f, enum := c.enumIn(other)
	if enum == nil || f.Followed().Type.Kind == reflect.String {
		value, err := c.operandBesideNonEnum(e, f, isIdent)
		if f.Component != nil {
			err = suspectConstant(err, f.Followed().Type, c.textOf(e))
		}
		return value, err
	}
	return c.operandBesideEnum(e, f, use)
}

func (c *compiler) flagsBeside(flags *ast.BinaryExpr, other ast.Expr, use nameUse) (operand, error) {
	use.asFlag = true
	left, err := c.operandBeside(flags.X, other, use)
	if err != nil {
		return left, err
	}
	right, err := c.operandBeside(flags.Y, other, use)
	switch {
	case err != nil:
		return right, err
	case left.number == noNumber{} || right.number == noNumber{}:
		return operand{number: noNumber{}}, nil
	}
	return c.combine(flags, left, right)
}

// operandBesideEnum compiles a name or quoted text that stands beside the enum field f.
func (c *compiler) operandBesideEnum(e ast.Expr, f snapshot.Field, use nameUse) (operand, error) {
	t := f.Followed().Type
	name := strings.TrimSpace(c.nameIn(e))
	if value, ok := t.Enum.DeclaredValue(name); ok {
		return enumConstant(t, value), nil
	}
	g := c.vocabulary.glossaryOf(t)
	if value, ok := g.valueNamed(name); ok {
		exactName, _ := t.Enum.Name(value)
		return c.metName(&stringName{text: exactName, field: f, glossary: g}, use), nil
	}
	if use.asFlag {
		flag, isSure := g.flagNamed(name)
		if flag != 0 && (isSure || g.listsAllFlags()) {
			if !isSure {
				c.watch(f, g, name, false)
			}
			return enumConstant(t, flag), nil
		}
	}

	meaning, hasMeaning := c.otherMeaning(e, f)
	isOtherType := meaning != nil && meaning.FullName() != t.FullName()
	switch {
	case hasMeaning && isOtherType && t.Enum.HasString() && !use.needsValue:
		c.watch(f, g, name, false)
		c.unseenNames.Addf(omit.UnseenName, "no value of %s has had the name %q, so it means the component or resource",
			f, name)
		return c.operand(e)
	case hasMeaning:
		return c.operand(e)
	case !t.Enum.HasString():
		return operand{}, c.errorf(e, "%s has no value named %q%s", f, name, nameHint(name, g.names(false)))
	}
	return c.unseenName(e, name, f, g, use)
}

func enumConstant(t *types.Type, value uint64) operand {
	if t.IsSigned() {
		return operand{constant: constant.MakeInt64(int64(value))}
	}
	return operand{constant: constant.MakeUint64(value)}
}

// otherMeaning reports whether a name beside the enum field f can be compared with it as something else: as nil,
// or as a component or resource that is a number. It returns the type of that number.
func (c *compiler) otherMeaning(e ast.Expr, f snapshot.Field) (*types.Type, bool) {
	if _, isIdent := e.(*ast.Ident); !isIdent {
		return nil, false
	}
	name := c.textOf(e)
	if other, err := c.field(name); err == nil {
		value := operandOf(other)
		return value.field.Type, value.kind() == numberKind
	}
	mayBeNil := !f.Direct() || !f.Enum().HasString()
	return nil, name == "nil" || mayBeNil && (name == "none" || name == "null")
}

// unseenName compiles a name that String may give to a value of f, but has not so far.
func (c *compiler) unseenName(e ast.Expr, name string, f snapshot.Field, g glossary, use nameUse) (operand, error) {
	names := g.names(use.asFlag)
	typoOf := slices.IndexFunc(names, func(other string) bool { return suggest.IsTypo(name, other) })
	isRecorded := g.typ.GoType() == nil
	if typoOf >= 0 && isRecorded {
		return operand{}, c.errorf(e, "%s has no value named %q; did you mean %q?", f, name, names[typoOf])
	}
	c.watch(f, g, name, use.asFlag && !use.needsValue && g.isOfFlags())

	const remedy = "write its number, or declare the names with WithEnum"
	unseen := fmt.Sprintf("no value of %s has had the name %q", f, name)
	switch {
	case len(g.entries) >= maxVocabulary:
		c.unseenNames.Addf(omit.UnknownValue, "%s has too many values to look for the name %q; write its number", f, name)
	case use.needsValue || use.asFlag && !g.listsAllFlags():
		c.unseenNames.Addf(omit.UnknownValue, "%s, so its value is unknown; %s", unseen, remedy)
	case typoOf >= 0:
		c.unseenNames.Addf(omit.MisspeltName, "%s; did you mean %q? If not, %s", unseen, names[typoOf], remedy)
	default:
		c.unseenNames.Addf(omit.UnseenName, "%s%s", unseen, nameHint(name, names))
	}
	return use.unknown(), nil
}

// nameHint returns the end of a message about an unknown name. It suggests similar names, or else lists a few.
func nameHint(name string, names []string) string {
	const maxListed = 8
	if hint := suggest.Hint(name, names); hint != "" || len(names) == 0 {
		return hint
	}
	return "; try " + suggest.Either(names[:min(len(names), maxListed)])
}

// withoutUnseenFlags returns a mask without the bit of unseenValue.
func (c *compiler) withoutUnseenFlags(mask constant.Value) constant.Value {
	if len(c.unseenNames) > 0 && constant.Compare(mask, token.GEQ, unseenValue) {
		return constant.BinaryOp(mask, token.AND_NOT, unseenValue)
	}
	return mask
}

// noNumber is a number that no row has.
type noNumber struct{}

func (noNumber) format() kernel.Format { return kernel.Float64 }

func (noNumber) load(_ *evaluator, _ int, rows *kernel.LaneSet, _ *kernel.Lanes) { rows.Clear() }

// operandBesideNonEnum compiles a name or quoted text that stands beside the field f, which is not an
// enum. If the other side is not a field at all, f has no Component. For an unknown name, the error
// says how to write a value of f, unless the name looks like a field or a misspelt type.
func (c *compiler) operandBesideNonEnum(e ast.Expr, f snapshot.Field, isIdent bool) (operand, error) {
	value, err := c.operand(e)
	if f.Component == nil {
		return value, err
	}
	name := c.textOf(e)
	if !isIdent && f.Followed().Type.MayLackConstants() {
		return value, c.noNamesError(e, f)
	}
	if err == nil || !isIdent {
		return value, err
	}
	t := f.Followed().Type
	isMisspelt := !t.MayLackConstants() && len(suggest.Nearest(name, c.schema.Names())) > 0
	if isMisspelt || len(c.schema.FieldsNamed(name)) > 0 {
		return value, err
	}
	switch {
	case t.Kind == reflect.String:
		return value, c.errorf(e, "%s is text; write %q in quotes", f, name)
	case t.IsInteger() && t.Role == types.Ordinary:
		return value, c.noNamesError(e, f)
	}
	return value, err
}

func (c *compiler) noNamesError(name ast.Expr, f snapshot.Field) error {
	return c.errorf(name, "%s has no names for its values, so %s means nothing; "+
		"write the number, or declare the names with WithEnum", f, c.textOf(name))
}

// suspectConstant takes the error, or nil, about a text that stands for a value of type t. It adds the cause
// usage.ErrMayBeConstant if that applies.
func suspectConstant(err error, t *types.Type, text string) error {
	if err == nil || !t.MayLackConstants() || !token.IsIdentifier(unquoted(text)) {
		return err
	}
	return causedError{err, usage.ErrMayBeConstant}
}

// enumIn returns the field that an expression reads, and the field's enum if it has one. It looks
// through a mask, field() and prev().
func (c *compiler) enumIn(e ast.Expr) (snapshot.Field, *types.Enum) {
	e = ast.Unparen(e)
	if masked, ok := e.(*ast.BinaryExpr); ok && masked.Op == token.AND {
		return c.enumIn(masked.X)
	}
	_, steps := splitPath(e)
	call := c.prevCall(e)
	switch {
	case call == nil || len(call.Args) != 1 || c.isLink(call.Args):
		return c.enumAt(e)
	case len(steps) == 0:
		return c.enumIn(call.Args[0])
	}
	return c.enumAt(call.Args[0], steps...)
}

func (c *compiler) enumAt(e ast.Expr, more ...ast.Expr) (snapshot.Field, *types.Enum) {
	outer := c.scope
	defer func() { c.scope = outer }()
	f, err := c.peek(e, more...)
	if err != nil {
		return snapshot.Field{}, nil
	}
	value, err := c.unwrapped(operandOf(f), e)
	if err != nil {
		return snapshot.Field{}, nil
	}
	return *value.field, value.field.Enum()
}
