package scheduler

// clock counts finished ticks. The scheduler's own counter will not do, because it goes up only after the
// UI systems have run. They would see the same world under one number while the scheduler is running, and
// under the next number once it is paused.
type clock struct {
	counter  *int64
	finished int64
}

func (c *clock) now() int64 { return c.finished }

func (c *clock) tickEnded() { c.finished = *c.counter + 1 }

// follow catches up if the user has set the scheduler's counter, for example by loading a saved run.
func (c *clock) follow() {
	if *c.counter != c.finished-1 {
		c.finished = *c.counter
	}
}

// controls pauses and steps a scheduler. A scheduler cannot run a single step, so Step resumes it, and
// tickEnded pauses it again.
type controls struct {
	paused *bool
	steps  int // the number of steps still to run
}

func (c *controls) Paused() bool { return *c.paused || c.steps > 0 }

func (c *controls) SetPaused(paused bool) {
	*c.paused = paused
	c.steps = 0
}

func (c *controls) Step() {
	*c.paused = false
	c.steps++
}

func (c *controls) tickEnded() {
	if c.steps == 1 {
		*c.paused = true
	}
	c.steps = max(c.steps-1, 0)
}
