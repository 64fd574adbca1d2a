package debugtest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/base/outfile"
)

// formatVersion is the version in a golden file's header. Users commit golden files, so the format is
// frozen, and the files in testdata pin it. Any change needs a new version, and an existing file must
// still be compared in the version that it names. For the same reason, nothing in this file is formatted
// by another package's String method.
const formatVersion = "1"

func header(kind *outfile.Kind) string { return kind.Signature + formatVersion }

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
		// Categories with nothing to report are left out, so that declaring a new one changes no file.
		if c.Drawn+c.Dropped+c.Panics > 0 {
			lines = append(lines, fmt.Sprintf("category %s drawn=%d total=%d cut=%t dropped=%d panics=%d",
				quote(c.Key), c.Drawn, c.Total, c.Cut, c.Dropped, c.Panics))
		}
	}
	for _, w := range frame.Warnings {
		if w.Kind >= drawq.Unplaced {
			continue // these kinds are newer than the format, and existing files must still match
		}
		lines = append(lines, fmt.Sprintf("warning kind=%d category=%s count=%d",
			uint8(w.Kind), quote(w.Category), w.Count))
	}
	for i := range frame.Items {
		lines = append(lines, itemLine(frame, &frame.Items[i]))
	}
	return lines
}

// saysCut reports whether the lines of a frame say that the budget has cut a category.
func saysCut(lines []string, category string) bool {
	return slices.ContainsFunc(lines, func(line string) bool {
		counts, found := strings.CutPrefix(line, "category "+quote(category)+" ")
		return found && strings.Contains(counts, " cut=true ")
	})
}

// itemLine formats one item. It leaves out the entity's index, which shifts whenever another entity is
// created earlier.
func itemLine(frame *drawq.Frame, it *drawq.Item) string {
	category := ""
	if int(it.Category) < len(frame.Categories) {
		category = frame.Categories[it.Category].Key
	}
	var shape string
	radius := number(it.Radius)
	switch it.Shape {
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

// quote quotes text and escapes everything but ASCII, because the set of other characters that Go prints
// unescaped depends on its Unicode version.
func quote(text string) string { return strconv.QuoteToASCII(text) }

// number formats x with the fewest digits that identify the float32. Zero never has a sign.
func number(x float32) string {
	if x == 0 {
		return "0"
	}
	return strconv.FormatFloat(float64(x), 'g', -1, 32)
}

func vector(v drawq.Vec3) string {
	return strings.Join([]string{number(v.X), number(v.Y), number(v.Z)}, ",")
}
