// Package stats counts the entities of every category and state, in one parallel pass.
package stats

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// Counts is the result of a pass, in the order of the schema's categories and states.
type Counts struct {
	Categories []CategoryCount
	States     []int
}

// CategoryCount is the counts of one category.
type CategoryCount struct{ Total, Active, Hosted int }

// Counter counts the snapshots of one schema, and reuses its memory.
type Counter struct {
	reference bool
	states    []categoryStates // by category
	total     Counts
	byWorker  []Counts
}

// categoryStates groups a category's states by how they are counted.
type categoryStates struct {
	flags  []flagGroup
	others []int // indices of the states that are tested one at a time
}

// flagGroup is the states that each test one bit of the same word. The histogram kernel counts them all
// in one pass.
type flagGroup struct {
	word   flagWord
	states []flagState
}

// flagWord is a field of up to 32 bits, or one half of a 64-bit field.
type flagWord struct {
	component    *snapshot.Component
	offset, size uintptr
}

type flagState struct{ state, bit int }

// NewCounter returns a counter. With reference set, it tests one row at a time; that slow path defines
// the correct result.
func NewCounter(schema *snapshot.Schema, workers int, reference bool) *Counter {
	newCounts := func() Counts {
		const padding = 16 // keeps two workers' counts off one cache line
		categories := len(schema.Categories)
		states := len(schema.States)
		return Counts{
			Categories: make([]CategoryCount, categories, categories+padding),
			States:     make([]int, states, states+padding),
		}
	}
	c := &Counter{reference: reference, states: make([]categoryStates, len(schema.Categories)), total: newCounts()}
	for range workers {
		c.byWorker = append(c.byWorker, newCounts())
	}
	for i, state := range schema.States {
		own := &c.states[state.Category.Index]
		word, bit, isFlag := flagOf(state.When)
		if !isFlag || reference {
			own.others = append(own.others, i)
			continue
		}
		at := slices.IndexFunc(own.flags, func(g flagGroup) bool { return g.word == word })
		if at < 0 {
			at = len(own.flags)
			own.flags = append(own.flags, flagGroup{word: word})
		}
		own.flags[at].states = append(own.flags[at].states, flagState{i, bit})
	}
	return c
}

// flagOf returns the word and the bit that a condition tests. It reports false unless the condition
// asks only that a single bit is set.
func flagOf(c *snapshot.Condition) (word flagWord, bit int, ok bool) {
	if c == nil || c.Number == nil || !c.Number.Direct() || c.Negate {
		return flagWord{}, 0, false
	}
	if c.Range.Lo != c.Range.Mask || bits.OnesCount64(c.Range.Mask) != 1 {
		return flagWord{}, 0, false
	}
	word = flagWord{component: c.Component, offset: c.Number.Offset(), size: c.Number.Format.Size}
	bit = bits.TrailingZeros64(c.Range.Mask)
	if word.size == 8 {
		// Take the half of the field that holds the bit.
		bigEndian := int(binary.NativeEndian.Uint16([]byte{0, 1}) & 1)
		half := (bit / 32) ^ bigEndian
		word.offset += uintptr(4 * half)
		word.size = 4
	}
	return word, bit % 32, true
}

// Count returns the counts, which are valid until its next call.
func (c *Counter) Count(s *snapshot.Snapshot, driver *scan.Driver) (*Counts, error) {
	c.total.clear()
	plan := driver.NewPlan()
	for i, category := range s.Categories {
		count := &c.total.Categories[i]
		hasStates := len(c.states[i].flags) > 0 || len(c.states[i].others) > 0
		needsRows := category.Active != nil || category.Hosted != nil || hasStates
		for r := range s.TableRuns {
			run := &s.TableRuns[r]
			if !category.Includes(&run.Mask) {
				continue
			}
			count.Total += run.Rows
			if needsRows {
				plan.AddTableRun(s, i, run)
			} else {
				count.Active += run.Rows
			}
		}
	}

	for i := range c.byWorker {
		c.byWorker[i].clear()
	}
	err := driver.Run(s, nil, c, plan.Workers(scan.KernelRowsPerWorker/2))
	for _, own := range c.byWorker {
		for i, count := range own.Categories {
			c.total.Categories[i].Active += count.Active
			c.total.Categories[i].Hosted += count.Hosted
		}
		for i, n := range own.States {
			c.total.States[i] += n
		}
	}
	return &c.total, err
}

func (c *Counts) clear() {
	clear(c.Categories)
	clear(c.States)
}

// Visit implements [scan.Visitor].
func (c *Counter) Visit(b *scan.Block) {
	own := &c.byWorker[b.Worker]
	count := &own.Categories[b.Category]
	category := b.Snapshot.Categories[b.Category]
	states := &c.states[b.Category]

	active := &b.Rows
	c.narrow(b, category.Active, active)
	count.Active += active.Count()
	for _, group := range states.flags {
		if column := b.Column(group.word.component); column.Present() {
			var counts [32]int
			b.Kernels.CountBits(kernel.Field(column, group.word.offset), group.word.size, b.N, active, &counts)
			for _, s := range group.states {
				own.States[s.state] += counts[s.bit]
			}
		}
	}
	for _, state := range states.others {
		matched := *active
		c.narrow(b, b.Snapshot.States[state].When, &matched)
		own.States[state] += matched.Count()
	}
	if hosted := category.Hosted; hosted != nil {
		column := b.Column(hosted.Component)
		for row := range active.All() {
			bits, _ := hosted.Bits(column, row)
			count.Hosted += int(hosted.Format.Widen(bits))
		}
	}
}

func (c *Counter) narrow(b *scan.Block, condition *snapshot.Condition, rows *kernel.Bits) {
	if !c.reference {
		b.Narrow(condition, rows)
		return
	}
	column := condition.Column(b.Snapshot, b.Table)
	rows.Keep(func(row int) bool { return condition.Holds(column, b.Start+row) })
}
