package search

import (
	"cmp"
	"maps"
	"slices"

	"github.com/massdebug/massdebug/internal/base/printable"
)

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
		text = text[:min(len(text), maxTextBytes)]
		slot.count++
		if count := slot.texts[string(text)]; count != nil {
			*count++
		} else if len(slot.texts) <= maxValues {
			slot.texts[string(text)] = new(1)
		}
	}
}
