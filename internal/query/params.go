package query

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/massdebug/massdebug/internal/base/human"
	"github.com/massdebug/massdebug/internal/parse"
)

// Surface is where a request comes from.
type Surface uint8

// The surfaces.
const (
	Command Surface = iota
	Route
	CSVRoute
)

// Param describes a parameter. A surface has the parameter only if it has a name there.
type Param struct {
	// Name is its name in a route.
	Name string
	// Flag is its name on the command line, and Help has the form "VALUE: meaning".
	Flag, Help string
	// Operand names it in the command's usage, if it is no flag. It is in brackets if it is optional, and has "..."
	// if it takes the rest of the operands.
	Operand string
	// Example, if set, makes a route require the parameter. The error shows it.
	Example string
}

// Value is a parameter of one request. It implements flag.Value.
type Value struct {
	Param
	store    func(text string) error
	repeats  bool
	isSwitch bool
	given    []string
}

// Set parses and stores one value. A second, different value is an error, unless the parameter uses both.
func (v *Value) Set(text string) error {
	if !v.repeats && len(v.given) > 0 && v.given[0] != text {
		return fmt.Errorf("it is already %.80q, and takes only one value", v.given[0])
	}
	v.given = append(v.given, text)
	return v.store(text)
}

// String returns "", since the help has the default.
func (v *Value) String() string { return "" }

// IsBoolFlag tells package flag whether the flag stands alone.
func (v *Value) IsBoolFlag() bool { return v.isSwitch }

// Params holds the parameters of one request. As with a flag.FlagSet, declare each, and then set them.
type Params struct {
	surface Surface
	values  []*Value
	checks  []func() error
}

// NewParams returns an empty set.
func NewParams(from Surface) *Params { return &Params{surface: from} }

// Func declares a parameter whose value goes to store.
func (p *Params) Func(param Param, store func(text string) error) {
	p.values = append(p.values, &Value{Param: param, store: store})
}

// Repeated is like Func, for a parameter that may have several values.
func (p *Params) Repeated(param Param, store func(text string) error) {
	p.values = append(p.values, &Value{Param: param, store: store, repeats: true})
}

// Text declares a parameter that is any text.
func (p *Params) Text(param Param) *string {
	value := new(string)
	p.Func(param, func(text string) error {
		*value = text
		return nil
	})
	return value
}

// Texts declares a parameter that may be repeated.
func (p *Params) Texts(param Param) *[]string {
	values := new([]string)
	p.Repeated(param, func(text string) error {
		*values = append(*values, text)
		return nil
	})
	return values
}

// Search declares a search. If it is repeated, combine joins the searches; see [parse.AllOf].
func (p *Params) Search(param Param, combine func(...string) string) *string {
	var searches []string
	value := new(string)
	p.Repeated(param, func(text string) error {
		searches = append(searches, text)
		*value = combine(searches...)
		return nil
	})
	return value
}

// Switch declares a parameter that is on or off.
func (p *Params) Switch(param Param) *bool {
	value := new(bool)
	store := func(text string) error {
		on, err := strconv.ParseBool(text)
		if err != nil {
			return errors.New("want 0 or 1")
		}
		*value = on
		return nil
	}
	p.values = append(p.values, &Value{Param: param, store: store, isSwitch: true})
	return value
}

// NoLimit is the highest value of a Count that has no limit of its own.
const NoLimit = math.MaxInt32

// Count declares a whole number from lo to hi, which may be written as 1000, 1_000 or 1k.
func (p *Params) Count(param Param, fallback, lo, hi int) *int {
	if fallback != 0 {
		param.Help += fmt.Sprintf(" (default %d)", fallback)
	}
	value := &fallback
	p.Func(param, func(text string) error {
		n, err := human.ParseNumber(text)
		isWhole := err == nil && n == math.Trunc(n)
		switch {
		case isWhole && n < float64(lo) && hi == NoLimit:
			return fmt.Errorf("want %d or more", lo)
		case !isWhole || n < float64(lo) || n > float64(hi):
			return fmt.Errorf("want a whole number from %d to %d", lo, hi)
		}
		*value = int(n)
		return nil
	})
	return value
}

// run declares the number of a run.
func (p *Params) run(param Param, run *int) {
	p.Func(param, func(text string) (err error) {
		*run, err = parse.Run(text)
		return err
	})
}

// tick declares the number of a tick.
func (p *Params) tick(param Param, store func(int64)) {
	p.Func(param, func(text string) error {
		tick, err := parse.Tick(text)
		store(tick)
		return err
	})
}

// onCheck adds a step to Check, for a rule that involves several parameters.
func (p *Params) onCheck(check func() error) { p.checks = append(p.checks, check) }

// given reports whether the user has set any of the parameters with these names in a route.
func (p *Params) given(names ...string) bool {
	return slices.ContainsFunc(p.values, func(v *Value) bool { return len(v.given) > 0 && slices.Contains(names, v.Name) })
}

// spell returns a parameter's name as the user writes it.
func (p *Params) spell(name string) string {
	if p.surface != Command {
		return name
	}
	i := slices.IndexFunc(p.values, func(v *Value) bool { return v.Name == name })
	return "-" + p.values[i].Flag
}

// Check returns an error if the parameters do not go together. Call it once, after all have been set.
func (p *Params) Check() error {
	for _, check := range p.checks {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

// Flags returns the command's flags.
func (p *Params) Flags() []*Value {
	return slices.DeleteFunc(slices.Clone(p.values), func(v *Value) bool { return v.Flag == "" })
}

// Operands returns the command's operands after the file, in order.
func (p *Params) Operands() []*Value {
	return slices.DeleteFunc(slices.Clone(p.values), func(v *Value) bool { return v.Operand == "" })
}

// SetOperands sets each operand to an argument. The last operand takes any further arguments.
func (p *Params) SetOperands(args []string) error {
	operands := p.Operands()
	for i, arg := range args {
		operand := operands[min(i, len(operands)-1)]
		if err := operand.Set(arg); err != nil {
			return Invalid(strings.Trim(operand.Operand, "[.]"), arg, err)
		}
	}
	return nil
}

// Names returns the names of the route's parameters.
func (p *Params) Names() []string {
	var names []string
	for _, v := range p.values {
		if v.Name != "" {
			names = append(names, v.Name)
		}
	}
	return names
}

// SetForm sets the parameters from a route's form, and checks them. It ignores names that were not declared.
func (p *Params) SetForm(form map[string][]string) error {
	for _, v := range p.values {
		if v.Name == "" {
			continue
		}
		texts := form[v.Name]
		if v.Example != "" && strings.Join(texts, "") == "" {
			return fmt.Errorf("the parameter %q is missing; for example, %s=%s", v.Name, v.Name, v.Example)
		}
		for _, text := range texts {
			if err := v.Set(text); err != nil {
				return Invalid(v.Name, text, err)
			}
		}
	}
	return p.Check()
}

// Invalid wraps err with the name and the value of a parameter. It returns nil if err is nil.
func Invalid(name, value string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s is %.80q: %w", name, value, err)
}
