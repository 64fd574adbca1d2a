package search

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/compare"
)

// maxTextBytes is how many leading bytes of a text are shown in a summary.
const maxTextBytes = 256

// abbreviate returns the start of a long text, with a hash that tells it from others that start so.
func abbreviate(text []byte, buffer *[]byte) []byte {
	*buffer = printable.Truncate(append((*buffer)[:0], text[:maxTextBytes+1]...), 0, maxTextBytes)
	*buffer = fmt.Appendf(*buffer, " (%d bytes, hash %016x)", len(text), compare.HashText(text))
	return *buffer
}

// summarizeText counts how often each text occurs. It lists none if there are over maxValues different texts.
func (j *summarizer) summarizeText() (Summary, error) {
	err := j.pass()
	var total Summary
	counts := map[string]int{}
	for i := range j.slots {
		total.Count += j.slots[i].count
		for text, count := range j.slots[i].texts {
			counts[text] += *count
		}
	}
	if len(counts) <= maxValues {
		for _, text := range slices.Sorted(maps.Keys(counts)) {
			name := cmp.Or(printable.Clean(text), `""`)
			total.Values = append(total.Values, ValueCount{Name: name, Count: counts[text]})
		}
	}
	return total, err
}

func (slot *summarySlot) countTexts(e *evaluator, value *Program) {
	if slot.texts == nil {
		slot.texts = map[string]*int{}
	}
	column := e.Column(value.text.field.Component)
	for row := range e.Rows.All() {
		text, ok := value.text.at(column, row, &e.printBuffers[0])
		if !ok {
			continue
		}
		if len(text) > maxTextBytes {
			if !e.hasTimeFor(len(text)) {
				return
			}
			text = abbreviate(text, &e.printBuffers[1])
		}
		slot.count++
		if count := slot.texts[string(text)]; count != nil {
			*count++
		} else if len(slot.texts) <= maxValues {
			slot.texts[string(text)] = new(1)
		}
	}
}
