// Package scan drives passes over the rows of a snapshot, a block at a time, on the pool.
//
//	Plan ──▶ tasks ──▶ spans ──▶ blocks ──▶ Filter ──▶ Visitor
//	         one worker each     up to 4,096 rows of one table
//
// A [Block] has the rows that are still in play as a set of bits. Each filter removes those that
// fail it, so a later one reads only what an earlier one left: by a kernel over the whole column,
// or row by row if few are left.
package scan

import (
	"errors"
	"sync/atomic"
	"time"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/parallel"
)

// ErrTooSlow is the error of a pass that was given up at its deadline.
var ErrTooSlow = errors.New("it would hold up the simulation for longer than the time limit")

// Filter chooses rows.
type Filter interface {
	// Narrow removes the rows that fail from b.Rows.
	Narrow(b *Block)
}

// Visitor is the body of a pass.
type Visitor interface {
	// Visit is given each block that has rows left, on any worker and in any order.
	Visit(b *Block)
}

// Driver runs one pass at a time, and holds each worker's scratch memory.
type Driver struct {
	Pool    *parallel.Pool
	Kernels kernel.Set
	// Deadline, unless zero, is when a pass gives up with ErrTooSlow.
	Deadline time.Time

	late   atomic.Bool // a worker has met the deadline
	plan   Plan
	blocks []Block // by worker

	// The scan in progress.
	snapshot *snapshot.Snapshot
	filter   Filter
	visitor  Visitor
}

// NewDriver returns a driver for a pool.
func NewDriver(pool *parallel.Pool, kernels kernel.Set) *Driver {
	d := &Driver{Pool: pool, Kernels: kernels, blocks: make([]Block, pool.Workers())}
	for i := range d.blocks {
		b := &d.blocks[i]
		b.Worker, b.Kernels, b.Memo.Late, b.Hashes.Late = i, kernels, d.Late, d.Late
	}
	return d
}

// Workers returns the size of the pool.
func (d *Driver) Workers() int { return len(d.blocks) }

// NewPlan empties and returns the plan that Run follows.
func (d *Driver) NewPlan() *Plan {
	d.plan.Reset()
	return &d.plan
}

// PlanAll is NewPlan with every row of a snapshot.
func (d *Driver) PlanAll(s *snapshot.Snapshot) *Plan {
	plan := d.NewPlan()
	for i := range s.Runs {
		plan.AddRun(s, 0, &s.Runs[i])
	}
	return plan
}

// Run visits the planned rows that pass a filter, which may be nil, on at most so many workers.
func (d *Driver) Run(s *snapshot.Snapshot, filter Filter, visitor Visitor, workers int) error {
	d.snapshot, d.filter, d.visitor = s, filter, visitor
	defer func() { d.snapshot, d.filter, d.visitor = nil, nil, nil }()
	return d.RunJob((*runJob)(d), d.plan.Tasks(), workers)
}

// RunJob runs a job of a pass's own, which must stop once Late says so.
func (d *Driver) RunJob(job parallel.Job, tasks, workers int) error {
	err := d.Pool.Run(job, tasks, workers)
	if d.late.Swap(false) {
		return ErrTooSlow
	}
	return err
}

// Late reports whether the deadline has passed. Any worker may call it.
func (d *Driver) Late() bool {
	if d.Deadline.IsZero() || time.Until(d.Deadline) > 0 {
		return false
	}
	d.late.Store(true)
	return true
}

type runJob Driver

func (d *runJob) Do(worker, task int) {
	b := (*Driver)(d).Block(worker, d.snapshot)
	for _, span := range d.plan.Task(task) {
		for start, n := range span.Blocks() {
			if (*Driver)(d).Late() {
				return
			}
			b.MoveTo(span, start, n)
			if b.Rows.Fill(n); d.filter != nil {
				d.filter.Narrow(b)
			}
			if !b.Rows.Empty() {
				d.visitor.Visit(b)
			}
		}
	}
}

// Block returns a worker's block, for a pass that has a loop of its own.
func (d *Driver) Block(worker int, s *snapshot.Snapshot) *Block {
	b := &d.blocks[worker]
	b.Snapshot = s
	return b
}

// EndPass lets go of all that the workers know of the world, which may now change.
func (d *Driver) EndPass() {
	for i := range d.blocks {
		if b := &d.blocks[i]; b.Snapshot != nil {
			b.Snapshot, b.Source = nil, nil
			b.Memo.Reset()
			b.Hashes.Reset()
		}
	}
}
