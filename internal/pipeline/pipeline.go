// Package pipeline turns a world into a frame. [reference] is the plain way, which defines the
// result; [tuned] gives the same bytes, and opens with how.
package pipeline

import (
	"fmt"
	"slices"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/field"
	"github.com/massdebug/massdebug/internal/view"
)

// Buffers that a large frame grew are given back once this many frames in a row have used less
// than a quarter of them. Those below a size are always kept.
const (
	patience  = 64
	keepBytes = 2 << 20
)

const itemBytes = 64

// Pipeline draws frames and owns their memory. The zero value is the tuned pipeline.
type Pipeline struct {
	Reference bool

	engine engine
	canvas *canvas
	slack  int // frames in a row that left most memory unused
}

type engine interface {
	// draw fills in the frame's items, and its categories' Drawn and Cut, and reports faults.
	draw(c *canvas) error
	// memory returns the bytes that the last frame needed, and those held, apart from the items.
	memory() (used, held int64)
}

// canvas is the frame in progress, and what both engines draw it with.
type canvas struct {
	world    *view.World
	request  *Request
	frame    drawq.Frame
	gatherer *drawq.Gatherer
	pens     []paddedPen
	reports  []report // by group
	overflow int      // entities cut by Request.MaxItems
}

type paddedPen struct {
	Pen
	_ [128]byte
}

// report is what a category's warnings need beyond its counts.
type report struct {
	firstPanic fault
	impure     int
}

// fault is an entity that dropped items or panicked.
type fault struct {
	place      place
	entity     uint32
	group      int
	table, row int
	faults     faults
}

// Draw returns the frame, which is valid until the next call. The world must be refreshed.
func (p *Pipeline) Draw(w *view.World, r *Request) (*drawq.Frame, error) {
	if p.canvas == nil || p.slack >= patience {
		if err := p.renew(w.Pool.Workers()); err != nil {
			return nil, err
		}
	}
	c := p.canvas
	c.begin(w, r)
	defer c.end()
	if err := p.engine.draw(c); err != nil {
		return nil, err
	}
	c.gatherer.Seal(&c.frame)
	c.warn()

	used, held := p.engine.memory()
	used, held = used+int64(len(c.frame.Items))*itemBytes, held+int64(cap(c.frame.Items))*itemBytes
	if p.slack++; held <= max(keepBytes, 4*used) {
		p.slack = 0
	}
	return &c.frame, nil
}

// Skip counts a frame that was switched off, so that memory is given back then too.
func (p *Pipeline) Skip() {
	if p.canvas == nil {
		return
	}
	_, held := p.engine.memory()
	if held+int64(cap(p.canvas.frame.Items))*itemBytes <= keepBytes {
		return
	}
	if p.slack++; p.slack >= patience {
		*p = Pipeline{Reference: p.Reference}
	}
}

func (p *Pipeline) renew(workers int) error {
	gatherer, err := drawq.NewGatherer(workers)
	if err != nil {
		return err
	}
	p.canvas, p.slack = &canvas{gatherer: gatherer, pens: make([]paddedPen, workers)}, 0
	if p.Reference {
		p.engine = newReference(workers)
	} else {
		fresh := newTuned(workers)
		// Without its hints the next frame would guess, and grow the buffers all over again.
		if old, ok := p.engine.(*tuned); ok {
			fresh.windows, fresh.hintBudget, fresh.hintRanking = old.windows, old.hintBudget, old.hintRanking
		}
		p.engine = fresh
	}
	return nil
}

func (c *canvas) begin(w *view.World, r *Request) {
	c.world, c.request, c.overflow = w, r, 0
	c.gatherer.Reset()
	for i := range c.pens {
		c.pens[i].begin(w, r, c.gatherer.Slot(i))
	}
	f := &c.frame
	f.Space, f.Items, f.Categories = w.Space, f.Items[:0], f.Categories[:0]
	f.Warnings = slices.Grow(f.Warnings[:0], 8)
	c.reports = c.reports[:0]
	for _, g := range r.Groups {
		f.Categories = append(f.Categories, drawq.CategoryCount{Key: g.Category.Key, Total: w.Total(g.Category)})
		c.reports = append(c.reports, report{})
	}
}

func (c *canvas) end() {
	for i := range c.pens {
		c.pens[i].end()
	}
}

// count adds a fault to its category, unless the budget was spent before its place.
func (c *canvas) count(f fault, lastKept place) {
	count, first := &c.frame.Categories[f.group], &c.reports[f.group].firstPanic
	switch {
	case count.Cut && f.place.compare(lastKept) > 0:
	case f.faults != panicked:
		count.Dropped += int(f.faults)
	default:
		order := f.place.compare(first.place)
		if count.Panics++; count.Panics == 1 || order < 0 || order == 0 && f.entity < first.entity {
			*first = f
		}
	}
}

func (c *canvas) warn() {
	add := func(kind drawq.WarningKind, category string, count int, detail string) {
		if count > 0 {
			c.frame.Warnings = append(c.frame.Warnings, drawq.Warning{Kind: kind, Category: category, Count: count, Detail: detail})
		}
	}
	for i, count := range c.frame.Categories {
		add(drawq.NonFinite, count.Key, count.Dropped, "")
		if count.Panics > 0 {
			add(drawq.CallbackPanic, count.Key, count.Panics, c.explain(c.reports[i].firstPanic))
		}
		if budget := c.request.Budget; budget > 0 && count.Drawn-budget > budget {
			add(drawq.SharedUIDs, count.Key, count.Drawn, "")
		}
		add(drawq.ImpureLayer, count.Key, c.reports[i].impure, "")
	}
	add(drawq.ItemLimit, "", c.overflow, "")
}

// explain paints an entity again for its panic's value, which saves keeping a million of them.
func (c *canvas) explain(f fault) string {
	pen := &c.pens[0]
	pen.open(f.group, f.table)
	pen.bind()
	uid := c.world.UIDOfKey(f.place.uid)
	if pen.paint(f.row, f.place.uid, f.entity) != panicked {
		return fmt.Sprintf("#%s panicked once, and not again", uid)
	}
	return field.Clean(fmt.Sprintf("#%s: %.200s", uid, fmt.Sprint(pen.panic)))
}
