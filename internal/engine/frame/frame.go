// Package frame turns a snapshot into a frame of shapes or of labels.
//
//   - To compile what is drawn, call [NewLayers] or [NewOverlays].
//   - To draw it, call [Pipeline.Draw].
//
// [reference] is the plain way, which defines the result; [tuned] gives the same bytes, and opens
// with how. Both have a [Pen] draw the entities.
package frame

import (
	"slices"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// Buffers that a large frame grew are given back once this many frames in a row have used less
// than a quarter of them. Those below a size are always kept.
const (
	slackFrames = 64
	keepBytes   = 2 << 20
)

const itemBytes = 64

// Pipeline draws frames and owns their memory. The zero value is the tuned pipeline.
type Pipeline struct {
	Reference bool

	method  method
	drawing *drawing
	slack   int // frames in a row that left most memory unused
}

// method is the reference or the tuned path.
type method interface {
	// draw fills in the frame's items, and its categories' Drawn and Cut, and reports faults.
	draw(d *drawing) error
	// memory returns the bytes that the last frame needed, and those held, apart from the items.
	memory() (used, held int64)
}

// drawing is the frame in progress, and what both methods draw it with.
type drawing struct {
	snapshot *snapshot.Snapshot
	driver   *scan.Driver
	request  Request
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

// Draw returns the frame, which is valid until the next call.
func (p *Pipeline) Draw(s *snapshot.Snapshot, driver *scan.Driver, r Request) (*drawq.Frame, error) {
	if p.drawing == nil || p.slack >= slackFrames {
		if err := p.renew(driver.Workers()); err != nil {
			return nil, err
		}
	}
	d := p.drawing
	d.begin(s, driver, r)
	defer d.end()
	if err := p.method.draw(d); err != nil {
		return nil, err
	}
	d.gatherer.Seal(&d.frame)
	d.warn()

	used, held := p.method.memory()
	used, held = used+int64(len(d.frame.Items))*itemBytes, held+int64(cap(d.frame.Items))*itemBytes
	if p.slack++; held <= max(keepBytes, 4*used) {
		p.slack = 0
	}
	return &d.frame, nil
}

// Skip counts a frame that was switched off, so that memory is given back then too.
func (p *Pipeline) Skip() {
	if p.drawing == nil {
		return
	}
	_, held := p.method.memory()
	if held+int64(cap(p.drawing.frame.Items))*itemBytes <= keepBytes {
		return
	}
	if p.slack++; p.slack >= slackFrames {
		*p = Pipeline{Reference: p.Reference}
	}
}

func (p *Pipeline) renew(workers int) error {
	gatherer, err := drawq.NewGatherer(workers)
	if err != nil {
		return err
	}
	p.drawing, p.slack = &drawing{gatherer: gatherer, pens: make([]paddedPen, workers)}, 0
	if p.Reference {
		p.method = newReference(workers)
	} else {
		p.method = newTuned(workers)
	}
	return nil
}

func (d *drawing) begin(s *snapshot.Snapshot, driver *scan.Driver, r Request) {
	d.snapshot, d.driver, d.request, d.overflow = s, driver, r, 0
	d.gatherer.Reset()
	for i := range d.pens {
		d.pens[i].begin(s, &d.request, d.gatherer.Slot(i))
	}
	f := &d.frame
	f.Space, f.Items, f.Categories = s.Space, f.Items[:0], f.Categories[:0]
	f.Warnings = slices.Grow(f.Warnings[:0], 8)
	d.reports = d.reports[:0]
	for _, g := range r.Groups {
		f.Categories = append(f.Categories, drawq.CategoryCount{Key: g.Category.Key, Total: s.Total(g.Category)})
		d.reports = append(d.reports, report{})
	}
}

func (d *drawing) end() {
	d.request = Request{}
	for i := range d.pens {
		d.pens[i].end()
	}
}
