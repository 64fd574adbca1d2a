package debugtest

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

// Users commit golden files, so this format is frozen, and testdata pins it. A change needs a new
// version, and a file must go on being compared in the version that it names. That is why nothing
// here is spelt by another package's String method.
const formatVersion = "1"

func headerStart(kind string) string { return "massdebug " + kind + " v" }
func header(kind string) string      { return headerStart(kind) + formatVersion }

func statsLines(rows []debugcore.Row) []string {
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = fmt.Sprintf("%s total=%d active=%d pooled=%d", quote(row.Key), row.Total, row.Active, row.Pooled) +
			cell("hosted", row.HostedObjects) + cell("from_pool", row.FromPool) + cell("fresh", row.Fresh)
	}
	return lines
}

func cell(name string, c debugcore.Cell) string {
	if !c.Shown {
		return ""
	}
	return fmt.Sprintf(" %s=%d", name, c.Value)
}

func frameLines(frame *drawq.Frame) []string {
	var lines []string
	for _, c := range frame.Categories {
		// Idle categories are left out, so that declaring one more changes no file.
		if c.Drawn+c.Dropped+c.Panics > 0 {
			lines = append(lines, fmt.Sprintf("category %s drawn=%d total=%d cut=%t dropped=%d panics=%d",
				quote(c.Key), c.Drawn, c.Total, c.Cut, c.Dropped, c.Panics))
		}
	}
	for _, w := range frame.Warnings {
		if w.Kind >= drawq.Unplaced {
			continue // files from before these kinds must go on matching
		}
		lines = append(lines, fmt.Sprintf("warning kind=%d category=%s count=%d", uint8(w.Kind), quote(w.Category), w.Count))
	}
	for i := range frame.Items {
		lines = append(lines, itemLine(frame, &frame.Items[i]))
	}
	return lines
}

// itemLine leaves out the entity's index, which shifts whenever something else is created earlier.
func itemLine(frame *drawq.Frame, it *drawq.Item) string {
	category := ""
	if int(it.Category) < len(frame.Categories) {
		category = frame.Categories[it.Category].Key
	}
	var shape string
	switch radius := number(it.Radius); it.Shape {
	case drawq.Sphere:
		shape = "sphere radius=" + radius
	case drawq.Line:
		shape = "line to=" + vector(it.End())
	case drawq.Arrow:
		shape = "arrow to=" + vector(it.End())
	case drawq.Circle:
		u, v := it.Axes()
		shape = "circle radius=" + radius + " u=" + vector(u) + " v=" + vector(v)
	case drawq.Capsule:
		shape = "capsule radius=" + radius + " axis=" + vector(it.Axis()) + " half_height=" + number(it.HalfHeight())
	case drawq.Sector:
		shape = "sector radius=" + radius + " yaw=" + number(it.Yaw()) + " angle=" + number(it.Angle())
	default:
		shape = "text " + quote(string(frame.Text(it)))
	}
	c := it.Color
	return fmt.Sprintf("#%s %s at=%s %s color=%02x%02x%02x%02x",
		it.UID().Append(nil), quote(category), vector(it.Pos), shape, c.R, c.G, c.B, c.A)
}

// quote escapes all but ASCII: which other characters Go prints depends on its Unicode version.
func quote(text string) string { return strconv.QuoteToASCII(text) }

// number has the fewest digits that tell x from every other float32, and no sign on zero.
func number(x float32) string {
	if x == 0 {
		return "0"
	}
	return strconv.FormatFloat(float64(x), 'g', -1, 32)
}

func vector(v drawq.Vec3) string {
	return strings.Join([]string{number(v.X), number(v.Y), number(v.Z)}, ",")
}
