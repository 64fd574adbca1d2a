package main

import (
	"fmt"
	"sync/atomic"
	"time"

	"github.com/massdebug/massdebug/internal/base/cli"
	"github.com/massdebug/massdebug/internal/base/printable"
)

// How often progress is shown. In a log, each report takes a line of its own.
var (
	terminalInterval = 200 * time.Millisecond
	logInterval      = 5 * time.Second
)

// progress is how far a job has come. Any goroutine may use it.
type progress struct{ done, total atomic.Int64 }

func (p *progress) set(done, total int) {
	p.done.Store(int64(done))
	p.total.Store(int64(total))
}

func (p *progress) describe(job string, elapsed time.Duration) string {
	if total := p.total.Load(); total > 0 {
		job += fmt.Sprintf(": %d%%", 100*p.done.Load()/total)
	}
	return fmt.Sprintf("%s, %v", printable.Clean(job), elapsed.Round(time.Second))
}

// await runs a job, and reports its progress on standard error if it is slow. On Ctrl-C, await returns
// without waiting for the job, which may be in the middle of a pass that cannot be stopped.
func await[T any](c *call, name string, job func(*progress) (T, error)) (T, error) {
	var zero T
	if err := c.ctx.Err(); err != nil {
		return zero, err
	}
	type outcome struct {
		result T
		err    error
	}
	var reached progress
	done := make(chan outcome, 1)
	go func() {
		result, err := job(&reached)
		done <- outcome{result, err}
	}()

	line := cli.NewLine(c.stderr) // nil unless that is a terminal
	interval := terminalInterval
	if line == nil {
		interval = logInterval
	}
	defer line.Say("")
	start := time.Now()
	clock := time.Tick(interval)
	for {
		select {
		case o := <-done:
			return o.result, o.err
		case <-c.ctx.Done():
			return zero, c.ctx.Err()
		case <-clock:
			text := reached.describe(name, time.Since(start))
			if line != nil {
				line.Say(text)
			} else {
				fmt.Fprintln(c.stderr, program+":", text)
			}
		}
	}
}
