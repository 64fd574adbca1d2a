// Package scan drives passes over the rows of a snapshot, a block at a time, on the pool.
//
//	Plan ──▶ tasks ──▶ spans ──▶ blocks ──▶ Filter ──▶ Visitor
//	         one worker each     up to 4,096 rows of one table
//
// A [Block] keeps the rows that have passed so far in a bit set. Each filter removes the rows that fail
// it, so a later filter needs only the rows that are left. A filter runs a kernel over the whole
// column, or goes row by row if few rows are left.
package scan

import (
	"errors"
	"sync/atomic"
	"time"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/parallel"
)

// ErrTooSlow is returned by a pass that stopped at its deadline.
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

	late   atomic.Bool // a worker has seen the deadline pass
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
		b.Worker = i
		b.Kernels = kernels
		b.Walker.Late = d.Late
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

// PlanAll is like NewPlan, but adds every row of a snapshot to the plan.
func (d *Driver) PlanAll(s *snapshot.Snapshot) *Plan {
	plan := d.NewPlan()
	for i := range s.TableRuns {
		plan.AddTableRun(s, 0, &s.TableRuns[i])
	}
	return plan
}

// Run visits the planned rows that pass a filter, using at most the given number of workers. The filter
// may be nil.
func (d *Driver) Run(s *snapshot.Snapshot, filter Filter, visitor Visitor, workers int) error {
	d.snapshot = s
	d.filter = filter
	d.visitor = visitor
	defer func() {
		d.snapshot = nil
		d.filter = nil
		d.visitor = nil
	}()
	return d.RunJob((*visitJob)(d), d.plan.Tasks(), workers)
}

// RunJob runs a job for a pass that has its own loop. The job must stop once [Driver.Late] reports true.
func (d *Driver) RunJob(job parallel.Job, tasks, workers int) error {
	err := d.Pool.Run(job, tasks, workers)
	if d.late.Swap(false) {
		return ErrTooSlow
	}
	return err
}

// CheckDeadline fails if work that was done outside the driver's jobs was abandoned at the deadline.
func (d *Driver) CheckDeadline() error { return d.RunJob(nil, 0, 1) }

// Late reports whether the deadline has passed. Any worker may call it.
func (d *Driver) Late() bool {
	if d.Deadline.IsZero() || time.Until(d.Deadline) > 0 {
		return false
	}
	d.late.Store(true)
	return true
}

// visitJob filters and visits the blocks of each task in the plan.
type visitJob Driver

func (j *visitJob) Do(worker, task int) {
	d := (*Driver)(j)
	b := d.Block(worker, d.snapshot)
	b.EachBlock(d.plan.Task(task), func() {
		b.Rows.Fill(b.N)
		if d.filter != nil {
			d.filter.Narrow(b)
		}
		if !b.Rows.Empty() {
			d.visitor.Visit(b)
		}
	})
}

// Block returns a worker's block, for a pass that has a loop of its own.
func (d *Driver) Block(worker int, s *snapshot.Snapshot) *Block {
	b := &d.blocks[worker]
	b.Snapshot = s
	return b
}

// EndPass drops the workers' references to the world and their cached results, since the world may now change.
func (d *Driver) EndPass() {
	for i := range d.blocks {
		if b := &d.blocks[i]; b.Snapshot != nil {
			b.Snapshot = nil
			b.Source = nil
			b.expected = ecs.Mask{}
			b.Walker.Reset()
			b.Keys.Reset()
		}
	}
}
