package main

import (
	"fmt"
	"sync/atomic"
	"time"

	"github.com/massdebug/massdebug/internal/base/cli"
	"github.com/massdebug/massdebug/internal/base/printable"
)

// How often progress is shown: on a terminal, and in a log, where each report is a line of its own.
var terminalInterval, logInterval = 200 * time.Millisecond, 5 * time.Second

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

// await runs a job, and reports on standard error while it is slow. Ctrl-C does not wait for the
// job, which may be in the middle of a pass that cannot be stopped.
func await[T any](c *call, name string, job func(*progress) (T, error)) (result T, err error) {
	if err := c.ctx.Err(); err != nil {
		return result, err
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

	line, interval := cli.NewLine(c.stderr), terminalInterval
	if line == nil {
		interval = logInterval
	}
	defer line.Say("")
	for start, clock := time.Now(), time.Tick(interval); ; {
		select {
		case o := <-done:
			return o.result, o.err
		case <-c.ctx.Done():
			return result, c.ctx.Err()
		case <-clock:
			if text := reached.describe(name, time.Since(start)); line != nil {
				line.Say(text)
			} else {
				fmt.Fprintln(c.stderr, program+":", text)
			}
		}
	}
}
