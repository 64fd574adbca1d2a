package panel

import (
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/record"
)

// valueKind says how a plot reads its expression.
type valueKind uint8

const (
	// numberValue is read as a series does.
	numberValue valueKind = iota
	// countedValue is an enum, a condition or text, whose holders are counted for each name.
	countedValue
	// printedValue is anything else of one entity or of a resource, such as a link. Its text stands for it.
	printedValue
)

// maxPrintedBytes bounds the text that stands for a printed value.
const maxPrintedBytes = 256

// plottedValue is the expression of a plot.
type plottedValue struct {
	text string
	kind valueKind
	// entity is the name that text starts with, or "". value is the rest.
	entity, value string
}

// leadingEntity matches an expression that starts with an entity's name. It must not match "7.0 * Health.Current".
var leadingEntity = regexp.MustCompile(
	`(?s)^(#[-+]?[\d,_]+(?: \(entity \d+\.\d+\))?|(?:entity )?\d+\.\d+(?::-?\d+)?):?\s+([\pL_].*)$`)

// newPlottedValue decides how to read an expression, by trying it on a world. An expression that is wrong counts as
// a number, so that its error is that of a series.
func newPlottedValue(d *debugcore.Debugger, text string) plottedValue {
	text = strings.TrimSpace(text)
	v := plottedValue{text: text, value: text}
	if parts := leadingEntity.FindStringSubmatch(text); parts != nil {
		v.entity = parts[1]
		v.value = parts[2]
	}
	groups, err := d.Group(debugcore.Groups{}, nil, v.value)
	switch {
	case err == nil && groups.Numeric:
	case err == nil && v.entity == "":
		v.kind = countedValue
	case v.entity != "":
		if _, err := d.Select(debugcore.Query{Where: "false", Columns: []string{v.value}}); err == nil {
			v.kind = printedValue
		}
	default:
		if shown, err := d.Show(text, 1); err == nil && len(shown.Resource) == 1 {
			v.kind = printedValue
		}
	}
	return v
}

// sample adds a world's tick to a plot, with the values that the world has.
func (v plottedValue) sample(d *debugcore.Debugger, p *plot) error {
	p.addTick(d.TickNumber())
	switch v.kind {
	case countedValue:
		return v.sampleCounts(d, p)
	case printedValue:
		return v.sampleText(d, p)
	}
	reading, err := d.Measure(v.text)
	p.note(reading.LeftOut)
	for i, text := range reading.Texts {
		p.set(v.nameOfLine(i, len(reading.Texts)), v.entityNamed(d, reading.Names[i]), text)
	}
	return err
}

func (v plottedValue) sampleCounts(d *debugcore.Debugger, p *plot) error {
	summary, err := d.Summarize("", v.value)
	p.note(summary.LeftOut)
	if summary.Count > 0 && len(summary.Values) == 0 {
		p.note("ticks with over 256 different values are left out")
	}
	for _, value := range summary.Values {
		p.set(value.Name, "", strconv.Itoa(value.Count))
	}
	return err
}

func (v plottedValue) sampleText(d *debugcore.Debugger, p *plot) error {
	who, fields := v.value, []string(nil)
	if v.entity != "" {
		who = v.entity
		fields = []string{v.value}
	}
	shown, err := d.Show(who, 1, fields...)
	switch {
	case errors.Is(err, debugcore.ErrGone):
		return nil
	case err != nil && statusOf(err) == http.StatusBadRequest && v.entity == "":
		return nil // the resource has no such value at this moment
	}
	add := func(entity string, values []debugcore.Value) {
		for _, value := range values {
			p.set(printable.CleanWithin(value.Text, maxPrintedBytes), entity, "1")
		}
	}
	add("", shown.Resource)
	for _, inspection := range shown.Entities {
		add(inspection.Entity.Ref(), inspection.Components)
	}
	return err
}

// nameOfLine names one of the lines of a number.
func (v plottedValue) nameOfLine(i, lines int) string {
	figures := []string{"min", "mean", "max"}
	if v.entity == "" && lines == len(figures) {
		return figures[i]
	}
	return ""
}

// entityNamed returns the entity that a line of a number is about, given its name in a series. A UID may pass to
// another entity, whose values must not continue the first one's line.
func (v plottedValue) entityNamed(d *debugcore.Debugger, line string) string {
	if v.entity == "" {
		return ""
	}
	name := v.entity
	if line != v.text {
		name = strings.TrimSuffix(line, " "+v.value)
	}
	entity, err := d.EntityByRef(name)
	if err != nil {
		return name
	}
	return entity.Ref()
}

// entityOfLine is entityNamed, at the first tick where a line has a value.
func (v plottedValue) entityOfLine(recording *record.Recording, ticks []int64, line record.Line) string {
	first := slices.IndexFunc(line.Texts, func(text string) bool { return text != "" })
	if v.entity == "" || first < 0 {
		return ""
	}
	past, err := recording.At(ticks[first])
	if err != nil {
		return v.entity // the recorder has just forgotten the tick
	}
	return v.entityNamed(past, line.Name)
}
