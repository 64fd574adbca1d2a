package panel

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/massdebug/massdebug/internal/base/printable"
)

// metric is a family of samples.
type metric struct {
	name string
	kind metricKind
	help string
}

func newMetric(name string, kind metricKind, help string) metric {
	return metric{name: name, kind: kind, help: help}
}

type metricKind string

const (
	gauge   metricKind = "gauge"
	counter metricKind = "counter"
	summary metricKind = "summary"
)

// exposition builds a page in Prometheus's text format. The format requires each metric's samples to
// be adjacent, so they are grouped here and may be added in any order. The zero value is empty.
type exposition struct {
	// world is the value of the "world" label on the samples that are added next.
	world string
	names []string          // of the metrics, in the order of their first samples
	lines map[string][]byte // by metric name
}

var labelEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// add adds a sample. The labels are alternating names and values.
func (e *exposition) add(m metric, value float64, labels ...string) {
	e.addPart(m, "", value, labels...)
}

// addPart is like add, but appends a suffix to the metric's name, as a summary's sum and count need.
func (e *exposition) addPart(m metric, suffix string, value float64, labels ...string) {
	if e.lines == nil {
		e.lines = map[string][]byte{}
	}
	text, known := e.lines[m.name]
	if !known {
		e.names = append(e.names, m.name)
		text = fmt.Appendf(nil, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", m.name, m.help, m.kind)
	}
	text = append(text, m.name+suffix+"{"...)
	text = appendLabel(text, "world", e.world)
	for i := 0; i < len(labels); i += 2 {
		text = append(text, ',')
		text = appendLabel(text, labels[i], labels[i+1])
	}
	text = append(text, "} "...)
	text = strconv.AppendFloat(text, value, 'f', -1, 64)
	e.lines[m.name] = append(text, '\n')
}

// appendLabel appends name="value". It sanitizes the value, because a single line break or invalid
// byte would fail the whole scrape.
func appendLabel(dst []byte, name, value string) []byte {
	escaped := labelEscaper.Replace(printable.Clean(value))
	return append(dst, name+`="`+escaped+`"`...)
}

func (e *exposition) bytes() []byte {
	var page []byte
	for _, name := range e.names {
		page = append(page, e.lines[name]...)
	}
	return page
}
