package search

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/base/suggest"
	"github.com/massdebug/massdebug/internal/engine/omit"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// maxKeyForms limits how many keys one text may mean. Each interface in a key multiplies them.
const maxKeyForms = 64

// A keyParser turns a constant key of a map into the text that [types.AppendCanonicalKey] gives for it.
//
// Its methods return a list of such forms. That is empty if no key can have the value yet, as for a name that no
// value has had, and has several if the text fits several of the types that an interface has held.
type keyParser struct {
	c  *compiler
	m  snapshot.Field // the map
	at ast.Expr       // the key
	// triesRecordedTypes takes an interface to hold any type of its recording, and not only those that it has held.
	triesRecordedTypes bool
	// mayMeanSeveral is set if the forms may miss the key that prints as the text, or may fit others too. One instant
	// can be a key in two zones, and two values can have one name.
	mayMeanSeveral bool
}

func isInterface(f snapshot.Field) bool { return f.Followed().Type.Kind == reflect.Interface }

// parse parses the part f of a key. depth is that at which the part is printed.
func (p *keyParser) parse(f snapshot.Field, text string, depth int) ([]string, error) {
	text = strings.TrimSpace(text)
	if f.Type.Kind == reflect.Pointer || f.Type.Kind == reflect.Interface {
		if text == types.Nil || text == "nil" {
			return []string{types.Nil}, nil
		}
		text = strings.TrimPrefix(text, "&")
		f.Path = f.Followed()
	}
	t := f.Type
	isComposite := t.Kind == reflect.Struct || t.Kind == reflect.Array || t.Kind == reflect.Slice
	switch {
	case text == "":
		return nil, fmt.Errorf("a value of %s is missing", t)
	case text == printable.Ellipsis:
		return nil, errors.New("it is cut short")
	case t.Standard == types.Atomic:
		f.Path = f.Unwrapped()
		return p.parse(f, text, depth)
	case t.Role != types.Ordinary || t.Standard != types.NotStandard:
	case t.Enum != nil:
		return p.enum(f, text)
	case t.Kind == reflect.Interface:
		return p.held(f, text, depth)
	case isComposite && depth >= types.MaxDepth:
		return nil, fmt.Errorf("it is nested deeper than the limit of %d", types.MaxDepth)
	case t.Kind == reflect.Struct:
		return p.structure(f, text, depth+1)
	case isComposite:
		return p.list(f, text, depth+1)
	}
	p.mayMeanSeveral = p.mayMeanSeveral || t.Role == types.Time
	form, err := canonicalLeaf(t, text)
	return []string{form}, err
}

// structure parses {A:1 B:2}, {B: 2, A: 1}, {1, 2} or (1, 2), with or without the type's name in front.
func (p *keyParser) structure(f snapshot.Field, text string, depth int) ([]string, error) {
	members := f.Type.Members
	values, err := memberTexts(f.Type, text)
	if err != nil && len(members) == 1 && members[0].Embedded { // such a struct prints as its member
		values, err = []string{text}, nil
	}
	if err != nil {
		return nil, err
	}
	forms := []string{"{"}
	for i, member := range members {
		part := f
		if member.Type.Role == types.LeftOut {
			part.Path = types.Path{Type: member.Type}
		} else {
			part.Path, err = f.Extend(member.Name)
		}
		if err != nil {
			return nil, err
		}
		forms, err = p.appendPart(forms, separatorBefore(i)+member.Name+":", part, values[i], depth)
		if err != nil {
			return nil, err
		}
	}
	return joinForms(forms, "}", []string{""}), nil
}

// memberTexts returns the text for each member of a struct.
func memberTexts(t *types.Type, text string) ([]string, error) {
	body, ok := insideBrackets(t, unquoted(text))
	if !ok {
		return nil, notConstant(t, text)
	}
	labels, labelled := splitLabelled(body)
	if len(labels) == 0 {
		values := splitItems(body)
		if len(values) != len(t.Members) {
			return nil, notConstant(t, text)
		}
		return values, nil
	}
	var names []string
	for _, member := range t.Members {
		names = append(names, member.Name)
	}
	values := make([]string, len(names))
	for i, label := range labels {
		at := slices.Index(names, label)
		if at < 0 {
			at = slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, label) })
		}
		if at < 0 {
			return nil, fmt.Errorf("%s has no field %q%s", t, label, suggest.Hint(label, names))
		}
		if values[at] != "" {
			return nil, fmt.Errorf("it has the field %s twice", names[at])
		}
		values[at] = labelled[i]
	}
	if missing := slices.Index(values, ""); missing >= 0 {
		return nil, fmt.Errorf("it lacks the field %s", names[missing])
	}
	return values, nil
}

// list parses an array, or a slice that a pointer leads to.
func (p *keyParser) list(f snapshot.Field, text string, depth int) ([]string, error) {
	body, ok := insideBrackets(f.Type, unquoted(text))
	items := splitItems(body)
	if !ok || f.Type.Kind == reflect.Array && len(items) != f.Type.Len {
		return nil, notConstant(f.Type, text)
	}
	forms := []string{"["}
	for i, item := range items {
		path, err := f.Extend("[" + strconv.Itoa(i) + "]")
		if err != nil {
			return nil, err
		}
		forms, err = p.appendPart(forms, separatorBefore(i), snapshot.Field{Component: f.Component, Path: path}, item, depth)
		if err != nil {
			return nil, err
		}
	}
	return joinForms(forms, "]", []string{""}), nil
}

func separatorBefore(index int) string {
	if index == 0 {
		return ""
	}
	return " "
}

// appendPart parses a member or an element, and adds it to the forms so far.
func (p *keyParser) appendPart(
	forms []string, label string, part snapshot.Field, text string, depth int,
) ([]string, error) {
	ends, err := p.parse(part, text, depth)
	if err != nil {
		return nil, err
	}
	if len(forms)*len(ends) > maxKeyForms {
		return nil, fmt.Errorf("it may mean over %d keys", maxKeyForms)
	}
	return joinForms(forms, label, ends), nil
}

// joinForms returns each start with each end.
func joinForms(starts []string, between string, ends []string) []string {
	var forms []string
	for _, start := range starts {
		for _, end := range ends {
			forms = append(forms, start+between+end)
		}
	}
	return forms
}

// held parses a text as each of the types that an interface has held. A live one may come to hold another, so a text
// that fits none is no error. But the answer then says that it is in doubt.
func (p *keyParser) held(f snapshot.Field, text string, depth int) ([]string, error) {
	p.mayMeanSeveral = true
	var forms []string
	var failure error
	fits := false
	notes := len(p.c.unseenNames)
	held := p.c.watchTypes(f, p.at)
	if p.triesRecordedTypes {
		held.known = recordedKeyTypes(f.Type)
	}
	for _, t := range held.known {
		value := p.heldAs(f, held, t)
		if isInterface(value) { // a pointer to an interface may lead round in a circle
			failure = cmp.Or(failure, notConstant(t, text))
			continue
		}
		more, err := p.parse(value, text, depth)
		if err != nil {
			failure = cmp.Or(failure, err)
			continue
		}
		fits = true
		forms = append(forms, more...)
	}
	if !fits && failure != nil {
		p.c.unseenNames.Addf(omit.MisspeltName, "%s has held no type that fits %.80s: %v", f, text, failure)
	}
	if len(forms) > 0 { // the text is a value of one type, so it need not be a name of another
		p.c.unseenNames = p.c.unseenNames[:notes]
	}
	slices.Sort(forms)
	return slices.Compact(forms), nil
}

// heldAs returns a field for the values of one type in an interface.
func (p *keyParser) heldAs(f snapshot.Field, held *heldTypes, t *types.Type) snapshot.Field {
	v := &variants{field: f, held: held, paths: map[*types.Type]*types.Path{}}
	for _, other := range held.known {
		v.paths[other] = nil
	}
	v.paths[t] = &types.Path{Type: t}
	return p.column(p.c.addVariants(fmt.Sprintf("%s.(%s)", f, t), t, v), f.Component)
}

// enum parses the name or the number of a value.
func (p *keyParser) enum(f snapshot.Field, text string) ([]string, error) {
	if value, ok := p.valueNamed(f.Type, unquoted(text)); ok {
		p.mayMeanSeveral = true
		return []string{enumConstant(f.Type, value).constant.ExactString()}, nil
	}
	if _, isNumber := parseWhole(text); isNumber {
		form, err := canonicalLeaf(f.Type, text)
		return []string{form}, err
	}
	p.mayMeanSeveral = true
	return nil, p.awaitName(f, text)
}

// printedName parses a key that is the name of an enum's value, and returns the name as it is printed.
func (p *keyParser) printedName(f snapshot.Field, text string) (string, error) {
	if value, ok := p.valueNamed(f.Type, unquoted(text)); ok {
		name, _ := f.Type.Enum.Name(value)
		return name, nil
	}
	return unquoted(text), p.awaitName(f, text)
}

// valueNamed finds a value by a name that is declared or has been met. Flags may be in any order.
func (p *keyParser) valueNamed(t *types.Type, name string) (uint64, bool) {
	if value, ok := t.Enum.DeclaredValue(name); ok {
		return value, true
	}
	g := p.c.vocabulary.glossaryOf(t)
	if value, ok := g.valueNamed(name); ok {
		return value, true
	}
	flags := splitFlags(name, 1)
	for _, e := range g.entries {
		lacks := func(flag string) bool { return !e.lists(flag) }
		isExtra := func(listed string) bool { return !namedValue{flags: flags}.lists(listed) }
		if len(flags) > 1 && !slices.ContainsFunc(flags, lacks) && !slices.ContainsFunc(e.flags, isExtra) {
			return e.value, true
		}
	}
	return 0, false
}

// awaitName treats a name that no value has had as it is treated beside an enum field.
func (p *keyParser) awaitName(f snapshot.Field, text string) error {
	name := unquoted(text)
	g := p.c.vocabulary.glossaryOf(f.Type)
	if name == text && p.isExpression(text, f.Type) {
		return p.c.errorf(p.at, "a key of %s is made of constants, and %.80s is not one; "+
			"write a value's number, or its name alone or in quotes", p.m, text)
	}
	if !f.Type.Enum.HasString() {
		return p.c.errorf(p.at, "%s has no value named %q%s", f, name, nameHint(name, g.names(false)))
	}
	_, err := p.c.unseenName(p.at, name, f, g, nameUse{})
	return err
}

// isExpression reports whether a text that stands for a value of the type t is a path or a call, and not a name.
func (p *keyParser) isExpression(text string, t *types.Type) bool {
	if strings.ContainsAny(text, ".[(") {
		return true
	}
	f, err := p.c.field(text)
	return err == nil && f.Inner().Type.Text == t.Text
}
