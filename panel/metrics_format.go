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

type metricKind string

const (
	gauge   metricKind = "gauge"
	counter metricKind = "counter"
	summary metricKind = "summary"
)

// exposition is a page in Prometheus's text format. That wants each metric's samples together, in
// whatever order they are added. The zero value is empty.
type exposition struct {
	// world labels the samples that are added next.
	world string
	names []string
	lines map[string][]byte
}

var labelEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// add takes the names and the values of labels in turn.
func (e *exposition) add(m metric, value float64, labels ...string) {
	e.addPart(m, "", value, labels...)
}

// addPart is add for a summary's sum and count.
func (e *exposition) addPart(m metric, suffix string, value float64, labels ...string) {
	if e.lines == nil {
		e.lines = map[string][]byte{}
	}
	text, known := e.lines[m.name]
	if !known {
		e.names = append(e.names, m.name)
		text = fmt.Appendf(nil, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", m.name, m.help, m.kind)
	}
	text = appendLabel(append(text, m.name+suffix+"{"...), "world", e.world)
	for i := 0; i < len(labels); i += 2 {
		text = appendLabel(append(text, ','), labels[i], labels[i+1])
	}
	e.lines[m.name] = append(strconv.AppendFloat(append(text, "} "...), value, 'f', -1, 64), '\n')
}

// appendLabel cleans the value, as one line break or bad byte would make the whole scrape fail.
func appendLabel(dst []byte, name, value string) []byte {
	return append(dst, name+`="`+labelEscaper.Replace(printable.Clean(value))+`"`...)
}

func (e *exposition) bytes() (page []byte) {
	for _, name := range e.names {
		page = append(page, e.lines[name]...)
	}
	return page
}
