// Package census counts the entities of every category and state, in one parallel pass.
package census

import (
	"slices"

	"github.com/massdebug/massdebug/internal/view"
)

// Tally is the counts of one category.
type Tally struct{ Total, Active, Hosted int }

// Census holds the result of the last Count, and reuses its memory.
type Census struct {
	// Reference tests one row at a time, which defines the result.
	Reference bool
	// Categories and States follow the order of the world's.
	Categories []Tally
	States     []int

	world   *view.World
	recipes []recipe // by category
	plan    view.Plan
	workers []worker
}

// recipe sorts a category's states by how they are counted.
type recipe struct {
	all    []int
	flags  []flagGroup // a histogram counts all the flags of a word in one pass
	others []int
}

type flagGroup struct {
	word   view.FlagWord
	states []flagState
}

type flagState struct{ state, bit int }

type worker struct {
	categories []Tally
	states     []int
}

// Count counts a refreshed world.
func (c *Census) Count(w *view.World) error {
	if c.world != w || len(c.recipes) != len(w.Categories) {
		c.prepare(w)
	}
	clear(c.Categories)
	clear(c.States)
	c.plan.Reset()
	for i, category := range w.Categories {
		scan := category.Active != nil || category.Hosted != nil || len(c.recipes[i].all) > 0
		for r := range w.Runs {
			run := &w.Runs[r]
			if !category.Includes(&run.Mask) {
				continue
			}
			if c.Categories[i].Total += run.Rows; scan {
				c.plan.AddRun(w, i, run)
			} else {
				c.Categories[i].Active += run.Rows
			}
		}
	}

	for _, own := range c.workers {
		clear(own.categories)
		clear(own.states)
	}
	err := c.plan.Run(w.Pool, c, view.KernelRowsPerWorker/2)
	for _, own := range c.workers {
		for i, tally := range own.categories {
			c.Categories[i].Active += tally.Active
			c.Categories[i].Hosted += tally.Hosted
		}
		for i, n := range own.states {
			c.States[i] += n
		}
	}
	return err
}

func (c *Census) prepare(w *view.World) {
	c.world = w
	c.Categories, c.States = make([]Tally, len(w.Categories)), make([]int, len(w.States))
	c.workers = make([]worker, w.Pool.Workers())
	for i := range c.workers {
		const padding = 16 // keeps two workers' counts off one cache line
		c.workers[i] = worker{make([]Tally, len(w.Categories), len(w.Categories)+padding), make([]int, len(w.States), len(w.States)+padding)}
	}
	c.recipes = make([]recipe, len(w.Categories))
	for i, state := range w.States {
		r := &c.recipes[slices.Index(w.Categories, state.Category)]
		r.all = append(r.all, i)
		word, bit, isFlag := state.When.Flag()
		if !isFlag {
			r.others = append(r.others, i)
			continue
		}
		at := slices.IndexFunc(r.flags, func(g flagGroup) bool { return g.word == word })
		if at < 0 {
			at, r.flags = len(r.flags), append(r.flags, flagGroup{word: word})
		}
		r.flags[at].states = append(r.flags[at].states, flagState{i, bit})
	}
}

// Do counts one task.
func (c *Census) Do(worker, task int) {
	for _, span := range c.plan.Task(task) {
		if c.Reference {
			c.countRows(&c.workers[worker], span)
		} else {
			c.countBlocks(&c.workers[worker], span)
		}
	}
}

func (c *Census) countBlocks(own *worker, span view.Span) {
	w, r, tally := c.world, &c.recipes[span.Owner], &own.categories[span.Owner]
	category := w.Categories[span.Owner]
	test := w.Test(category.Active, span.Table)
	var active, matched view.Bits
	for start, n := range span.Blocks() {
		test.Match(start, n, &active)
		tally.Active += active.Count()
		for _, group := range r.flags {
			var counts [32]int
			w.CountFlags(group.word, span.Table, start, n, &active, &counts)
			for _, s := range group.states {
				own.states[s.state] += counts[s.bit]
			}
		}
		for _, state := range r.others {
			when := w.Test(w.States[state].When, span.Table)
			when.Match(start, n, &matched)
			matched.And(&active)
			own.states[state] += matched.Count()
		}
		if category.Hosted != nil {
			column := w.Column(span.Table, category.Hosted.Field.Fragment)
			for i := range active.All() {
				tally.Hosted += category.Hosted.Int(column.At(start + i))
			}
		}
	}
}

func (c *Census) countRows(own *worker, span view.Span) {
	w, tally := c.world, &own.categories[span.Owner]
	category := w.Categories[span.Owner]
	test := w.Test(category.Active, span.Table)
	for row := span.Start; row < span.End; row++ {
		if !test.Holds(row) {
			continue
		}
		tally.Active++
		if category.Hosted != nil {
			tally.Hosted += category.Hosted.Int(w.Column(span.Table, category.Hosted.Field.Fragment).At(row))
		}
		for _, state := range c.recipes[span.Owner].all {
			if when := w.Test(w.States[state].When, span.Table); when.Holds(row) {
				own.states[state]++
			}
		}
	}
}
