// Package frame turns a snapshot into a frame of shapes or of labels.
//
//   - To compile what is drawn, call [NewLayers] or [NewOverlays].
//   - To draw it, call [Pipeline.Draw].
//
// There are two implementations. [reference] is the simple one, which defines the result. [tuned]
// produces the same bytes faster, and its comment explains how. Both draw entities with a [Pen].
package frame

import (
	"slices"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// A pipeline frees its buffers once shrinkAfterFrames frames in a row have used less than a quarter of
// them. It always keeps buffers that total keepBytes or less.
const (
	shrinkAfterFrames = 64
	keepBytes         = 2 << 20
)

const itemBytes = 64

// Pipeline draws frames and owns their memory. The zero value is the tuned pipeline.
type Pipeline struct {
	Reference bool

	method          method
	drawing         *drawing
	underusedFrames int // frames in a row that left most of the memory unused
}

// method is the reference or the tuned path.
type method interface {
	// draw fills in the frame's items, and its categories' Drawn and Cut, and reports faults.
	draw(d *drawing) error
	// memory returns how many bytes the last frame needed and how many are allocated, not counting
	// the frame's items.
	memory() (used, held int64)
}

// drawing is the frame in progress, and the state that both methods use to draw it.
type drawing struct {
	snapshot *snapshot.Snapshot
	driver   *scan.Driver
	request  Request
	frame    drawq.Frame
	gatherer *drawq.Gatherer
	pens     []paddedPen
	reports  []report // by group
	overflow int      // entities left out because of Request.MaxItems
}

// paddedPen keeps two workers' pens off one cache line.
type paddedPen struct {
	Pen
	_ [128]byte
}

// Draw returns the frame, which is valid until the next call.
func (p *Pipeline) Draw(s *snapshot.Snapshot, driver *scan.Driver, r Request) (*drawq.Frame, error) {
	if p.drawing == nil || p.underusedFrames >= shrinkAfterFrames {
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
	used += int64(len(d.frame.Items)) * itemBytes
	held += int64(cap(d.frame.Items)) * itemBytes
	if held <= max(keepBytes, 4*used) {
		p.underusedFrames = 0
	} else {
		p.underusedFrames++
	}
	return &d.frame, nil
}

// Skip counts a frame that was not drawn, so that memory is also freed while drawing is switched off.
func (p *Pipeline) Skip() {
	if p.drawing == nil {
		return
	}
	_, held := p.method.memory()
	held += int64(cap(p.drawing.frame.Items)) * itemBytes
	if held <= keepBytes {
		return
	}
	p.underusedFrames++
	if p.underusedFrames >= shrinkAfterFrames {
		*p = Pipeline{Reference: p.Reference}
	}
}

// renew replaces all of the pipeline's buffers with empty ones.
func (p *Pipeline) renew(workers int) error {
	gatherer, err := drawq.NewGatherer(workers)
	if err != nil {
		return err
	}
	p.drawing = &drawing{gatherer: gatherer, pens: make([]paddedPen, workers)}
	p.underusedFrames = 0
	if p.Reference {
		p.method = newReference(workers)
	} else {
		p.method = newTuned(workers)
	}
	return nil
}

func (d *drawing) begin(s *snapshot.Snapshot, driver *scan.Driver, r Request) {
	d.snapshot = s
	d.driver = driver
	d.request = r
	d.overflow = 0
	d.gatherer.Reset()
	for i := range d.pens {
		d.pens[i].begin(s, &d.request, d.gatherer.Slot(i), driver.Kernels)
	}
	f := &d.frame
	f.Space = s.Space
	f.Items = f.Items[:0]
	f.Categories = f.Categories[:0]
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
